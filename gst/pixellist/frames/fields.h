/* With interlace-mode=alternate each buffer holds one field, which counts as a
 * frame of its own. The caps, and usually the metas, still count the rows of
 * both fields. These functions give the buffer's own rows, and take whole
 * frames too. */
#pragma once

#include <gst/video/video.h>

static inline gboolean
pxl_fields_are_separate (const GstVideoInfo *info)
{
  return info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

/* The rows of the buffer that has @meta. */
guint pxl_fields_count_rows (
    const GstVideoInfo *info, const GstVideoMeta *meta);

/* What @crop leaves of a buffer, whose video meta is @meta or NULL. */
GstVideoCropMeta pxl_fields_crop (const GstVideoInfo *info,
    const GstVideoMeta *meta, const GstVideoCropMeta *crop);

/* As gst_video_frame_map(), but a field comes as a progressive frame.
 * GStreamer's blending would otherwise run on to the height of both. */
gboolean pxl_fields_map (GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags);
