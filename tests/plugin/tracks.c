/* pixellisttrack in real pipelines. tests/tracks tests the linking itself. */
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "rig.h"
#include "usage.h"

#define SIDE 64
#define SPOT(x, y) gray8_frame (SIDE, SIDE, 1, x, y, 255)
#define EMPTY gray8_frame (SIDE, SIDE, 0)

static Rig *
tracker_new (const gchar *backend, const gchar *properties)
{
  Rig *rig = rig_new ("pixellist name=a backend=%s ! pixellistblobs ! "
                      "pixellisttrack name=list %s",
      backend, properties);

  rig_set_gray8 (rig, SIDE, SIDE);
  return rig;
}

/* As "id@x,y vx,vy age missed", joined by "; ". */
static void
assert_tracks (GstPixelListResult *result, const gchar *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint n;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, &n);
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, NULL);

  g_assert_true (gst_pixel_list_result_get_flags (result) &
      GST_PIXEL_LIST_FLAG_HAS_TRACKS);
  for (const GstPixelListTrack *track = tracks; n-- > 0; track++) {
    g_string_append_printf (text, "%s%u@%g,%g %g,%g %u %u",
        text->len ? "; " : "", track->id, track->x, track->y, track->vx,
        track->vy, track->age, track->missed);
    if (track->missed)
      g_assert_cmpint (track->blob, ==, -1);
    else
      g_assert_cmpuint (blobs[track->blob].track, ==, track->id);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
expect (Rig *rig, GstBuffer *frame, const gchar *tracks)
{
  g_autoptr (GstPixelListResult) result = rig_result (rig, frame);

  assert_tracks (result, tracks);
}

static void
a_track_appears_coasts_returns_and_ends (const gchar *backend)
{
  g_autoptr (Rig) rig = tracker_new (backend, "max-missed=2");

  expect (rig, SPOT (10, 30), "");
  expect (rig, SPOT (13, 29), "");
  expect (rig, SPOT (16, 28), "1@16,28 3,-1 2 0");
  expect (rig, EMPTY, "1@19,27 3,-1 3 1");
  expect (rig, EMPTY, "1@22,26 3,-1 4 2");
  expect (rig, SPOT (25, 25), "1@25,25 3,-1 5 0");
  expect (rig, EMPTY, "1@28,24 3,-1 6 1");
  expect (rig, EMPTY, "1@31,23 3,-1 7 2");
  expect (rig, EMPTY, "");
  g_assert_cmpuint (rig->n_warnings, ==, 0);
}

static void
sightings_need_not_come_in_a_row (void)
{
  g_autoptr (Rig) rig = tracker_new ("cpu", "");

  for (guint i = 0; i < 4; i++)
    expect (rig, i % 2 ? EMPTY : SPOT (10, 10), "");
  expect (rig, SPOT (10, 10), "1@10,10 0,0 4 0");
}

static void
a_gap_counts_as_its_frames (void)
{
  g_autoptr (Rig) rig = tracker_new ("cpu", "max-missed=3 max-distance=5");

  expect (rig, SPOT (0, 9), "");
  expect (rig, SPOT (4, 9), "");
  rig->n_pushed += 1;
  expect (rig, SPOT (12, 9), "1@12,9 4,0 3 0");
  rig->n_pushed += 3;
  expect (rig, SPOT (28, 9), "1@28,9 4,0 7 0");
  rig->n_pushed += 4;
  expect (rig, SPOT (48, 9), "");
}

static void
gaps_that_end_every_track_get_a_warning (void)
{
  g_autoptr (Rig) rig = tracker_new ("cpu", "max-missed=2");

  for (guint i = 0; i < 12; i++, rig->n_pushed += 3)
    expect (rig, SPOT (9, 9), "");
  g_assert_true (rig_warned (rig, "4 frames apart"));
  g_assert_cmpuint (rig->n_warnings, ==, 1);
}

static void
properties_change_while_playing (void)
{
  g_autoptr (Rig) rig = tracker_new ("cpu", "min-hits=9");

  expect (rig, SPOT (10, 9), "");
  rig_set (rig, "min-hits=1");
  expect (rig, SPOT (12, 9), "1@12,9 2,0 1 0");
  rig_set (rig, "motion=none max-distance=1");
  expect (rig, SPOT (14, 9), "1@12,9 0,0 2 1; 2@14,9 0,0 0 0");
  rig_set (rig, "max-missed=0");
  expect (rig, SPOT (15, 9), "2@15,9 0,0 1 0");
}

static GstBusSyncReply
note_event (GstBus *bus, GstMessage *message, gpointer log)
{
  const GstStructure *fields = gst_message_get_structure (message);
  guint64 pts;
  gdouble x, y;
  guint id;

  if (gst_message_has_name (message, "pixellisttrack")) {
    g_assert_true (
        gst_structure_get (fields, "id", G_TYPE_UINT, &id, "x", G_TYPE_DOUBLE,
            &x, "y", G_TYPE_DOUBLE, &y, "pts", G_TYPE_UINT64, &pts, NULL));
    g_string_append_printf (log, "%s %s %u@%g,%g in %u; ",
        gst_structure_get_string (fields, "source"),
        gst_structure_get_string (fields, "event"), id, x, y,
        (guint) (pts * 10 / GST_SECOND));
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
every_end_is_posted_and_no_id_comes_again (void)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (Rig) rig =
      tracker_new ("cpu", "min-hits=1 max-missed=1 post-messages=true");
  GstBus *bus = GST_ELEMENT_BUS (rig->pipeline);

  gst_bus_set_sync_handler (bus, NULL, NULL, NULL);
  gst_bus_set_sync_handler (bus, note_event, log, NULL);
  expect (rig, SPOT (1, 2), "1@1,2 0,0 0 0");
  expect (rig, SPOT (2, 2), "1@2,2 1,0 1 0");
  expect (rig, EMPTY, "1@3,2 1,0 2 1");
  expect (rig, EMPTY, "");
  expect (rig, SPOT (5, 2), "2@5,2 0,0 0 0");
  gst_element_send_event (rig->source, gst_event_new_flush_start ());
  gst_element_send_event (rig->source, gst_event_new_flush_stop (TRUE));
  expect (rig, SPOT (5, 2), "3@5,2 0,0 0 0");
  rig_set_gray8 (rig, 8, 8);
  expect (rig, gray8_frame (8, 8, 1, 5, 2, 255), "4@5,2 0,0 0 0");
  rig_stop (rig);
  rig_set (rig, "post-messages=false");
  expect (rig, gray8_frame (8, 8, 1, 5, 2, 255), "5@5,2 0,0 0 0");
  g_assert_cmpstr (log->str, ==,
      "a appeared 1@1,2 in 0; a lost 1@2,2 in 3; a appeared 2@5,2 in 4; "
      "a lost 2@5,2 in 4; a appeared 3@5,2 in 5; a lost 3@5,2 in 6; "
      "a appeared 4@5,2 in 6; ");
}

static GstPixelListResult *
nth_result (GstSample *sample, guint index)
{
  return gst_buffer_get_nth_pixel_list_meta (
      gst_sample_get_buffer (sample), index)
      ->result;
}

static void
each_list_has_its_own_tracks (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=a backend=%s ! pixellist name=b backend=cpu ! "
      "pixellistblobs ! pixellisttrack name=list min-hits=1 max-missed=1",
      backend);
  static const gchar *const steps[][3] = {
    { NULL, "1@9,9 0,0 0 0", "2@9,9 0,0 0 0" },
    { "b", NULL, "2@9,9 0,0 1 0" },
    { NULL, "1@9,9 0,0 2 0", "2@9,9 0,0 2 0" },
    { "a", "1@9,9 0,0 3 0", NULL },
    { "a", "1@9,9 0,0 4 0", NULL },
    { NULL, "1@9,9 0,0 5 0", "3@9,9 0,0 0 0" },
  };

  rig_set_gray8 (rig, SIDE, SIDE);
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (GstSample) sample = NULL;

    g_object_set (rig->list, "source", steps[i][0], NULL);
    sample = rig_process (rig, SPOT (9, 9));
    for (guint list = 0; list < 2; list++) {
      GstPixelListResult *result = nth_result (sample, list);

      if (steps[i][list + 1])
        assert_tracks (result, steps[i][list + 1]);
      else
        g_assert_cmpint (gst_pixel_list_result_get_flags (result), ==,
            GST_PIXEL_LIST_FLAG_HAS_BLOBS);
    }
  }
}

static void
a_result_that_others_hold_is_not_changed (const gchar *backend)
{
  g_autoptr (Rig) finder =
      rig_new ("pixellist backend=%s ! pixellistblobs", backend);
  g_autoptr (Rig) tracker = rig_new ("pixellisttrack min-hits=1");
  g_autoptr (GstPixelListResult) held = NULL;
  GstBuffer *frame = EMPTY;

  rig_set_gray8 (finder, SIDE, SIDE);
  rig_set_gray8 (tracker, SIDE, SIDE);
  held = rig_result (finder, SPOT (3, 4));
  gst_buffer_add_pixel_list_meta (frame, held);
  expect (tracker, frame, "1@3,4 0,0 0 0");
  g_assert_cmpint (gst_pixel_list_result_get_flags (held), ==,
      GST_PIXEL_LIST_FLAG_HAS_BLOBS);
  g_assert_cmpuint (gst_pixel_list_result_get_blobs (held, NULL)->track, ==, 0);
}

static void
later_elements_replace_the_tracks (void)
{
  g_autoptr (Rig) again = tracker_new ("cpu", "min-hits=1 ! pixellisttrack");
  g_autoptr (Rig) rejoined = tracker_new ("cpu", "min-hits=1 ! pixellistblobs");
  g_autoptr (GstPixelListResult) untracked = rig_result (again, SPOT (3, 4));
  g_autoptr (GstPixelListResult) plain = rig_result (rejoined, SPOT (3, 4));

  assert_tracks (untracked, "");
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs (untracked, NULL)->track, ==, 0);
  g_assert_cmpint (gst_pixel_list_result_get_flags (plain), ==,
      GST_PIXEL_LIST_FLAG_HAS_BLOBS);
  g_assert_null (gst_pixel_list_result_get_tracks (plain, NULL));
}

static void
what_is_missing_upstream_is_named_once (void)
{
  static const gchar *const cases[][2] = {
    { "pixellist backend=cpu ! pixellisttrack", "Put pixellistblobs before" },
    { "pixellisttrack", "Put pixellist before" },
    { "pixellist backend=cpu ! pixellistblobs ! pixellisttrack source=x",
        "source=x" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("%s", cases[i][0]);

    rig_set_gray8 (rig, SIDE, SIDE);
    for (guint frame = 0; frame < 2; frame++)
      gst_sample_unref (rig_process (rig, SPOT (1, 1)));
    g_assert_true (rig_warned (rig, cases[i][1]));
    g_assert_cmpuint (rig->n_warnings, ==, 1);
  }
}

static guint8
brightness_at (GstSample *sample, guint x, guint y)
{
  guint8 value = 0;

  gst_buffer_extract (gst_sample_get_buffer (sample), y * SIDE + x, &value, 1);
  return value;
}

/* The spot goes along row 40, from column 4 to column 36. */
static void
the_overlay_draws_an_id_and_a_trail (void)
{
  static const struct
  {
    const gchar *properties;
    gboolean has_id, has_near_trail, has_far_trail;
  } cases[] = {
    { "", TRUE, TRUE, TRUE },
    { "trail-length=3", TRUE, TRUE, FALSE },
    { "trail-length=0", TRUE, FALSE, FALSE },
    { "tracks=false", FALSE, FALSE, FALSE },
  };

  for (gsize i = 0;
       i < G_N_ELEMENTS (cases) && have_element ("pixellistoverlay"); i++) {
    g_autofree gchar *rest = g_strconcat (
        "min-hits=1 ! pixellistoverlay text=false blobs=false points=false ",
        cases[i].properties, NULL);
    g_autoptr (Rig) rig = tracker_new ("cpu", rest);
    g_autoptr (GstSample) sample = NULL;
    guint brightest_above = 0;

    for (guint x = 4; x <= 36; x += 8) {
      g_clear_pointer (&sample, gst_sample_unref);
      sample = rig_process (rig, SPOT (x, 40));
    }
    for (guint at = 0; at < 37 * SIDE; at++)
      brightest_above =
          MAX (brightest_above, brightness_at (sample, at % SIDE, at / SIDE));
    g_assert_cmpint (brightest_above > 100, ==, cases[i].has_id);
    g_assert_cmpint (
        brightness_at (sample, 24, 40) > 100, ==, cases[i].has_near_trail);
    g_assert_cmpint (
        brightness_at (sample, 8, 40) > 100, ==, cases[i].has_far_trail);
  }
}

/* One spot stays, and eight others are new in every frame. */
static void
memory_stays_level_while_tracks_come_and_go (void)
{
  g_autoptr (Rig) rig = NULL;
  gdouble early = 0;

  if (!have_element ("pixellistoverlay"))
    return;
  rig = tracker_new ("cpu",
      "min-hits=1 max-missed=0 max-distance=1 ! pixellistoverlay text=false "
      "blobs=false");
  for (guint i = 0; i < 1200; i++) {
    GstBuffer *frame = SPOT (60, 60);

    for (gsize x = 0; x < SIDE; x += 8)
      gst_buffer_memset (frame, (gsize) (i % 2 * 8) * SIDE + x, 255, 1);
    gst_sample_unref (rig_process (rig, frame));
    if (i == 200)
      early = heap_kib ();
  }
  g_assert_cmpfloat (heap_kib () - early, <, 32);
}

#ifdef HAVE_ANALYTICS
/* Each detection as "x=id since first frame to last", or "x" without a
 * track. */
static gchar *
describe_analytics (GstSample *sample)
{
  GstAnalyticsRelationMeta *relations =
      gst_buffer_get_analytics_relation_meta (gst_sample_get_buffer (sample));
  GString *text = g_string_new (NULL);
  GstAnalyticsMtd detection, tracking;
  gpointer place = NULL;

  while (relations &&
      gst_analytics_relation_meta_iterate (relations, &place,
          gst_analytics_od_mtd_get_mtd_type (), &detection)) {
    GstClockTime first, last;
    gboolean is_lost;
    gint box[4];
    guint64 id;

    gst_analytics_od_mtd_get_location (
        &detection, &box[0], &box[1], &box[2], &box[3], NULL);
    g_string_append_printf (text, "%s%d", text->len ? "; " : "", box[0]);
    if (gst_analytics_relation_meta_get_direct_related (relations, detection.id,
            GST_ANALYTICS_REL_TYPE_RELATE_TO,
            gst_analytics_tracking_mtd_get_mtd_type (), NULL, &tracking) &&
        gst_analytics_tracking_mtd_get_info (
            &tracking, &id, &first, &last, &is_lost) &&
        !is_lost)
      g_string_append_printf (text, "=%u from %u to %u", (guint) id,
          (guint) (first * 10 / GST_SECOND), (guint) (last * 10 / GST_SECOND));
  }
  return g_string_free (text, FALSE);
}
#endif

static void
tracks_become_analytics_tracking (void)
{
#ifdef HAVE_ANALYTICS
  static const gchar *const cases[][2] = {
    { "pixellistblobs ! pixellisttrack", "" },
    { "pixellistblobs ! pixellisttrack analytics-meta=true",
        "13=1 from 1 to 3" },
    { "pixellistblobs analytics-meta=true ! pixellisttrack",
        "50; 13=1 from 1 to 3" },
    { "pixellistblobs analytics-meta=true ! pixellisttrack analytics-meta=true",
        "50; 13=1 from 1 to 3" },
    { "pixellist backend=cpu ! pixellistblobs analytics-meta=true ! "
      "pixellisttrack",
        "50; 13=1 from 1 to 3; 50; 13=2 from 1 to 3" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("pixellist backend=cpu ! %s", cases[i][0]);
    g_autoptr (GstSample) sample = NULL;
    g_autofree gchar *text = NULL;

    rig_set_gray8 (rig, SIDE, SIDE);
    for (guint frame = 0; frame < 3; frame++)
      gst_sample_unref (
          rig_process (rig, frame ? SPOT (10 + frame, 9) : EMPTY));
    sample =
        rig_process (rig, gray8_frame (SIDE, SIDE, 2, 13, 9, 200, 50, 50, 255));
    g_assert_cmpstr (text = describe_analytics (sample), ==, cases[i][1]);
  }
#else
  g_autoptr (Rig) rig = tracker_new ("cpu", "analytics-meta=true");

  rig_expect_error (rig, EMPTY, "needs a build with GstAnalytics", NULL);
#endif
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (a_track_appears_coasts_returns_and_ends);
  ADD_ONCE (sightings_need_not_come_in_a_row);
  ADD_ONCE (a_gap_counts_as_its_frames);
  ADD_ONCE (gaps_that_end_every_track_get_a_warning);
  ADD_ONCE (properties_change_while_playing);
  ADD_ONCE (every_end_is_posted_and_no_id_comes_again);
  ADD_BOTH (each_list_has_its_own_tracks);
  ADD_BOTH (a_result_that_others_hold_is_not_changed);
  ADD_ONCE (later_elements_replace_the_tracks);
  ADD_ONCE (what_is_missing_upstream_is_named_once);
  ADD_ONCE (the_overlay_draws_an_id_and_a_trail);
  ADD_ONCE (memory_stays_level_while_tracks_come_and_go);
  ADD_ONCE (tracks_become_analytics_tracking);
  return rig_run ();
}
