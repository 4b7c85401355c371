#include "formats.h"

#include <string.h>

#include "core/error.h"
#include "drm.h"
#include "fields.h"
#include "layouts.h"

/* A source or a converter takes the first of equally good formats. Within a
 * structure it goes by its own order, so these have a structure to themselves,
 * ahead of all other formats that fit. */
static const gchar *const usual_formats[] = { "GRAY8", "GRAY16_LE", "GRAY16_BE",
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
      ENDIANS ("14") ENDIANS ("16") "," ORDERS ("16") "}"

/* Every size negotiates, so that one past the limit gets an error that says
 * so. */
#define SIZE_CAPS ", width=[1,max], height=[1,max]"

static void
append_if_readable (GValue *names, GstVideoFormat id, PxlChannel channel)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (id);
  GValue name = G_VALUE_INIT;
  PxlFormat format;

  if (!pxl_layouts_fit (info))
    return;
  format = pxl_layouts_describe (info);
  if (!pxl_format_has_channel (&format, channel))
    return;
  g_value_set_static_string (g_value_init (&name, G_TYPE_STRING), info->name);
  gst_value_list_append_and_take_value (names, &name);
}

/* Takes @names. */
static GstStructure *
make_raw_structure (GValue *names)
{
  GstStructure *fields =
      gst_structure_new_from_string ("video/x-raw" SIZE_CAPS);

  gst_structure_take_value (fields, "format", names);
  return fields;
}

GstCaps *
pxl_formats_raw_caps (PxlChannel channel)
{
  GValue usual = G_VALUE_INIT, others = G_VALUE_INIT, all = G_VALUE_INIT;
  guint n_known;
  const GstVideoFormat *known = gst_video_formats_raw (&n_known);
  GstStructure *of_fields;
  GstCaps *caps;

  gst_value_list_init (&usual, n_known);
  gst_value_list_init (&others, n_known);
  for (guint i = 0; usual_formats[i]; i++)
    append_if_readable (
        &usual, gst_video_format_from_string (usual_formats[i]), channel);
  for (guint i = 0; i < n_known; i++)
    if (!g_strv_contains (usual_formats, gst_video_format_to_string (known[i])))
      append_if_readable (&others, known[i], channel);
  gst_value_list_concat (&all, &usual, &others);

  of_fields = make_raw_structure (&all);
  gst_structure_set (
      of_fields, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
  caps = gst_caps_new_full (make_raw_structure (&usual), of_fields,
      make_raw_structure (&others), NULL);
  gst_caps_set_features (caps, 1,
      gst_caps_features_new (GST_CAPS_FEATURE_FORMAT_INTERLACED, NULL));
  return caps;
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
  stream->shape.format = pxl_layouts_describe (stream->info.finfo);
}

/* "bggr" or, say, "bggr12le". Rows are padded to 4 pixels, as in bayer2rgb.
 * But "bggr16" is the name that industrial cameras' sources use: it is
 * little-endian, and padded to 4 bytes like GRAY16. */
static void
describe_bayer (PxlStream *stream, const gchar *name)
{
  guint depth = (guint) g_ascii_strtoull (name + strlen ("bggr"), NULL, 10);
  guint pixels = GST_ROUND_UP_4 (stream->shape.width);

  if (depth == 0) {
    describe_as_grey (stream, GST_VIDEO_FORMAT_GRAY8, pixels);
    return;
  }
  if (g_str_has_suffix (name, "16"))
    pixels = GST_ROUND_UP_2 (stream->shape.width);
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
      pxl_fields_are_separate (&a->info) ==
      pxl_fields_are_separate (&b->info) &&
      gst_video_colorimetry_is_equal (
          &a->info.colorimetry, &b->info.colorimetry);
}

static gpointer
make_all_caps (gpointer unused)
{
  GstCaps *all = pxl_formats_raw_caps (PXL_CHANNEL_MAX);

  gst_caps_append (all, pxl_formats_other_caps (PXL_CHANNEL_MAX));
  GST_MINI_OBJECT_FLAG_SET (all, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return all;
}

gboolean
pxl_formats_are_supported (const GstCaps *caps)
{
  static GOnce once = G_ONCE_INIT;
  const GstCaps *all = g_once (&once, make_all_caps, NULL);

  return gst_caps_is_fixed (caps) &&
      gst_caps_is_subset_structure (all, gst_caps_get_structure (caps, 0));
}

static gboolean
lacks_fields_feature (const GstCaps *caps)
{
  const gchar *mode = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "interlace-mode");

  return g_strcmp0 (mode, "alternate") == 0 &&
      !gst_caps_features_contains (
          gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_FORMAT_INTERLACED);
}

gboolean
pxl_stream_from_caps (PxlStream *stream, const GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) plain = pxl_drm_to_plain_caps (caps);
  const GstStructure *fields;
  gint width = 0, height = 0;

  *stream = (PxlStream){ .is_drm = plain != NULL };
  if (plain)
    caps = plain;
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
  } else if (lacks_fields_feature (caps)) {
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The caps have interlace-mode=alternate without its caps feature. "
        "Write video/x-raw(" GST_CAPS_FEATURE_FORMAT_INTERLACED ").");
  } else if (gst_video_info_from_caps (&stream->info, caps)) {
    stream->is_raw = TRUE;
    stream->shape.format = pxl_layouts_describe (stream->info.finfo);
    if (GST_VIDEO_INFO_IS_YUV (&stream->info))
      stream->yuv = pxl_layouts_describe_yuv (&stream->info);
    stream->shape.height = (guint) GST_VIDEO_INFO_FIELD_HEIGHT (&stream->info);
  } else {
    /* GStreamer gives up on frames of about 4 GiB. */
    stream->info.size = G_MAXSIZE;
  }
  return pxl_formats_check_size (
      (guint) width, (guint) height, stream->info.size, error);
}
