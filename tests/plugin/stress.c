/* Seeded stress: everything at once, with every list checked. */
#include <gst/pixellist/serialize.h>
#include <string.h>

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

static const gchar *const storm_formats[] = { "GRAY8", "RGB", "NV12",
  "GRAY16_LE" };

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

/* A pipeline stops from its sink upwards. A source that is sending new caps just
 * then finds them refused by a stopped pad, and posts this error. It does that
 * before any element, even identity, so it says nothing about ours. */
static void
stop_amid_new_caps (Rig *rig, GstState state)
{
  g_assert_false (rig_has_error (rig));
  gst_element_set_state (rig->pipeline, state);
  g_mutex_lock (&rig->lock);
  if (g_str_equal (rig->errors->str, "Internal data stream error.\n"))
    g_string_truncate (rig->errors, 0);
  g_mutex_unlock (&rig->lock);
}

static void
disturb (Rig *rig, GRand *rand)
{
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "filter");
  g_autofree gchar *caps = NULL;

  /* A change of state can wait for the appsink to take a frame, and only this
   * thread would make room for it. */
  g_object_set (rig->sink, "drop", TRUE, NULL);
  switch (g_rand_int_range (rand, 0, 3)) {
    case 0:
      if (g_rand_int_range (rand, 0, 3) == 0)
        gst_element_set_state (rig->pipeline, GST_STATE_PAUSED);
      else
        stop_amid_new_caps (
            rig, g_rand_boolean (rand) ? GST_STATE_NULL : GST_STATE_READY);
      g_assert_true (rig_play (rig));
      break;
    case 1:
      gst_element_seek_simple (rig->pipeline, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH, g_rand_int_range (rand, 0, 9) * GST_SECOND);
      break;
    default:
      caps = g_strdup_printf (
          "video/x-raw,format=%s,width=%d,height=%d,interlace-mode=%s",
          storm_formats[g_rand_int_range (rand, 0, 4)],
          g_rand_int_range (rand, 60, 1200),
          4 * g_rand_int_range (rand, 1, 150),
          g_rand_boolean (rand) ? "progressive" : "interleaved");
      gst_util_set_object_arg (G_OBJECT (filter), "caps", caps);
  }
  g_object_set (rig->sink, "drop", FALSE, NULL);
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

/* PoCL 3.1 loads a kernel anew for each grid that is wider than any before. If
 * another stream is running that kernel just then, it mixes up the two copies
 * and aborts. So one stream first launches each kernel at its widest. */
static void
launch_the_widest_grids (const gchar *backend)
{
  for (gsize i = 0; i < 3 * G_N_ELEMENTS (storm_formats); i++) {
    g_autoptr (Rig) rig = rig_new (
        "videotestsrc name=source pattern=white num-buffers=1 ! video/x-raw,format=%s,width=64,height=1200 "
        "! pixellist backend=%s threshold=29 roi-x=29 roi-width=29 max-points=580 method=%s ! pixellistblobs",
        storm_formats[i / 3], backend, methods[i % 3]);
    g_autoptr (GstSample) sample = NULL;

    g_assert_true (rig_play (rig));
    sample = rig_pull (rig);
    check_whole_change (
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))
            ->result);
  }
}

static void
lists_stay_right_through_a_storm (const gchar *backend)
{
  Storm storms[N_PIPELINES];
  GThread *threads[N_PIPELINES];

  launch_the_widest_grids (backend);
  for (guint i = 0; i < N_PIPELINES; i++) {
    storms[i] = (Storm){ .backend = backend, .seed = 30 + i };
    threads[i] = g_thread_new ("storm", run_storm, &storms[i]);
  }
  for (guint i = 0; i < N_PIPELINES; i++)
    g_thread_join (threads[i]);
}

/* A shake-up sets every property that the elements' classes list, from two
 * threads and while frames flow. When that has ended, the elements must give
 * the same lists as new ones on the CPU that were given the same values. */
#define WIDTH 64
#define HEIGHT 48
/* Enough for a running background to select, and for tracks to get ids. */
#define N_CALM_FRAMES 12

typedef struct
{
  const gchar *backend, *format, *joiner;
  Rig *rig;
  /* The GstElements of this plugin. */
  GPtrArray *elements;
  gint n_shakers;
  guint n_frames, n_with_tracks;
} ShakeUp;

typedef struct
{
  ShakeUp *shake_up;
  GRand *rand;
} Shaker;

static GstBuffer *
spotted_frame (const gchar *format, guint frame)
{
  static const gint profile[] = { 3, 9, 14, 9, 3 };
  const guint rows[] = { 4, 9, 30 }, left = 2 * frame % (WIDTH - 5);
  gboolean is_rgb = g_str_equal (format, "RGB");
  g_autoptr (Image) image = image_new (WIDTH, HEIGHT, 255, is_rgb);
  g_autoptr (GRand) rand = seeded_rand (1000 + frame);
  GstBuffer *buffer;

  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    for (guint c = 0; c < 3; c++)
      image->pixels[i][c] =
          (guint16) (c == 0 || is_rgb ? g_rand_int_range (rand, 30, 50)
                                      : g_rand_int_range (rand, 64, 192));
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    for (guint k = 0; k < 25; k++)
      image->pixels[(rows[i] + k / 5) * WIDTH + left + k % 5][0] +=
          (guint16) (profile[k / 5] * profile[k % 5]);
  buffer = video_frame (image, gst_video_format_from_string (format), NULL);
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / 10;
  return buffer;
}

static GstPixelListResult *
process_spots (const ShakeUp *self, Rig *rig, guint frame)
{
  g_autoptr (GstSample) sample = NULL;

  gst_pad_chain (
      rig->source->sinkpads->data, spotted_frame (self->format, frame));
  if (!(sample = rig_pull (rig)))
    g_error ("%s", rig->errors->str);
  return gst_pixel_list_result_ref (
      gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result);
}

/* An end of the range, or a number of the size that suits these frames. */
static gdouble
draw_number (GRand *rand, gdouble least, gdouble most)
{
  const gdouble sizes[] = { 1, 4, 10, 40, 400 };
  gint choice = g_rand_int_range (rand, 0, 8);
  gdouble number = g_rand_double (rand) * sizes[choice % 5];

  if (choice >= 5)
    number = choice == 5 ? least : choice == 6 ? most : -number;
  return CLAMP (number, least, most);
}

/* A property of a kind that this does not know fails the test. */
static void
draw_value (GRand *rand, GParamSpec *spec, GValue *value)
{
  if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    g_value_set_boolean (value, g_rand_boolean (rand));
  } else if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *class = G_PARAM_SPEC_ENUM (spec)->enum_class;

    g_value_set_enum (value,
        class->values[g_rand_int_range (rand, 0, (gint) class->n_values)]
            .value);
  } else if (G_IS_PARAM_SPEC_INT (spec)) {
    g_value_set_int (value,
        (gint) draw_number (rand, G_PARAM_SPEC_INT (spec)->minimum,
            G_PARAM_SPEC_INT (spec)->maximum));
  } else if (G_IS_PARAM_SPEC_UINT (spec)) {
    g_value_set_uint (value,
        (guint) draw_number (rand, G_PARAM_SPEC_UINT (spec)->minimum,
            G_PARAM_SPEC_UINT (spec)->maximum));
  } else if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    g_value_set_double (value,
        draw_number (rand, G_PARAM_SPEC_DOUBLE (spec)->minimum,
            G_PARAM_SPEC_DOUBLE (spec)->maximum));
  } else if (G_IS_PARAM_SPEC_STRING (spec)) {
    /* No file or device has either name, so those changes are refused. */
    g_value_set_string (value, g_rand_boolean (rand) ? "list" : "absent");
  } else if (spec->value_type == GST_TYPE_SAMPLE) {
    g_value_take_boxed (value,
        gray8_sample (flat_frame (WIDTH, HEIGHT, 20,
                          (gsize) g_rand_int_range (rand, 0, WIDTH * HEIGHT)),
            WIDTH, HEIGHT));
  } else {
    g_error ("Teach this test to draw a value for %s", spec->name);
  }
}

/* Not those that it inherits. */
static GPtrArray *
list_own_properties (gpointer element)
{
  GPtrArray *own = g_ptr_array_new ();
  guint n;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n);

  for (guint i = 0; i < n; i++)
    if (specs[i]->owner_type == G_OBJECT_TYPE (element) &&
        specs[i]->flags & G_PARAM_WRITABLE)
      g_ptr_array_add (own, specs[i]);
  return own;
}

/* On OpenCL each value of these builds the programs again, so they change only
 * at more than the usual effort. */
static gboolean
is_held (const ShakeUp *self, const GParamSpec *spec)
{
  return g_str_equal (self->backend, "opencl") && rounds (100) <= 100 &&
      (g_str_equal (spec->name, "smooth") ||
          g_str_equal (spec->name, "reference"));
}

/* Most numbers go back to their defaults, or little would be left to find. Some
 * changes are made several at a time. */
static void
shake_element (const ShakeUp *self, GObject *element, GRand *rand)
{
  g_autoptr (GPtrArray) specs = list_own_properties (element);

  while (specs->len > 0) {
    g_object_freeze_notify (element);
    do {
      GParamSpec *spec = g_ptr_array_steal_index_fast (
          specs, (guint) g_rand_int_range (rand, 0, (gint) specs->len));
      g_auto (GValue) value = G_VALUE_INIT;
      gboolean has_few_values = G_IS_PARAM_SPEC_ENUM (spec) ||
          G_IS_PARAM_SPEC_BOOLEAN (spec) || g_str_equal (spec->name, "smooth");

      g_param_value_set_default (spec, g_value_init (&value, spec->value_type));
      if (g_rand_double (rand) < (has_few_values ? 0.8 : 0.2))
        draw_value (rand, spec, &value);
      if (!is_held (self, spec))
        g_object_set_property (element, spec->name, &value);
    } while (specs->len > 0 && g_rand_int_range (rand, 0, 4) == 0);
    g_object_thaw_notify (element);
    g_usleep ((gulong) g_rand_int_range (rand, 0, 300));
  }
}

static gpointer
shake_all_elements (gpointer data)
{
  Shaker *shaker = data;
  ShakeUp *self = shaker->shake_up;

  for (guint i = 0; i < self->elements->len; i++)
    shake_element (self, self->elements->pdata[i], shaker->rand);
  g_atomic_int_add (&self->n_shakers, -1);
  return NULL;
}

/* Whatever the properties were, a list must open from its bytes. That checks
 * its points against the frame, and its blobs and tracks against each other. */
static void
check_is_consistent (GstPixelListResult *result)
{
  PxlMap map = { { { 0 } } };
  g_autoptr (GBytes) bytes = pxl_serialize (result, &map);
  g_autoptr (GstPixelListResult) opened =
      pxl_deserialize (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
          pxl_serial_version (result), &map);
  guint n_blobs, area = 0;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);

  g_assert_nonnull (opened);
  /* Spots that share a blob each have at least one pixel of it. */
  for (guint i = 0; i < n_blobs; i++)
    area += blobs[i].area -
        (blobs[i].flags & GST_PIXEL_LIST_BLOB_FLAG_BLENDED ? 1 : 0);
  g_assert_cmpuint (area, <=, answer_of (result).stored);
}

/* Ids are left out, since an element never gives one twice. */
static void
assert_same_lists (GstPixelListResult *result, GstPixelListResult *right)
{
  GstPixelListResult *both[] = { result, right };
  g_autoptr (GByteArray) ours = g_byte_array_new ();
  g_autoptr (GByteArray) theirs = g_byte_array_new ();

  for (guint k = 0; k < 2; k++) {
    GByteArray *bytes = k ? theirs : ours;
    guint n, pixels[HEIGHT][WIDTH][3] = { { { 0 } } };
    const guint32 *noise = gst_pixel_list_result_get_noise (both[k], NULL);
    const GstPixelListPoint *points =
        gst_pixel_list_result_get_points (both[k], &n);
    const GstPixelListBlob *blobs;
    const GstPixelListTrack *tracks;

    for (guint i = 0; i < n; i++)
      memcpy (pixels[points[i].y][points[i].x],
          (guint[]){ 1, (guint) points[i].value, noise ? noise[i] : 0 },
          sizeof pixels[0][0]);
    g_byte_array_append (bytes, (guint8 *) pixels, sizeof pixels);
    blobs = gst_pixel_list_result_get_blobs (both[k], &n);
    for (guint i = 0; i < n; i++) {
      GstPixelListBlob blob = blobs[i];

      blob.track = blob.track != 0;
      g_byte_array_append (bytes, (guint8 *) &blob, sizeof blob);
    }
    tracks = gst_pixel_list_result_get_tracks (both[k], &n);
    for (guint i = 0; i < n; i++) {
      GstPixelListTrack track = tracks[i];

      track.id = 0;
      g_byte_array_append (bytes, (guint8 *) &track, sizeof track);
    }
  }
  g_assert_cmpint (gst_pixel_list_result_get_flags (result), ==,
      gst_pixel_list_result_get_flags (right));
  g_assert_cmpmem (ours->data, ours->len, theirs->data, theirs->len);
}

static Rig *
make_chain (const ShakeUp *self, const gchar *backend)
{
  Rig *rig = rig_new (
      "capsfilter name=source caps=video/x-raw,format=%s ! pixellist name=list "
      "backend=%s smooth=1 ! queue ! %s name=joiner ! pixellisttrack "
      "name=track ! pixellistoverlay name=overlay",
      self->format, backend, self->joiner);

  g_object_set (rig->sink, "async", FALSE, NULL);
  return rig;
}

/* Ends all tracks, and any running background. */
static void
restart_stream (const ShakeUp *self, Rig *rig)
{
  GstPad *pad = rig->source->sinkpads->data;
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, self->format, "width", G_TYPE_INT, WIDTH, "height",
      G_TYPE_INT, HEIGHT, "framerate", GST_TYPE_FRACTION, 10, 1, NULL);
  GstSegment segment;

  g_assert_true (rig_play (rig));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (gst_pad_has_current_caps (pad)) {
    gst_pad_send_event (pad, gst_event_new_flush_start ());
    gst_pad_send_event (pad, gst_event_new_flush_stop (FALSE));
  } else {
    gst_pad_send_event (pad, gst_event_new_stream_start ("spots"));
    gst_pad_send_event (pad, gst_event_new_caps (caps));
  }
  gst_pad_send_event (pad, gst_event_new_segment (&segment));
}

static Rig *
make_twin (const ShakeUp *self)
{
  Rig *twin = make_chain (self, "cpu");

  for (guint i = 0; i < self->elements->len; i++) {
    GObject *element = self->elements->pdata[i];
    g_autoptr (GPtrArray) specs = list_own_properties (element);
    g_autoptr (GstElement) copy = gst_bin_get_by_name (
        GST_BIN (twin->pipeline), GST_OBJECT_NAME (element));

    for (guint k = 0; k < specs->len; k++) {
      const GParamSpec *spec = specs->pdata[k];
      g_auto (GValue) value = G_VALUE_INIT;

      g_object_get_property (element, spec->name, &value);
      if (g_str_equal (spec->name, "backend"))
        continue;
      /* What has been set outranks detect, so both must have set the same. */
      g_object_set_property (G_OBJECT (copy), spec->name, &value);
      if (spec->flags & GST_PARAM_MUTABLE_PLAYING)
        g_object_set_property (element, spec->name, &value);
    }
  }
  return twin;
}

static void
compare_with_twin (ShakeUp *self)
{
  g_autoptr (Rig) twin = make_twin (self);
  gboolean is_determined = TRUE;
  gint method;

  g_object_get (twin->list, "method", &method, NULL);
  restart_stream (self, self->rig);
  restart_stream (self, twin);
  for (guint i = 0; i < N_CALM_FRAMES; i++) {
    g_autoptr (GstPixelListResult) result = process_spots (self, self->rig, i);
    g_autoptr (GstPixelListResult) right = process_spots (self, twin, i);
    guint n_tracks;

    check_is_consistent (result);
    g_assert_cmpuint (answer_of (result).total, ==, answer_of (right).total);
    g_assert_cmpint (
        answer_of (result).threshold, ==, answer_of (right).threshold);
    /* Any points may survive an overflow of method=append. */
    is_determined &= !g_str_equal (methods[method], "append") ||
        !(gst_pixel_list_result_get_flags (right) &
            GST_PIXEL_LIST_FLAG_OVERFLOW);
    if (is_determined)
      assert_same_lists (result, right);
    gst_pixel_list_result_get_tracks (result, &n_tracks);
    self->n_with_tracks += is_determined && n_tracks > 0;
  }
}

static void
shake_up (ShakeUp *self, guint seed)
{
  const gchar *const names[] = { "list", "joiner", "track", "overlay" };
  g_autoptr (Rig) rig = self->rig = make_chain (self, self->backend);
  g_autoptr (GPtrArray) elements = self->elements =
      g_ptr_array_new_with_free_func (gst_object_unref);
  g_autoptr (GRand) first = seeded_rand (seed);
  g_autoptr (GRand) second = seeded_rand (seed + 1);
  Shaker shakers[] = { { self, first }, { self, second } };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_ptr_array_add (
        elements, gst_bin_get_by_name (GST_BIN (rig->pipeline), names[i]));
  /* Changes are checked against the frames, so one must have come. */
  compare_with_twin (self);
  self->n_with_tracks = 0;
  for (guint round = 0; round < rounds (40); round++) {
    GThread *threads[G_N_ELEMENTS (shakers)];

    g_atomic_int_set (&self->n_shakers, G_N_ELEMENTS (shakers));
    for (gsize i = 0; i < G_N_ELEMENTS (shakers); i++)
      threads[i] = g_thread_new ("shaker", shake_all_elements, &shakers[i]);
    for (guint i = N_CALM_FRAMES; g_atomic_int_get (&self->n_shakers) > 0;
         i++, self->n_frames++) {
      g_autoptr (GstPixelListResult) result = process_spots (self, rig, i);

      check_is_consistent (result);
    }
    for (gsize i = 0; i < G_N_ELEMENTS (shakers); i++)
      g_thread_join (threads[i]);
    compare_with_twin (self);
  }
  g_test_message ("%s: %u frames amid changes, and %u compared that had tracks",
      self->joiner, self->n_frames, self->n_with_tracks);
}

static void
every_property_may_change_while_playing (const gchar *backend)
{
  /* NV12 has one rule for all channels, which keeps OpenCL's builds few. */
  const gchar *format = g_str_equal (backend, "cpu") ? "RGB" : "NV12";
  GList *features = gst_registry_get_feature_list_by_plugin (
      gst_registry_get (), "pixellist");
  guint n_elements = g_list_length (features);

  gst_plugin_feature_list_free (features);
  if (!have_element ("pixellistoverlay"))
    return;
  /* These five and the encoder, whose properties are fixed while it runs. A new
   * element belongs in a chain here. */
  g_assert_cmpuint (n_elements, ==, 6);
  shake_up (&(ShakeUp){ backend, format, .joiner = "pixellistblobs" }, 60);
  shake_up (&(ShakeUp){ backend, "NV12", .joiner = "pixellistline" }, 62);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (two_pipelines_share_no_counter);
  ADD_BOTH (lists_stay_right_through_a_storm);
  ADD_BOTH (every_property_may_change_while_playing);
  return rig_run ();
}
