/* Decodes an image file with libvips.
 *
 * libvips brings about a hundred shared libraries with it, so this is a module
 * of its own that the plugin loads for the first mask or reference. */
#pragma once

#include <glib.h>

/* The first page of an image, turned as its EXIF orientation says. */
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
  /* Rows without padding. NULL if only the header was read. */
  GBytes *pixels;
} PxlImageFile;

/* Reads the file that the descriptor @fd is open on. An image of more than
 * @max_pixels is not decoded, and gets only its width and height. */
typedef gboolean (*PxlReadImage) (
    gint fd, guint64 max_pixels, PxlImageFile *image, GError **error);

#define PXL_READ_IMAGE_SYMBOL "pxl_vips_read_image"
