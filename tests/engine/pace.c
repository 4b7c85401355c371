/* When backend=auto wants a GPU, given the times of its frames. */
#include "auto/pace.h"

#define GUESS_US 100

/* How many frames of @us each pass before the wish changes, or @most. */
static guint
run_until_a_change (PxlPace *pace, gint64 us, guint most)
{
  gboolean is_on_gpu = pace->wants_gpu;
  guint n = 0;

  for (; n < most && pace->wants_gpu == is_on_gpu; n++)
    pxl_pace_add_frame (pace, is_on_gpu, us, GUESS_US);
  return n;
}

static void
a_cpu_that_keeps_up_is_never_left (void)
{
  PxlPace pace = { 0 };

  for (guint i = 0; i < 100000; i++) {
    /* The first frames are slow, and so is one now and then. */
    gboolean is_slow = i < 1 || i % 32 == 0;

    pxl_pace_add_frame (&pace, FALSE, is_slow ? 500000 : GUESS_US, GUESS_US);
    g_assert_false (pace.wants_gpu);
  }
}

static void
a_slow_cpu_is_left_after_losing_a_tenth_of_a_second (void)
{
  PxlPace pace = { 0 };

  g_assert_cmpuint (run_until_a_change (&pace, GUESS_US + 1000, 1000), ==, 102);
  g_assert_cmpuint (run_until_a_change (&pace, 900, 100000), ==, 100000);
}

static void
a_slower_gpu_is_left_until_the_cpu_is_slower_still (void)
{
  PxlPace pace = { 0 };

  run_until_a_change (&pace, 1000, 1000);
  g_assert_cmpuint (run_until_a_change (&pace, 3000, 1000), <, 100);
  g_assert_cmpuint (run_until_a_change (&pace, 2900, 100000), ==, 100000);
  g_assert_cmpuint (run_until_a_change (&pace, 8000, 1000), <, 40);
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (a_cpu_that_keeps_up_is_never_left);
  ADD (a_slow_cpu_is_left_after_losing_a_tenth_of_a_second);
  ADD (a_slower_gpu_is_left_until_the_cpu_is_slower_still);
  return g_test_run ();
}
