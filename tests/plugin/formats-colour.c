/* The colour gate on every format that has colours. Under it, YUV is read as
 * the RGB that it stands for. */
#include "formats.h"

#define ONE_IN(n) (g_rand_int_range (rand, 0, n) == 0)

static GstVideoInfo
draw_caps (Rig *rig, const GstVideoFormatInfo *format, gboolean is_interlaced,
    GRand *rand)
{
  const gchar *colorimetries[] = { "bt601", "bt709", "bt2020", "1:4:7:1" };
  /* GStreamer unpacks interlaced rows only in whole groups. */
  gint height = is_interlaced ? 8 * g_rand_int_range (rand, 1, 3)
                              : g_rand_int_range (rand, 6, 14);
  /* The CPU converts a long row in parts. */
  gint width = 4 * g_rand_int_range (rand, 2, ONE_IN (8) ? 600 : 100);
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo info;

  rig_set_caps (rig,
      "video/x-raw,format=%s,width=%d,height=%d,colorimetry=%s,interlace-mode=%s",
      format->name, width, height,
      GST_VIDEO_FORMAT_INFO_IS_RGB (format)
          ? "sRGB"
          : colorimetries[g_rand_int_range (rand, 0, 4)],
      is_interlaced ? "interleaved" : "progressive");
  g_object_get (rig->source, "caps", &caps, NULL);
  g_assert_true (gst_video_info_from_caps (&info, caps));
  return info;
}

/* A random frame, of which @view is seen. *@seen gets those pixels. */
static GstBuffer *
draw_frame (
    GstVideoInfo *info, const GstVideoCropMeta *view, GRand *rand, Image **seen)
{
  g_autoptr (Image) whole = random_image (
      info->finfo, (guint) info->width, (guint) info->height, rand);
  GstBuffer *buffer = video_frame (whole, info->finfo->format, rand);

  *seen = unpack_crop (buffer, info, view);
  return with_crop (buffer, view->x, view->y, view->width, view->height);
}

static void
check_frame (Rig *rig, GstBuffer *buffer, const Image *image,
    const Image *reference, const Choices *choices)
{
  g_autofree gchar *properties = describe_choices (choices);
  g_autoptr (GstPixelListResult) result = NULL;

  g_debug ("%ux%u %s", image->width, image->height, properties);
  rig_set (rig, properties);
  result = rig_result (rig, buffer);
  expect_selection (result, image, reference, choices);
}

/* A crop may start and end within the pixels that share their chroma. */
static void
check_crops (const gchar *backend, const GstVideoFormatInfo *format,
    gboolean is_interlaced, GRand *rand)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  GstVideoInfo info = draw_caps (rig, format, is_interlaced, rand);

  g_debug ("%s, interlaced %d", format->name, is_interlaced);
  for (guint i = 0; i < 4; i++) {
    GstVideoCropMeta view = { .x = i,
      .y = i,
      .width = (guint) info.width - i - i / 2,
      .height = (guint) info.height - i - i / 2 };
    g_autoptr (Image) image = NULL;
    GstBuffer *buffer = draw_frame (&info, &view, rand, &image);
    Choices choices = DEFAULT_CHOICES;

    draw_gate (&choices, rand);
    choices.threshold = image->max / 16;
    choices.roi_y = i % 2;
    check_frame (rig, buffer, image, NULL, &choices);
  }
}

static void
the_gate_reads_every_colour_format (const gchar *backend)
{
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (GRand) rand = seeded_rand (22);

  for (guint i = 0; i < formats->len; i++)
    if (!GST_VIDEO_FORMAT_INFO_IS_GRAY (
            (GstVideoFormatInfo *) formats->pdata[i]))
      check_crops (backend, formats->pdata[i], FALSE, rand);
}

static void
interlaced_pixels_take_the_chroma_of_their_field (const gchar *backend)
{
  const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_YV12, GST_VIDEO_FORMAT_P010_10LE,
    GST_VIDEO_FORMAT_A420, GST_VIDEO_FORMAT_YUY2 };
  g_autoptr (GRand) rand = seeded_rand (28);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    check_crops (backend, gst_video_format_get_info (formats[i]), TRUE, rand);
}

/* References, smoothing and the local background all work on the RGB. */
static void
gated_yuv_matches_the_reference_under_any_rule (const gchar *backend)
{
  const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_I420_10LE, GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_AYUV };
  g_autoptr (GRand) rand = seeded_rand (29);

  /* On OpenCL each round builds programs of its own. */
  for (guint round = 0;
       round < 2 + rounds (g_str_equal (backend, "cpu") ? 60 : 1); round++) {
    const GstVideoFormatInfo *format =
        gst_video_format_get_info (formats[round % G_N_ELEMENTS (formats)]);
    g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
    GstVideoInfo info = draw_caps (rig, format, FALSE, rand);
    GstVideoCropMeta view = { .width = (guint) info.width,
      .height = (guint) info.height };
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
    g_autoptr (Image) reference = NULL;
    g_autoptr (GstBuffer) fixed = draw_frame (&info, &view, rand, &reference);
    g_autoptr (GstSample) fixed_sample =
        gst_sample_new (fixed, caps, NULL, NULL);
    Choices choices = DEFAULT_CHOICES;

    choices.reference = references[(round + 1) % 3];
    choices.difference = differences[round / 3 % 2];
    choices.smooth = round % 3 == 2;
    choices.background = backgrounds[round % 6 == 2];
    g_object_set (rig->list, "reference-sample", fixed_sample, NULL);
    if (g_str_equal (choices.reference, "previous"))
      g_clear_pointer (&reference, image_free);
    for (guint i = 0; i < 4; i++) {
      g_autoptr (Image) image = NULL;
      GstBuffer *buffer = draw_frame (&info, &view, rand, &image);

      draw_gate (&choices, rand);
      choices.saturation_min = MAX (choices.saturation_min, 1);
      choices.threshold = g_rand_int_range (rand, 0, image->max / 2);
      choices.max_points = -1;
      check_frame (rig, buffer, image, reference, &choices);
      if (g_str_equal (choices.reference, "previous")) {
        g_clear_pointer (&reference, image_free);
        reference = g_steal_pointer (&image);
      }
    }
  }
}

void
add_colour_tests (void)
{
  ADD_BOTH (the_gate_reads_every_colour_format);
  ADD_BOTH (interlaced_pixels_take_the_chroma_of_their_field);
  ADD_BOTH (gated_yuv_matches_the_reference_under_any_rule);
}
