/* libvips makes a picture for the eye, and does not say what it did to the
 * stored samples on the way. These facts from a file's header do. */
#pragma once

#include <glib.h>

#define PXL_TABLE_SIZE 256

/* Starts as zeros. */
typedef struct
{
  gboolean is_lossy;
  /* The last row comes first. */
  gboolean is_flipped;
  /* Each sample is subtracted from the largest. */
  gboolean is_inverted;
  /* Each sample is shifted up by this many bits. */
  guint shift;
  /* Samples above this are not the stored ones. 0 is no limit. */
  guint most_exact;
  /* Samples of more than 8 bits are stretched to 16, by an unknown factor. */
  gboolean is_stretched;
  /* The pixels are 8-bit numbers of these colours, each 0xRRGGBB. */
  gboolean has_table;
  guint32 table[PXL_TABLE_SIZE];
  /* The program that wrote it is known to store measurements in such numbers. */
  gboolean is_from_imagej;
} PxlFileFacts;

typedef struct
{
  const gchar *path;
  const guint8 *data;
  gsize size;
} PxlFile;

/* Each is for a file of that kind which libvips has opened. */
typedef void PxlLearnFacts (const PxlFile *file, PxlFileFacts *facts);

PxlLearnFacts pxl_learn_nothing, pxl_learn_bmp, pxl_learn_fits, pxl_learn_gif,
    pxl_learn_heif_or_jpeg_xl, pxl_learn_jpeg, pxl_learn_jpeg_2000,
    pxl_learn_openexr, pxl_learn_png, pxl_learn_tiff, pxl_learn_webp;
