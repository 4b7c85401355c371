/* Turns an image file or an encoded sample into a raw sample. Any thread. */
#pragma once

#include <gst/gst.h>

#include "pixellist-vips/reader.h"

/* A mask's or reference's pixels, before they are fitted to the frames. */
typedef struct
{
  /* All zero for a sample that was raw from the start. */
  PxlImageFile file;
  /* Raw video, or NULL while only the image's header has been read. */
  GstSample *sample;
  /* The file's stored and defined bytes as GRAY8, each NULL if it has none. */
  GstSample *stored, *defined;
} PxlDecoded;

void pxl_decoded_clear (PxlDecoded *decoded);

/* An image of more than @max_pixels gets only its size, and no sample. */
gboolean pxl_decode_file (const gchar *location, guint64 max_pixels,
    PxlDecoded *decoded, GError **error);

/* The same for a sample. A raw one is taken as it is. */
gboolean pxl_decode_sample (
    GstSample *sample, guint64 max_pixels, PxlDecoded *decoded, GError **error);
