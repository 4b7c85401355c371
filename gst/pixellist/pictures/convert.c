#include "convert.h"

#include "core/error.h"
#include "frames/fields.h"
#include "frames/formats.h"

/* @crop may be NULL. */
static GstSample *
convert_frame (const GstVideoFrame *from, const GstVideoCropMeta *crop,
    GstVideoFormat format, const GstVideoColorimetry *colorimetry,
    GError **error)
{
  g_autoptr (GstBuffer) buffer = NULL;
  g_autoptr (GstCaps) caps = NULL;
  GstVideoConverter *converter;
  GstVideoFrame to;
  GstVideoInfo info;
  gpointer pixels;

  if (!gst_video_info_set_interlaced_format (&info, format,
          from->info.interlace_mode, (guint) from->info.width,
          (guint) from->info.height) ||
      !(pixels = g_try_malloc0 (info.size))) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for converting it to %s. Give it in that format.",
        gst_video_format_to_string (format));
    return NULL;
  }
  if (colorimetry)
    info.colorimetry = *colorimetry;
  buffer = gst_buffer_new_wrapped (pixels, info.size);
  converter = gst_video_converter_new (&from->info, &info,
      gst_structure_new ("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
          GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, NULL));
  if (!converter) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
        "GStreamer cannot convert it from %s. Give it as %s.",
        GST_VIDEO_INFO_NAME (&from->info), gst_video_format_to_string (format));
    return NULL;
  }
  gst_video_frame_map (&to, &info, buffer, GST_MAP_WRITE);
  gst_video_converter_frame (converter, from, &to);
  gst_video_frame_unmap (&to);
  gst_video_converter_free (converter);

  if (crop) {
    GstVideoCropMeta *copy = gst_buffer_add_video_crop_meta (buffer);

    copy->x = crop->x;
    copy->y = crop->y;
    copy->width = crop->width;
    copy->height = crop->height;
  }
  caps = gst_video_info_to_caps (&info);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

static gboolean
get_info (GstSample *sample, GstVideoInfo *info, GError **error)
{
  GstCaps *caps = gst_sample_get_caps (sample);
  g_autofree gchar *text = gst_caps_to_string (caps);

  if (!gst_caps_is_fixed (caps) || !gst_video_info_from_caps (info, caps) ||
      !info->finfo->unpack_func)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "Its caps, %s, do not describe a raw image. "
        "Give a format, a width and a height.",
        text);
  return pxl_formats_check_size (
      (guint) info->width, (guint) info->height, info->size, error);
}

GstSample *
pxl_convert_sample (GstSample *sample, GstVideoFormat format,
    const GstVideoColorimetry *colorimetry, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  GstVideoCropMeta view;
  GstSample *converted;
  GstVideoFrame frame;
  GstVideoInfo info;

  if (!get_info (sample, &info, error))
    return NULL;
  if ((meta && meta->format != info.finfo->format) ||
      !pxl_fields_map (&frame, &info, buffer, GST_MAP_READ)) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
        "Its buffer does not hold what its caps say. "
        "Correct the one or the other.");
    return NULL;
  }
  if (crop)
    view = pxl_fields_crop (&info, meta, crop);
  converted =
      convert_frame (&frame, crop ? &view : NULL, format, colorimetry, error);
  gst_video_frame_unmap (&frame);
  return converted;
}

/* Keeps the colour model and, where a format has it, the depth. */
static GstVideoFormat
nearest_readable_format (const GstVideoFormatInfo *format)
{
  guint depth = format->depth[0];

  if (GST_VIDEO_FORMAT_INFO_IS_RGB (format))
    return depth > 8 ? GST_VIDEO_FORMAT_ARGB64 : GST_VIDEO_FORMAT_ARGB;
  if (depth > 12)
    return GST_VIDEO_FORMAT_GRAY16_LE;
  if (depth > 10)
    return GST_VIDEO_FORMAT_Y444_12LE;
  return depth > 8 ? GST_VIDEO_FORMAT_Y444_10LE : GST_VIDEO_FORMAT_AYUV;
}

GstSample *
pxl_convert_to_readable (GstSample *sample, GError **error)
{
  GstVideoInfo info;

  if (pxl_formats_are_supported (gst_sample_get_caps (sample)))
    return gst_sample_ref (sample);
  if (!get_info (sample, &info, error))
    return NULL;
  return pxl_convert_sample (
      sample, nearest_readable_format (info.finfo), &info.colorimetry, error);
}
