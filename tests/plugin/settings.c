/* Changes to the properties of running elements, and advice on settings. */
#include <gst/controller/controller.h>

#include "rig.h"

static guint
count_blobs (Rig *rig)
{
  g_autoptr (GstPixelListResult) result =
      rig_result (rig, flat_frame (200, 1, 255, 150));

  return gst_pixel_list_result_get_blobs_total (result);
}

static void
the_changes_of_one_call_are_checked_together (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist backend=%s ! pixellistblobs name=list max-area=50", backend);

  rig_set_gray8 (rig, 200, 1);
  g_assert_cmpuint (count_blobs (rig), ==, 0);
  g_object_freeze_notify (G_OBJECT (rig->list));
  g_object_set (rig->list, "min-area", 100, NULL);
  /* A frame comes by in the middle of the change. */
  g_assert_cmpuint (count_blobs (rig), ==, 0);
  g_object_set (rig->list, "max-area", 200, NULL);
  g_object_thaw_notify (G_OBJECT (rig->list));
  g_assert_cmpuint (count_blobs (rig), ==, 1);
  g_object_set (rig->list, "max-area", 50, "min-area", 1, NULL);
  g_assert_cmpuint (count_blobs (rig), ==, 0);
  g_assert_cmpuint (rig->n_warnings, ==, 0);
}

static void
a_refused_change_leaves_nothing_behind (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist backend=%s ! pixellistblobs name=list max-area=150", backend);

  rig_set_gray8 (rig, 200, 1);
  g_assert_cmpuint (count_blobs (rig), ==, 1);
  g_object_set (
      rig->list, "max-area", 10, "connectivity", 6, "source", "other", NULL);
  g_assert_true (rig_warned (rig, "connectivity=6"));
  rig_set (rig, "min-area=151");
  g_assert_true (rig_warned (rig, "below min-area=151"));
  g_assert_cmpuint (count_blobs (rig), ==, 1);
  rig_assert_property (rig, "connectivity", "8");
  rig_assert_property (rig, "min-area", "1");
  rig_assert_property (rig, "max-area", "150");
  rig_assert_property (rig, "source", NULL);
#ifndef HAVE_ANALYTICS
  rig_set (rig, "analytics-meta=true");
  g_assert_true (rig_warned (rig, "GstAnalytics"));
  g_assert_cmpuint (count_blobs (rig), ==, 1);
#endif
}

static void
a_refused_channel_does_not_block_a_new_mask (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  g_autoptr (GstSample) mask = gray8_sample (flat_frame (4, 1, 255, 1), 4, 1);

  rig_set_gray8 (rig, 4, 1);
  rig_expect (rig, flat_frame (4, 1, 200, 2), "0,0=200 1,0=200");
  rig_set (rig, "channel=red");
  g_assert_true (rig_warned (rig, "no RGB components"));
  rig_assert_property (rig, "channel", "max");
  g_object_set (rig->list, "mask-sample", mask, NULL);
  rig_expect (rig, flat_frame (4, 1, 200, 2), "0,0=200");
}

static void
a_channel_that_downstream_cannot_take_is_refused (void)
{
  g_autoptr (Rig) rig =
      rig_new ("videoconvert ! pixellist name=list backend=cpu ! "
               "video/x-raw,format=GRAY8");

  rig_set_gray8 (rig, 4, 1);
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
  rig_set (rig, "channel=red");
  rig_assert_property (rig, "channel", "max");
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
}

static void
a_refused_reference_does_not_end_a_later_size (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  g_autoptr (GstSample) reference =
      gray8_sample (flat_frame (8, 1, 200, 1), 8, 1);

  rig_set_gray8 (rig, 4, 1);
  rig_expect (rig, flat_frame (4, 1, 200, 1), "0,0=200");
  g_object_set (rig->list, "threshold", 250, "reference", 2, NULL);
  g_assert_true (rig_warned (rig, "reference=fixed needs an image"));
  rig_assert_property (rig, "reference", "none");
  rig_assert_property (rig, "threshold", "127");
  rig_set_gray8 (rig, 8, 1);
  rig_expect (rig, flat_frame (8, 1, 200, 1), "0,0=200");

  g_object_set (rig->list, "reference", 2, "reference-sample", reference, NULL);
  rig_expect (rig, flat_frame (8, 1, 200, 2), "1,0=200");
  g_object_set (rig->list, "reference-sample", NULL, NULL);
  rig_expect (rig, flat_frame (8, 1, 200, 2), "1,0=200");
  g_assert_cmpuint (rig->n_warnings, ==, 2);
}

static void
a_reference_may_come_between_start_and_first_frame (void)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=cpu reference=fixed");
  g_autoptr (GstSample) reference =
      gray8_sample (flat_frame (4, 1, 200, 1), 4, 1);

  rig_set_gray8 (rig, 4, 1);
  g_assert_true (rig_play (rig));
  rig_set (rig, "threshold=5");
  g_object_set (rig->list, "reference-sample", reference, NULL);
  rig_expect (rig, flat_frame (4, 1, 200, 2), "1,0=200");
  rig_assert_property (rig, "threshold", "5");
  g_assert_cmpuint (rig->n_warnings, ==, 0);
}

static void
properties_for_a_stopped_element_are_refused_while_it_runs (void)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=cpu ! pixellistenc name=list");

  rig_set_gray8 (rig, 4, 1);
  gst_sample_unref (rig_process (rig, gray8_frame (4, 1, 0)));
  rig_set (rig, "format=jsonl");
  g_assert_cmpuint (rig->n_warnings, ==, 0);
  rig_set (rig, "format=csv");
  g_assert_true (rig_warned (rig, "format cannot change"));
  rig_assert_property (rig, "format", "jsonl");
  rig_stop (rig);
  rig_set (rig, "format=csv");
  rig_assert_property (rig, "format", "csv");
}

static gint stop_setting;

static gpointer
keep_setting (gpointer element)
{
  for (guint i = 0; !g_atomic_int_get (&stop_setting); i++) {
    g_object_set (element, "max-points", 10 + i % 7, "n-threads", i % 3, NULL);
    g_thread_yield ();
  }
  return NULL;
}

/* For the first frames another thread is in the middle of g_object_set() for
 * certain, because notifications are frozen. Later that happens by chance. */
static void
controlled_values_are_never_late (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  GThread *setter = NULL;

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 0);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 1000 * GST_SECOND, 10000);
  gst_object_add_control_binding (GST_OBJECT (rig->list),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (rig->list), "threshold", ramp));
  rig_set_gray8 (rig, 4, 1);
  g_object_freeze_notify (G_OBJECT (rig->list));
  g_atomic_int_set (&stop_setting, FALSE);
  for (guint frame = 0; frame < 10 + rounds (500); frame++) {
    g_autoptr (GstPixelListResult) result =
        rig_result (rig, gray8_frame (4, 1, 0));

    g_assert_cmpint (gst_pixel_list_result_get_threshold (result), ==, frame);
    if (frame == 5) {
      g_object_thaw_notify (G_OBJECT (rig->list));
      setter = g_thread_new ("setter", keep_setting, rig->list);
    }
  }
  g_atomic_int_set (&stop_setting, TRUE);
  g_thread_join (setter);
}

static void
note_property (GObject *object, GParamSpec *spec, gpointer names)
{
  g_string_append_printf (names, "%s;", spec->name);
}

static void
only_real_properties_are_notified (void)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list");
  g_autoptr (GString) names = g_string_new (NULL);

  g_signal_connect (rig->list, "notify", G_CALLBACK (note_property), names);
  rig_set (rig, "threshold=3");
  g_assert_cmpstr (names->str, ==, "threshold;");
}

static void
settings_that_select_all_or_nothing_get_one_warning (const gchar *backend)
{
  static const struct
  {
    const gchar *settings, *warning;
    guint total;
  } cases[] = {
    { "compare=below auto-threshold=sigma", "Set a negative sigma", 8 },
    { "compare=below auto-threshold=sigma sigma=-0.5", NULL, 4 },
    { "auto-threshold=sigma sigma=-5", "Set a positive sigma", 4 },
    { "compare=outside auto-threshold=sigma", "Set a negative sigma", 8 },
    { "compare=below auto-threshold=sigma sigma=-3 reference=previous difference=signed",
        "auto-threshold-floor=0", 0 },
    { "compare=below threshold=4000", "Every pixel", 8 },
    { "compare=inside threshold=0", "Every pixel", 8 },
    { "threshold=-1 peak-radius=9", NULL, 1 },
    { "compare=below threshold=0", "No pixel", 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig =
        rig_new ("pixellist backend=%s %s", backend, cases[i].settings);

    g_test_message ("%s", cases[i].settings);
    rig_set_gray8 (rig, 8, 1);
    for (guint frame = 0; frame < 2; frame++) {
      g_autoptr (GstPixelListResult) result =
          rig_result (rig, flat_frame (8, 1, 100, 4));

      g_assert_cmpuint (
          gst_pixel_list_result_get_total (result), ==, cases[i].total);
    }
    g_assert_cmpuint (rig->n_warnings, ==, cases[i].warning != NULL);
    g_assert_true (!cases[i].warning || rig_warned (rig, cases[i].warning));
  }
}

static void
an_ignored_setting_gets_a_warning_that_names_the_cure (void)
{
  static const struct
  {
    const gchar *settings, *cure;
  } cases[] = {
    { "sigma=3", "sigma needs auto-threshold" },
    { "sigma=5", "sigma needs auto-threshold" },
    { "sigma=3 auto-threshold=otsu", "sigma needs auto-threshold" },
    { "threshold=50 auto-threshold=otsu",
        "auto-threshold-floor for a least threshold" },
    { "threshold-high=200", "compare=inside or outside" },
    { "auto-threshold-floor=9", "needs an auto-threshold" },
    { "tile-size=64", "needs background=local" },
    { "background=local background-frames=9", "needs background=running" },
    { "noise-floor=2", "needs background=local or running" },
    { "! pixellistblobs split-depth=2", "split=true" },
    { "", NULL },
    { "smooth=1 background=local auto-threshold=noise sigma=3 tile-size=64 noise-floor=1 auto-threshold-floor=2 ! pixellistblobs split=true split-depth=2",
        NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig =
        rig_new ("pixellist backend=cpu %s", cases[i].settings);

    g_test_message ("%s", cases[i].settings);
    rig_set_gray8 (rig, 8, 1);
    for (guint frame = 0; frame < 2; frame++)
      gst_sample_unref (rig_process (rig, flat_frame (8, 1, 200, 2)));
    g_assert_cmpuint (rig->n_warnings, ==, cases[i].cure != NULL);
    g_assert_true (!cases[i].cure || rig_warned (rig, cases[i].cure));
  }
}

static void
a_deep_image_that_is_wholly_selected_gets_a_warning (const gchar *backend)
{
  for (guint n_dark = 0; n_dark < 2; n_dark++) {
    g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);

    rig_set_caps (rig, "video/x-raw,format=GRAY16_LE,width=8,height=2");
    for (guint frame = 0; frame < 2; frame++) {
      g_autoptr (GstPixelListResult) result =
          rig_result (rig, flat_frame (16, 2, 3, 32 - 2 * n_dark));

      g_assert_cmpuint (
          gst_pixel_list_result_get_total (result), ==, 16 - n_dark);
    }
    g_assert_cmpuint (rig->n_warnings, ==, 1 - n_dark);
    g_assert_true (n_dark || rig_warned (rig, "auto-threshold=noise"));
  }
}

static void
frames_that_a_player_would_turn_get_a_warning (void)
{
  const gchar *const tags[] = { "rotate-0", "rotate-90", "flip-rotate-180" };

  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++) {
    g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=cpu");

    rig_set_gray8 (rig, 8, 2);
    rig_expect (rig, gray8_frame (8, 2, 0), "");
    gst_pad_send_event (rig->list->sinkpads->data,
        gst_event_new_tag (
            gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tags[i], NULL)));
    rig_expect (rig, gray8_frame (8, 2, 1, 6, 0, 200), "6,0=200");
    g_assert_cmpuint (rig->n_warnings, ==, i > 0);
    g_assert_true (
        i == 0 || rig_warned (rig, "videoflip video-direction=auto"));
  }
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (the_changes_of_one_call_are_checked_together);
  ADD_BOTH (a_refused_change_leaves_nothing_behind);
  ADD_BOTH (a_refused_channel_does_not_block_a_new_mask);
  ADD_ONCE (a_channel_that_downstream_cannot_take_is_refused);
  ADD_BOTH (a_refused_reference_does_not_end_a_later_size);
  ADD_ONCE (a_reference_may_come_between_start_and_first_frame);
  ADD_ONCE (properties_for_a_stopped_element_are_refused_while_it_runs);
  ADD_BOTH (controlled_values_are_never_late);
  ADD_ONCE (only_real_properties_are_notified);
  ADD_BOTH (settings_that_select_all_or_nothing_get_one_warning);
  ADD_ONCE (an_ignored_setting_gets_a_warning_that_names_the_cure);
  ADD_BOTH (a_deep_image_that_is_wholly_selected_gets_a_warning);
  ADD_ONCE (frames_that_a_player_would_turn_get_a_warning);
  return rig_run ();
}
