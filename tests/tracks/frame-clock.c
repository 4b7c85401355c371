/* From timestamps to the time between frames. */
#include "tracks/frame-clock.h"

#include <math.h>

#include "image.h"

#define UNIFORM(low, high) g_rand_double_range (rand, low, high)
#define NONE (-1)

static void
timestamps_give_the_frames_between_them (void)
{
  static const struct
  {
    gint period;
    gboolean is_reversed;
    gint times[6];
    guint steps[6];
  } cases[] = {
    { 100, FALSE, { 500, 600, 800, 900, 5000, 5100 }, { 1, 1, 2, 1, 41, 1 } },
    /* Without a frame rate, from the frames so far. */
    { 0, FALSE, { 0, 100, 300, 400, 900, 1000 }, { 1, 1, 2, 1, 5, 1 } },
    /* Frames without a time of their own are not counted twice. */
    { 100, FALSE, { NONE, 0, NONE, NONE, 300, 500 }, { 1, 1, 1, 1, 1, 2 } },
    { 0, FALSE, { 0, 0, 0, 300, 400, 600 }, { 1, 1, 1, 1, 1, 2 } },
    /* A late frame after an early one is no gap. */
    { 100, FALSE, { 0, 70, 230, 270, 430, 500 }, { 1, 1, 1, 1, 1, 1 } },
    /* Frames that come too fast hide no later gap. */
    { 100, FALSE, { 0, 20, 40, 60, 260, 360 }, { 1, 1, 1, 1, 2, 1 } },
    { 100, FALSE, { 800, 900, 0, 100, 300, 400 }, { 1, 1, 1, 1, 2, 1 } },
    /* One timestamp is wrong. */
    { 100, FALSE, { 800, 900, 0, 1100, 1300, 1400 }, { 1, 1, 1, 1, 2, 1 } },
    { 100, TRUE, { 900, 800, 600, 500, 200, 100 }, { 1, 1, 2, 1, 3, 1 } },
  };

  for (gsize c = 0; c < G_N_ELEMENTS (cases); c++) {
    PxlFrameClock clock = { .caps_period = cases[c].period,
      .is_reversed = cases[c].is_reversed };

    g_test_message ("case %zu", c);
    for (guint i = 0; i < 6; i++)
      g_assert_cmpuint (
          pxl_frame_clock_step (&clock, (guint64) cases[c].times[i]).n_frames,
          ==, cases[c].steps[i]);
  }
}

/* The camera's clock is also 1% off. Without a frame rate, the first frames
 * cannot tell a gap from the period. */
static void
jitter_is_not_taken_for_a_gap (void)
{
  g_autoptr (GRand) rand = seeded_rand (3);

  for (guint clip = 0; clip < 120; clip++) {
    gboolean has_rate = clip % 2, drops = clip / 2 % 2;
    PxlFrameClock clock = { .caps_period = has_rate ? 1e6 : 0 };
    gdouble jitter = has_rate ? 0.22 : 0.1;
    guint last = 0;

    for (guint frame = 1; frame < 300; frame++) {
      guint steps;

      if (drops && (frame + clip) % 3 == 0)
        continue;
      steps = pxl_frame_clock_step (
          &clock, (guint64) ((frame + UNIFORM (-jitter, jitter)) * 1.01e6))
                  .n_frames;
      if (frame > (has_rate ? 2 : 12))
        g_assert_cmpuint (steps, ==, frame - last);
      last = frame;
    }
  }
}

#define MILLISECOND 1e6

/* The rates are 30, 24000/1001, 1500 and 2000 a second, and times are rounded
 * down or to the nearest. */
static void
rounded_timestamps_give_whole_frames (void)
{
  static const gdouble periods[] = { 1000 / 30.0, 1001 / 24.0, 1 / 1.5, 0.5 };

  for (gsize c = 0; c < 2 * G_N_ELEMENTS (periods); c++) {
    gdouble period = periods[c / 2], rounding = c % 2 ? 0.5 : 1e-9;
    PxlFrameClock clock = { .caps_period = period * MILLISECOND };

    for (guint frame = 0; frame < 3000; frame++) {
      PxlFrameStep step = pxl_frame_clock_step (
          &clock, (guint64) (floor (frame * period + rounding) * MILLISECOND));

      g_assert_cmpuint (step.n_frames, ==, 1);
      g_assert_cmpfloat_with_epsilon (step.elapsed, 1, 1e-5);
    }
  }
}

/* The camera goes from 30 to 25 frames a second, whatever its caps say. */
static void
a_slower_camera_keeps_the_nominal_frame (void)
{
  static const gdouble caps_periods[] = { 1e9 / 30, 0, 1e9 / 6000 };

  for (gsize c = 0; c < G_N_ELEMENTS (caps_periods); c++) {
    PxlFrameClock clock = { .caps_period = caps_periods[c] };
    gdouble time = 0;

    for (guint frame = 0; frame < 300; frame++) {
      PxlFrameStep step;

      time += frame < 12 ? 1e9 / 30 : 1e9 / 25;
      step = pxl_frame_clock_step (&clock, (guint64) time);
      g_assert_cmpfloat_with_epsilon (step.elapsed, frame < 12 ? 1 : 1.2, 1e-5);
      g_assert_cmpfloat_with_epsilon (step.unit_factor, 1, 1e-5);
    }
  }
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (timestamps_give_the_frames_between_them);
  ADD (jitter_is_not_taken_for_a_gap);
  ADD (rounded_timestamps_give_whole_frames);
  ADD (a_slower_camera_keeps_the_nominal_frame);
  return g_test_run ();
}
