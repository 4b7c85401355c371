/* Which raw video formats fit the engine's description, and how. */
#pragma once

#include <gst/video/video.h>

#include "core/frame.h"

/* Whether the samples are bytes or 16-bit words, at steps that the engine
 * reads. The other functions take only such formats. */
gboolean pxl_layouts_fit (const GstVideoFormatInfo *format);

PxlFormat pxl_layouts_describe (const GstVideoFormatInfo *format);

/* Only for YUV. */
PxlYuv pxl_layouts_describe_yuv (const GstVideoInfo *info);

/* GStreamer's number for the engine's @plane. The engine has the planes that
 * give values first, so the alpha of A420 comes before its U and V. */
guint pxl_layouts_buffer_plane (const GstVideoFormatInfo *format, guint plane);
