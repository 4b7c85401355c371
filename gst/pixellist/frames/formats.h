/* Which formats the elements take, and how the engine is told about one. */
#pragma once

#include <gst/video/video.h>

#include "core/settings.h"

typedef struct
{
  PxlShape shape;
  PxlYuv yuv;
  /* The layout of a buffer that has no video meta. Bayer and bit masks are
   * described as grey. With single fields its height is that of both, and
   * @shape's is that of one. */
  GstVideoInfo info;
  /* The caps are video/x-raw, so @info's format is the real one. */
  gboolean is_raw;
  /* They say DMA_DRM in its place, and so may a video meta. */
  gboolean is_drm;
  /* The name of the format in the caps, which tells Bayer patterns apart. */
  GQuark format_name;
} PxlStream;

/* Whether the same bytes stand for the same picture in both. */
gboolean pxl_stream_equal (const PxlStream *a, const PxlStream *b);

/* Whether @caps are fixed, and of a format that pixellist reads in some
 * memory. */
gboolean pxl_formats_are_supported (const GstCaps *caps);

/* The raw video formats that have what @channel reads, in system memory. Its
 * structures are for whole frames of the usual formats, for single fields of
 * any, and for whole frames of the other formats. */
GstCaps *pxl_formats_raw_caps (PxlChannel channel);

/* The same of Bayer frames and bit masks. */
GstCaps *pxl_formats_other_caps (PxlChannel channel);

/* Gives @class a sink and a source pad for @caps, which it takes over. */
void pxl_formats_add_templates (GstElementClass *class, GstCaps *caps);

/* Refuses a frame past the limits, and any format that is not in the caps. */
gboolean pxl_stream_from_caps (
    PxlStream *stream, const GstCaps *caps, GError **error);

gboolean pxl_formats_check_size (
    guint64 width, guint64 height, guint64 bytes, GError **error);
