/* Smoothing, backgrounds and the colour gate on every back end and instruction
 * set, against the reference. Paths are as in selection.c. */
#include "cpu/cpu.h"
#include "stream.h"

#define ONE_IN(n) (g_rand_int_range (rig->rand, 0, n) == 0)

/* The frames of a stream share the settings that a running background depends
 * on. All others are drawn for each frame. */
static void
draw_frame_settings (Rig *rig, const Image *image, const Choices *shared)
{
  Choices *choices = &rig->choices;

  *choices = *shared;
  draw_numbers (choices, rig->rand, image);
  draw_fine_numbers (choices, rig->rand, image);
  if (image->rgb && (scale_of (choices) == 1 || ONE_IN (4)))
    draw_gate (choices, rig->rand);
  choices->roi_x = shared->roi_x;
  choices->roi_y = shared->roi_y;
  choices->roi_width = shared->roi_width;
  choices->roi_height = shared->roi_height;
}

/* A slope under changing light, or now and then the wildest noise. */
static void
check_stream (
    Rig *rig, guint width, guint height, guint smooth, const gchar *background)
{
  g_autoptr (Image) scene = image_for (rig->format, width, height);
  g_autoptr (Image) mask =
      ONE_IN (2) ? image_draw_mask (scene, rig->rand) : NULL;
  g_autoptr (Image) previous = NULL;
  gint noise = ONE_IN (6) ? 4 * scene->max
      : ONE_IN (3)        ? ONE_IN (2)
                          : scene->max / 64;
  const Choices before = rig->choices;
  Choices shared = before;
  gdouble exposure = 1;

  image_paint_slope (scene, rig->rand);
  draw_numbers (&shared, rig->rand, scene);
  shared.smooth = smooth;
  shared.background = background;
  pxl_engine_forget_previous (rig->engine);
  naive_stream_clear (&rig->naive);
  rig->mask = mask;
  rig->draw_cap = TRUE;
  for (guint i = 0; i < (g_str_equal (background, "running") ? 13 : 3); i++) {
    Image *image =
        image_shoot (scene, rig->rand, ONE_IN (12) ? 0.05 : exposure, noise);

    draw_frame_settings (rig, image, &shared);
    rig->reference = g_str_equal (shared.reference, "fixed") ? scene : previous;
    check_image (rig, image);
    g_clear_pointer (&previous, image_free);
    previous = image;
    exposure =
        ONE_IN (3) ? g_rand_double_range (rig->rand, 0.4, 1.6) : exposure;
  }
  rig->reference = rig->mask = NULL;
  rig->choices = before;
}

static void
random_settings_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 30))
    return;
  /* Each rule costs OpenCL a build. */
  for (guint i = 0; i < MAX (rounds (set ? 150 : 9), 3); i++) {
    draw_format_and_rule (&rig, i);
    for (guint k = 0;
         !rig.format->layout.packing && k < (set ? 2 : 1 + rounds (20)); k++) {
      guint width = DRAW (0, 3) ? DRAW (1, 100) : DRAW (300, 900);

      check_stream (&rig, width, DRAW (1, 9000 / (gint) (width + 30)),
          DRAW (0, 2), backgrounds[(i + k) % 3]);
    }
  }
}

/* Large enough for several threads, and for whole tiles of the largest size. The
 * differences of 16 bits are the largest values there are. */
static void
large_frames_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 31))
    return;
  rig.format = GRAY16;
  rig.choices.reference = "previous";
  rig.choices.difference = "signed";
  for (guint i = 0; i < rounds (3); i++)
    check_stream (&rig, DRAW (760, 900), DRAW (560, 600), (i + 1) % 3,
        i == 2 ? "running" : "local");
}

static void
the_longest_and_smallest_frames_work (gconstpointer set)
{
  const guint sizes[][2] = { { 1, 1 }, { 2, 1 }, { 1, 2 }, { 3, 3 },
    { 65535, 1 }, { 1, 65535 } };
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 32))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    check_stream (&rig, sizes[i][0], sizes[i][1], DRAW (0, 2), "local");
    if (sizes[i][0] * sizes[i][1] < 10)
      check_stream (&rig, sizes[i][0], sizes[i][1], DRAW (0, 2), "running");
  }
}

#ifdef HAVE_OPENCL
static void
any_group_size_gives_the_same_lists (gconstpointer group_size)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, NULL, GPOINTER_TO_UINT (group_size), 33))
    return;
  rig.format = RGB;
  for (guint i = 0; i < 3 + rounds (9); i++)
    check_stream (
        &rig, DRAW (1, 300), DRAW (1, 100), DRAW (0, 2), backgrounds[i % 3]);
}
#endif

static void
add_suite (const gchar *prefix, const gchar *set)
{
#define ADD(size, test) add_test (prefix, size "/" #test, set, test)
  ADD ("small", random_settings_match_the_reference);
  ADD ("large", large_frames_match_the_reference);
  ADD ("large", the_longest_and_smallest_frames_work);
}

int
main (int argc, char **argv)
{
  g_autofree const gchar **sets = pxl_cpu_list ();

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; sets[i]; i++) {
    g_autofree gchar *prefix = g_strconcat ("/cpu/", sets[i], NULL);

    add_suite (prefix, sets[i]);
  }
#ifdef HAVE_OPENCL
  add_suite ("/opencl", NULL);
  g_test_add_data_func ("/opencl/groups/of_32", GUINT_TO_POINTER (32),
      any_group_size_gives_the_same_lists);
#endif
  return g_test_run ();
}
