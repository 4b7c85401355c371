/* pixellistblobs against the naive reference, and on dark spots. */
#include <math.h>

#include "naive-blobs.h"
#include "rig.h"

static void
assert_blob (const GstPixelListBlob *blob, const NaiveBlob *right, guint width,
    guint height)
{
  gdouble mean = (right->xx + right->yy) / 2;
  gdouble spread = hypot ((right->xx - right->yy) / 2, right->xy);
  gdouble c = cos (blob->angle), s = sin (blob->angle);
  gboolean at_edge = right->left == 0 || right->top == 0 ||
      right->right == width || right->bottom == height;

  g_assert_cmpuint (blob->sum, ==, right->sum);
  g_assert_cmpuint (blob->area, ==, right->area);
  g_assert_cmpint (blob->peak, ==, right->peak);
  g_assert_true (blob->box_x == right->left && blob->box_y == right->top &&
      blob->box_width == right->right - right->left &&
      blob->box_height == right->bottom - right->top);
  g_assert_cmpuint (
      blob->flags, ==, at_edge ? GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE : 0);
  g_assert_cmpfloat_with_epsilon (blob->x, right->x, 1e-9);
  g_assert_cmpfloat_with_epsilon (blob->y, right->y, 1e-9);
  g_assert_cmpfloat_with_epsilon (
      blob->elongation, sqrt ((mean + spread) / (mean - spread)), 1e-6);
  /* The variance along the blob's own axis is the largest there is. */
  g_assert_cmpfloat_with_epsilon (
      c * c * right->xx + 2 * c * s * right->xy + s * s * right->yy,
      mean + spread, 1e-6);
}

static void
check_random_frame (Rig *rig, const Image *image, const Image *previous,
    Choices *choices, GRand *rand)
{
  const gchar *const weights[] = { "auto", "value", "excess" };
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "blobs");
  gint weight = g_rand_int_range (rand, 0, 3), threshold, cap;
  BlobChoices wanted = { weights[weight], g_rand_boolean (rand) ? 4 : 8,
    (guint) g_rand_int_range (rand, 0, 4),
    g_rand_int_range (rand, 0, 3) ? 0 : 9 };
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GArray) points = NULL;
  g_autoptr (GArray) right = NULL;
  g_autofree gchar *properties = NULL;
  const GstPixelListBlob *blobs;
  guint n;

  draw_numbers (choices, rand, image);
  choices->max_points = -1;
  points = naive_select (image, previous, NULL, choices, &threshold);
  right = naive_blobs (
      points, image->width, image->height, choices, threshold, &wanted);
  cap = draw_cap (rand, right->len);
  cap = MIN (cap, 1 << 24);
  properties = describe_choices (choices);
  g_debug ("%s weight=%s", properties, wanted.weight);
  rig_set (rig, properties);
  g_object_set (element, "weight", weight, "connectivity", wanted.connectivity,
      "min-area", wanted.min_area, "max-area", wanted.max_area, "max-blobs",
      cap, NULL);

  result =
      rig_result (rig, video_frame (image, GST_VIDEO_FORMAT_GRAY16_LE, NULL));
  blobs = gst_pixel_list_result_get_blobs (result, &n);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs_total (result), ==, right->len);
  g_assert_cmpuint (n, ==, MIN (right->len, (guint) cap));
  for (guint i = 0; i < n; i++)
    assert_blob (&blobs[i], &g_array_index (right, NaiveBlob, i), image->width,
        image->height);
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

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (dark_spots_are_weighted_by_their_darkness);
  ADD_BOTH (the_weight_moves_only_the_centre_and_shape);
  ADD_BOTH (random_blobs_match_the_reference);
  return rig_run ();
}
