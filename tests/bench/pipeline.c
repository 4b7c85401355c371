/* Our own figures: through a pipeline, to a list that is read on the host. */
#include <gst/app/app.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "usage.h"

/* Frames between appsrc and the reader. */
#define DEPTH 4
#define BATCH 32
#define MAX_STREAMS 8

typedef struct
{
  const Case *job;
  GstElement *pipeline, *source, *list, *sink;
  GstBufferPool *pool;
  /* Empty unless the pipeline ends in the encoder. */
  const gchar *text_path;
  /* For memory that is seen once: wrapped anew for each frame. */
  guint8 **blocks;
  guint64 pushed, pulled;
  gdouble entered_us, last_us;
  GArray *delays;
  guint64 checksum;
  /* Of the blobs or points that were read last. */
  guint count;
  /* Of that list too: its tracks that have a blob, and its highest id. */
  guint n_followed, last_id;
} Stream;

typedef struct
{
  Stream streams[MAX_STREAMS];
  guint n_streams;
} Streams;

/* Keeps the plugin's OpenCL context from one case to the next. */
static GstPixelListResult *keeper;

static void
open_stream (Stream *stream, const Case *job, const gchar *description)
{
  g_autoptr (GError) error = NULL;

  stream->job = job;
  stream->text_path = case_string (job, "text");
  stream->pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  g_assert_no_error (error);
  stream->source = gst_bin_get_by_name (GST_BIN (stream->pipeline), "source");
  stream->list = gst_bin_get_by_name (GST_BIN (stream->pipeline), "list");
  stream->sink = gst_bin_get_by_name (GST_BIN (stream->pipeline), "sink");
}

static void
close_stream (Stream *stream, gboolean reply)
{
  g_autoptr (GstStructure) stats = NULL;

  if (stream->list && reply) {
    g_object_get (stream->list, "stats", &stats, NULL);
    reply_text (
        stream->job, "device", gst_structure_get_string (stats, "device"));
    reply_text (
        stream->job, "path", gst_structure_get_string (stats, "input-path"));
  }
  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  if (stream->pool)
    gst_buffer_pool_set_active (stream->pool, FALSE);
  gst_clear_object (&stream->pool);
  gst_clear_object (&stream->source);
  gst_clear_object (&stream->list);
  gst_clear_object (&stream->sink);
  gst_clear_object (&stream->pipeline);
  g_strfreev ((gchar **) stream->blocks);
}

static void
die_of_bus_error (Stream *stream)
{
  GstMessage *message = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (stream->pipeline), GST_MESSAGE_ERROR);
  GError *error = NULL;

  if (message)
    gst_message_parse_error (message, &error, NULL);
  g_error ("%s", error ? error->message : "No frame came out");
}

static void
count_tracks (Stream *stream, GstPixelListResult *result)
{
  guint n;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, &n);

  stream->last_id = n > 0 ? tracks[n - 1].id : 0;
  stream->n_followed = 0;
  for (guint i = 0; i < n; i++)
    stream->n_followed += tracks[i].missed == 0;
}

/* Brings the blobs to the host if there are any, and else the points. */
static void
read_result (Stream *stream, GstPixelListResult *result, guint64 *checksum)
{
  const GstPixelListPoint *points;
  const GstPixelListBlob *blobs;
  guint n;

  if ((blobs = gst_pixel_list_result_get_blobs (result, &n))) {
    if (checksum)
      *checksum = checksum_blobs (blobs, n);
  } else {
    points = gst_pixel_list_result_get_points (result, &n);
    if (checksum)
      *checksum = checksum_points (points, n);
  }
  stream->count = n;
  if (checksum)
    count_tracks (stream, result);
  if (gst_pixel_list_result_get_flags (result) & GST_PIXEL_LIST_FLAG_FAILED)
    die_of_bus_error (stream);
}

/* NULL at the end of the stream. */
static GstSample *
pull_sample (Stream *stream)
{
  GstAppSink *sink = GST_APP_SINK (stream->sink);
  GstSample *sample = gst_app_sink_try_pull_sample (sink, 30 * GST_SECOND);

  if (!sample && !gst_app_sink_is_eos (sink))
    die_of_bus_error (stream);
  return sample;
}

/* Takes a frame's text from the encoder. That of the first frame is saved, for
 * run.py to check. */
static void
pull_text (Stream *stream)
{
  FILE *file = stream->pulled++ == 0 ? fopen (stream->text_path, "w") : NULL;

  for (gboolean is_last = FALSE; !is_last;) {
    g_autoptr (GstSample) sample = pull_sample (stream);
    GstBuffer *piece = gst_sample_get_buffer (sample);
    GstMapInfo map;

    is_last = GST_BUFFER_FLAG_IS_SET (piece, GST_BUFFER_FLAG_MARKER) &&
        !GST_BUFFER_FLAG_IS_SET (piece, GST_BUFFER_FLAG_HEADER);
    if (file && gst_buffer_map (piece, &map, GST_MAP_READ)) {
      g_assert_cmpuint (fwrite (map.data, 1, map.size, file), ==, map.size);
      gst_buffer_unmap (piece, &map);
    }
  }
  if (file)
    g_assert_cmpint (fclose (file), ==, 0);
}

/* Reads the next frame's output on the host. FALSE at the end of the stream. */
static gboolean
pull (Stream *stream, guint64 *checksum)
{
  g_autoptr (GstSample) sample = NULL;
  GstPixelListMeta *meta;
  GstPixelListOpenCL handles;

  if (*stream->text_path) {
    pull_text (stream);
    return TRUE;
  }
  if (!(sample = pull_sample (stream)))
    return FALSE;
  stream->pulled++;
  if (!(meta = gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))))
    return TRUE;
  read_result (stream, meta->result, checksum);
  if (!keeper && stream->pulled == 1 &&
      gst_pixel_list_result_get_opencl (meta->result, &handles))
    keeper = gst_pixel_list_result_ref (meta->result);
  return TRUE;
}

static void
push (Stream *stream)
{
  const Case *job = stream->job;
  GstBuffer *buffer = NULL;
  GstMapInfo map;

  if (stream->blocks) {
    buffer = gst_buffer_new_wrapped_full (0,
        stream->blocks[stream->pushed % job->n_buffers], job->frame_bytes, 0,
        job->frame_bytes, NULL, NULL);
  } else {
    /* As a producer would, short of writing the pixels again. */
    gst_buffer_pool_acquire_buffer (stream->pool, &buffer, NULL);
    gst_buffer_map (buffer, &map, GST_MAP_WRITE);
    gst_buffer_unmap (buffer, &map);
  }
  stream->pushed++;
  gst_app_src_push_buffer (GST_APP_SRC (stream->source), buffer);
}

static void
make_buffers (Stream *stream, GstCaps *caps, const gchar *memory)
{
  const Case *job = stream->job;
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstAllocator) allocator = NULL;
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->list, "sink");
  g_autoptr (GPtrArray) buffers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);

  if (g_str_equal (memory, "once")) {
    stream->blocks = g_new0 (guint8 *, job->n_buffers + 1);
    for (guint i = 0; i < job->n_buffers; i++)
      stream->blocks[i] = g_memdup2 (case_frame (job, i), job->frame_bytes);
    return;
  }
  if (g_str_equal (memory, "pool")) {
    gst_pad_send_event (pad, gst_event_new_stream_start ("bench"));
    gst_pad_send_event (pad, gst_event_new_caps (caps));
    gst_pad_query (pad, query);
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  }
  stream->pool = case_make_pool (job, caps, allocator);
  gst_buffer_pool_set_active (stream->pool, TRUE);
  for (guint i = 0; i < job->n_buffers; i++) {
    GstBuffer *buffer;

    gst_buffer_pool_acquire_buffer (stream->pool, &buffer, NULL);
    gst_buffer_fill (buffer, 0, case_frame (job, i), job->frame_bytes);
    g_ptr_array_add (buffers, buffer);
  }
}

/* Twice round the buffers, which also lets them be pinned. Each frame of the
 * scene is checked once, after the case's "skip" frames. With "record" the
 * checksums go into the reply instead. */
static void
check_answers (Stream *stream)
{
  const Case *job = stream->job;
  guint first = (guint) case_int (job, "skip", 1);
  gboolean records = case_int (job, "record", 0);
  g_autoptr (GString) recorded = g_string_new (NULL);

  for (guint i = 0; i < first + 2 * job->n_buffers; i++) {
    gboolean checked =
        !*stream->text_path && i >= first && i < first + job->n_frames;
    guint64 checksum = 0;

    push (stream);
    pull (stream, checked ? &checksum : NULL);
    if (checked && records)
      g_string_append_printf (recorded, " %" G_GUINT64_FORMAT, checksum);
    else if (checked)
      case_check (job, i, checksum);
  }
  if (records) {
    reply_text (job, "checksums", recorded->str + 1);
    reply_number (job, "count", stream->count);
  }
}

static guint
run_batch (gpointer data)
{
  Streams *all = data;

  for (guint i = 0; i < BATCH * all->n_streams; i++) {
    Stream *stream = &all->streams[i % all->n_streams];

    while (stream->pushed - stream->pulled < DEPTH)
      push (stream);
    pull (stream, NULL);
  }
  return BATCH * all->n_streams;
}

static GstPadProbeReturn
clock_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stream *stream = data;
  gdouble delay;

  if (GST_PAD_PARENT (pad) == stream->list) {
    stream->entered_us = now_us ();
  } else {
    read_result (
        stream, gst_buffer_get_pixel_list_meta (info->data)->result, NULL);
    delay = now_us () - stream->entered_us;
    g_array_append_val (stream->delays, delay);
  }
  return GST_PAD_PROBE_OK;
}

/* One frame at a time, from pixellist's sink pad to the output on the host. */
static void
time_delay (Stream *stream, guint n)
{
  g_autoptr (GArray) delays = g_array_new (FALSE, FALSE, sizeof (gdouble));

  g_assert (stream->list);
  stream->delays = delays;
  gst_pad_add_probe (stream->list->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      clock_frame, stream, NULL);
  gst_pad_add_probe (stream->sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      clock_frame, stream, NULL);
  for (guint i = 0; i < n; i++) {
    push (stream);
    pull (stream, NULL);
  }
  g_array_sort (delays, compare_doubles);
  reply_number (stream->job, "us", g_array_index (delays, gdouble, n / 2));
  reply_number (
      stream->job, "p99_us", g_array_index (delays, gdouble, n * 99 / 100));
}

/* The case's picture is a raw frame, in a file that is named as its
 * property. */
static void
set_picture (Stream *stream, GstCaps *caps)
{
  const gchar *path = case_string (stream->job, "picture");
  g_autofree gchar *property = g_path_get_basename (path);
  g_autoptr (GstBuffer) buffer = NULL;
  g_autoptr (GstSample) sample = NULL;
  gchar *pixels;
  gsize size;

  if (!*path)
    return;
  g_assert_true (g_file_get_contents (path, &pixels, &size, NULL));
  buffer = gst_buffer_new_wrapped (pixels, size);
  sample = gst_sample_new (buffer, caps, NULL, NULL);
  g_object_set (stream->list, property, sample, NULL);
}

/* Samples the heap from a thread, so that it also sees what a frame needs only
 * for a while. That slows malloc down, so nothing is timed meanwhile. */
typedef struct
{
  gint stop;
  gdouble highest_kib;
} HeapWatch;

static gpointer
watch_heap (gpointer data)
{
  HeapWatch *watch = data;

  do {
    gdouble kib = heap_kib ();

    watch->highest_kib = MAX (watch->highest_kib, kib);
    g_usleep (20);
  } while (!g_atomic_int_get (&watch->stop));
  return NULL;
}

/* Checks the answers, and then runs a batch with all its frames in flight. */
static gdouble
check_for_peak_kib (Streams *all)
{
  HeapWatch watch = { 0 };
  GThread *thread = g_thread_new ("heap", watch_heap, &watch);

  for (guint i = 0; i < all->n_streams; i++)
    check_answers (&all->streams[i]);
  run_batch (all);
  g_atomic_int_set (&watch.stop, TRUE);
  g_thread_join (thread);
  return watch.highest_kib;
}

/* After the timing, so that any id that changed during it shows. */
static void
reply_tracks (Stream *stream)
{
  guint64 checksum;

  push (stream);
  pull (stream, &checksum);
  reply_number (stream->job, "tracks", stream->n_followed);
  reply_number (stream->job, "last_id", stream->last_id);
}

void
bench_pipeline (const Case *job)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (case_string (job, "caps"));
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=source max-bytes=0 ! pixellist name=list %s "
      "! appsink name=sink sync=false async=false enable-last-sample=false",
      case_string (job, "settings"));
  Streams all = { .n_streams = (guint) case_int (job, "streams", 1) };
  gdouble before_kib;

  for (guint i = 0; i < all.n_streams; i++) {
    open_stream (&all.streams[i], job, description);
    g_object_set (all.streams[i].source, "caps", caps, NULL);
    set_picture (&all.streams[i], caps);
    if (gst_element_set_state (all.streams[i].pipeline, GST_STATE_PLAYING) ==
        GST_STATE_CHANGE_FAILURE)
      die_of_bus_error (&all.streams[i]);
    make_buffers (&all.streams[i], caps, case_string (job, "memory"));
  }
  before_kib = heap_kib ();
  if (case_int (job, "peak", 0))
    reply_number (job, "peak_kib", check_for_peak_kib (&all) - before_kib);
  else
    for (guint i = 0; i < all.n_streams; i++)
      check_answers (&all.streams[i]);
  if (case_int (job, "delay", 0))
    time_delay (&all.streams[0], (guint) case_int (job, "delay", 0));
  else
    time_batches (job, run_batch, &all);
  /* With the frames that are still in flight finished and held. */
  g_usleep (50000);
  reply_number (job, "heap_kib", heap_kib () - before_kib);
  if (all.streams[0].last_id > 0)
    reply_tracks (&all.streams[0]);
  for (guint i = 0; i < all.n_streams; i++)
    close_stream (&all.streams[i], i == 0);
}

static gpointer
play_to_end (gpointer data)
{
  Stream *stream = data;
  guint64 checksum = 0;

  gst_element_set_state (stream->pipeline, GST_STATE_PLAYING);
  while (pull (stream, &checksum)) {
    stream->checksum += checksum * stream->pulled;
    stream->last_us = now_us ();
  }
  return NULL;
}

/* Any launch line that ends in an appsink named sink, in several copies. All
 * are prerolled first, and that time is given apart. */
void
bench_launch (const Case *job)
{
  Streams all = { .n_streams = (guint) case_int (job, "streams", 1) };
  GThread *threads[MAX_STREAMS];
  g_autofree gchar *checksum = NULL;
  gdouble start = now_us (), end = 0, frames = 0;

  for (guint i = 0; i < all.n_streams; i++) {
    open_stream (&all.streams[i], job, case_string (job, "line"));
    gst_element_set_state (all.streams[i].pipeline, GST_STATE_PAUSED);
    if (gst_element_get_state (all.streams[i].pipeline, NULL, NULL,
            60 * GST_SECOND) != GST_STATE_CHANGE_SUCCESS)
      die_of_bus_error (&all.streams[i]);
  }
  reply_number (job, "start_us", now_us () - start);
  start = now_us ();
  for (guint i = 0; i < all.n_streams; i++)
    threads[i] = g_thread_new ("reader", play_to_end, &all.streams[i]);
  for (guint i = 0; i < all.n_streams; i++) {
    g_thread_join (threads[i]);
    g_assert_cmpuint (all.streams[i].checksum, ==, all.streams[0].checksum);
    end = MAX (end, all.streams[i].last_us);
    frames += (gdouble) all.streams[i].pulled;
  }
  reply_number (job, "us", (end - start) / MAX (frames, 1));
  checksum = g_strdup_printf ("%" G_GUINT64_FORMAT, all.streams[0].checksum);
  reply_text (job, "checksum", checksum);
  for (guint i = 0; i < all.n_streams; i++)
    close_stream (&all.streams[i], i == 0);
}
