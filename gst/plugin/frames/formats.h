/* Caps to the engine's description of a format. */
#pragma once

#include <gst/video/video.h>

#include "settings.h"

typedef struct
{
  PxlShape shape;
  /* The layout of a buffer that has no video meta. Bayer and bit masks are
   * described as grey. */
  GstVideoInfo info;
  /* The caps are video/x-raw, so @info's format is the real one. */
  gboolean is_raw;
  /* The name of the format in the caps, which tells Bayer patterns apart. */
  GQuark format_name;
} PxlStream;

/* Whether the same bytes stand for the same picture in both. */
gboolean pxl_stream_equal (const PxlStream *a, const PxlStream *b);

/* Whether @caps are fixed, and of a format that pixellist reads. */
gboolean pxl_formats_are_supported (const GstCaps *caps);

/* The caps that have what @channel reads. */
GstCaps *pxl_formats_caps (PxlChannel channel);

/* Those of them that are video/x-raw in system memory. */
GstCaps *pxl_formats_raw_caps (PxlChannel channel);

/* Gives @class a sink and a source pad for @caps, which it takes over. */
void pxl_formats_add_templates (GstElementClass *class, GstCaps *caps);

/* Refuses a frame past the limits, and any format that is not in the caps. */
gboolean pxl_stream_from_caps (
    PxlStream *stream, const GstCaps *caps, GError **error);

gboolean pxl_formats_check_size (
    guint64 width, guint64 height, guint64 bytes, GError **error);
