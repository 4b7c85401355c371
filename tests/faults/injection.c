/* Each OpenCL call fails in turn. */
#include <string.h>

#include "rig.h"
#include "watch.h"

#define SIDE 128
#define N_LIST_FRAMES 6
#define DARK_LEVEL 7

/* Frames of this height have more pixels than a labeller expects points. */
#define BLOB_HEIGHT 504

static Layer *the_layer;

/* A pipeline, and frames that take it through its calls. */
typedef struct Scenario Scenario;
struct Scenario
{
  const gchar *name;
  Rig *(*make_rig) (const Scenario *self);
  /* Whether all results came out. Any that does is right. */
  gboolean (*run_frames) (const Scenario *self, Rig *rig, guint n_frames);
  guint n_frames;

  /* The rest is for scenes. */
  gboolean has_mask;
  /* What follows pixellist in the launch line. */
  const gchar *line;
  /* Properties for the first frame, and for the others. */
  const gchar *changes[2];
  /* A bit for each frame whose calls fail. The others would repeat those. */
  guint faulty_frames;
  /* No list is read until all frames are on the device, and then the last one
   * is read first. Only events fail. */
  gboolean reads_late;
};

/* If @result has failed, its reader and the bus must both have learnt of it. */
static gboolean
has_failed (Rig *rig, GstPixelListResult *result)
{
  g_autoptr (GError) error = NULL;
  guint n_points, n_noise, n_blobs, n_tracks;

  if (gst_pixel_list_result_wait (result, &error))
    return FALSE;
  g_assert_cmpint (
      gst_pixel_list_result_get_flags (result), ==, GST_PIXEL_LIST_FLAG_FAILED);
  gst_pixel_list_result_get_points (result, &n_points);
  gst_pixel_list_result_get_blobs (result, &n_blobs);
  gst_pixel_list_result_get_noise (result, &n_noise);
  gst_pixel_list_result_get_tracks (result, &n_tracks);
  g_assert_cmpuint (n_points + n_noise + n_blobs + n_tracks, ==, 0);
  /* A thread that read ahead may be about to post it. */
  for (guint ms = 0; ms < 10000 && !rig_has_error (rig); ms++)
    g_usleep (1000);
  g_assert_true (rig_has_error (rig));
  g_assert_nonnull (strstr (rig->errors->str, error->message));
  return TRUE;
}

/* The frames cover ordinary, recycled and offered memory, a mask, a fixed
 * reference, a frame kept as the next one's reference, and a list that
 * grows. */
static gboolean
run_list_frames (const Scenario *self, Rig *rig, guint n_frames)
{
  const guint totals[N_LIST_FRAMES] = { 5000, 5000, 5000, 4999, 0, 5000 };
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
make_list_rig (const Scenario *self)
{
  Rig *rig = rig_new ("pixellist name=list backend=opencl");
  g_autoptr (GstSample) mask = gray8_sample (
      flat_frame (SIDE, SIDE, 1, (gsize) SIDE * SIDE), SIDE, SIDE);
  g_autoptr (GstSample) dark = gray8_sample (
      flat_frame (SIDE, SIDE, DARK_LEVEL, (gsize) SIDE * SIDE), SIDE, SIDE);

  /* A device this small has no room to spare, so its uncapped lists grow. */
  if (self)
    the_layer->max_buffer_bytes = 1 << 19;
  rig_set_gray8 (rig, SIDE, SIDE);
  g_object_set (rig->list, "mask-sample", mask, "reference-sample", dark,
      "reference", 2, NULL);
  return rig;
}

/* The second frame is a checkerboard, with more blobs than the first output has
 * room for. The third has a launch more, for blobs of no weight. The fourth is
 * white, and so is labelled twice. */
static gboolean
run_blob_frames (const Scenario *self, Rig *rig, guint n_frames)
{
  const guint width = SIDE + 4;

  for (guint i = 0; i < n_frames; i++) {
    guint n_lit = i == 1 ? width * SIDE / 2 : i == 3 ? 0 : 3, n;
    GstBuffer *frame = flat_frame (
        width, BLOB_HEIGHT, 200, i == 3 ? (gsize) width * BLOB_HEIGHT : 0);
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
    g_assert_cmpuint (n, ==, MAX (n_lit, 1));
    g_assert_true (i < 3 || blobs->area == width * BLOB_HEIGHT);
    for (guint b = 0; b < n_lit; b++)
      g_assert_true (blobs[b].sum == 200 &&
          blobs[b].y * width + blobs[b].x == 2 * b + 2 * b / width % 2);
  }
  return TRUE;
}

static Rig *
make_blob_rig (const Scenario *self)
{
  Rig *rig = rig_new (
      "pixellist name=list backend=opencl ! pixellistblobs connectivity=4");

  rig_set_gray8 (rig, SIDE + 4, BLOB_HEIGHT);
  return rig;
}

/* Scenes are NV12 frames of noise with spots, two of which touch. The right
 * answers are the CPU's, which other tests compare with the reference.
 *
 * Frames go on after a failure, as they do where upstream ignores errors. What
 * then comes out must be right for a stream that had the failed frame, for one
 * that never had it, or for one that began after it. So no half-learnt
 * background passes. */
#define WIDTH 64
#define HEIGHT 48
#define MAX_SCENE_FRAMES 16

typedef enum
{
  AFTER_WHOLE_FRAME,
  AFTER_NO_FRAME,
  AFTER_FLUSH,
  N_AFTERMATHS,
} Aftermath;

/* A text for each frame, or NULL where it failed. */
typedef struct
{
  gchar *texts[MAX_SCENE_FRAMES];
} Outputs;

static void
outputs_free (Outputs *outputs)
{
  for (guint i = 0; i < MAX_SCENE_FRAMES; i++)
    g_free (outputs->texts[i]);
  g_free (outputs);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Outputs, outputs_free)

static GstBuffer *
scene_frame (guint frame)
{
  static const guint8 profile[] = { 2, 7, 11, 7, 2 };
  const guint rows[] = { 8, 13, 30 }, left = 6 + 3 * frame;
  const gsize bytes = (gsize) WIDTH * HEIGHT * 3 / 2;
  g_autoptr (GRand) rand = seeded_rand (50 + frame);
  guint8 *pixels = g_malloc (bytes);
  GstBuffer *buffer;

  for (gsize i = 0; i < bytes; i++)
    pixels[i] = (guint8) (i < (gsize) WIDTH * HEIGHT
            ? g_rand_int_range (rand, 40, 50)
            : g_rand_int_range (rand, 64, 192));
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    for (guint k = 0; k < 25; k++)
      pixels[(rows[i] + k / 5) * WIDTH + left + k % 5] +=
          (guint8) (profile[k / 5] * profile[k % 5]);
  buffer = gst_buffer_new_wrapped (pixels, bytes);
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / 10;
  return buffer;
}

static Rig *
make_scene_rig_on (const Scenario *self, const gchar *backend)
{
  Rig *rig =
      rig_new ("identity name=source ! pixellist backend=%s name=list %s",
          backend, self->line);
  g_autoptr (GstSample) mask = gray8_sample (
      flat_frame (WIDTH, HEIGHT, 1, (gsize) WIDTH * 38), WIDTH, HEIGHT);

  /* The frames go through in the test's own thread. */
  g_object_set (rig->sink, "async", FALSE, NULL);
  if (self->has_mask)
    g_object_set (rig->list, "mask-sample", mask, NULL);
  return rig;
}

static Rig *
make_scene_rig (const Scenario *self)
{
  return make_scene_rig_on (self, "opencl");
}

static void
start_segment (GstPad *pad)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (pad, gst_event_new_segment (&segment));
}

static GstPad *
start_scene (Rig *rig)
{
  GstPad *pad = rig->source->sinkpads->data;
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw,format=NV12,framerate=10/1,width=" G_STRINGIFY (
          WIDTH) ",height=" G_STRINGIFY (HEIGHT));

  g_assert_true (rig_play (rig));
  gst_pad_send_event (pad, gst_event_new_stream_start ("scene"));
  gst_pad_send_event (pad, gst_event_new_caps (caps));
  start_segment (pad);
  return pad;
}

static void
append_digest (GString *text, GBytes *taken)
{
  g_autoptr (GBytes) bytes = taken;

  g_string_append_printf (
      text, ", %zu bytes %x", g_bytes_get_size (bytes), g_bytes_hash (bytes));
}

/* All that a list or a record says, whatever the order of the points. NULL for
 * a list that has failed. */
static gchar *
describe_output (Rig *rig, GstBuffer *buffer)
{
  GstPixelListMeta *meta = gst_buffer_get_pixel_list_meta (buffer);
  const GstPixelListPoint *points;
  const guint32 *noise;
  guint64 sum = 0;
  GString *text;
  guint n;

  if (!meta) {
    gchar *record = g_malloc0 (gst_buffer_get_size (buffer) + 1);

    gst_buffer_extract (buffer, 0, record, gst_buffer_get_size (buffer));
    g_assert_true (g_str_has_suffix (record, "}\n"));
    *strstr (record, "\"clock-time\"") = '\0';
    return record;
  }
  noise = gst_pixel_list_result_get_noise (meta->result, NULL);
  points = gst_pixel_list_result_get_points (meta->result, &n);
  if (has_failed (rig, meta->result))
    return NULL;
  for (guint i = 0; i < n; i++)
    sum += (1 + points[i].x + (guint64) points[i].y * WIDTH) *
        ((guint64) points[i].value + (noise ? (guint64) noise[i] << 24 : 0));
  text = g_string_new (NULL);
  g_string_printf (text, "%u points %" G_GINT64_MODIFIER "x, flags %x", n, sum,
      gst_pixel_list_result_get_flags (meta->result));
  append_digest (text, gst_pixel_list_result_get_blob_bytes (meta->result));
  append_digest (
      text, gst_pixel_list_result_get_blob_column (meta->result, "flux"));
  append_digest (text,
      gst_pixel_list_result_get_blob_column (meta->result, "aperture-flux"));
  append_digest (text, gst_pixel_list_result_get_track_bytes (meta->result));
  return g_string_free (text, FALSE);
}

/* Returns the victim that the layer had. The layer knows a failed event by its
 * address, which a later one may get, so it forgets one that has been seen. */
static const gchar *
swap_victim (Rig *rig, const gchar *victim)
{
  gboolean has_error = rig_has_error (rig);
  const gchar *old;

  g_mutex_lock (&the_layer->lock);
  old = the_layer->victim;
  the_layer->victim = victim;
  the_layer->late &= !has_error;
  g_mutex_unlock (&the_layer->lock);
  return old;
}

/* The frame numbered @lost is treated as @aftermath says. */
static Outputs *
play_scene (const Scenario *self, Rig *rig, guint n_frames, guint lost,
    Aftermath aftermath)
{
  const gchar *victim = swap_victim (rig, NULL);
  GstBuffer *unread[MAX_SCENE_FRAMES] = { NULL };
  Outputs *outputs = g_new0 (Outputs, 1);
  GstPad *pad = start_scene (rig);

  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (GstSample) sample = NULL;
    GstFlowReturn flow;

    if (self->changes[0])
      rig_set (rig, self->changes[i > 0]);
    if (i == lost && aftermath == AFTER_FLUSH) {
      gst_pad_send_event (pad, gst_event_new_flush_start ());
      gst_pad_send_event (pad, gst_event_new_flush_stop (FALSE));
      start_segment (pad);
    }
    if (i == lost && aftermath != AFTER_WHOLE_FRAME)
      continue;
    swap_victim (rig, self->faulty_frames >> i & 1 ? victim : NULL);
    flow = gst_pad_chain (pad, scene_frame (i));
    sample = gst_app_sink_try_pull_sample (GST_APP_SINK (rig->sink), 0);
    g_assert_cmpint (flow, ==, sample ? GST_FLOW_OK : GST_FLOW_ERROR);
    if (sample && self->reads_late)
      unread[i] = gst_buffer_ref (gst_sample_get_buffer (sample));
    else if (sample)
      outputs->texts[i] = describe_output (rig, gst_sample_get_buffer (sample));
    swap_victim (rig, NULL);
  }
  for (guint i = n_frames; i-- > 0;) {
    if (unread[i])
      outputs->texts[i] = describe_output (rig, unread[i]);
    gst_clear_buffer (&unread[i]);
    swap_victim (rig, NULL);
  }
  return outputs;
}

/* From a scenario, a frame and an aftermath to the CPU's Outputs. */
static GHashTable *right_outputs;

static const Outputs *
get_right_outputs (const Scenario *self, guint lost, Aftermath aftermath)
{
  g_autofree gchar *key = g_strdup_printf ("%s %u %d", self->name,
      aftermath == AFTER_WHOLE_FRAME ? 0 : lost, aftermath);
  Outputs *outputs = g_hash_table_lookup (right_outputs, key);

  if (!outputs) {
    g_autoptr (Rig) rig = make_scene_rig_on (self, "cpu");

    outputs = play_scene (self, rig, self->n_frames, lost, aftermath);
    g_assert_false (rig_has_error (rig));
    g_hash_table_insert (right_outputs, g_steal_pointer (&key), outputs);
  }
  return outputs;
}

static gboolean
is_right (const Outputs *outputs, const Outputs *right)
{
  for (guint i = 0; i < MAX_SCENE_FRAMES; i++)
    if (outputs->texts[i] &&
        g_strcmp0 (outputs->texts[i], right->texts[i]) != 0)
      return FALSE;
  return TRUE;
}

static gboolean
run_scene_frames (const Scenario *self, Rig *rig, guint n_frames)
{
  g_autoptr (Outputs) outputs =
      play_scene (self, rig, n_frames, 0, AFTER_WHOLE_FRAME);
  const Outputs *whole = get_right_outputs (self, 0, AFTER_WHOLE_FRAME);
  guint lost = 0;

  /* A scene in which nothing is found would prove nothing. */
  g_assert_false (
      g_str_has_prefix (whole->texts[self->n_frames - 1], "0 points") ||
      strstr (whole->texts[self->n_frames - 1], "\"total\":0"));
  while (lost < n_frames && outputs->texts[lost])
    lost++;
  for (Aftermath aftermath = 0;
       aftermath < (lost < n_frames ? N_AFTERMATHS : 1); aftermath++)
    if (is_right (outputs, get_right_outputs (self, lost, aftermath)))
      return lost == n_frames;
  for (guint i = 0; i < n_frames; i++)
    g_printerr ("Frame %u: %s\n  without a fault: %s\n", i,
        outputs->texts[i] ? outputs->texts[i] : "failed", whole->texts[i]);
  g_error ("%s: a wrong list. The errors: %s", self->name, rig->errors->str);
}

#define SCENE make_scene_rig, run_scene_frames
#define LOCAL "smooth=1 background=local auto-threshold=noise "
#define RUNNING "smooth=1 background=running auto-threshold=noise sigma=3 "

static const Scenario scenarios[] = {
  { "lists", make_list_rig, run_list_frames, .n_frames = N_LIST_FRAMES },
  { "blobs", make_blob_rig, run_blob_frames, .n_frames = 4 },
  { "smoothing and the colour gate", SCENE, 3, .line = "smooth=1 threshold=60",
      .changes = { "hue-max=360", "hue-max=180" },
      .faulty_frames = 1 | 1 << 1 },
  /* An append has the gate in its own kernel. Any other list runs the stage. */
  { "the colour gate as a stage", SCENE, 3,
      .line = "threshold=60 method=ordered hue-max=180",
      .faulty_frames = 1 | 1 << 1 },
  { "the local background, splitting and tracks", SCENE, 3,
      .line = LOCAL "! pixellistblobs split=true ! pixellisttrack min-hits=2",
      .has_mask = TRUE, .faulty_frames = 1 },
  { "spots and their measurements", SCENE, 2,
      .line =
          "detect=spots smooth=1 ! pixellistblobs fit=gaussian aperture=3 gain=1",
      .faulty_frames = 1 },
  /* The background for measuring then has an engine of its own. */
  { "measurements over a plain threshold", SCENE, 2,
      .line = "threshold=90 ! pixellistblobs fit=crowded", .faulty_frames = 1 },
  { "the line", SCENE, 3, .line = LOCAL "! pixellistline",
      .faulty_frames = 1 << 1 },
  { "the encoder", SCENE, 3,
      .line = LOCAL "method=ordered n-threads=1 ! pixellistenc",
      .faulty_frames = 1 << 1 },
  /* The eighth frame is the first with points. There are enough after it for a
   * background that starts again to give some too. */
  { "the running background", SCENE, 16, .line = RUNNING,
      .faulty_frames = 1 | 1 << 7 },
  { "the running background, read late", SCENE, 10,
      .line = RUNNING "! pixellistblobs split=true",
      .faulty_frames = 1 | 1 << 3 | 1 << 7, .reads_late = TRUE },
  { "objects", SCENE, 6,
      .line =
          "detect=objects channel=luma close-radius=1 sigma=2 ! pixellistblobs min-area=1",
      .faulty_frames = 1 | 1 << 2 },
  { "the previous frame, read late", SCENE, 5,
      .line = "reference=previous threshold=20", .faulty_frames = 0xf,
      .reads_late = TRUE },
};

/* Whether the fault fired. */
static gboolean
try_fault (const Scenario *scenario, const gchar *call, gint index,
    gboolean late, guint *n_errors)
{
  Layer *layer = reset_layer ();
  g_autoptr (Rig) rig = scenario->make_rig (scenario);
  gboolean ok, fired;

  layer->victim = call;
  layer->countdown = index;
  layer->late = late;
  g_debug ("%s number %d", call, index);
  ok = scenario->run_frames (scenario, rig, scenario->n_frames);
  if (!ok && !strstr (rig->errors->str, call))
    g_error ("The error does not name %s: %s", call, rig->errors->str);
  rig_stop (rig);
  fired = layer->fired;
  g_assert_true (ok ? !(late && fired) : fired);
  reset_layer ();
  if (!ok) {
    ++*n_errors;
    g_assert_true (scenario->run_frames (scenario, rig, 1));
  }
  g_clear_pointer (&rig, rig_free);
  assert_all_released (layer);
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
  the_layer = layer;
  layer->reuses_builds = TRUE;
  rig = scenario->make_rig (scenario);
  g_assert_true (scenario->run_frames (scenario, rig, scenario->n_frames));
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
  g_test_message ("%s: %u faults, %u errors, %u right answers", scenario->name,
      n_faults, n_errors, n_faults - n_errors);
  g_assert_cmpuint (n_errors, >=, late && scenario->line ? 3 : 10);
}

static void
a_failed_call_is_named_or_harmless (const gchar *backend)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    if (!scenarios[i].reads_late)
      inject (&scenarios[i], FALSE);
}

static void
a_failed_event_reaches_reader_and_bus (const gchar *backend)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    inject (&scenarios[i], TRUE);
}

/* Here no reader but the elements' own threads meets the failure. Its cause must
 * reach the bus before the source says that the stream has stopped. */
static void
a_failure_behind_the_stream_ends_its_text (const gchar *backend)
{
  for (gint index = 0; index < 90; index += 7) {
    Layer *layer = reset_layer ();
    g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl n-threads=4 " LOCAL
                                   "! pixellistblobs fit=gaussian ! "
                                   "pixellisttrack ! pixellistenc");
    GstSample *sample;

    if (!layer)
      return;
    layer->reuses_builds = layer->late = TRUE;
    layer->victim = "clEnqueueNDRangeKernel";
    layer->countdown = index;
    rig->error_delay_us = 50000;
    rig_set_caps (
        rig, "video/x-raw,format=NV12,width=%d,height=%d", WIDTH, HEIGHT);
    g_assert_true (rig_play (rig));
    for (guint i = 0; i < MAX_SCENE_FRAMES; i++)
      gst_app_src_push_buffer (GST_APP_SRC (rig->source), scene_frame (i));
    for (guint i = 0; (sample = rig_pull (rig)); i++) {
      g_autofree gchar *text =
          describe_output (rig, gst_sample_get_buffer (sample));
      g_autofree gchar *start =
          g_strdup_printf ("{\"frame\":%u,\"pts\":%" G_GUINT64_FORMAT ",", i,
              i * GST_SECOND / 10);

      g_assert_true (g_str_has_prefix (text, start));
      gst_sample_unref (sample);
    }
    if (!g_str_has_prefix (rig->errors->str, "clEnqueueNDRangeKernel"))
      g_error (
          "Launch %d failed, and the errors are: %s", index, rig->errors->str);
    g_clear_pointer (&rig, rig_free);
    assert_all_released (reset_layer ());
  }
}

static void
a_failed_build_shows_its_log (const gchar *backend)
{
  g_autoptr (Rig) rig = make_list_rig (NULL);
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  layer->break_builds = TRUE;
  rig_expect_error (
      rig, gray8_frame (SIDE, SIDE, 0), "clBuildProgram", "sabotage", NULL);
  reset_layer ();
  g_assert_true (run_list_frames (NULL, rig, 1));
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  rig_keeps_context = FALSE;
  right_outputs = g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, (GDestroyNotify) outputs_free);
  ADD_OPENCL (a_failed_call_is_named_or_harmless);
  ADD_OPENCL (a_failed_event_reaches_reader_and_bus);
  ADD_OPENCL (a_failure_behind_the_stream_ends_its_text);
  ADD_OPENCL (a_failed_build_shows_its_log);
  return rig_run ();
}
