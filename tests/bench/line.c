/* A whole launch line that runs freely into a sink of its own, as under
 * gst-launch. It is timed by when its frames reach that sink. */
#include <string.h>

#include "bench.h"

/* Frames leave threads in bursts, which a batch must be long enough to even out. */
#define BATCH 64
#define BATCH_OF_ONE_THREAD 8
#define LEAST_BATCHES 3
/* backend=auto gets so long to move to the back end that the case waits for. */
#define MOST_WAIT_US 10e6

typedef struct
{
  const Case *job;
  GstElement *pipeline, *list;
  guint n_frames, batch;
  gboolean is_ending;
  gdouble start_us, ready_us, first_us, batch_start_us;
  GArray *batches;
  /* Of the scene's first frames, where those reach the sink themselves. */
  guint64 n_blobs;
  gdouble places;
} Line;

static gchar *
get_stat (const Line *line, const gchar *name)
{
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (line->list, "stats", &stats, NULL);
  return g_strdup (gst_structure_get_string (stats, name));
}

static gboolean
is_on_wanted_back_end (const Line *line)
{
  const gchar *wanted = case_string (line->job, "wait_for");
  g_autofree gchar *backend = *wanted ? get_stat (line, "backend") : NULL;

  return !backend || g_str_equal (backend, wanted) ||
      now_us () > line->start_us + MOST_WAIT_US;
}

static void
read_blobs (Line *line, GstPixelListResult *result)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  for (guint i = 0; i < n && line->n_frames < line->job->n_frames; i++) {
    line->n_blobs++;
    line->places += blobs[i].x + blobs[i].y;
  }
}

static void
end_batch (Line *line)
{
  gdouble now = now_us (), each = (now - line->batch_start_us) / line->batch;

  line->batch_start_us = now;
  if (line->first_us > 0) {
    g_array_append_val (line->batches, each);
  } else if (line->ready_us == 0 || !is_on_wanted_back_end (line)) {
    line->ready_us = now;
  } else if (now > line->ready_us + 1e3 * case_int (line->job, "warm_ms", 0)) {
    /* By now its threads have started and its pools have grown. */
    line->first_us = now_us ();
    line->batch_start_us = line->first_us;
  }
  if (line->is_ending || line->batches->len < LEAST_BATCHES ||
      now < line->first_us + line->job->seconds * 1e6)
    return;
  line->is_ending = TRUE;
  gst_element_post_message (line->pipeline,
      gst_message_new_application (NULL, gst_structure_new_empty ("enough")));
}

/* A frame's text ends with a marked buffer. */
static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Line *line = data;
  GstBuffer *buffer = info->data;
  GstPixelListMeta *meta = gst_buffer_get_pixel_list_meta (buffer);

  if (meta)
    read_blobs (line, meta->result);
  if ((GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_MARKER) ||
          gst_buffer_get_size (buffer) == line->job->frame_bytes) &&
      ++line->n_frames % line->batch == 0)
    end_batch (line);
  return GST_PAD_PROBE_OK;
}

/* With "whole" the line runs to its own end. */
static void
play (const Line *line)
{
  GstBus *bus = GST_ELEMENT_BUS (line->pipeline);
  g_autoptr (GstMessage) message = NULL;
  GError *error;

  gst_element_set_state (line->pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR |
          (case_int (line->job, "whole", 0) ? 0 : GST_MESSAGE_APPLICATION));
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_error ("%s", error->message);
  }
  gst_element_set_state (line->pipeline, GST_STATE_READY);
}

static void
reply (const Line *line)
{
  const Case *job = line->job;
  static const gchar *const names[] = { "backend", "device", "input-path" };

  g_array_sort (line->batches, compare_doubles);
  if (line->batches->len > 0)
    reply_number (job, "us",
        g_array_index (line->batches, gdouble, line->batches->len / 2));
  reply_number (job, "frames", line->n_frames);
  reply_number (job, "count", (gdouble) line->n_blobs / job->n_frames);
  reply_number (job, "places", line->places);
  for (gsize i = 0; line->list && i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *text = get_stat (line, names[i]);

    reply_text (job, names[i], text);
  }
}

/* Its benchsrc is named source, its pixellist list, and its sink sink. */
void
bench_line (const Case *job)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      case_string (job, "line"), NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  g_autoptr (GstElement) source = NULL;
  g_autoptr (GstElement) list = NULL;
  g_autoptr (GstElement) sink = NULL;
  g_autoptr (GArray) batches = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Line line = { job, pipeline,
    .batch = strstr (case_string (job, "line"), "n-threads=1 ")
        ? BATCH_OF_ONE_THREAD
        : BATCH,
    .start_us = now_us (), .batches = batches };

  g_assert_no_error (error);
  if ((source = gst_bin_get_by_name (GST_BIN (pipeline), "source")))
    source_set_case (source, job);
  line.list = list = gst_bin_get_by_name (GST_BIN (pipeline), "list");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_pad_add_probe (sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_frame, &line, NULL);
  play (&line);
  reply (&line);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
