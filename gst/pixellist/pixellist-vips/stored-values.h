/* From the picture that libvips makes back to the values in the file. */
#pragma once

#include <vips/vips.h>

#include "file-facts.h"
#include "reader.h"

/* Only newer versions of libvips let g_autoptr() take a VipsImage. */
typedef VipsImage Image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Image, g_object_unref)

/* Replaces *image with the output of a libvips operation, and is whether that
 * succeeded. The operation's further arguments end with NULL. */
#define TRANSFORM(image, operation, ...)                          \
  __extension__({                                                 \
    VipsImage *out_ = NULL;                                       \
    gboolean ok_ = operation (*(image), &out_, __VA_ARGS__) == 0; \
    if (ok_) {                                                    \
      g_object_unref (*(image));                                  \
      *(image) = out_;                                            \
    }                                                             \
    ok_;                                                          \
  })

/* Undoes what @facts say was done to *@image, and sets its undefined pixels to
 * 0. It fills @file's defined and is_inexact. FALSE if libvips fails. */
gboolean pxl_restore_stored_values (
    VipsImage **image, const PxlFileFacts *facts, PxlImageFile *file);

/* Fills @file's stored or is_ambiguous from its pixels, if its table of colours
 * is only a way to display grey values. */
void pxl_undo_display_table (const PxlFileFacts *facts, PxlImageFile *file);
