/* pixellistblobs against the naive reference, and on dark spots. */
#include "naive-blobs.h"
#include "rig.h"

static void
check_random_frame (Rig *rig, const Image *image, const Image *previous,
    Choices *choices, GRand *rand)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "blobs");
  gint threshold, cap;
  BlobChoices wanted = { 0 };
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GArray) points = NULL;
  g_autoptr (GArray) right = NULL;
  g_autofree gchar *properties = NULL;
  const GstPixelListBlob *blobs;
  guint n;

  draw_numbers (choices, rand, image);
  draw_blob_choices (&wanted, rand);
  wanted.split_extra_noise = wanted.split_share = 0;
  choices->max_points = -1;
  points = naive_select (image, previous, NULL, choices, &threshold);
  right = naive_blobs (
      points, image->width, image->height, choices, threshold, &wanted);
  cap = draw_cap (rand, right->len);
  cap = MIN (cap, 1 << 24);
  properties = describe_choices (choices);
  g_debug ("%s weight=%s", properties, wanted.weight);
  rig_set (rig, properties);
  gst_util_set_object_arg (G_OBJECT (element), "weight", wanted.weight);
  g_object_set (element, "max-elongation", wanted.max_elongation, "min-fill",
      wanted.min_fill, "connectivity", wanted.connectivity, "min-area",
      wanted.min_area, "max-area", wanted.max_area, "split", wanted.split,
      "split-depth", wanted.split_depth, "max-blobs", cap, NULL);

  result =
      rig_result (rig, video_frame (image, GST_VIDEO_FORMAT_GRAY16_LE, NULL));
  blobs = gst_pixel_list_result_get_blobs (result, &n);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs_total (result), ==, right->len);
  g_assert_cmpuint (n, ==, MIN (right->len, (guint) cap));
  naive_check_blobs (
      right, (const PxlBlob *) blobs, n, image->width, image->height, FALSE);
}

static void
random_blobs_match_the_reference (const gchar *backend)
{
  g_autoptr (GRand) rand = seeded_rand (40);

  for (guint stream = 0; stream < 1 + rounds (24); stream++) {
    g_autoptr (Rig) rig = rig_new (
        "pixellist name=list backend=%s ! pixellistblobs name=blobs", backend);
    guint width = (guint) g_rand_int_range (rand, 1, 90),
          height = (guint) g_rand_int_range (rand, 1, 50);
    g_autoptr (Image) previous = NULL;
    Choices choices = DEFAULT_CHOICES;

    if (stream % 2) {
      choices.reference = "previous";
      choices.difference = "signed";
    }
    rig_set_caps (
        rig, "video/x-raw,format=GRAY16_LE,width=%u,height=%u", width, height);
    for (guint i = 0; i < 12; i++) {
      Image *image = image_new (width, height, 65535, FALSE);

      image_scatter (
          image, rand, g_rand_double (rand), g_rand_boolean (rand) ? 0 : 2);
      check_random_frame (rig, image, previous, &choices, rand);
      g_clear_pointer (&previous, image_free);
      previous = image;
    }
  }
}

/* With no cap, a device starts on the blobs before it knows how long the list
 * is. Here several frames are in flight while their lists grow by leaps, and
 * the results are read late. The CPU, which the test above checks, must
 * agree. */
static void
blobs_are_whole_when_the_list_grows (const gchar *backend)
{
  const gchar *const settings[] = { "threshold=127",
    "threshold=127 method=ordered", "threshold=127 saturation-min=20",
    "threshold=30 smooth=1 background=local",
    "sigma=2 background=local auto-threshold=noise" };
  const gdouble densities[] = { 0.001, 0.05, 0.002, 0.2, 0.3, 0, 0.6, 0.01 };
  g_autoptr (GRand) rand = seeded_rand (41);

  for (gsize round = 0; round < 2 * G_N_ELEMENTS (settings); round++) {
    gsize s = round / 2;
    g_autoptr (Rig) rig = rig_new (
        "pixellist backend=%s %s ! pixellistblobs split=%d ! pixellist backend=cpu %s ! pixellistblobs split=%d",
        backend, settings[s], s == 3, settings[s], s == 3);

    rig_set_caps (rig, "video/x-raw,format=RGB,width=500,height=400");
    if (round % 2)
      rig_make_lists_grow (rig, gray8_frame (3 * 500, 400, 0));
    g_assert_true (rig_play (rig));
    for (gsize i = 0; i < G_N_ELEMENTS (densities); i++) {
      g_autoptr (Image) image = image_new (500, 400, 255, TRUE);

      image_scatter (image, rand, densities[i], 0);
      gst_app_src_push_buffer (GST_APP_SRC (rig->source),
          video_frame (image, GST_VIDEO_FORMAT_RGB, NULL));
    }
    for (gsize i = 0; i < G_N_ELEMENTS (densities); i++) {
      g_autoptr (GstSample) sample = rig_pull (rig);
      const GstPixelListBlob *blobs[2];
      guint n[2];

      for (guint k = 0; k < 2; k++) {
        GstPixelListResult *result = gst_buffer_get_nth_pixel_list_meta (
            gst_sample_get_buffer (sample), k)
                                         ->result;

        blobs[k] = gst_pixel_list_result_get_blobs (result, &n[k]);
        g_assert_cmpuint (
            n[k], ==, gst_pixel_list_result_get_blobs_total (result));
        g_assert_false (gst_pixel_list_result_get_flags (result) &
            GST_PIXEL_LIST_FLAG_OVERFLOW);
      }
      g_assert_true (densities[i] != 0.05 || n[1] > 100);
      g_assert_cmpmem (
          blobs[0], n[0] * sizeof **blobs, blobs[1], n[1] * sizeof **blobs);
    }
  }
}

static GstPixelListBlob
first_blob (const gchar *backend, const gchar *elements, GstBuffer *row)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s %s", backend, elements);
  g_autoptr (GstPixelListResult) result = NULL;

  rig_set_gray8 (rig, 4, 1);
  result = rig_result (rig, row);
  return *gst_pixel_list_result_get_blobs (result, NULL);
}

#define ROW(...) gst_buffer_new_memdup ((guint8[]){ __VA_ARGS__ }, 4)
#define DARK "compare=below threshold=128 ! pixellistblobs"

static void
dark_spots_are_weighted_by_their_darkness (const gchar *backend)
{
  GstPixelListBlob blob = first_blob (backend, DARK, ROW (255, 0, 0, 100));

  g_assert_cmpfloat_with_epsilon (blob.x, 468.0 / 284, 1e-12);
  g_assert_true (blob.peak == 0 && blob.sum == 284);
  g_assert_cmpint (
      first_blob (backend, DARK " max-blobs=1", ROW (120, 255, 5, 255)).peak,
      ==, 5);
}

static void
the_weight_moves_only_the_centre_and_shape (const gchar *backend)
{
  GstPixelListBlob dark =
      first_blob (backend, DARK " weight=value", ROW (255, 0, 0, 100));
  GstPixelListBlob bright = first_blob (backend,
      "threshold=100 ! pixellistblobs weight=excess", ROW (0, 110, 130, 0));
  GstPixelListBlob vast = first_blob (backend,
      "compare=below threshold=2147483647 ! pixellistblobs", ROW (1, 1, 1, 1));

  g_assert_true (dark.x == 3 && dark.peak == 0 && dark.sum == 284);
  g_assert_true (bright.x == 1.75 && bright.peak == 130 && bright.sum == 240);
  g_assert_true (vast.x == 1.5 && vast.sum == 4 * (guint64) 2147483646);
}

static guint
count_blobs (const gchar *backend, const gchar *filters)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=%s ! pixellistblobs %s", backend, filters);
  g_autoptr (GstPixelListResult) result = NULL;

  /* A row of three, and a diagonal of two that fills half of its box. */
  rig_set_gray8 (rig, 8, 2);
  result = rig_result (rig,
      gray8_frame (
          8, 2, 5, 0, 0, 200, 1, 0, 200, 2, 0, 200, 5, 0, 200, 6, 1, 200));
  return gst_pixel_list_result_get_blobs_total (result);
}

static void
a_blob_that_lies_on_a_limit_is_kept (const gchar *backend)
{
  g_assert_cmpuint (
      count_blobs (backend, "max-elongation=3 min-fill=0.5"), ==, 2);
  g_assert_cmpuint (count_blobs (backend, "max-elongation=2.999"), ==, 1);
  g_assert_cmpuint (count_blobs (backend, "min-fill=0.501"), ==, 1);
  g_assert_cmpuint (
      count_blobs (backend, "max-elongation=1 min-fill=1"), ==, 0);
}

static void
size_is_the_rms_distance_from_the_centre (const gchar *backend)
{
  g_assert_cmpfloat (
      first_blob (backend, "! pixellistblobs", ROW (0, 200, 0, 0)).size, ==, 0);
  g_assert_cmpfloat (
      first_blob (backend, "! pixellistblobs", ROW (0, 200, 200, 0)).size, ==,
      0.5);
}

/* Nobody reads these blobs, and the overflow is in the last frame. */
static void
an_unread_overflow_is_reported_before_the_end (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=%s ! pixellistblobs max-blobs=1", backend);

  rig_set_gray8 (rig, 4, 1);
  gst_sample_unref (rig_process (rig, ROW (200, 0, 0, 0)));
  gst_sample_unref (rig_process (rig, ROW (200, 0, 200, 0)));
  gst_app_src_end_of_stream (GST_APP_SRC (rig->source));
  g_assert_null (gst_app_sink_pull_sample (GST_APP_SINK (rig->sink)));
  g_assert_true (rig_warned (rig, "max-blobs"));
  g_assert_cmpuint (rig->n_warnings, ==, 1);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (dark_spots_are_weighted_by_their_darkness);
  ADD_BOTH (the_weight_moves_only_the_centre_and_shape);
  ADD_BOTH (a_blob_that_lies_on_a_limit_is_kept);
  ADD_BOTH (size_is_the_rms_distance_from_the_centre);
  ADD_BOTH (an_unread_overflow_is_reported_before_the_end);
  ADD_BOTH (random_blobs_match_the_reference);
  ADD_OPENCL (blobs_are_whole_when_the_list_grows);
  return rig_run ();
}
