/* Each OpenCL call fails in turn. */
#include <string.h>

#include "rig.h"
#include "watch.h"

#define SIDE 128
#define N_FRAMES 6
#define DARK_LEVEL 7

/* A pipeline, and frames that take it through its calls. */
typedef struct
{
  Rig *(*make_rig) (void);
  /* Whether all results came out. Any that does is right. */
  gboolean (*run_frames) (Rig *rig, guint n_frames);
} Scenario;

/* If @result has failed, its reader and the bus must both have learnt of it. */
static gboolean
has_failed (Rig *rig, GstPixelListResult *result)
{
  g_autoptr (GError) error = NULL;
  guint n_points, n_blobs;

  if (gst_pixel_list_result_wait (result, &error))
    return FALSE;
  g_assert_cmpint (
      gst_pixel_list_result_get_flags (result), ==, GST_PIXEL_LIST_FLAG_FAILED);
  gst_pixel_list_result_get_points (result, &n_points);
  gst_pixel_list_result_get_blobs (result, &n_blobs);
  g_assert_cmpuint (n_points + n_blobs, ==, 0);
  g_assert_true (rig_has_error (rig));
  g_assert_nonnull (strstr (rig->errors->str, error->message));
  return TRUE;
}

/* The frames cover ordinary, recycled and offered memory, a mask, a fixed
 * reference, a frame kept as the next one's reference, and a list that
 * grows. */
static gboolean
run_list_frames (Rig *rig, guint n_frames)
{
  const guint totals[N_FRAMES] = { 5000, 5000, 5000, 4999, 0, 5000 };
  g_autoptr (GstBuffer) lit = gray8_frame (SIDE, SIDE, 0);
  g_autoptr (GstAllocator) allocator = NULL;

  gst_buffer_memset (lit, 0, 255, 5000);
  for (guint i = 0; i < n_frames; i++) {
    GstBuffer *frame = i == 3
        ? gst_buffer_new_allocate (allocator, (gsize) SIDE * SIDE, NULL)
        : gst_buffer_copy (lit);
    g_autoptr (GstSample) sample = NULL;
    GstPixelListResult *result;
    const GstPixelListPoint *points;
    guint n;

    if (i == 3) {
      gst_buffer_memset (frame, 0, 0, (gsize) SIDE * SIDE);
      gst_buffer_memset (frame, 0, 255, 4999);
    }
    if (i == 4) {
      gst_buffer_unref (frame);
      frame = gray8_frame (SIDE, SIDE, 0);
    }
    rig_set (rig,
        i == 1 ? "max-points=-1 method=ordered"
               : "max-points=4999 method=strongest");
    rig_set (rig, i < 4 ? "reference=fixed" : "reference=previous");
    if (!(sample = rig_process (rig, frame)))
      return FALSE;
    result =
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result;
    points = gst_pixel_list_result_get_points (result, &n);
    if (has_failed (rig, result))
      return FALSE;
    g_assert_cmpuint (gst_pixel_list_result_get_total (result), ==, totals[i]);
    g_assert_cmpuint (n, ==, i == 1 ? 5000 : MIN (totals[i], 4999));
    for (guint p = 0; p < n; p++)
      g_assert_true (points[p].y * SIDE + points[p].x == (gint) p &&
          points[p].value == (i < 4 ? 255 - DARK_LEVEL : 255));
    if (i == 0)
      allocator = rig_query_allocator (rig);
  }
  return TRUE;
}

static Rig *
make_list_rig (void)
{
  Rig *rig = rig_new ("pixellist name=list backend=opencl");
  g_autoptr (GstSample) mask = gray8_sample (
      flat_frame (SIDE, SIDE, 1, (gsize) SIDE * SIDE), SIDE, SIDE);
  g_autoptr (GstSample) dark = gray8_sample (
      flat_frame (SIDE, SIDE, DARK_LEVEL, (gsize) SIDE * SIDE), SIDE, SIDE);

  rig_set_gray8 (rig, SIDE, SIDE);
  g_object_set (rig->list, "mask-sample", mask, "reference-sample", dark,
      "reference", 2, NULL);
  return rig;
}

/* The second frame is a checkerboard, with more blobs than the first output has
 * room for. The third has a launch more, for blobs of no weight. */
static gboolean
run_blob_frames (Rig *rig, guint n_frames)
{
  const guint width = SIDE + 4;

  for (guint i = 0; i < MIN (n_frames, 3); i++) {
    guint n_lit = i == 1 ? width * SIDE / 2 : 3, n;
    GstBuffer *frame = gray8_frame (width, SIDE, 0);
    g_autoptr (GstSample) sample = NULL;
    GstPixelListResult *result;
    const GstPixelListBlob *blobs;

    for (guint b = 0; b < n_lit; b++)
      gst_buffer_memset (frame, 2 * b + 2 * b / width % 2, 200, 1);
    rig_set (rig, i == 2 ? "compare=inside" : "compare=above");
    if (!(sample = rig_process (rig, frame)))
      return FALSE;
    result =
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result;
    blobs = gst_pixel_list_result_get_blobs (result, &n);
    if (has_failed (rig, result))
      return FALSE;
    g_assert_cmpuint (n, ==, n_lit);
    for (guint b = 0; b < n; b++)
      g_assert_true (blobs[b].sum == 200 &&
          blobs[b].y * width + blobs[b].x == 2 * b + 2 * b / width % 2);
  }
  return TRUE;
}

static Rig *
make_blob_rig (void)
{
  Rig *rig = rig_new (
      "pixellist name=list backend=opencl ! pixellistblobs connectivity=4 max-blobs=-1");

  rig_set_gray8 (rig, SIDE + 4, SIDE);
  return rig;
}

static const Scenario for_lists = { make_list_rig, run_list_frames };
static const Scenario for_blobs = { make_blob_rig, run_blob_frames };

/* Whether the fault fired. */
static gboolean
try_fault (const Scenario *scenario, const gchar *call, gint index,
    gboolean late, guint *n_errors)
{
  Layer *layer = reset_layer ();
  g_autoptr (Rig) rig = scenario->make_rig ();
  gboolean ok, fired;

  layer->victim = call;
  layer->countdown = index;
  layer->late = late;
  g_debug ("%s number %d", call, index);
  ok = scenario->run_frames (rig, N_FRAMES);
  if (!ok && !strstr (rig->errors->str, call))
    g_error ("The error does not name %s: %s", call, rig->errors->str);
  rig_stop (rig);
  fired = layer->fired;
  g_assert_true (ok ? !(late && fired) : fired);
  reset_layer ();
  if (!ok) {
    ++*n_errors;
    g_assert_true (scenario->run_frames (rig, 1));
  }
  g_clear_pointer (&rig, rig_free);
  /* One of GStreamer's threads may hold the pipeline's last reference. */
  for (guint i = 0; i < 5000 && g_atomic_int_get (&layer->n_objects) != 0; i++)
    g_usleep (1000);
  g_assert_cmpint (layer->n_objects, ==, 0);
  return fired;
}

static void
inject (const Scenario *scenario, gboolean late)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  Layer *layer = reset_layer ();
  guint n_faults = 0, n_errors = 0;
  GHashTableIter each;
  gpointer name;
  Rig *rig;

  if (!layer)
    return;
  layer->reuses_builds = TRUE;
  rig = scenario->make_rig ();
  g_assert_true (scenario->run_frames (rig, N_FRAMES));
  rig_free (rig);
  for (guint i = 0; i < layer->calls->len; i++)
    if (!late || g_str_has_prefix (layer->calls->pdata[i], "clEnqueue"))
      g_hash_table_add (names, layer->calls->pdata[i]);

  /* At a lower effort, frequent calls fail at only some of their turns. */
  g_hash_table_iter_init (&each, names);
  while (g_hash_table_iter_next (&each, &name, NULL))
    for (gint i = 0; try_fault (scenario, name, i, late, &n_errors); i +=
         1 + (late || rounds (100) >= 100 ? 0 : 8 * i / (gint) rounds (100)))
      n_faults++;
  g_test_message ("%u faults in %u kinds of call: %u errors, %u right answers",
      n_faults, g_hash_table_size (names), n_errors, n_faults - n_errors);
  g_assert_cmpuint (n_errors, >=, 10);
}

static void
a_failed_call_is_named_or_harmless (const gchar *backend)
{
  inject (&for_lists, FALSE);
  inject (&for_blobs, FALSE);
}

static void
a_failed_event_reaches_reader_and_bus (const gchar *backend)
{
  inject (&for_lists, TRUE);
  inject (&for_blobs, TRUE);
}

static void
a_failed_build_shows_its_log (const gchar *backend)
{
  g_autoptr (Rig) rig = make_list_rig ();
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  layer->break_builds = TRUE;
  rig_expect_error (
      rig, gray8_frame (SIDE, SIDE, 0), "clBuildProgram", "sabotage", NULL);
  reset_layer ();
  g_assert_true (run_list_frames (rig, 1));
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  rig_keeps_context = FALSE;
  ADD_OPENCL (a_failed_call_is_named_or_harmless);
  ADD_OPENCL (a_failed_event_reaches_reader_and_bus);
  ADD_OPENCL (a_failed_build_shows_its_log);
  return rig_run ();
}
