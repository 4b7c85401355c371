/* Decodes an image file with libvips.
 *
 * libvips brings about a hundred shared libraries with it, so this is a module
 * of its own that is loaded for the first mask or reference. */
#pragma once

#include <glib.h>

/* The first page of an image, with its rows and columns in the order of the
 * file. That is how decoders deliver frames: they too ignore an EXIF
 * orientation. */
typedef struct
{
  guint width, height;
  /* 1 for grey, 3 for RGB or 4 for RGBA. 16-bit colour always has 4. */
  guint n_components;
  /* 1 or 2. Samples are never rescaled, and are in the host's byte order. */
  guint sample_bytes;
  /* The compression or a colour conversion has changed the samples a little. */
  gboolean is_lossy;
  /* The file has negative, fractional or very large samples, so @pixels only
   * tells which of them are 0. */
  gboolean is_binarised;
  /* The decoder has rounded or stretched the samples beyond repair. */
  gboolean is_inexact;
  /* A viewer would show it turned or mirrored. */
  gboolean has_orientation;
  /* Rows without padding. NULL if only the header was read. */
  GBytes *pixels;
  /* Each of these is NULL, or has a byte for each pixel. @defined is 0 where
   * the file has no value, as with NaN or the BLANK of FITS; @pixels is 0 there
   * too. @stored has the grey values of a file whose @pixels are only the
   * colours that a display table gives them. */
  GBytes *defined, *stored;
  /* It has such a table, but that gives several values the same colour. */
  gboolean is_ambiguous;
} PxlImageFile;

static inline void
pxl_image_file_clear (PxlImageFile *file)
{
  g_clear_pointer (&file->pixels, g_bytes_unref);
  g_clear_pointer (&file->defined, g_bytes_unref);
  g_clear_pointer (&file->stored, g_bytes_unref);
}

/* Reads the file that the descriptor @fd is open on. An image of more than
 * @max_pixels is not decoded, and gets only its width and height. */
typedef gboolean (*PxlReadImage) (
    gint fd, guint64 max_pixels, PxlImageFile *image, GError **error);

#define PXL_READ_IMAGE_SYMBOL "pxl_vips_read_image"
