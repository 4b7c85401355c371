/* One suite for every back end and instruction set, against the reference.
 * Paths are /cpu/<instruction set>/... and /opencl/... */
#include <string.h>

#include "stream.h"

/* A few frames of one size, each with new numbers. */
static void
check_random_stream (Rig *rig, guint width, guint height)
{
  g_autoptr (Image) before = NULL;

  pxl_engine_forget_previous (rig->engine);
  rig->draw_cap = TRUE;
  for (guint i = 0; i < 4; i++) {
    g_autoptr (Image) mask = image_new (width, height, 1, FALSE);
    Image *image = image_for (rig->format, width, height);

    image_scatter (image, rig->rand, draw_density (rig->rand),
        g_rand_boolean (rig->rand) ? 0 : g_rand_int_range (rig->rand, 1, 5));
    image_scatter (mask, rig->rand, draw_density (rig->rand), 0);
    draw_numbers (&rig->choices, rig->rand, image);
    rig->mask = g_rand_int_range (rig->rand, 0, 4) == 0 ? mask : NULL;
    rig->reference = before;
    if (before || !g_str_equal (rig->choices.reference, "fixed"))
      check_image (rig, image);
    g_clear_pointer (&before, image_free);
    before = image;
  }
  rig->reference = rig->mask = NULL;
}

static void
random_settings_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 1))
    return;
  /* Each rule costs OpenCL a build. */
  for (guint i = 0; i < MAX (rounds (set ? 450 : 15), 5); i++) {
    draw_format_and_rule (&rig, i);
    for (guint stream = 0; stream < (set ? 1 : rounds (24)); stream++) {
      guint width = DRAW (0, 2) ? DRAW (1, 140) : DRAW (300, 1200);

      check_random_stream (&rig, width, DRAW (1, 12000 / (gint) (width + 100)));
    }
  }
}

/* Large enough for several threads, and for runs of many tiles. */
static void
large_random_frames_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 2))
    return;
  for (guint i = 0; i < rounds (3); i++) {
    rig.format = &formats[(i + 1) % 3];
    rig.choices.reference = i % 2 ? "previous" : "none";
    check_random_stream (
        &rig, DRAW (1500, 2000), 2000 / rig.format->layout.step_bytes);
  }
}

/* @scene with up to @noise added to each sample, and with @n_spots small spots
 * whose samples are drawn from few levels, so that some are equal. */
static Image *
shoot_spots (const Image *scene, GRand *rand, gint noise, guint n_spots)
{
  Image *image =
      image_new (scene->width, scene->height, scene->max, scene->rgb);
  gsize n_pixels = (gsize) image->width * image->height;

  for (gsize i = 0; i < n_pixels; i++) {
    guint32 bits = g_rand_int (rand);

    for (guint c = 0; c < 4; c++)
      image->pixels[i][c] = (guint16) MIN (image->max,
          scene->pixels[i][c] + (gint) (bits >> 8 * c & 255) % (noise + 1));
  }
  g_assert (n_pixels > 0);
  for (guint spot = 0; spot < n_spots; spot++) {
    gsize corner = g_rand_int (rand) % n_pixels;

    for (gint n = g_rand_int_range (rand, 1, 7); n > 0; n--) {
      gsize at =
          corner + g_rand_int (rand) % 4 * image->width + g_rand_int (rand) % 4;

      for (guint c = 0; c < 4; c++)
        image->pixels[at % n_pixels][c] =
            (guint16) (g_rand_int_range (rand, 0, 5) * image->max / 4);
    }
  }
  return image;
}

/* Frames of a still scene in which few pixels stand out. The CPU skips most of
 * such a frame, and finds its peaks in a list. */
static void
check_sparse_stream (Rig *rig, guint width, guint height)
{
  g_autoptr (Image) scene = image_for (rig->format, width, height);
  g_autoptr (Image) before = NULL;
  Choices *choices = &rig->choices;
  GRand *rand = rig->rand;
  gint max = scene->max,
       noise = scene->bits ? 0 : g_rand_int_range (rand, 0, 6);
  gboolean on_white = g_rand_int_range (rand, 0, 3) == 0;
  gboolean is_light = g_str_equal (choices->reference, "none");

  for (guint i = 0; on_white && i < width * height; i++)
    image_light (scene, i % width, i / width, max - noise);
  pxl_engine_forget_previous (rig->engine);
  rig->draw_cap = TRUE;
  for (guint i = 0; i < 4; i++) {
    Image *image = shoot_spots (scene, rand, noise, 1 + width * height / 1500);
    g_autoptr (Image) mask =
        g_rand_int_range (rand, 0, 4) ? NULL : image_draw_mask (image, rand);
    /* At the edge of the noise, or of a spot's level. */
    gint edge = (g_rand_boolean (rand) ? noise : max / 4) +
        g_rand_int_range (rand, -1, 2);

    draw_numbers (choices, rand, image);
    if (g_rand_int_range (rand, 0, 4)) {
      gboolean below = is_light ? on_white : g_rand_int_range (rand, 0, 4) == 0;

      choices->compare = below ? "below" : "above";
      choices->threshold = !below ? edge : is_light ? max - edge : -edge;
      choices->floor = below ? -max : edge;
      choices->sigma = below ? -3 : 3;
    }
    if (g_rand_int_range (rand, 0, 4) == 0)
      choices->peak_radius = (guint) g_rand_int_range (rand, 1, i % 2 ? 70 : 5);
    rig->mask = mask;
    rig->reference = before;
    if (before || !g_str_equal (choices->reference, "fixed"))
      check_image (rig, image);
    g_clear_pointer (&before, image_free);
    before = image;
  }
  rig->reference = rig->mask = NULL;
}

static void
sparse_frames_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 10))
    return;
  for (guint i = 0; i < MAX (rounds (set ? 450 : 15), 5); i++) {
    draw_format_and_rule (&rig, i);
    check_sparse_stream (&rig, DRAW (1, 1000), DRAW (1, 12));
  }
}

/* Each thread has its share of the peaks, the sums and the previous frame. */
static void
large_sparse_frames_match_the_reference (gconstpointer set)
{
  const gchar *const in_turn[] = { "none", "sigma", "otsu", "none" };
  g_autoptr (Image) scene = image_for (RGB, 1100, 750);
  g_autoptr (Image) before = NULL;
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 11))
    return;
  rig.format = RGB;
  rig.choices.reference = "previous";
  for (guint i = 0; i < 6; i++) {
    Image *image = shoot_spots (scene, rig.rand, 3, 600);

    rig.choices.automatic = in_turn[i % 4];
    rig.choices.peak_radius = i == 2 || i == 5 ? 5 : 0;
    rig.choices.roi_x = rig.choices.roi_y = i == 3 ? 70 : 0;
    rig.choices.roi_width = rig.choices.roi_height = i == 3 ? 650 : 0;
    rig.reference = before;
    check_image (&rig, image);
    g_clear_pointer (&before, image_free);
    before = image;
  }
}

/* The previous frame is kept whole, also the planes that went unread. */
static void
channel_may_change_between_frames (gconstpointer set)
{
  const gchar *const in_turn[] = { "red", "green", "max", "blue", "luma" };
  g_autoptr (Image) before = NULL;
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 13))
    return;
  while (rig.format->n_planes == 1)
    rig.format++;
  rig.choices.reference = "previous";
  for (gsize i = 0; i < G_N_ELEMENTS (in_turn); i++) {
    Image *image = image_for (rig.format, 500, 3);

    image_scatter (image, rig.rand, 0.1, 0);
    rig.choices.channel = in_turn[i];
    rig.reference = before;
    check_image (&rig, image);
    g_clear_pointer (&before, image_free);
    before = image;
  }
}

/* No component changes by more than 50, but the excess does by 100. */
static void
excess_changes_by_more_than_its_components (gconstpointer set)
{
  g_autoptr (Image) before = image_for (RGB, 500, 1);
  g_autoptr (Image) after = image_for (RGB, 500, 1);
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 14))
    return;
  image_light (before, 7, 0, 100);
  image_light (after, 7, 0, 50);
  after->pixels[7][0] = 150;
  rig.format = RGB;
  rig.reference = before;
  rig.choices.reference = "fixed";
  rig.choices.difference = "signed";
  rig.choices.channel = "red-excess";
  rig.choices.threshold = 99;
  check_image (&rig, after);
}

static void
scan_works_for_any_length (gconstpointer set)
{
  const guint sizes[][2] = { { 1, 1 }, { 255, 1 }, { 257, 1 }, { 513, 1 },
    { 1, 513 }, { 65535, 1 }, { 1, 65535 }, { 4099, 4099 } };
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 3))
    return;
  rig.choices.method = "ordered";
  rig.choices.max_points = -1;
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Image) image = image_for (GRAY8, sizes[i][0], sizes[i][1]);

    for (guint at = 0; at < image->width * image->height; at += DRAW (1, 90))
      image->pixels[at][0] = (guint16) DRAW (120, 255);
    image_light (image, image->width - 1, image->height - 1, 255);
    check_image (&rig, image);
  }
}

static void
ordered_takes_100_million_pixels (gconstpointer set)
{
  const gsize side = 10000, spacing = 9973;
  g_autofree guint8 *data = g_malloc0 (side * side);
  PxlFrame frame = { .shape = { *GRAY8, side, side },
    .planes = { { .data = data, .stride_bytes = side } } };
  PxlSettings settings = {
    .hue_max = 360, .max_points = -1, .method = PXL_METHOD_ORDERED
  };
  g_auto (Rig) rig = { 0 };
  g_autoptr (PxlJob) job = NULL;
  Answer answer;

  if (!open_rig (&rig, set, 0, 4))
    return;
  for (gsize at = 0; at < side * side; at += spacing)
    data[at] = 1 + at % 255;
  job = pxl_engine_submit (rig.engine, &frame, &settings, NULL);
  answer = read_job (job);
  g_assert_cmpuint (answer.stored, ==, (side * side - 1) / spacing + 1);
  for (gsize i = 0; i < answer.stored; i++) {
    const PxlPoint *point = (const PxlPoint *) answer.points + i;

    g_assert_cmpuint (point->y * side + point->x, ==, i * spacing);
    g_assert_cmpint (point->value, ==, 1 + i * spacing % 255);
  }
}

static void
white_frame_stays_within_every_cap (gconstpointer set)
{
  const gint caps[] = { 8481, 1, 4096, 8480, 0, -1 };
  g_autoptr (Image) image = image_for (GRAY8, 257, 33);
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 5))
    return;
  image_scatter (image, rig.rand, 1, 1);
  for (guint m = 0; methods[m]; m++) {
    for (gsize i = 0; i < G_N_ELEMENTS (caps); i++) {
      rig.choices.method = methods[m];
      rig.choices.max_points = caps[i];
      check_image (&rig, image);
    }
  }
}

static void
automatic_thresholds_are_exact (gconstpointer set)
{
  g_autoptr (Image) image = image_for (GRAY16, 64, 2);
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 6))
    return;
  rig.format = GRAY16;
  /* Mean 60010 and deviation 10, so these land on whole numbers. */
  for (guint i = 0; i < 128; i++)
    image->pixels[i][0] = i % 2 ? 60000 : 60020;
  rig.choices.automatic = "sigma";
  rig.choices.sigma = 0.3;
  g_assert_cmpint (check_image (&rig, image), ==, 60013);
  rig.choices.sigma = -0.7;
  g_assert_cmpint (check_image (&rig, image), ==, 60003);
  rig.choices.sigma = 1000;
  g_assert_cmpint (check_image (&rig, image), ==, 70010);

  /* Two splits are equally good, and the lower one wins. */
  for (guint i = 0; i < 128; i++)
    image->pixels[i][0] = i < 43 ? 0 : i < 85 ? 30000 : 60000;
  rig.choices.automatic = "otsu";
  g_assert_cmpint (check_image (&rig, image), ==, 0);
}

static void
jobs_outlive_later_frames_and_their_engine (gconstpointer set)
{
  PxlJob *jobs[40];
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 7))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    g_autoptr (Image) image = image_for (GRAY8, 64, 4);

    image_light (image, i, 2, 200 + (gint) i);
    jobs[i] = submit_image (&rig, image);
    if (i % 5 == 0)
      read_job (jobs[i]);
  }
  clear_rig (&rig);
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    Answer answer = read_job (jobs[i]);
    PxlPoint expected = { i, 2, 200 + (gint) i };

    g_assert_cmpmem (answer.points, answer.stored * sizeof expected, &expected,
        sizeof expected);
    pxl_job_free (jobs[i]);
  }
}

static void
assert_is_flat (PxlJob *job, guint width, guint height, gint value)
{
  Answer answer = read_job (job);
  const PxlPoint *points = answer.points;

  g_assert_cmpuint (answer.stored, ==, width * height);
  for (guint i = 0; i < answer.stored; i++)
    g_assert_true (points[i].x == i % width && points[i].y == i / width &&
        points[i].value == value);
}

/* A large list's memory goes to a later frame, which may need more or less of
 * it. Each job is checked after the next was made, and the last without an
 * engine. */
static void
large_lists_are_reused_only_once_freed (gconstpointer set)
{
  const guint width = 1000, heights[] = { 600, 600, 600, 1600, 560, 2, 600 };
  g_autofree guint8 *data = g_malloc ((gsize) width * 1600);
  PxlSettings settings = { .hue_max = 360,
    .max_points = -1,
    .method = PXL_METHOD_ORDERED,
    .n_threads = 2 };
  g_auto (Rig) rig = { 0 };
  PxlJob *before = NULL;

  if (!open_rig (&rig, set, 0, 12))
    return;
  for (guint i = 0; i <= G_N_ELEMENTS (heights); i++) {
    PxlJob *job = NULL;

    if (i < G_N_ELEMENTS (heights)) {
      PxlFrame frame = { .shape = { *GRAY8, width, heights[i] },
        .planes = { { .data = data, .stride_bytes = width } } };

      memset (data, (gint) i + 1, (gsize) width * heights[i]);
      job = pxl_engine_submit (rig.engine, &frame, &settings, NULL);
    } else {
      clear_rig (&rig);
    }
    if (before) {
      assert_is_flat (before, width, heights[i - 1], (gint) i);
      pxl_job_free (before);
    }
    before = job;
  }
}

static void
too_many_points_for_no_cap_are_refused (gconstpointer set)
{
  const gsize side = 16392, bytes = side * side / 8;
  g_autofree guint8 *data = memset (g_malloc (bytes), 255, bytes);
  PxlFrame frame = { .shape = { *BITS, side, side },
    .planes = { { .data = data, .stride_bytes = side / 8 } } };
  PxlSettings settings = { .hue_max = 360, .max_points = -1 };
  g_autoptr (GError) error = NULL;
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 8))
    return;
  g_assert_null (pxl_engine_submit (rig.engine, &frame, &settings, &error));
  g_assert_nonnull (strstr (error->message, "has 268697664 points"));
}

#ifdef HAVE_OPENCL
/* The kernels have short cuts for GPUs, which any device takes if it is called
 * one. Rows of whole words with no padding are read as one long row there. The
 * sizes vary, since an ordered list finds what earlier frames left behind. */
static void
a_gpus_short_cuts_match_the_reference (void)
{
  g_auto (Rig) rig = { 0 };
  gboolean was_gpu;

  if (!open_rig (&rig, NULL, 0, 12))
    return;
  was_gpu = get_device ()->is_gpu;
  get_device ()->is_gpu = TRUE;
  rig.draw_cap = TRUE;
  for (guint i = 0; i < rounds (400); i++) {
    g_autoptr (Image) image = NULL;

    /* Each format costs two slow builds. */
    rig.format = &formats[i % (was_gpu ? 3 : 2)];
    image = image_for (rig.format, 32 * DRAW (4, 16), DRAW (64, 130));
    image_scatter (image, rig.rand, draw_density (rig.rand), 0);
    draw_numbers (&rig.choices, rig.rand, image);
    rig.choices.method = DRAW (0, 1) ? "append" : "ordered";
    rig.choices.automatic = "none";
    rig.choices.peak_radius = 0;
    check_image (&rig, image);
  }
  get_device ()->is_gpu = was_gpu;
}

static void
any_group_size_gives_the_same_lists (gconstpointer group_size)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, NULL, GPOINTER_TO_UINT (group_size), 9))
    return;
  for (guint i = 0; i < rounds (12); i++)
    check_random_stream (&rig, DRAW (1, 900), DRAW (1, i % 4 == 3 ? 1500 : 40));
}
#endif

static void
add_suite (const gchar *prefix, const gchar *set)
{
#define ADD(size, test) add_test (prefix, size "/" #test, set, test)
  ADD ("small", random_settings_match_the_reference);
  ADD ("small", sparse_frames_match_the_reference);
  ADD ("small", white_frame_stays_within_every_cap);
  ADD ("small", automatic_thresholds_are_exact);
  ADD ("small", jobs_outlive_later_frames_and_their_engine);
  /* These are about the CPU's short cuts, and would cost OpenCL builds. */
  if (set) {
    ADD ("small", channel_may_change_between_frames);
    ADD ("small", excess_changes_by_more_than_its_components);
    ADD ("large", large_sparse_frames_match_the_reference);
    ADD ("large", large_lists_are_reused_only_once_freed);
  }
  ADD ("large", large_random_frames_match_the_reference);
  ADD ("large", scan_works_for_any_length);
  ADD ("large", ordered_takes_100_million_pixels);
  ADD ("large", too_many_points_for_no_cap_are_refused);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_engines (add_suite);
#ifdef HAVE_OPENCL
  g_test_add_func ("/opencl/large/a_gpus_short_cuts_match_the_reference",
      a_gpus_short_cuts_match_the_reference);
  for (guint size = 32; size <= 1024; size *= 2) {
    g_autofree gchar *path = g_strdup_printf ("/opencl/groups/of_%u", size);

    g_test_add_data_func (
        path, GUINT_TO_POINTER (size), any_group_size_gives_the_same_lists);
  }
#endif
  return g_test_run ();
}
