/* What pixellist does from frame to frame: overflow, messages and
 * properties. */
#include <gst/base/gstbasetransform.h>
#include <gst/controller/controller.h>

#include "rig.h"

static GstPixelListFlags
flags_for (Rig *rig, GstBuffer *buffer)
{
  g_autoptr (GstPixelListResult) result = rig_result (rig, buffer);

  return gst_pixel_list_result_get_flags (result);
}

static void
an_empty_frame_gets_a_list (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);

  rig_set_gray8 (rig, 8, 8);
  rig_expect (rig, gray8_frame (8, 8, 1, 3, 2, 255), "3,2=255");
  rig_expect (rig, gray8_frame (8, 8, 0), "");
  rig_expect (rig, gray8_frame (8, 8, 1, 5, 6, 255), "5,6=255");
  rig_assert_stat (rig, "backend", backend);
  g_assert_cmpuint (rig->n_warnings, ==, 0);
}

static void
overflow_keeps_the_same_points_each_run (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s max-points=100", backend);
  g_autoptr (Image) white = image_new (64, 64, 255, FALSE);
  g_autoptr (GRand) rand = seeded_rand (0);
  Choices choices = DEFAULT_CHOICES;
  g_autoptr (GArray) all = NULL;
  gint threshold;

  image_scatter (white, rand, 1, 1);
  all = naive_select (white, NULL, NULL, &choices, &threshold);
  g_assert_cmpuint (all->len, ==, 4096);
  choices.max_points = 100;
  rig_set_gray8 (rig, 64, 64);
  for (guint run = 0; run < 150; run++) {
    g_autoptr (GstPixelListResult) result = NULL;

    choices.method = methods[run % 3];
    gst_util_set_object_arg (G_OBJECT (rig->list), "method", choices.method);
    result = rig_result (rig, flat_frame (64, 64, 255, 4096));
    naive_check (all, threshold, &choices, answer_of (result));
  }
}

static void
overflow_is_flagged_and_warned_of_once (const gchar *backend)
{
  const gsize lit[] = { 3, 4, 5, 1, 6 };
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s max-points=4", backend);

  rig_set_gray8 (rig, 8, 8);
  for (gsize i = 0; i < G_N_ELEMENTS (lit); i++) {
    g_assert_cmpint (flags_for (rig, flat_frame (8, 8, 255, lit[i])), ==,
        lit[i] > 4 ? GST_PIXEL_LIST_FLAG_OVERFLOW : 0);
    g_assert_cmpuint (rig->n_warnings, ==, i >= 2);
  }
  g_assert_true (rig_warned (rig, "has 5 points, and max-points keeps 4"));
  rig_set (rig, "max-points=0");
  g_assert_cmpint (flags_for (rig, flat_frame (8, 8, 255, 9)), ==,
      GST_PIXEL_LIST_FLAG_COUNT_ONLY);
  rig_assert_stat (rig, "frames", "6");
  rig_assert_stat (rig, "overflowed-frames", "2");
  rig_assert_stat (rig, "largest-total", "9");
}

static void
lists_that_nobody_reads_are_counted (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s max-points=4", backend);

  rig_set_gray8 (rig, 8, 8);
  for (gsize i = 0; i < 40; i++)
    gst_sample_unref (rig_process (rig, flat_frame (8, 8, 255, i)));
  rig_assert_stat (rig, "overflowed-frames", "35");
  rig_assert_stat (rig, "largest-total", "39");
  g_assert_cmpuint (rig->n_warnings, ==, 1);
}

static void
no_point_vanishes_from_a_large_frame (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  g_autoptr (GstBuffer) frame = gray8_frame (1920, 1080, 0);
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GstPixelListResult) count = NULL;

  for (guint at = 0; at < 1920 * 1080; at += 3456) {
    gst_buffer_memset (frame, at, 255, 1);
    g_string_append_printf (
        expected, "%s%u,%u=255", at ? " " : "", at % 1920, at / 1920);
  }
  g_assert_true (g_str_has_suffix (expected->str, "384,1078=255"));
  rig_set_gray8 (rig, 1920, 1080);
  for (guint run = 0; run < rounds (100); run++)
    rig_expect (rig, gst_buffer_copy (frame), expected->str);
  rig_set (rig, "max-points=0");
  count = rig_result (rig, gst_buffer_copy (frame));
  g_assert_cmpuint (gst_pixel_list_result_get_total (count), ==, 600);
}

static void
messages_carry_the_counts (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s max-points=2", backend);
  g_autofree gchar *text = NULL;

  rig_set_gray8 (rig, 8, 4);
  rig_expect (rig, gray8_frame (8, 4, 0), "");
  rig_set (rig, "post-messages=true");
  flags_for (rig, flat_frame (8, 4, 255, 3));
  g_assert_cmpuint (rig->messages->len, ==, 1);
  g_assert_true (gst_structure_has_field_typed (
      rig->messages->pdata[0], "clock-time", G_TYPE_UINT64));
  gst_structure_remove_field (rig->messages->pdata[0], "clock-time");
  text = gst_structure_to_string (rig->messages->pdata[0]);
  g_assert_cmpstr (text, ==,
      "pixellist, frame=(guint64)1, pts=(guint64)100000000, "
      "source=(string)list, width=(uint)8, height=(uint)4, "
      "threshold=(int)127, total=(uint)3, stored=(uint)2, "
      "overflow=(boolean)true, time=(guint64)100000000, "
      "reference-time=(guint64)18446744073709551615, "
      "offset=(guint64)18446744073709551615, scale=(uint)1, spot-size=(double)0;");
}

static void
previous_frame_is_forgotten_at_a_flush_or_new_caps (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list backend=%s reference=previous threshold=5", backend);

  rig_set_gray8 (rig, 8, 2);
  g_assert_cmpint (flags_for (rig, flat_frame (8, 2, 12, 16)), ==,
      GST_PIXEL_LIST_FLAG_NO_REFERENCE);
  rig_expect (rig, flat_frame (8, 2, 10, 16), "");
  rig_set (rig, "roi-y=1 difference=signed compare=below threshold=-5");
  rig_expect (rig, flat_frame (8, 2, 10, 15), "7,1=-10");

  gst_element_send_event (rig->source, gst_event_new_flush_start ());
  gst_element_send_event (rig->source, gst_event_new_flush_stop (TRUE));
  g_assert_cmpint (flags_for (rig, gray8_frame (8, 2, 0)), ==,
      GST_PIXEL_LIST_FLAG_NO_REFERENCE);
  g_assert_cmpint (flags_for (rig, gray8_frame (8, 2, 0)), ==, 0);
  rig_set_caps (rig, "video/x-raw,format=NV12,width=8,height=2");
  g_assert_cmpint (flags_for (rig, gray8_frame (8, 3, 0)), ==,
      GST_PIXEL_LIST_FLAG_NO_REFERENCE);
}

static void
previous_frame_is_forgotten_when_its_bytes_change_meaning (const gchar *backend)
{
  const gchar *const caps[] = { "video/x-raw,format=I420,colorimetry=bt601",
    "video/x-raw,format=I420,colorimetry=bt709", "video/x-bayer,format=rggb",
    "video/x-bayer,format=bggr" };
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=%s reference=previous", backend);

  for (gsize i = 0; i < G_N_ELEMENTS (caps); i++) {
    rig_set_caps (rig, "%s,width=8,height=2", caps[i]);
    g_assert_cmpint (flags_for (rig, gray8_frame (8, 3, 0)), ==,
        GST_PIXEL_LIST_FLAG_NO_REFERENCE);
    g_assert_cmpint (flags_for (rig, gray8_frame (8, 3, 0)), ==, 0);
  }
}

static void
a_flat_area_is_one_peak_and_no_outlier (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s peak-radius=1", backend);
  GstBuffer *block = gray8_frame (12, 12, 0);

  for (gsize y = 4; y < 7; y++)
    gst_buffer_memset (block, y * 12 + 4, 255, 3);
  rig_set_gray8 (rig, 12, 12);
  rig_expect (rig, block, "4,4=255");
  rig_set (rig, "peak-radius=0 auto-threshold=otsu");
  rig_expect (rig, flat_frame (12, 12, 200, 144), "");
  rig_set (rig, "auto-threshold=sigma");
  rig_expect (rig, flat_frame (12, 12, 200, 144), "");
}

static void
a_controller_drives_the_threshold (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 0);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), GST_SECOND, 200);
  gst_object_add_control_binding (GST_OBJECT (rig->list),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->list), "threshold", ramp));
  rig_set_gray8 (rig, 4, 1);
  for (gint frame = 0; frame <= 10; frame++) {
    g_autoptr (GstPixelListResult) result =
        rig_result (rig, flat_frame (4, 1, 100, 1));

    g_assert_cmpint (
        gst_pixel_list_result_get_threshold (result), ==, 20 * frame);
    assert_points (result, frame < 5 ? "0,0=100" : "");
  }
}

static void
settings_that_cannot_work_are_named (void)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=cpu reference=fixed");

  rig_set_gray8 (rig, 4, 1);
  rig_expect_error (rig, gray8_frame (4, 1, 0), "reference=fixed",
      "reference-location", NULL);
  rig_set (rig, "reference=none threshold=255");
  rig_expect (rig, flat_frame (4, 1, 255, 1), "");
  rig_expect (rig, flat_frame (4, 1, 255, 1), "");
  g_assert_true (rig_warned (rig, "from 0 to 255"));
  g_assert_cmpuint (rig->n_warnings, ==, 1);

  /* While playing, the stream goes on. These are two changes, one by one. */
  rig_set (rig, "reference=fixed threshold=100");
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
  g_assert_true (rig_warned (rig, "reference=fixed needs an image"));
  rig_set (rig, "reference=none difference=signed");
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
  g_assert_true (rig_warned (rig, "difference=signed needs"));
  rig_set (rig, "channel=red");
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
  g_assert_true (rig_warned (rig, "no RGB components"));
  rig_set (rig, "roi-x=4");
  rig_expect (rig, flat_frame (4, 1, 200, 4), "");
  g_assert_true (rig_warned (rig, "outside the 4x1 frame"));
}

static void
a_colour_channel_makes_videoconvert_convert (void)
{
  g_autoptr (Rig) rig =
      rig_new ("videoconvert ! pixellist name=list backend=cpu");

  rig_set_gray8 (rig, 4, 1);
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
  rig_set (rig, "channel=alpha roi-x=3");
  for (guint i = 0; i < 2; i++) {
    rig_expect (rig, gray8_frame (4, 1, 0), "3,0=255");
    g_assert_cmpuint (rig->n_warnings, ==, 0);
    rig_stop (rig);
  }
}

static void
a_device_that_matches_nothing_lists_them (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s device=nonesuch", backend);

  rig_set_gray8 (rig, 4, 1);
  rig_expect_error (rig, gray8_frame (4, 1, 0), "device=nonesuch", "0: ", NULL);
  rig_set (rig, "device=99");
  rig_expect_error (rig, gray8_frame (4, 1, 0), "device=99", NULL);
  rig_set (rig, "device=0");
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
}

static void
a_stopped_element_survives_an_allocation_query (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw,format=GRAY8,width=4,height=1");
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  rig_set_gray8 (rig, 4, 1);
  rig_expect (rig, gray8_frame (4, 1, 0), "");
  rig_stop (rig);
  GST_BASE_TRANSFORM_GET_CLASS (rig->list)->propose_allocation (
      GST_BASE_TRANSFORM (rig->list), NULL, query);
  g_assert_cmpuint (gst_query_get_n_allocation_pools (query), ==, 0);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (an_empty_frame_gets_a_list);
  ADD_BOTH (overflow_keeps_the_same_points_each_run);
  ADD_BOTH (overflow_is_flagged_and_warned_of_once);
  ADD_BOTH (lists_that_nobody_reads_are_counted);
  ADD_BOTH (no_point_vanishes_from_a_large_frame);
  ADD_BOTH (messages_carry_the_counts);
  ADD_BOTH (previous_frame_is_forgotten_at_a_flush_or_new_caps);
  ADD_BOTH (previous_frame_is_forgotten_when_its_bytes_change_meaning);
  ADD_BOTH (a_flat_area_is_one_peak_and_no_outlier);
  ADD_BOTH (a_controller_drives_the_threshold);
  ADD_BOTH (a_device_that_matches_nothing_lists_them);
  ADD_BOTH (a_stopped_element_survives_an_allocation_query);
  ADD_ONCE (settings_that_cannot_work_are_named);
  ADD_ONCE (a_colour_channel_makes_videoconvert_convert);
  return rig_run ();
}
