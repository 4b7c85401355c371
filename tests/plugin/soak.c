/* Runs frames through the elements and checks each list. Fails unless memory,
 * descriptors and threads stay flat after the warm-up.
 *
 *   pixellist-soak [-p CASE] [FRAMES [PROPERTY=VALUE...]]
 *
 * The cases are named in main(), and without -p each runs in turn. The properties
 * are those of pixellist. */
#include <math.h>
#include <string.h>

#include "rig.h"
#include "usage.h"

/* In a short run, the pools may not have met their busiest moment by the end of
 * the warm-up. */
#define HEAP_SLACK_KIB (n_frames < 100000 ? 4096 : 1024)
#define RESIDENT_SLACK_KIB 16384

static guint n_frames;
static const gchar *properties;

typedef struct
{
  gdouble heap_kib, resident_kib;
  guint descriptors, threads;
} Usage;

static guint
count_entries (const gchar *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (dir))
    n++;
  return n;
}

static Usage
measure (guint frame)
{
  g_autofree gchar *status = NULL;
  Usage usage = { heap_kib (), 0, count_entries ("/proc/self/fd"),
    count_entries ("/proc/self/task") };

  g_assert_true (
      g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  usage.resident_kib =
      g_ascii_strtod (strstr (status, "VmRSS:") + strlen ("VmRSS:"), NULL);
  g_print ("frame %u: heap %.0f KiB, resident %.0f KiB, %u descriptors, %u "
           "threads\n",
      frame, usage.heap_kib, usage.resident_kib, usage.descriptors,
      usage.threads);
  return usage;
}

/* Runs the frames from @first up to @end, and leaves none on its way. */
typedef void (*RunFrames) (
    Rig *rig, GstAllocator *allocator, guint first, guint end, gpointer data);

static void
soak (Rig *rig, RunFrames run_frames, gpointer data)
{
  gint64 start = g_get_monotonic_time ();
  g_autoptr (GstStructure) stats = NULL;
  g_autoptr (GstAllocator) allocator = NULL;
  Usage warm = { 0 }, last = { 0 };

  run_frames (rig, NULL, 0, 1, data);
  allocator = rig_query_allocator (rig);
  for (guint tenth = 1, frame = 1; tenth <= 10; tenth++) {
    guint end = MAX (frame, (guint) ((guint64) n_frames * tenth / 10));

    run_frames (rig, allocator, frame, end, data);
    frame = end;
    last = measure (frame);
    if (tenth == 2)
      warm = last;
  }
  g_object_get (rig->list, "stats", &stats, NULL);
  g_print ("%u frames on %s, %.1f us each. After the first fifth: heap %+.0f "
           "KiB, resident %+.0f KiB\n",
      n_frames, gst_structure_get_string (stats, "device"),
      (gdouble) (g_get_monotonic_time () - start) / n_frames,
      last.heap_kib - warm.heap_kib, last.resident_kib - warm.resident_kib);
  g_assert_cmpfloat (last.heap_kib, <, warm.heap_kib + HEAP_SLACK_KIB);
  g_assert_cmpfloat (
      last.resident_kib, <, warm.resident_kib + RESIDENT_SLACK_KIB);
  g_assert_cmpuint (last.descriptors, <=, warm.descriptors);
  g_assert_cmpuint (last.threads, <=, warm.threads);
}

/* The pools keep as many lists as were in use at once, which depends on how busy
 * the machine has been. So each run ends by holding this many uncapped results,
 * more than the queue can, and every measurement finds the pools equally full. */
#define N_HELD 16

/* By turns in the offered memory and in memory that is seen once. */
static void
run_plain_frames (
    Rig *rig, GstAllocator *allocator, guint first, guint end, gpointer data)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_pixel_list_result_unref);

  for (guint frame = first; frame < end; frame++) {
    GstBuffer *buffer =
        gst_buffer_new_allocate (frame % 2 ? allocator : NULL, 16384, NULL);
    guint lit = 1 + frame * 37 % 300, row = frame % 120;
    gboolean is_held = end - frame <= N_HELD;
    g_autoptr (GstPixelListResult) result = NULL;

    gst_buffer_memset (buffer, 0, 0, 16384);
    gst_buffer_memset (buffer, (gsize) row * 128, 255, lit);
    /* A driver takes memory when it first runs a kernel. So the first frames
     * try every pair of settings, and even a short warm-up has met them all. */
    if (frame < 6 || frame % 101 == 0)
      g_object_set (rig->list, "method", frame % 3, "max-points",
          frame % 2 ? -1 : 1000, NULL);
    if (is_held)
      g_object_set (rig->list, "max-points", -1, NULL);
    result = rig_result (rig, buffer);
    g_assert_cmpuint (gst_pixel_list_result_get_stored (result), ==, lit);
    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs (result, NULL)->box_y, ==, row);
    if (is_held)
      g_ptr_array_add (held, g_steal_pointer (&result));
  }
}

static void
soak_plain_lists (void)
{
  /* Each frame in the queue holds a list, so it must be shorter than N_HELD. */
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list %s ! pixellistblobs ! tee name=t ! queue max-size-buffers=8 ! "
      "pixellistenc ! fakesink async=false t.",
      properties);

  rig_set_gray8 (rig, 128, 128);
  soak (rig, run_plain_frames, NULL);
}

/* In the scene, each spot crosses its own row again and again: it is there for
 * LIFE frames of each PERIOD. The first two move side by side and touch, so
 * only splitting tells them apart. */
#define WIDTH 64
#define HEIGHT 48
#define N_SPOTS 4
#define PERIOD 24
#define LIFE 16
#define EMPTY_FRAMES 64
#define MIN_HITS 3
#define MAX_MISSED 4
#define NOISE_BYTES 65536
/* So many frames are on their way at once, to keep all threads busy. */
#define N_AHEAD 32

typedef struct
{
  gint x, y;
  /* The frames since it appeared. It is gone from LIFE on. */
  guint age;
} Spot;

typedef struct
{
  guint8 noise[NOISE_BYTES + WIDTH * HEIGHT];
  guint32 ids[N_SPOTS], last_id;
  guint n_crossings;
  /* Atomic. */
  gint n_records;
} Scene;

static Spot
spot_at (guint index, guint frame)
{
  static const gint rows[N_SPOTS] = { 8, 13, 26, 39 };
  guint lane = MAX (index, 1), start = EMPTY_FRAMES + 7 * lane;
  guint age = (frame - start) % PERIOD;
  guint dice = ((frame - start) / PERIOD * N_SPOTS + lane) * 0x9e3779b9 >> 16;
  gint x = (gint) (6 + dice / 4 % 20 + age * (1 + dice % 2));

  return (Spot){ dice & 2 ? x : WIDTH - 1 - x, rows[index],
    frame < start ? PERIOD : age };
}

/* The noise is bounded, so that not one of a million frames has a false
 * spot. */
static GstBuffer *
shoot (const Scene *scene, GstAllocator *allocator, guint frame)
{
  static const guint8 profile[] = { 2, 7, 11, 7, 2 };
  GstBuffer *buffer =
      gst_buffer_new_allocate (allocator, (gsize) WIDTH * HEIGHT, NULL);
  const guint8 *noise = scene->noise + (frame * 0x9e3779b9 >> 16);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (guint y = 0; y < HEIGHT; y++)
    for (guint x = 0; x < WIDTH; x++)
      map.data[y * WIDTH + x] = (guint8) (40 + y + noise[y * WIDTH + x]);
  for (guint i = 0; i < N_SPOTS; i++) {
    Spot spot = spot_at (i, frame);

    for (gint k = 0; spot.age < LIFE && k < 25; k++)
      map.data[(spot.y + k / 5 - 2) * WIDTH + spot.x + k % 5 - 2] +=
          (guint8) (profile[k / 5] * profile[k % 5]);
  }
  gst_buffer_unmap (buffer, &map);
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / 10;
  GST_BUFFER_OFFSET (buffer) = frame;
  return buffer;
}

static const GstPixelListBlob *
blob_of (GstPixelListResult *result, Spot spot, guint frame)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  for (guint i = 0; i < n; i++)
    if (fabs (blobs[i].x - spot.x) < 1 && fabs (blobs[i].y - spot.y) < 1)
      return &blobs[i];
  g_error ("Frame %u has no blob at %d,%d", frame, spot.x, spot.y);
}

/* Each crossing must get a new id, and keep it until its track ends. */
static void
check_scene (Scene *scene, GstPixelListResult *result, guint frame)
{
  guint n_spots = 0, n_followed = 0, n_tracks;
  guint32 last_id = scene->last_id;

  for (guint i = 0; i < N_SPOTS; i++) {
    Spot spot = spot_at (i, frame);
    const GstPixelListBlob *blob;

    n_followed += spot.age >= MIN_HITS - 1 && spot.age < LIFE + MAX_MISSED;
    if (spot.age >= LIFE)
      continue;
    n_spots++;
    blob = blob_of (result, spot, frame);
    g_assert_cmpfloat (blob->snr, >, 5);
    if (spot.age == MIN_HITS - 1) {
      g_assert_cmpuint (blob->track, >, last_id);
      scene->ids[i] = blob->track;
      scene->last_id = MAX (scene->last_id, blob->track);
      scene->n_crossings++;
    }
    g_assert_cmpuint (
        blob->track, ==, spot.age < MIN_HITS - 1 ? 0 : scene->ids[i]);
  }
  gst_pixel_list_result_get_tracks (result, &n_tracks);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs_total (result), ==, n_spots);
  g_assert_cmpuint (n_tracks, ==, n_followed);
  g_assert_cmpuint (scene->last_id, ==, scene->n_crossings);
}

/* Rings, trails and text take many times as long as all the rest. So they are
 * drawn in bursts, each long enough for tracks to begin and end. The other
 * frames get an empty drawing. */
static gboolean
is_fully_drawn (guint64 frame)
{
  return frame % 1024 / PERIOD == 4;
}

static GstPadProbeReturn
switch_drawing (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  guint64 frame = GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info));
  gboolean is_on = is_fully_drawn (frame);

  if (frame == 0 || is_on != is_fully_drawn (frame - 1))
    g_object_set (GST_PAD_PARENT (pad), "points", is_on, "blobs", is_on,
        "tracks", is_on, "text", is_on, NULL);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_record (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Scene *scene = data;
  gchar start[32];
  gint length = g_snprintf (start, sizeof start, "{\"frame\":%d,",
      g_atomic_int_add (&scene->n_records, 1));
  GstMapInfo text;

  g_assert_true (gst_buffer_map (info->data, &text, GST_MAP_READ));
  g_assert_cmpmem (text.data, MIN ((gint) text.size, length), start, length);
  g_assert_nonnull (
      g_strstr_len ((gchar *) text.data, (gssize) text.size, "\"tracks\":["));
  gst_buffer_unmap (info->data, &text);
  return GST_PAD_PROBE_OK;
}

static void
run_scene_frames (
    Rig *rig, GstAllocator *allocator, guint first, guint end, gpointer data)
{
  Scene *scene = data;

  for (guint frame = first, next = first; frame < end; frame++) {
    g_autoptr (GstSample) sample = NULL;
    GstBuffer *buffer;
    guint8 corner;

    for (; next < MIN (end, frame + N_AHEAD); next++)
      gst_app_src_push_buffer (GST_APP_SRC (rig->source),
          shoot (scene, next % 16 ? allocator : NULL, next));
    if (!(sample = rig_pull (rig)))
      g_error ("%s", rig->errors->str);
    buffer = gst_sample_get_buffer (sample);
    check_scene (scene, gst_buffer_get_pixel_list_meta (buffer)->result, frame);
    /* The text has a dark ground. */
    gst_buffer_extract (buffer, 0, &corner, 1);
    g_assert_cmpint (corner < 40, ==, is_fully_drawn (frame));
  }
  for (guint ms = 0; (guint) g_atomic_int_get (&scene->n_records) < end; ms++) {
    g_assert_cmpuint (ms, <, 60000);
    g_usleep (1000);
  }
}

static void
probe_input (
    Rig *rig, const gchar *name, GstPadProbeCallback probe, gpointer data)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), name);

  gst_pad_add_probe (
      element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, probe, data, NULL);
}

/* The properties of pixellist, pixellistblobs and pixellisttrack. */
typedef struct
{
  const gchar *list, *blobs, *track;
} Chain;

static void
soak_whole_chain (gconstpointer data)
{
  const Chain *chain = data;
  g_autoptr (GRand) rand = seeded_rand (40);
  g_autofree Scene *scene = g_new0 (Scene, 1);
  g_autoptr (Rig) rig = NULL;

  if (!have_element ("pixellistoverlay"))
    return;
  for (gsize i = 0; i < sizeof scene->noise; i++)
    scene->noise[i] = (guint8) g_rand_int_range (rand, 0, 7);
  /* The queues give each element a core, where there are as many. */
  rig = rig_new (
      "pixellist name=list %s max-points=1024 %s ! queue ! "
      "pixellistblobs %s ! queue ! "
      "pixellisttrack %s max-distance=4 min-hits=%d max-missed=%d ! tee name=t ! "
      "queue ! pixellistenc ! fakesink name=records async=false t. ! "
      "queue ! pixellistoverlay name=overlay",
      chain->list, properties, chain->blobs, chain->track, MIN_HITS,
      MAX_MISSED);
  probe_input (rig, "overlay", switch_drawing, NULL);
  probe_input (rig, "records", check_record, scene);
  rig_set_gray8 (rig, WIDTH, HEIGHT);
  if (!rig_play (rig))
    g_error ("%s", rig->errors->str);
  soak (rig, run_scene_frames, scene);
  g_print ("%u tracks\n", scene->last_id);
  g_assert_cmpstr (rig->warnings->str, ==, "");
}

/* A square crosses the frame in each period, each time at another height and in
 * another shade. The model learns the light's slow swell beneath it. */
static Spot
square_at (guint frame)
{
  guint age = frame < EMPTY_FRAMES ? PERIOD : (frame - EMPTY_FRAMES) % PERIOD;
  guint dice = (frame - EMPTY_FRAMES) / PERIOD * 0x9e3779b9 >> 16;

  return (Spot){ (gint) (6 + 3 * age), (gint) (6 + dice % 36), age };
}

static GstBuffer *
shoot_square (const Scene *scene, GstAllocator *allocator, guint frame)
{
  GstBuffer *buffer =
      gst_buffer_new_allocate (allocator, (gsize) WIDTH * HEIGHT, NULL);
  const guint8 *noise = scene->noise + (frame * 0x9e3779b9 >> 16);
  gdouble light = 1 + 0.3 * sin (frame / 50.0);
  Spot square = square_at (frame);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    gint x = i % WIDTH, y = i / WIDTH;
    gboolean is_in =
        square.age < LIFE && ABS (x - square.x) < 5 && ABS (y - square.y) < 5;

    map.data[i] =
        (guint8) (light * (is_in ? 150 + square.y : 30 + y / 2) + noise[i]);
  }
  gst_buffer_unmap (buffer, &map);
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / 10;
  return buffer;
}

static void
run_square_frames (
    Rig *rig, GstAllocator *allocator, guint first, guint end, gpointer data)
{
  Scene *scene = data;

  for (guint frame = first, next = first; frame < end; frame++) {
    g_autoptr (GstSample) sample = NULL;
    GstPixelListResult *result;
    Spot square = square_at (frame);

    for (; next < MIN (end, frame + N_AHEAD); next++)
      gst_app_src_push_buffer (
          GST_APP_SRC (rig->source), shoot_square (scene, allocator, next));
    if (!(sample = rig_pull (rig)))
      g_error ("%s", rig->errors->str);
    result =
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result;
    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs_total (result), ==, square.age < LIFE);
    if (square.age == LIFE - 1)
      g_assert_cmpuint (
          blob_of (result, square, frame)->track, ==, ++scene->last_id);
  }
}

static void
soak_objects (void)
{
  g_autoptr (GRand) rand = seeded_rand (41);
  g_autofree Scene *scene = g_new0 (Scene, 1);
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list detect=objects object-size=5 %s ! queue ! "
      "pixellistblobs fit=gaussian ! pixellisttrack ! "
      "tee name=t ! queue ! pixellistenc ! fakesink async=false t. ! queue",
      properties);

  for (gsize i = 0; i < sizeof scene->noise; i++)
    scene->noise[i] = (guint8) g_rand_int_range (rand, 0, 7);
  rig_set_gray8 (rig, WIDTH, HEIGHT);
  if (!rig_play (rig))
    g_error ("%s", rig->errors->str);
  soak (rig, run_square_frames, scene);
  g_print ("%u tracks\n", scene->last_id);
  g_assert_cmpstr (rig->warnings->str, ==, "");
}

int
main (int argc, char **argv)
{
  const Chain local = {
    "smooth=1 background=local auto-threshold=noise sigma=7",
    "split=true fit=gaussian max-blobs=16", ""
  };
  const Chain running = {
    "smooth=1 background=running auto-threshold=noise sigma=7",
    "split=true max-blobs=16", "post-messages=true"
  };
  /* Without max-blobs the fits are made behind the stream. */
  const Chain spots = { "detect=spots sigma=7", "fit=gaussian aperture=3", "" };
  g_autofree gchar *joined = NULL;
  guint64 wanted = 1000000;

  rig_init (&argc, &argv);
  if (argc > 1 &&
      !g_ascii_string_to_unsigned (argv[1], 10, 1, G_MAXINT, &wanted, NULL)) {
    g_printerr ("\"%s\" is not a number of frames.\n", argv[1]);
    return 2;
  }
  n_frames = (guint) wanted;
  properties = joined = g_strjoinv (" ", argv + MIN (argc, 2));
  g_test_add_func ("/plain", soak_plain_lists);
  g_test_add_data_func ("/local", &local, soak_whole_chain);
  g_test_add_data_func ("/running", &running, soak_whole_chain);
  g_test_add_data_func ("/spots", &spots, soak_whole_chain);
  g_test_add_func ("/objects", soak_objects);
  return rig_run ();
}
