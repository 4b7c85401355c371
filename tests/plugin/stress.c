/* Seeded stress: everything at once, with every list checked. */
#include "rig.h"

#define N_PIPELINES 3

static gpointer
run_own_stream (gpointer data)
{
  Rig *rig = data;
  gboolean three =
      g_object_get_data (G_OBJECT (rig->pipeline), "three") != NULL;

  rig_set_gray8 (rig, 8, 8);
  for (guint i = 0; i < rounds (1000); i++)
    rig_expect (rig,
        gray8_frame (8, 8, three ? 3 : 1, 1, 1, 255, 2, 2, 255, 3, 3, 255),
        three ? "1,1=255 2,2=255 3,3=255" : "1,1=255");
  return NULL;
}

static void
two_pipelines_share_no_counter (const gchar *backend)
{
  g_autoptr (Rig) one = rig_new ("pixellist backend=%s", backend);
  g_autoptr (Rig) three = rig_new ("pixellist backend=%s", backend);
  GThread *thread;

  g_object_set_data (G_OBJECT (three->pipeline), "three", three);
  thread = g_thread_new ("three", run_own_stream, three);
  run_own_stream (one);
  g_thread_join (thread);
}

typedef struct
{
  const gchar *backend;
  guint seed;
  Rig *rig;
  gint stop, n_changers;
  GAsyncQueue *results;
} Storm;

/* The frames are white. The threshold tells which change a frame saw, and the
 * other properties of that change have to agree with it. */
static void
check_whole_change (GstPixelListResult *result)
{
  Answer answer = answer_of (result);
  const GstPixelListPoint *points = answer.points;
  guint columns = (guint) answer.threshold;

  g_assert_cmpuint (
      answer.total, ==, columns * gst_pixel_list_result_get_height (result));
  g_assert_cmpuint (answer.stored, ==, MIN (answer.total, 20 * columns));
  for (guint i = 0; i < answer.stored; i++) {
    g_assert_cmpuint (points[i].x - columns, <, columns);
    g_assert_cmpint (points[i].value, >=, 235);
  }
}

static void
change_properties (Rig *rig, GRand *rand)
{
  gint n = g_rand_int_range (rand, 1, 30);

  g_object_set (rig->list, "threshold", n, "roi-x", n, "roi-width", n,
      "max-points", 20 * n, "method", n % 3, "n-threads", n % 4,
      "post-messages", n % 7 == 0, NULL);
}

static gpointer
keep_changing (gpointer data)
{
  Storm *storm = data;
  g_autoptr (GRand) rand = seeded_rand (storm->seed +
      100 * (guint) (1 + g_atomic_int_add (&storm->n_changers, 1)));

  while (!g_atomic_int_get (&storm->stop)) {
    g_autoptr (GstStructure) stats = NULL;

    change_properties (storm->rig, rand);
    if (g_rand_int_range (rand, 0, 8) == 0)
      g_object_get (storm->rig->list, "stats", &stats, NULL);
    g_usleep ((gulong) g_rand_int_range (rand, 0, 300));
  }
  return NULL;
}

/* Slow, and out of step with the stream. */
static gpointer
keep_reading (gpointer data)
{
  Storm *storm = data;
  gpointer result;

  while ((result = g_async_queue_pop (storm->results)) != storm) {
    check_whole_change (result);
    gst_pixel_list_result_unref (result);
    g_usleep (500);
  }
  return NULL;
}

static void
disturb (Rig *rig, GRand *rand)
{
  const gchar *const formats[] = { "GRAY8", "RGB", "NV12", "GRAY16_LE" };
  const GstState states[] = { GST_STATE_NULL, GST_STATE_READY,
    GST_STATE_PAUSED };
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "filter");
  g_autofree gchar *caps = NULL;

  switch (g_rand_int_range (rand, 0, 3)) {
    case 0:
      gst_element_set_state (
          rig->pipeline, states[g_rand_int_range (rand, 0, 3)]);
      g_assert_true (rig_play (rig));
      break;
    case 1:
      gst_element_seek_simple (rig->pipeline, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH, g_rand_int_range (rand, 0, 9) * GST_SECOND);
      break;
    default:
      caps = g_strdup_printf (
          "video/x-raw,format=%s,width=%d,height=%d,interlace-mode=%s",
          formats[g_rand_int_range (rand, 0, 4)],
          g_rand_int_range (rand, 60, 1200),
          4 * g_rand_int_range (rand, 1, 150),
          g_rand_boolean (rand) ? "progressive" : "interleaved");
      gst_util_set_object_arg (G_OBJECT (filter), "caps", caps);
  }
}

static gpointer
run_storm (gpointer data)
{
  Storm *storm = data;
  g_autoptr (GRand) rand = seeded_rand (storm->seed);
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_pixel_list_result_unref);
  Rig *rig = rig_new (
      "videotestsrc name=source pattern=white ! capsfilter name=filter "
      "caps-change-mode=delayed caps=video/x-raw,format=GRAY8 ! pixellist "
      "name=list backend=%s ! queue max-size-buffers=3 %s",
      storm->backend, storm->seed % 2 ? "! pixellistblobs" : "");
  GThread *changers[2], *reader;

  storm->rig = rig;
  storm->results = g_async_queue_new ();
  g_object_set (rig->sink, "max-buffers", 2, NULL);
  change_properties (rig, rand);
  for (guint i = 0; i < G_N_ELEMENTS (changers); i++)
    changers[i] = g_thread_new ("changer", keep_changing, storm);
  reader = g_thread_new ("reader", keep_reading, storm);
  g_assert_true (rig_play (rig));

  for (guint i = 0; i < rounds (600); i++) {
    g_autoptr (GstSample) sample = rig_pull (rig);
    GstPixelListResult *result;

    if (!sample)
      g_error ("%s", rig->errors->str);
    result =
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result;
    if (g_rand_boolean (rand))
      g_async_queue_push (storm->results, gst_pixel_list_result_ref (result));
    if (g_rand_boolean (rand))
      check_whole_change (result);
    else if (g_rand_int_range (rand, 0, 10) == 0)
      g_ptr_array_add (held, gst_pixel_list_result_ref (result));
    if (g_rand_int_range (rand, 0, 12) == 0)
      disturb (rig, rand);
  }

  g_atomic_int_set (&storm->stop, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (changers); i++)
    g_thread_join (changers[i]);
  rig_free (rig);
  g_async_queue_push (storm->results, storm);
  for (guint i = 0; i < held->len; i++)
    check_whole_change (held->pdata[i]);
  g_thread_join (reader);
  g_async_queue_unref (storm->results);
  return NULL;
}

static void
lists_stay_right_through_a_storm (const gchar *backend)
{
  Storm storms[N_PIPELINES];
  GThread *threads[N_PIPELINES];

  for (guint i = 0; i < N_PIPELINES; i++) {
    storms[i] = (Storm){ .backend = backend, .seed = 30 + i };
    threads[i] = g_thread_new ("storm", run_storm, &storms[i]);
  }
  for (guint i = 0; i < N_PIPELINES; i++)
    g_thread_join (threads[i]);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (two_pipelines_share_no_counter);
  ADD_BOTH (lists_stay_right_through_a_storm);
  return rig_run ();
}
