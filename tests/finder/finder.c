/* GstPixelListFinder: frames in the caller's memory, with no pipeline. */
#include <string.h>

#include "../faults/watch.h"
#include "rig.h"

#define WIDTH 16
#define HEIGHT 8

static GstPixelListFinder *
try_finder (const gchar *backend, const gchar *properties, GError **error)
{
  g_autofree gchar *text = g_strdup_printf (
      "finder, backend=%s%s%s", backend, *properties ? ", " : "", properties);
  g_autoptr (GstStructure) fields = gst_structure_from_string (text, NULL);

  g_assert_nonnull (fields);
  return gst_pixel_list_finder_new (fields, error);
}

static GstPixelListFinder *
make_finder (const gchar *backend, const gchar *properties)
{
  g_autoptr (GError) error = NULL;
  GstPixelListFinder *finder = try_finder (backend, properties, &error);

  g_assert_no_error (error);
  return finder;
}

/* The first @n_lit pixels of row @y are 200. The frame is overwritten and freed
 * as soon as the call returns. */
static GstPixelListResult *
find_lit (GstPixelListFinder *finder, guint y, guint n_lit)
{
  g_autofree guint8 *pixels = g_malloc0 (WIDTH * HEIGHT);
  g_autoptr (GError) error = NULL;
  GstPixelListResult *result;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  memset (&pixels[y * WIDTH], 200, n_lit);
  result = gst_pixel_list_finder_find (finder, pixels, &info, &error);
  g_assert_no_error (error);
  memset (pixels, 255, WIDTH * HEIGHT);
  return result;
}

static void
expect_lit (
    GstPixelListFinder *finder, guint y, guint n_lit, const gchar *points)
{
  g_autoptr (GstPixelListResult) result = find_lit (finder, y, n_lit);

  assert_points (result, points);
}

static void
assert_says (const GError *error, const gchar *text)
{
  g_assert_nonnull (error);
  if (!strstr (error->message, text))
    g_error ("\"%s\" lacks \"%s\"", error->message, text);
}

static void
a_result_outlives_its_finder (const gchar *backend)
{
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "min-area=2");
  g_autoptr (GstPixelListResult) result = find_lit (finder, 3, 2);
  g_autoptr (GstStructure) stats = gst_pixel_list_finder_get_stats (finder);
  const GstPixelListBlob *blobs;
  guint n_blobs;

  g_clear_object (&finder);
  g_assert_cmpstr (gst_structure_get_string (stats, "backend"), ==, backend);
  assert_points (result, "0,3=200 1,3=200");
  blobs = gst_pixel_list_result_get_blobs (result, &n_blobs);
  g_assert_cmpuint (n_blobs, ==, 1);
  g_assert_cmpfloat (blobs[0].x, ==, 0.5);
}

/* The padding is white, and the memory ends with the last pixel. */
static void
strides_and_offsets_count (const gchar *backend)
{
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "");
  const gsize size = 7 + 2 * 64 + 5;
  g_autofree guint8 *pixels = memset (g_malloc (size), 255, size);
  g_autoptr (GstPixelListResult) result = NULL;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, 5, 3);
  info.offset[0] = 7;
  info.stride[0] = 64;
  for (gsize y = 0; y < 3; y++)
    memset (&pixels[7 + y * 64], 0, 5);
  pixels[size - 1] = 200;
  result = gst_pixel_list_finder_find (finder, pixels, &info, NULL);
  assert_points (result, "4,2=200");
}

/* The width is odd, so that the last group of subsampled pixels is not full. */
static void
formats_may_change_and_have_planes (const gchar *backend)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_GBR };
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (GstPixelListResult) result = NULL;
    g_autofree guint8 *pixels = NULL;
    GstVideoInfo info;

    gst_video_info_set_format (&info, formats[i], 7, 5);
    pixels = g_malloc0 (info.size);
    pixels[GST_VIDEO_INFO_COMP_OFFSET (&info, 0) +
        4 * GST_VIDEO_INFO_COMP_STRIDE (&info, 0) +
        6 * GST_VIDEO_INFO_COMP_PSTRIDE (&info, 0)] = 200;
    result = gst_pixel_list_finder_find (finder, pixels, &info, NULL);
    assert_points (result, "6,4=200");
  }
}

static void
caps_describe_bayer_frames_and_bit_masks (const gchar *backend)
{
  static const guint8 pixels[] = { 0, 0, 255, 0, 0x80 };
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "");
  g_autoptr (GstCaps) bayer =
      gst_caps_from_string ("video/x-bayer,format=rggb,width=2,height=2");
  g_autoptr (GstCaps) bits =
      gst_caps_from_string ("video/x-bitmask,bit-order=msb,width=9,height=2");
  g_autoptr (GstPixelListResult) of_bayer =
      gst_pixel_list_finder_find_with_caps (finder, pixels, 5, 3, bayer, NULL);
  g_autoptr (GstPixelListResult) of_bits =
      gst_pixel_list_finder_find_with_caps (finder, pixels, 5, 3, bits, NULL);
  g_autoptr (GError) error = NULL;

  assert_points (of_bayer, "1,1=128");
  assert_points (of_bits, "8,1=1");
  g_assert_null (gst_pixel_list_finder_find_with_caps (
      finder, pixels, 4, 3, bits, &error));
  assert_says (error, "has 4 bytes");
}

static void
frames_are_a_sequence_until_a_reset (const gchar *backend)
{
  g_autoptr (GstPixelListFinder) finder =
      make_finder (backend, "reference=previous");

  expect_lit (finder, 0, 1, "");
  expect_lit (finder, 0, 2, "1,0=200");
  gst_pixel_list_finder_reset (finder);
  expect_lit (finder, 5, 1, "");
  expect_lit (finder, 5, 0, "0,5=200");
}

static void
a_bad_frame_is_an_error_and_the_next_one_works (const gchar *backend)
{
  static const guint8 pixels[256];
  static const gchar *const causes[] = { "does not read", "a stride of -4",
    "gst_video_info_set_format" };
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "");
  GstVideoInfo infos[G_N_ELEMENTS (causes)];

  gst_video_info_set_format (&infos[0], GST_VIDEO_FORMAT_RGB16, 4, 4);
  gst_video_info_set_format (&infos[1], GST_VIDEO_FORMAT_GRAY8, 4, 4);
  infos[1].stride[0] = -4;
  gst_video_info_init (&infos[2]);
  for (guint i = 0; i < G_N_ELEMENTS (causes); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (
        gst_pixel_list_finder_find (finder, pixels, &infos[i], &error));
    g_assert_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT);
    assert_says (error, causes[i]);
    expect_lit (finder, i, 0, "");
    expect_lit (finder, 2, 1, "0,2=200");
  }
}

static void
a_warning_comes_with_its_frame (const gchar *backend)
{
  g_autoptr (GstPixelListFinder) finder =
      make_finder (backend, "max-points=1, method=ordered");
  g_autofree gchar *warning = NULL;

  expect_lit (finder, 0, 1, "0,0=200");
  g_assert_null (gst_pixel_list_finder_pop_warning (finder));
  expect_lit (finder, 0, 3, "0,0=200");
  warning = gst_pixel_list_finder_pop_warning (finder);
  g_assert_true (g_str_has_prefix (warning, "Overflow: a frame has 3 points"));
  g_assert_null (gst_pixel_list_finder_pop_warning (finder));
}

static void
bad_properties_are_errors (void)
{
  static const struct
  {
    const gchar *properties, *text;
    GstPixelListFinderError code;
  } cases[] = {
    { "min-aera=2", "mean \"min-area\"", GST_PIXEL_LIST_FINDER_ERROR_NAME },
    { "blobs=false, min-area=2", "Set blobs to true",
        GST_PIXEL_LIST_FINDER_ERROR_NAME },
    { "threshold=high", "a number", GST_PIXEL_LIST_FINDER_ERROR_TYPE },
    { "min-area=1.5", "Round it", GST_PIXEL_LIST_FINDER_ERROR_TYPE },
    { "peak-radius=-1", "from 0 to 255", GST_PIXEL_LIST_FINDER_ERROR_VALUE },
    { "compare=bellow", "mean \"below\"", GST_PIXEL_LIST_FINDER_ERROR_VALUE },
  };

  g_autoptr (GError) missing = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (try_finder ("cpu", cases[i].properties, &error));
    g_assert_error (error, GST_PIXEL_LIST_FINDER_ERROR, (gint) cases[i].code);
    assert_says (error, cases[i].text);
  }
  g_assert_null (try_finder ("cpu", "mask-location=absent.png", &missing));
  g_assert_error (missing, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND);
}

/* A call fails at once, or later through its event. */
static void
a_finder_recovers_from_a_failed_device (const gchar *backend)
{
  static const gchar *const victims[] = { "clEnqueueWriteBuffer",
    "clEnqueueNDRangeKernel", "clEnqueueReadBuffer" };
  static const guint8 pixels[HEIGHT][WIDTH] = { { 200 } };
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "");
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (victims); i++) {
    g_autoptr (GError) error = NULL;
    Layer *layer = reset_layer ();

    if (!layer)
      return;
    layer->victim = victims[i / 2];
    layer->late = i % 2;
    layer->countdown = 0;
    layer->reuses_builds = TRUE;
    g_assert_null (gst_pixel_list_finder_find (finder, pixels, &info, &error));
    g_assert_true (layer->fired);
    g_assert_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED);
    reset_layer ();
    expect_lit (finder, 2, 1, "0,2=200");
  }
}

static gpointer
find_often (gpointer finder)
{
  for (guint i = 0; i < 100; i++) {
    guint n_lit = (guint) g_random_int_range (0, WIDTH);
    g_autoptr (GstPixelListResult) result = find_lit (finder, 1, n_lit);

    g_assert_cmpuint (gst_pixel_list_result_get_total (result), ==, n_lit);
    g_assert_null (gst_pixel_list_finder_pop_warning (finder));
    if (i % 10 == 0)
      gst_pixel_list_finder_reset (finder);
  }
  return NULL;
}

static void
threads_take_turns (const gchar *backend)
{
  g_autoptr (GstPixelListFinder) finder = make_finder (backend, "");
  GThread *threads[3];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("caller", find_often, finder);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (a_result_outlives_its_finder);
  ADD_BOTH (strides_and_offsets_count);
  ADD_BOTH (formats_may_change_and_have_planes);
  ADD_BOTH (caps_describe_bayer_frames_and_bit_masks);
  ADD_BOTH (frames_are_a_sequence_until_a_reset);
  ADD_BOTH (a_bad_frame_is_an_error_and_the_next_one_works);
  ADD_BOTH (a_warning_comes_with_its_frame);
  ADD_ONCE (bad_properties_are_errors);
  ADD_BOTH (threads_take_turns);
  ADD_OPENCL (a_finder_recovers_from_a_failed_device);
  return rig_run ();
}
