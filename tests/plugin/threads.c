/* The threads behind a stream change nothing that comes out of it, and let it end
 * in every way. */
#include <math.h>
#include <string.h>

#include "rig.h"

/* Enough spots for a team of linkers, for drafts of the text, and for the CPU to
 * label its points behind the stream. */
#define WIDTH 640
#define HEIGHT 480
#define PITCH 12
#define N_ACROSS (WIDTH / PITCH - 1)
#define N_CROWD (N_ACROSS * (HEIGHT / PITCH - 1))
#define N_FRAMES 24

#define TRACKED "threshold=60 ! pixellistblobs ! pixellisttrack"

static void
draw_spot (guint8 *pixels, gdouble x, gdouble y)
{
  for (gint row = (gint) y - 3; row <= (gint) y + 4; row++)
    for (gint column = (gint) x - 3; column <= (gint) x + 4; column++) {
      guint8 *pixel = &pixels[row * WIDTH + column];
      gdouble squared = pow (column - x, 2) + pow (row - y, 2);

      *pixel = (guint8) MIN (*pixel + 200 * exp (-squared / 3), 255);
    }
}

/* The spots blink, and some jump so far that their tracks have rivals. */
static GstBuffer *
shoot (guint frame)
{
  g_autoptr (GRand) rand = seeded_rand (frame);
  guint8 *pixels = g_malloc ((gsize) WIDTH * HEIGHT);
  GstBuffer *buffer = gst_buffer_new_wrapped (pixels, (gsize) WIDTH * HEIGHT);

  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    pixels[i] = (guint8) (20 + g_rand_int (rand) % 8);
  for (guint i = 0; i < N_CROWD; i++) {
    guint column = 1 + i % N_ACROSS, row = 1 + i / N_ACROSS;
    gdouble jump = i % 5 ? 1.5 : 6;
    gdouble x = column * PITCH + g_rand_double_range (rand, -jump, jump),
            y = row * PITCH + g_rand_double_range (rand, -jump, jump);

    if (g_rand_int (rand) % 16)
      draw_spot (pixels, x, y);
  }
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / 10;
  return buffer;
}

static void
push_frames (Rig *rig, guint first, guint end)
{
  for (guint frame = first; frame < end; frame++)
    gst_app_src_push_buffer (GST_APP_SRC (rig->source), shoot (frame));
}

static Rig *
start (const gchar *backend, guint n_threads, const gchar *rest)
{
  Rig *rig = rig_new (
      "pixellist name=list backend=%s n-threads=%u method=ordered max-points=-1 %s",
      backend, n_threads, rest);

  /* Records would have its time. */
  gst_pipeline_use_clock (GST_PIPELINE (rig->pipeline), NULL);
  rig_set_gray8 (rig, WIDTH, HEIGHT);
  g_assert_true (rig_play (rig));
  return rig;
}

static GString *
read_to_the_end (Rig *rig)
{
  GString *text = g_string_new (NULL);
  GstSample *sample;

  gst_app_src_end_of_stream (GST_APP_SRC (rig->source));
  while ((sample = gst_app_sink_pull_sample (GST_APP_SINK (rig->sink)))) {
    GstBuffer *buffer = gst_sample_get_buffer (sample);
    gsize at = text->len, size = gst_buffer_get_size (buffer);

    gst_buffer_extract (
        buffer, 0, g_string_set_size (text, at + size)->str + at, size);
    gst_sample_unref (sample);
  }
  g_assert_cmpstr (rig->errors->str, ==, "");
  return text;
}

static GString *
write_clip (const gchar *backend, guint n_threads, const gchar *rest)
{
  g_autoptr (Rig) rig = start (backend, n_threads, rest);

  push_frames (rig, 0, N_FRAMES);
  return read_to_the_end (rig);
}

/* With n-threads=1 there are no helpers, and the other tests hold that against
 * their references. */
static void
the_text_is_that_of_one_thread (const gchar *backend)
{
  const gchar *const lines[] = {
    TRACKED " ! pixellistenc format=csv rows=tracks",
    TRACKED " ! pixellistenc format=csv rows=summaries",
    TRACKED " ! pixellistenc",
    "threshold=60 ! pixellistblobs split=true ! queue ! pixellistenc format=csv rows=blobs",
    "detect=spots ! pixellistblobs fit=gaussian ! pixellisttrack post-messages=true ! pixellistenc format=csv rows=tracks",
    "detect=spots ! pixellistblobs fit=gaussian aperture=3 ! pixellisttrack ! pixellistenc format=csv rows=blobs",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (GString) alone = write_clip (backend, 1, lines[i]);

    g_assert_cmpuint (alone->len, >, (gsize) 40 * N_CROWD);
    for (guint n_threads = 2; n_threads <= 12; n_threads += 10) {
      g_autoptr (GString) shared = write_clip (backend, n_threads, lines[i]);

      if (!g_string_equal (shared, alone))
        g_error ("%u threads change the text of: %s", n_threads, lines[i]);
    }
  }
}

/* The density and the cap change at random, so that the bands' points sometimes
 * fit the room that the last frame suggested, and sometimes do not. */
static void
dense_lists_are_joined_in_order (void)
{
  const guint width = 1280, height = 1300;
  g_autoptr (GRand) rand = seeded_rand (100);
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list backend=cpu n-threads=7 method=ordered threshold=0");

  rig_set_gray8 (rig, width, height);
  for (guint round = 0; round < rounds (30); round++) {
    guint8 *pixels = g_malloc ((gsize) width * height);
    guint sparseness = 1u << g_rand_int_range (rand, 0, 7), total = 0;
    gint cap = round % 3 ? -1 : g_rand_int_range (rand, 0, 400000);
    g_autoptr (GstBuffer) frame =
        gst_buffer_new_wrapped (pixels, (gsize) width * height);
    g_autoptr (GstPixelListResult) result = NULL;
    Answer answer;

    for (guint i = 0; i < width * height; i++)
      pixels[i] = g_rand_int (rand) % sparseness ? 0 : (guint8) (1 + i % 255);
    g_object_set (rig->list, "max-points", cap, NULL);
    answer = answer_of (result = rig_result (rig, gst_buffer_ref (frame)));
    for (guint i = 0; i < width * height; i++)
      if (pixels[i] && total++ < answer.stored) {
        const NaivePoint *point =
            (const NaivePoint *) answer.points + total - 1;

        g_assert_cmpuint (point->y * width + point->x, ==, i);
        g_assert_cmpint (point->value, ==, pixels[i]);
      }
    g_assert_cmpuint (answer.total, ==, total);
    g_assert_cmpuint (answer.stored, ==, MIN (total, (guint) cap));
  }
}

/* Stopping finishes the tracks that nobody has read yet. */
static void
results_can_be_read_backwards_after_the_stream (const gchar *backend)
{
  g_autoptr (Rig) alone = start (backend, 1, TRACKED);
  g_autoptr (Rig) shared = start (backend, 12, TRACKED);
  GstPixelListResult *results[2][N_FRAMES];

  for (guint frame = 0; frame < N_FRAMES; frame++)
    results[0][frame] = rig_result (alone, shoot (frame));
  for (guint frame = 0; frame < N_FRAMES; frame++)
    results[1][frame] = rig_result (shared, shoot (frame));
  rig_stop (shared);
  for (guint frame = N_FRAMES; frame-- > 0;) {
    g_autoptr (GstPixelListResult) right = results[0][frame];
    g_autoptr (GstPixelListResult) found = results[1][frame];
    guint n_right, n_found;
    const GstPixelListBlob *expected =
        gst_pixel_list_result_get_blobs (right, &n_right);
    const GstPixelListBlob *blobs =
        gst_pixel_list_result_get_blobs (found, &n_found);

    g_assert_cmpuint (n_right, >, N_CROWD / 2);
    g_assert_cmpuint (n_found, ==, n_right);
    for (guint i = 0; i < n_found; i++) {
      g_assert_cmpfloat (blobs[i].x, ==, expected[i].x);
      g_assert_cmpuint (blobs[i].track, ==, expected[i].track);
    }
  }
}

/* The sink takes one buffer and then blocks the sender, with frames behind it. */
static Rig *
start_jammed (const gchar *backend)
{
  Rig *rig =
      start (backend, 12, TRACKED " ! pixellistenc format=csv rows=blobs");

  g_object_set (rig->sink, "max-buffers", 1, NULL);
  push_frames (rig, 0, N_FRAMES);
  for (guint i = 0; i < 6; i++)
    gst_sample_unref (rig_pull (rig));
  return rig;
}

static void
a_jammed_stream_stops_and_starts_afresh (const gchar *backend)
{
  g_autoptr (Rig) rig = start_jammed (backend);
  g_autoptr (GString) again = NULL;

  rig_stop (rig);
  g_assert_true (rig_play (rig));
  push_frames (rig, 0, 3);
  again = read_to_the_end (rig);
  g_assert_true (g_str_has_prefix (again->str, "frame,"));
  g_assert_nonnull (strstr (again->str, "\n2,"));
  g_assert_null (strstr (again->str, "\n3,"));
}

static GstPadProbeReturn
fail_the_sixth (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  if (g_atomic_int_add ((gint *) count, 1) < 5)
    return GST_PAD_PROBE_OK;
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

static void
a_sinks_failure_reaches_the_source (const gchar *backend)
{
  g_autoptr (Rig) rig =
      start (backend, 12, TRACKED " ! pixellistenc format=csv rows=blobs");
  gint n_offered = 0;
  GstSample *sample;

  gst_pad_add_probe (rig->sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      fail_the_sixth, &n_offered, NULL);
  push_frames (rig, 0, 2 * N_FRAMES);
  while ((sample = rig_pull (rig)))
    gst_sample_unref (sample);
  g_assert_nonnull (strstr (rig->errors->str, "Internal data stream error"));
  rig_stop (rig);
  g_assert_cmpint (n_offered, ==, 6);
}

static void
no_text_from_before_a_flush_comes_after_it (const gchar *backend)
{
  g_autoptr (Rig) rig = start_jammed (backend);
  g_autoptr (GString) text = NULL;

  gst_element_send_event (rig->source, gst_event_new_flush_start ());
  gst_element_send_event (rig->source, gst_event_new_flush_stop (TRUE));
  push_frames (rig, 70, 72);
  text = read_to_the_end (rig);
  g_assert_true (g_str_has_prefix (text->str, "frame,pts,"));
  for (const gchar *row = strchr (text->str, '\n'); row[1];
       row = strchr (row + 1, '\n'))
    g_assert_cmpuint (
        g_ascii_strtoull (strchr (row, ',') + 1, NULL, 10), >=, 7 * GST_SECOND);
  g_assert_nonnull (strstr (text->str, ",7100000000,"));
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (the_text_is_that_of_one_thread);
  ADD_ONCE (dense_lists_are_joined_in_order);
  ADD_BOTH (results_can_be_read_backwards_after_the_stream);
  ADD_BOTH (a_jammed_stream_stops_and_starts_afresh);
  ADD_BOTH (a_sinks_failure_reaches_the_source);
  ADD_BOTH (no_text_from_before_a_flush_comes_after_it);
  return rig_run ();
}
