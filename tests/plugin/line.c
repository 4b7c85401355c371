/* pixellistline, against a naive reference that shares no code with it. */
#include <math.h>

#include "rig.h"

/* What the reference is told about a list, all in the list's own scale. */
typedef struct
{
  const gchar *compare, *select;
  gboolean by_rows, has_background;
  gint threshold, threshold_high;
  gdouble sigma;
} Rules;

typedef struct
{
  gboolean is_selected;
  gint value;
  guint noise;
} Pixel;

#define IS(field, text) g_str_equal (rules->field, text)

static gdouble
naive_excess (const Rules *rules, Pixel pixel)
{
  if (IS (compare, "inside"))
    return abs (pixel.value);
  if (pixel.noise)
    return abs (pixel.value) -
        fmax (floor (rules->sigma * pixel.noise), rules->threshold);
  if (IS (compare, "outside"))
    return MAX (
        rules->threshold - pixel.value, pixel.value - rules->threshold_high);
  return abs (pixel.value - rules->threshold);
}

static gint
naive_strength (const Rules *rules, Pixel pixel)
{
  return IS (compare, "below") && rules->threshold > 0 && !rules->has_background
      ? rules->threshold - pixel.value
      : abs (pixel.value);
}

/* Measures @pixels from @first to before @end as if they were a row. */
static GstPixelListBlob
naive_measure (const Rules *rules, const Pixel *pixels, guint first, guint end,
    gdouble *merit)
{
  GstPixelListBlob blob = { .area = end - first, .box_x = (guint16) first };
  gdouble weight = 0, variance = 0;
  Pixel peak = pixels[first];

  for (guint i = first; i < end; i++) {
    weight += naive_excess (rules, pixels[i]);
    blob.sum += (guint) naive_strength (rules, pixels[i]);
    if (naive_strength (rules, pixels[i]) > naive_strength (rules, peak))
      peak = pixels[i];
  }
  for (guint pass = 0; pass < 2; pass++) {
    for (guint i = first; i < end; i++) {
      gdouble share = weight > 0 ? naive_excess (rules, pixels[i]) / weight
                                 : 1.0 / blob.area;

      if (pass == 0)
        blob.x += share * i;
      else
        variance += share * pow (i - blob.x, 2);
    }
  }
  blob.peak = peak.value;
  blob.size = sqrt (variance);
  blob.elongation = sqrt ((variance + 1.0 / 12) / (1.0 / 12));
  blob.snr = peak.noise ? (gdouble) abs (peak.value) / peak.noise : NAN;
  *merit = IS (select, "peak") ? naive_strength (rules, peak)
      : IS (select, "sum")     ? (gdouble) blob.sum
      : IS (select, "last")    ? first
                               : 0;
  return blob;
}

/* Its area is 0 if no pixel is selected. */
static GstPixelListBlob
naive_choose (const Rules *rules, const Pixel *pixels, guint n)
{
  GstPixelListBlob best = { 0 };
  gdouble best_merit = -1, merit;

  for (guint first = 0, end; first < n; first = end + 1) {
    GstPixelListBlob run;

    for (end = first; end < n && pixels[end].is_selected;)
      end++;
    if (end == first)
      continue;
    run = naive_measure (rules, pixels, first, end, &merit);
    if (merit > best_merit) {
      best = run;
      best_merit = merit;
    }
  }
  return best;
}

static void
assert_same_blob (const GstPixelListBlob *got, const GstPixelListBlob *want,
    guint scan, gboolean by_rows)
{
  g_assert_cmpfloat (by_rows ? got->y : got->x, ==, scan);
  g_assert_cmpfloat_with_epsilon (by_rows ? got->x : got->y, want->x, 1e-9);
  g_assert_cmpuint (by_rows ? got->box_y : got->box_x, ==, scan);
  g_assert_cmpuint (by_rows ? got->box_x : got->box_y, ==, want->box_x);
  g_assert_cmpuint (got->box_width, ==, by_rows ? want->area : 1);
  g_assert_cmpuint (got->box_height, ==, by_rows ? 1 : want->area);
  g_assert_cmpuint (got->area, ==, want->area);
  g_assert_cmpuint (got->sum, ==, want->sum);
  g_assert_cmpint (got->peak, ==, want->peak);
  g_assert_cmpuint (got->flags, ==, want->flags);
  g_assert_cmpuint (got->track, ==, 0);
  g_assert_cmpfloat_with_epsilon (got->size, want->size, 1e-6);
  g_assert_cmpfloat_with_epsilon (got->elongation, want->elongation, 1e-9);
  g_assert_cmpfloat (
      got->angle, ==, !by_rows && want->size > 1e-6 ? G_PI / 2 : 0);
  g_assert_true (isnan (want->snr) ? isnan (got->snr) : got->snr == want->snr);
}

/* Returns how many blobs there were. */
static guint
assert_line_of_its_points (GstPixelListResult *result, const Rules *rules)
{
  guint width = gst_pixel_list_result_get_width (result);
  guint height = gst_pixel_list_result_get_height (result);
  guint n_scans = rules->by_rows ? height : width,
        length = rules->by_rows ? width : height;
  guint n_points, n_blobs, next = 0;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (result, &n_points);
  const guint32 *noise = gst_pixel_list_result_get_noise (result, NULL);
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);
  g_autofree Pixel *pixels = g_new0 (Pixel, (gsize) width * height);

  for (guint i = 0; i < n_points; i++)
    pixels[rules->by_rows ? points[i].y * length + points[i].x
                          : points[i].x * length + points[i].y] =
        (Pixel){ TRUE, points[i].value, noise ? noise[i] : 0 };
  for (guint scan = 0; scan < n_scans; scan++) {
    GstPixelListBlob want =
        naive_choose (rules, pixels + (gsize) scan * length, length);

    if (want.area == 0)
      continue;
    if (scan == 0 || scan == n_scans - 1 || want.box_x == 0 ||
        want.box_x + want.area == length)
      want.flags |= GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE;
    if (gst_pixel_list_result_get_total (result) > n_points)
      want.flags |= GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED;
    g_assert_cmpuint (next, <, n_blobs);
    assert_same_blob (&blobs[next++], &want, scan, rules->by_rows);
  }
  g_assert_cmpuint (next, ==, n_blobs);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs_total (result), ==, n_blobs);
  return n_blobs;
}

static void
compare_random_frames (
    const gchar *backend, const gchar *stages, gint low, gint high)
{
  static const gchar *const selects[] = { "peak", "sum", "first", "last" };
  g_autoptr (GRand) rand = seeded_rand (g_str_hash (stages));
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list backend=%s sigma=0.75 %s ! pixellistline name=line",
      backend, stages);
  g_autoptr (GstElement) line =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "line");
  guint n_blobs = 0;

  for (guint i = 0; i < 8 + rounds (40); i++) {
    guint width = (guint) g_rand_int_range (rand, 1, 90),
          height = (guint) g_rand_int_range (rand, 1, 90);
    g_autoptr (Image) image = image_new (width, height, 255, FALSE);
    g_autoptr (GstPixelListResult) result = NULL;
    gint threshold = g_rand_int_range (rand, low, high);
    Rules rules = { compares[g_rand_int_range (rand, 0, 4)],
      selects[g_rand_int_range (rand, 0, 4)], g_rand_boolean (rand),
      strstr (stages, "background") != NULL,
      .threshold_high = g_rand_int_range (rand, threshold, high + 1),
      .sigma = 0.75 };

    g_object_set (rig->list, "threshold", threshold, "threshold-high",
        rules.threshold_high, "max-points", i % 5 ? 65536 : 300, NULL);
    gst_util_set_object_arg (G_OBJECT (rig->list), "compare", rules.compare);
    gst_util_set_object_arg (G_OBJECT (line), "select", rules.select);
    gst_util_set_object_arg (
        G_OBJECT (line), "axis", rules.by_rows ? "rows" : "columns");
    rig_set_gray8 (rig, width, height);
    /* The first frame is there for a difference to be taken from. */
    for (guint frame = 0; frame < 2; frame++) {
      image_scatter (image, rand, g_rand_double (rand), i % 2 ? 3 : 0);
      g_clear_pointer (&result, gst_pixel_list_result_unref);
      result =
          rig_result (rig, video_frame (image, GST_VIDEO_FORMAT_GRAY8, NULL));
    }
    rules.threshold = gst_pixel_list_result_get_threshold (result);
    rules.threshold_high *= (gint) gst_pixel_list_result_get_scale (result);
    n_blobs += assert_line_of_its_points (result, &rules);
  }
  g_assert_cmpuint (n_blobs, >, 0);
}

static void
random_frames_give_the_reference_line (const gchar *backend)
{
  compare_random_frames (backend, "", 0, 255);
  compare_random_frames (
      backend, "reference=previous difference=signed", -100, 100);
}

static void
q8_lists_give_the_reference_line (const gchar *backend)
{
  compare_random_frames (backend, "smooth=1", 0, 255);
  compare_random_frames (backend, "background=local", -60, 60);
  compare_random_frames (backend,
      "smooth=1 background=local auto-threshold=noise auto-threshold-floor=9",
      0, 1);
}

static void
each_choice_picks_its_own_run (void)
{
  static const struct
  {
    const gchar *select;
    gdouble y;
  } cases[] = { { "first", 0 }, { "peak", 2.75 }, { "sum", 6 }, { "last", 9 } };
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=cpu threshold=100 ! pixellistline name=list");

  rig_set_gray8 (rig, 4, 10);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstPixelListResult) result = NULL;
    const GstPixelListBlob *blob;
    guint n;

    gst_util_set_object_arg (G_OBJECT (rig->list), "select", cases[i].select);
    result = rig_result (rig,
        gray8_frame (4, 10, 7, 2, 0, 110, 2, 2, 150, 2, 3, 250, 2, 5, 200, 2, 6,
            200, 2, 7, 200, 2, 9, 120));
    blob = gst_pixel_list_result_get_blobs (result, &n);
    g_assert_true (n == 1 && blob->x == 2 && blob->y == cases[i].y);
  }
}

static void
only_the_list_of_the_source_gets_a_line (void)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=a backend=cpu ! pixellist name=b "
               "backend=cpu max-points=0 ! pixellistline name=list source=a");
  g_autoptr (GstSample) sample = NULL;

  rig_set_gray8 (rig, 4, 4);
  sample = rig_process (rig, gray8_frame (4, 4, 2, 1, 1, 255, 2, 1, 255));
  for (guint i = 0; i < 2; i++)
    g_assert_cmpuint (gst_pixel_list_result_get_blobs_total (
                          gst_buffer_get_nth_pixel_list_meta (
                              gst_sample_get_buffer (sample), i)
                              ->result),
        ==, i ? 0 : 2);
  g_assert_cmpuint (rig->n_warnings, ==, 0);
  rig_set (rig, "source=b");
  gst_sample_unref (rig_process (rig, gray8_frame (4, 4, 0)));
  g_assert_true (rig_warned (rig, "b has max-points=0"));
  rig_set (rig, "source=c");
  gst_sample_unref (rig_process (rig, gray8_frame (4, 4, 0)));
  g_assert_true (rig_warned (rig, "source=c"));
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (random_frames_give_the_reference_line);
  ADD_BOTH (q8_lists_give_the_reference_line);
  ADD_ONCE (each_choice_picks_its_own_run);
  ADD_ONCE (only_the_list_of_the_source_gets_a_line);
  return rig_run ();
}
