/* The stream that pixellistenc makes: its segments, buffers and times. */
#include <string.h>

#include "rig.h"

static gchar *
text_of (GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  gchar *text = g_malloc0 (gst_buffer_get_size (buffer) + 1);

  gst_buffer_extract (buffer, 0, text, gst_buffer_get_size (buffer));
  return text;
}

static void
assert_text_ends_with (GstSample *sample, const gchar *end)
{
  g_autofree gchar *text = text_of (sample);

  g_assert_cmpstr (
      text + strlen (text) - MIN (strlen (end), strlen (text)), ==, end);
}

/* Pushes past appsrc, which would insist on its own segment. */
static GstSample *
process_in_segment (
    Rig *rig, const GstSegment *segment, GstClockTime pts, GstBuffer *frame)
{
  GstPad *pad = rig->list->sinkpads->data;

  GST_BUFFER_PTS (frame) = pts;
  gst_pad_send_event (pad, gst_event_new_segment (segment));
  g_assert_cmpint (gst_pad_chain (pad, frame), ==, GST_FLOW_OK);
  return rig_pull (rig);
}

/* Playing, with a base time of 7000, and past its first frame. That is black,
 * and so has no row of points or blobs. */
static Rig *
start_rig (const gchar *backend, const gchar *encoder)
{
  Rig *rig = rig_new (
      "pixellist name=list backend=%s post-messages=true ! pixellistblobs ! "
      "pixellistenc %s",
      backend, encoder);
  GstSample *sample = NULL;

  gst_element_set_start_time (rig->pipeline, GST_CLOCK_TIME_NONE);
  gst_element_set_base_time (rig->pipeline, 7000);
  rig_set_gray8 (rig, 4, 1);
  sample = rig_process (rig, gray8_frame (4, 1, 0));
  if (GST_BUFFER_FLAG_IS_SET (
          gst_sample_get_buffer (sample), GST_BUFFER_FLAG_HEADER) &&
      strstr (encoder, "rows=frames"))
    gst_sample_unref (rig_pull (rig));
  gst_sample_unref (sample);
  return rig;
}

static void
records_carry_every_time (const gchar *backend)
{
  const gchar *const cases[][2] = {
    { "",
        "\"time\":30,\"clock-time\":7520,\"reference-time\":123,\"offset\":42}\n" },
    { "format=csv columns=all",
        "1,100,list,1,false,2,0,200,30,7520,123,42,\n" },
    { "format=csv columns=all rows=blobs",
        ",true,false,30,7520,123,42,0.0,,\n" },
    { "format=csv columns=all rows=frames", ",127,1,false,30,7520,123,42\n" },
    { "format=csv rows=frames", ",127,1,false\n" },
  };
  g_autoptr (GstCaps) reference =
      gst_caps_new_empty_simple ("timestamp/x-unix");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 80;
  segment.time = 10;
  segment.base = 500;
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = start_rig (backend, cases[i][0]);
    GstBuffer *frame = gray8_frame (4, 1, 1, 2, 0, 200);
    g_autoptr (GstSample) sample = NULL;
    g_autofree gchar *message = NULL;

    GST_BUFFER_OFFSET (frame) = 42;
    gst_buffer_add_reference_timestamp_meta (
        frame, reference, 123, GST_CLOCK_TIME_NONE);
    sample = process_in_segment (rig, &segment, 100, frame);
    assert_text_ends_with (sample, cases[i][1]);
    message = gst_structure_to_string (rig->messages->pdata[1]);
    g_assert_nonnull (strstr (message,
        "time=(guint64)30, clock-time=(guint64)7520, "
        "reference-time=(guint64)123, offset=(guint64)42, scale=(uint)1,"));

    /* A sink shows the record when it would have shown the frame. */
    g_assert_cmpuint (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), ==, 100);
    g_assert_cmpuint (
        gst_segment_to_running_time (
            gst_sample_get_segment (sample), GST_FORMAT_TIME, 100),
        ==, 520);
  }
}

static void
clock_time_waits_for_the_base_time (void)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=cpu ! pixellistenc");
  g_autoptr (GstSample) prerolled = NULL;
  g_autoptr (GstSample) played = NULL;
  g_autofree gchar *end = NULL;

  rig_set_gray8 (rig, 4, 1);
  prerolled = rig_process (rig, gray8_frame (4, 1, 0));
  assert_text_ends_with (prerolled,
      "\"time\":0,\"clock-time\":null,\"reference-time\":null,\"offset\":null}\n");
  played = rig_process (rig, gray8_frame (4, 1, 0));
  end = g_strdup_printf ("\"clock-time\":%" G_GUINT64_FORMAT
                         ",\"reference-time\":null,\"offset\":null}\n",
      gst_element_get_base_time (rig->pipeline) + GST_SECOND / 10);
  assert_text_ends_with (played, end);
}

static void
no_segment_of_the_input_moves_or_loses_a_record (const gchar *backend)
{
  g_autoptr (Rig) rig = start_rig (backend, "");
  guint64 next_offset = 0;

  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstSample) sample = NULL;
    GstSegment segment;
    GstBuffer *record;

    gst_segment_init (&segment, i < 3 ? GST_FORMAT_TIME : GST_FORMAT_BYTES);
    segment.start = 10 * GST_SECOND * i;
    segment.stop = segment.start + GST_SECOND;
    sample = process_in_segment (
        rig, &segment, segment.start, gray8_frame (4, 1, 0));
    record = gst_sample_get_buffer (sample);
    g_assert_cmpint (
        gst_sample_get_segment (sample)->format, ==, GST_FORMAT_TIME);
    g_assert_cmpuint (
        gst_sample_get_segment (sample)->stop, ==, GST_CLOCK_TIME_NONE);
    g_assert_true (i == 0 || GST_BUFFER_OFFSET (record) == next_offset);
    next_offset = GST_BUFFER_OFFSET (record) + gst_buffer_get_size (record);
  }
}

/* Frames of 40 ns, of which the second reaches into the segment. */
static void
only_frames_in_the_segment_are_reported (const gchar *backend)
{
  const GstClockTime starts[] = { 0, 40, 80, 120, 160 };
  g_autoptr (Rig) rig = start_rig (backend, "");
  GstPad *pad = rig->list->sinkpads->data;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = 50;
  segment.stop = 120;
  gst_pad_send_event (pad, gst_event_new_segment (&segment));
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++) {
    GstBuffer *frame = gray8_frame (4, 1, 0);

    GST_BUFFER_PTS (frame) = starts[i];
    GST_BUFFER_DURATION (frame) = 40;
    g_assert_cmpint (gst_pad_chain (pad, frame), ==, GST_FLOW_OK);
  }
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstSample) sample = rig_pull (rig);
    g_autofree gchar *text = text_of (sample);

    g_assert_true (g_str_has_prefix (
        text, i ? "{\"frame\":2,\"pts\":80," : "{\"frame\":1,\"pts\":40,"));
    g_assert_nonnull (strstr (text, i ? "\"time\":80," : "\"time\":50,"));
  }
  g_assert_null (gst_app_sink_try_pull_sample (GST_APP_SINK (rig->sink), 0));
  g_assert_cmpuint (rig->messages->len, ==, 3);
}

/* Joins the buffers of one frame. */
static GString *
pull_pieces (Rig *rig, gboolean whole_rows, guint *n_pieces)
{
  GString *all = g_string_new (NULL);

  for (gboolean last = FALSE; !last;) {
    g_autoptr (GstSample) sample = rig_pull (rig);
    GstBuffer *piece = gst_sample_get_buffer (sample);
    g_autofree gchar *text = text_of (sample);

    if (GST_BUFFER_FLAG_IS_SET (piece, GST_BUFFER_FLAG_HEADER))
      continue;
    g_assert_cmpuint (gst_buffer_get_size (piece), <, 5 << 20);
    g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (piece, GST_BUFFER_FLAG_DELTA_UNIT),
        ==, all->len > 0);
    g_assert_true (!whole_rows || g_str_has_suffix (text, "\n"));
    g_string_append (all, text);
    last = GST_BUFFER_FLAG_IS_SET (piece, GST_BUFFER_FLAG_MARKER);
    ++*n_pieces;
  }
  return all;
}

static void
a_large_record_comes_in_pieces (const gchar *backend)
{
  const guint side = 640;

  for (guint csv = 0; csv < 2; csv++) {
    g_autoptr (Rig) rig =
        rig_new ("pixellist name=a backend=%s max-points=-1 method=ordered ! "
                 "pixellistenc format=%s",
            backend, csv ? "csv" : "jsonl");
    g_autoptr (GString) expected = g_string_new (NULL);
    g_autoptr (GString) text = NULL;
    guint n_pieces = 0;

    rig_set_gray8 (rig, side, side);
    g_assert_true (rig_play (rig));
    gst_app_src_push_buffer (GST_APP_SRC (rig->source),
        flat_frame (side, side, 255, (gsize) side * side));
    text = pull_pieces (rig, csv, &n_pieces);
    for (guint i = 0; i < side * side; i++)
      g_string_append_printf (expected,
          csv ? "0,,a,409600,false,%u,%u,255\n" : "[%u,%u,255],", i % side,
          i / side);
    expected->str[expected->len - 1] = csv ? '\n' : ']';
    g_assert_cmpuint (n_pieces, >, 1);
    g_assert_cmpmem (csv ? text->str : strstr (text->str, "[[") + 1,
        expected->len, expected->str, expected->len);
    g_assert_true (
        csv ? text->len == expected->len : g_str_has_suffix (text->str, "}\n"));
  }
}

static void
a_gap_prerolls_the_sink (void)
{
  g_autoptr (Rig) rig = rig_new ("pixellistenc name=list format=csv");
  GstPad *pad = rig->list->sinkpads->data;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_assert_true (rig_play (rig));
  gst_pad_send_event (pad, gst_event_new_stream_start ("gaps"));
  gst_pad_send_event (pad, gst_event_new_segment (&segment));
  gst_pad_send_event (pad, gst_event_new_gap (0, GST_SECOND));
  g_assert_cmpint (
      gst_element_get_state (rig->pipeline, NULL, NULL, 60 * GST_SECOND), ==,
      GST_STATE_CHANGE_SUCCESS);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (records_carry_every_time);
  ADD_ONCE (clock_time_waits_for_the_base_time);
  ADD_BOTH (no_segment_of_the_input_moves_or_loses_a_record);
  ADD_BOTH (only_frames_in_the_segment_are_reported);
  ADD_BOTH (a_large_record_comes_in_pieces);
  ADD_ONCE (a_gap_prerolls_the_sink);
  return rig_run ();
}
