#include "formats.h"

#include <string.h>

#include "core/error.h"

/* In the order that a converter should prefer among equals. */
static const gchar *const raw_formats[] = { "GRAY8", "GRAY16_LE", "GRAY16_BE",
  "RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR",
  "GBR", "ARGB64", "RGBA64_LE", "RGBA64_BE", "BGRA64_LE", "BGRA64_BE",
  "ARGB64_LE", "ARGB64_BE", "ABGR64_LE", "ABGR64_BE", "I420", "YV12", "NV12",
  "NV21", "NV16", "Y42B", "Y41B", "Y444", "YUY2", "UYVY", "YVYU", "AYUV",
  "P010_10LE", "I420_10LE", "I420_10BE", "I420_12LE", "I420_12BE", "I422_10LE",
  "I422_10BE", "I422_12LE", "I422_12BE", "Y444_10LE", "Y444_10BE", "Y444_12LE",
  "Y444_12BE", NULL };

#define ORDERS(depth) "bggr" depth ",rggb" depth ",grbg" depth ",gbrg" depth
#define ENDIANS(depth) "," ORDERS (depth "le") "," ORDERS (depth "be")
#define BAYER_CAPS                                                    \
  "video/x-bayer, format={" ORDERS ("") ENDIANS ("10") ENDIANS ("12") \
      ENDIANS ("14") ENDIANS ("16") "}"

/* Every size negotiates, so that one past the limit gets an error that says
 * so. */
#define SIZE_CAPS ", width=[1,max], height=[1,max]"

static PxlFormat
describe_format (const GstVideoFormatInfo *info)
{
  guint sample_bytes = info->depth[0] > 8 ? 2 : 1;
  /* ARGB64 is in the host's byte order, and may not say so. */
  gboolean is_little_endian = GST_VIDEO_FORMAT_INFO_IS_LE (info) ||
      info->format == GST_VIDEO_FORMAT_ARGB64;
  PxlFormat format = {
    .layout = {
        .sample_bytes = sample_bytes,
        .step_bytes = (guint32) info->pixel_stride[0],
        .big_endian = sample_bytes == 2 && !is_little_endian,
        .shift = info->shift[0],
        .max = (1u << info->depth[0]) - 1,
    },
    .has_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB (info),
    .has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA (info),
    .n_planes = GST_VIDEO_FORMAT_INFO_IS_RGB (info) ? info->n_planes : 1,
  };

  for (guint c = 0; c < PXL_N_COMPONENTS; c++) {
    if (pxl_format_has_component (&format, c)) {
      format.plane[c] = info->plane[c];
      format.offset_bytes[c] = info->poffset[c];
    }
  }
  return format;
}

static PxlYuv
describe_yuv (const GstVideoInfo *info)
{
  const GstVideoFormatInfo *format = info->finfo;
  gint black[GST_VIDEO_MAX_COMPONENTS], range[GST_VIDEO_MAX_COMPONENTS];
  PxlYuv yuv = {
    .plane = { format->plane[1], format->plane[2] },
    .offset_bytes = { (gint) format->poffset[1], (gint) format->poffset[2] },
    .step_bytes = (guint) format->pixel_stride[1],
    .x_shift = format->w_sub[1],
    .y_shift = format->h_sub[1],
  };

  /* GStreamer gives the V of P010 an offset in samples, where others have
   * bytes. */
  if (format->depth[1] > 8)
    yuv.offset_bytes[1] = GST_ROUND_UP_2 (yuv.offset_bytes[1]);
  gst_video_color_range_offsets (info->colorimetry.range, format, black, range);
  yuv.black = (guint) black[0];
  yuv.white = (guint) (black[0] + range[0]);
  yuv.chroma_range = (guint) range[1];
  if (!gst_video_color_matrix_get_Kr_Kb (
          info->colorimetry.matrix, &yuv.kr, &yuv.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &yuv.kr, &yuv.kb);
  return yuv;
}

GstCaps *
pxl_formats_raw_caps (PxlChannel channel)
{
  g_autoptr (GString) text =
      g_string_new ("video/x-raw" SIZE_CAPS ", format={");

  for (guint i = 0; raw_formats[i]; i++) {
    PxlFormat format = describe_format (gst_video_format_get_info (
        gst_video_format_from_string (raw_formats[i])));

    if (pxl_format_has_channel (&format, channel))
      g_string_append_printf (text, "%s,", raw_formats[i]);
  }
  text->str[text->len - 1] = '}';
  return gst_caps_from_string (text->str);
}

GstCaps *
pxl_formats_other_caps (PxlChannel channel)
{
  GstCaps *caps = gst_caps_new_empty ();

  if (channel <= PXL_CHANNEL_LUMA)
    gst_caps_append (caps, gst_caps_from_string (BAYER_CAPS SIZE_CAPS));
  gst_caps_append (caps,
      gst_caps_from_string (
          "video/x-bitmask" SIZE_CAPS ", bit-order={msb,lsb}"));
  return caps;
}

void
pxl_formats_add_templates (GstElementClass *class, GstCaps *caps)
{
  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_caps_unref (caps);
}

gboolean
pxl_formats_check_size (
    guint64 width, guint64 height, guint64 bytes, GError **error)
{
  if (width < 1 || height < 1 || width > PXL_MAX_SIDE ||
      height > PXL_MAX_SIDE || bytes > PXL_MAX_FRAME_BYTES)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "A frame of %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT " in this layout "
        "is past the limit of 1 to %d pixels a side and 2 GiB. Scale, crop or "
        "tile it first.",
        width, height, PXL_MAX_SIDE);
  return TRUE;
}

/* GstVideoInfo knows neither Bayer frames nor bit masks, so those are described
 * as grey. @format gives the size of a sample. */
static void
describe_as_grey (PxlStream *stream, GstVideoFormat format, guint stride_bytes)
{
  gst_video_info_init (&stream->info);
  stream->info.finfo = gst_video_format_get_info (format);
  stream->info.width = (gint) stream->shape.width;
  stream->info.height = (gint) stream->shape.height;
  stream->info.stride[0] = (gint) stride_bytes;
  stream->info.size = (gsize) stride_bytes * stream->shape.height;
  stream->shape.format = describe_format (stream->info.finfo);
}

/* "bggr" or, say, "bggr12le". Rows are padded to 4 pixels, as in bayer2rgb. */
static void
describe_bayer (PxlStream *stream, const gchar *name)
{
  guint depth = (guint) g_ascii_strtoull (name + strlen ("bggr"), NULL, 10);
  guint pixels = GST_ROUND_UP_4 (stream->shape.width);

  if (depth == 0) {
    describe_as_grey (stream, GST_VIDEO_FORMAT_GRAY8, pixels);
    return;
  }
  describe_as_grey (stream,
      g_str_has_suffix (name, "be") ? GST_VIDEO_FORMAT_GRAY16_BE
                                    : GST_VIDEO_FORMAT_GRAY16_LE,
      2 * pixels);
  stream->shape.format.layout.max = (1u << depth) - 1;
}

gboolean
pxl_stream_equal (const PxlStream *a, const PxlStream *b)
{
  return a->format_name == b->format_name &&
      pxl_shape_equal (&a->shape, &b->shape) &&
      gst_video_colorimetry_is_equal (
          &a->info.colorimetry, &b->info.colorimetry);
}

gboolean
pxl_formats_are_supported (const GstCaps *caps)
{
  g_autoptr (GstCaps) all = pxl_formats_raw_caps (PXL_CHANNEL_MAX);

  gst_caps_append (all, pxl_formats_other_caps (PXL_CHANNEL_MAX));
  return gst_caps_is_fixed (caps) &&
      gst_caps_is_subset_structure (all, gst_caps_get_structure (caps, 0));
}

gboolean
pxl_stream_from_caps (PxlStream *stream, const GstCaps *caps, GError **error)
{
  const GstStructure *fields;
  gint width = 0, height = 0;

  *stream = (PxlStream){ 0 };
  if (!pxl_formats_are_supported (caps)) {
    g_autofree gchar *text = gst_caps_to_string (caps);

    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The caps %s are not supported. Convert with videoconvert first.",
        text);
  }
  fields = gst_caps_get_structure (caps, 0);
  gst_structure_get_int (fields, "width", &width);
  gst_structure_get_int (fields, "height", &height);
  if (!pxl_formats_check_size ((guint) width, (guint) height, 0, error))
    return FALSE;
  stream->shape.width = (guint) width;
  stream->shape.height = (guint) height;
  stream->format_name =
      g_quark_from_string (gst_structure_get_string (fields, "format"));

  if (gst_structure_has_name (fields, "video/x-bayer")) {
    describe_bayer (stream, gst_structure_get_string (fields, "format"));
  } else if (gst_structure_has_name (fields, "video/x-bitmask")) {
    describe_as_grey (
        stream, GST_VIDEO_FORMAT_GRAY8, (stream->shape.width + 7) / 8);
    stream->shape.format.layout.packing =
        g_str_equal (gst_structure_get_string (fields, "bit-order"), "msb")
        ? PXL_PACKING_BITS_MSB
        : PXL_PACKING_BITS_LSB;
  } else if (gst_video_info_from_caps (&stream->info, caps)) {
    stream->is_raw = TRUE;
    stream->shape.format = describe_format (stream->info.finfo);
    if (GST_VIDEO_INFO_IS_YUV (&stream->info))
      stream->yuv = describe_yuv (&stream->info);
    stream->shape.height = (guint) GST_VIDEO_INFO_FIELD_HEIGHT (&stream->info);
  } else {
    /* GStreamer gives up on frames of about 4 GiB. */
    stream->info.size = G_MAXSIZE;
  }
  return pxl_formats_check_size (
      (guint) width, (guint) height, stream->info.size, error);
}
