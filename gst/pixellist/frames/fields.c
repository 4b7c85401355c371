#include "fields.h"

/* GStreamer's pools give the frame's height in a field's video meta. One that
 * is lower than the caps' frame can only be giving the field's. */
static gboolean
metas_count_both_fields (const GstVideoInfo *info, const GstVideoMeta *meta)
{
  return pxl_fields_are_separate (info) &&
      (!meta || meta->height >= (guint) info->height);
}

/* As in GStreamer, both fields of an odd height have the longer one's rows. */
static guint
halve (guint rows)
{
  return rows / 2 + rows % 2;
}

guint
pxl_fields_count_rows (const GstVideoInfo *info, const GstVideoMeta *meta)
{
  return metas_count_both_fields (info, meta) ? halve (meta->height)
                                              : meta->height;
}

GstVideoCropMeta
pxl_fields_crop (const GstVideoInfo *info, const GstVideoMeta *meta,
    const GstVideoCropMeta *crop)
{
  GstVideoCropMeta view = *crop;

  if (metas_count_both_fields (info, meta)) {
    view.y /= 2;
    view.height = halve (view.height);
  }
  return view;
}

gboolean
pxl_fields_map (GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstVideoInfo own = *info;

  if (pxl_fields_are_separate (info)) {
    own.height = GST_VIDEO_INFO_FIELD_HEIGHT (info);
    own.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  }
  if (!gst_video_frame_map (frame, &own, buffer, flags))
    return FALSE;
  if (meta)
    frame->info.height = (gint) pxl_fields_count_rows (info, meta);
  return TRUE;
}
