/* Smoothing, backgrounds and the colour gate on every back end and instruction
 * set, against the reference. Paths are as in selection.c. */
#include "cpu/instruction-sets.h"
#include "stages/colour-gate/colour-gate.h"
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
  draw_q8_numbers (choices, rig->rand, image);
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
  /* Each rule, radius and background costs OpenCL a build, so there a rule
   * keeps one radius and one background. The first few have each of those
   * once. */
  for (guint i = 0; i < MAX (rounds (set ? 150 : 9), 3); i++) {
    draw_format_and_rule (&rig, i);
    for (guint k = 0;
         !rig.format->layout.packing && k < (set ? 2 : 1 + rounds (16)); k++) {
      guint width = DRAW (0, 3) ? DRAW (1, 100) : DRAW (300, 900);

      check_stream (&rig, width, DRAW (1, 9000 / (gint) (width + 30)),
          set ? DRAW (0, 2) : (2 * i + 1 + i / 3) % 3,
          backgrounds[(i + 1 + (set ? k : 0)) % 3]);
    }
  }
}

/* The first filters are the short cuts' own, so the two paths meet the same
 * reference. Others are lopsided, have holes, and may be wider than the
 * frame. */
static void
draw_filter (Rig *rig, guint index)
{
  PxlFilter *filter = &rig->filter;
  guint radius = (guint) g_rand_int_range (rig->rand, 0, ONE_IN (4) ? 20 : 5);
  gint most = (gint) (ONE_IN (2) ? PXL_MAX_TAP_SUM / (2 * radius + 1) : 9);

  *filter = (PxlFilter){ .radius = radius };
  for (guint i = 0; i <= 2 * radius; i++)
    filter->taps[i] = i != radius && ONE_IN (5)
        ? 0
        : (guint32) g_rand_int_range (
              rig->rand, i == radius ? most / 2 : 0, most);
  if (index % 4 == 0)
    *filter = pxl_settings_get_filter (
        &(PxlSettings){ .smooth = (index / 4 + 2) % 3 });
  rig->choices.taps = filter->taps;
}

static void
any_filter_matches_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 39))
    return;
  /* On OpenCL all rounds share one rule, and so their builds. */
  for (guint i = 0; i < MAX (rounds (set ? 36 : 12), 3); i++) {
    draw_format_and_rule (&rig, set ? i : 2);
    draw_filter (&rig, i);
    if (!rig.format->layout.packing)
      check_stream (&rig, DRAW (1, 90), DRAW (1, 40), rig.filter.radius,
          backgrounds[(i + 1) % 3]);
  }
}

/* OpenCL has one kernel for the threshold, the gate and an append, which random
 * settings seldom meet. Rows of whole words are read as one long row. */
static void
gated_appends_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 38))
    return;
  rig.format = RGB;
  rig.draw_cap = TRUE;
  for (guint i = 0; i < 2 + rounds (30); i++) {
    g_autoptr (Image) scene =
        image_for (RGB, i % 2 ? 32 * DRAW (4, 8) : DRAW (1, 299), 70);
    g_autoptr (Image) mask =
        DRAW (0, 2) == 0 ? image_draw_mask (scene, rig.rand) : NULL;
    g_autoptr (Image) image = NULL;

    image_paint_slope (scene, rig.rand);
    image = image_shoot (scene, rig.rand, 1, scene->max / 2);
    draw_numbers (&rig.choices, rig.rand, image);
    draw_gate (&rig.choices, rig.rand);
    rig.choices.method = "append";
    rig.choices.close_radius = rig.choices.peak_radius = 0;
    rig.mask = mask;
    check_image (&rig, image);
  }
  rig.mask = NULL;
}

/* Large enough for several threads, and for whole tiles of the largest size.
 * The differences of 16 bits are the largest values there are. */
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

/* A level that is black, white or anything between, with gentle waves on it. */
static Image *
draw_calm_scene (Rig *rig, guint width, guint height, gint noise)
{
  Image *scene = image_for (rig->format, width, height);
  gdouble level = ONE_IN (3) ? (ONE_IN (2) ? 0 : scene->max)
                             : g_rand_double (rig->rand) * scene->max;
  gdouble swell = ONE_IN (3) ? 0 : g_rand_double (rig->rand) * 4 * (noise + 1);

  for (guint y = 0; y < height; y++)
    for (guint x = 0; x < width; x++)
      image_light (scene, x, y,
          (gint) CLAMP (
              level + swell * sin (x / 50.0 + y / 20.0), 0, scene->max));
  return scene;
}

static void
draw_calm_settings (Rig *rig, const Image *scene, gint noise)
{
  Choices *choices = &rig->choices;
  gint level, reach = g_rand_int_range (rig->rand, noise / 3, noise + 2);

  *choices = DEFAULT_CHOICES;
  draw_numbers (choices, rig->rand, scene);
  choices->smooth = (guint) g_rand_int_range (rig->rand, 0, 3);
  choices->background = backgrounds[choices->smooth == 0 || !ONE_IN (4)];
  choices->tile_size = (guint) g_rand_int_range (rig->rand, 16, 48);
  choices->noise_floor = ONE_IN (2) ? 0 : 0.5;
  choices->compare = compares[g_rand_int_range (rig->rand, 0, 4)];
  choices->automatic = g_str_equal (choices->background, "local") && ONE_IN (2)
      ? "noise"
      : "none";
  choices->sigma = g_rand_double_range (rig->rand, 1.5, 3);
  choices->floor = ONE_IN (4) ? reach : 0;
  choices->peak_radius = ONE_IN (8);
  level = g_str_equal (choices->background, "local") ? 0 : scene->pixels[0][0];
  choices->threshold = level +
      (g_str_equal (choices->compare, "above") ||
                  g_str_equal (choices->compare, "inside")
              ? reach
              : -reach);
  choices->threshold_high = level + reach;
  if (g_str_equal (choices->compare, "inside")) {
    choices->threshold_high += noise;
    if (ONE_IN (2)) {
      choices->threshold = level - reach - noise;
      choices->threshold_high = level - reach;
    }
  }
}

/* Few pixels are selected, and many of them only just. That is where the CPU's
 * estimates decide. The noise runs from one code value, where their rounding
 * matters most, to beyond what its offsets of 16 bits can hold. */
static void
faint_pixels_match_the_reference (gconstpointer set)
{
  const PxlFormat *some[] = { GRAY16, GRAY8, GRAY16, &formats[7] };
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 34))
    return;
  for (guint i = 0; i < rounds (300); i++) {
    gint noise;
    g_autoptr (Image) scene = NULL;
    g_autoptr (Image) image = NULL;
    g_autoptr (Image) mask = NULL;

    rig.format = some[i % G_N_ELEMENTS (some)];
    noise = (gint) DRAW (1, DRAW (0, 1) ? 4 : rig.format == GRAY16 ? 500 : 20);
    scene = draw_calm_scene (&rig, i % 16 ? DRAW (30, 300) : DRAW (2040, 2200),
        DRAW (5, i % 16 ? 70 : 12), noise);
    image = image_shoot (scene, rig.rand, 1, noise);
    rig.mask = mask = DRAW (0, 3) ? NULL : image_draw_mask (scene, rig.rand);
    draw_calm_settings (&rig, scene, noise);
    check_image (&rig, image);
  }
}

typedef enum
{
  CLIPPED,
  COARSE,
  RIPPLED,
  COVERED,
  BARRED,
  CROWDED,
  N_ODDITIES,
} Oddity;

static gdouble
draw_odd_pixel (Rig *rig, Oddity oddity, guint x, guint y, gdouble size)
{
  gdouble noise = -3;

  for (guint i = 0; i < 6; i++)
    noise += g_rand_double (rig->rand);
  switch (oddity) {
    case CLIPPED:
      return 8 * noise - 12 * size;
    case COARSE:
      return 20 + round (noise * (0.3 + 0.2 * size));
    case RIPPLED:
      return 60 +
          ((x / 8 * 7 + y / 8 * 13) % 11 == 0
                  ? 9 * size * cos ((x % 8 + 0.5) * G_PI / 8)
                  : 0);
    case COVERED:
      return 20 + 2 * noise +
          (hypot (x - 55.0, y - 45.0) < 10 + 20 * size ? 150 : 0);
    case BARRED:
      return y < 10 + 40 * size ? 0 : 90 + 4 * noise;
    default:
      return 20 + noise +
          200 * pow (sin (x / (2 + size)) * sin (y / (2 + size)), 6);
  }
}

/* Each of these takes a rule of its own in the local background or its noise,
 * which random frames seldom meet. Some are turned upside down. */
static void
odd_backgrounds_match_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 41))
    return;
  for (guint i = 0; i < N_ODDITIES + rounds (60); i++) {
    gdouble size = g_rand_double (rig.rand);
    gboolean is_inverted = DRAW (0, 3) == 0;
    g_autoptr (Image) image = NULL;
    g_autoptr (Image) mask = NULL;

    rig.format = set && i / N_ODDITIES % 2 ? GRAY8 : GRAY16;
    image = image_for (rig.format, DRAW (90, 130), DRAW (80, 100));
    for (guint y = 0; y < image->height; y++) {
      for (guint x = 0; x < image->width; x++) {
        gint value =
            (gint) fmax (draw_odd_pixel (&rig, i % N_ODDITIES, x, y, size), 0) *
            (image->max / 255);

        image_light (image, x, y, is_inverted ? image->max - value : value);
      }
    }
    rig.mask = mask = i < N_ODDITIES || DRAW (0, 3)
        ? NULL
        : image_draw_mask (image, rig.rand);
    rig.choices = DEFAULT_CHOICES;
    rig.choices.smooth = set ? DRAW (0, 2) : 1;
    rig.choices.background = "local";
    rig.choices.tile_size = DRAW (20, 40);
    /* That lists nearly every pixel, with its noise. */
    rig.choices.automatic = "noise";
    rig.choices.compare = "inside";
    rig.choices.sigma = 1000;
    rig.choices.max_points = -1;
    check_image (&rig, image);
  }
  rig.mask = NULL;
}

/* On a flat frame values lie exactly on the ends of ranges, and on that of the
 * scale. */
static void
values_on_the_limits_are_selected (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };
  g_autoptr (Image) image = image_for (GRAY16, 100, 40);

  if (!open_rig (&rig, set, 0, 36))
    return;
  rig.format = GRAY16;
  for (guint y = 0; y < image->height; y++)
    for (guint x = 0; x < image->width; x++)
      image_light (image, x, y, image->max - (x == 50 && y == 20 ? 11 : 0));
  rig.choices.smooth = 1;
  rig.choices.compare = "below";
  rig.choices.threshold = image->max + 1;
  check_image (&rig, image);

  rig.choices.smooth = 0;
  rig.choices.background = "local";
  rig.choices.compare = "inside";
  rig.choices.threshold = rig.choices.threshold_high = -11;
  check_image (&rig, image);
}

/* The mesh keeps its size, while the region crosses the words. */
static void
a_moving_region_matches_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };
  g_autoptr (Image) scene = image_for (GRAY16, 140, 50);

  if (!open_rig (&rig, set, 0, 37))
    return;
  rig.format = GRAY16;
  rig.choices.background = "local";
  rig.choices.automatic = "noise";
  rig.choices.sigma = 2;
  rig.choices.roi_width = 95;
  image_paint_slope (scene, rig.rand);
  for (guint x = 0; x < 40; x++) {
    g_autoptr (Image) image = image_shoot (scene, rig.rand, 1, 200);

    rig.choices.roi_x = x;
    rig.choices.smooth = x % 3;
    check_image (&rig, image);
  }
}

/* The CPU's loop restates the gate in narrow lanes, so many more colours are
 * compared with the definition than the formats' test can afford. They come in
 * patches, some of which are almost grey. */
static void
the_colour_loop_matches_its_definition (gconstpointer name)
{
  enum
  {
    N = 8 * PXL_WORD_PIXELS
  };
  g_autoptr (GRand) rand = seeded_rand (35);
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS], *set = sets;
  guint8 bytes[3][N];
  const guint8 *planes[] = { bytes[0], bytes[1], bytes[2] };

  for (pxl_instruction_sets_list (sets); !g_str_equal (set->name, name);)
    set++;
  for (guint round = 0; round < rounds (4000); round++) {
    PxlGate gate = { .layout = GRAY8->layout };
    guint32 words[N / PXL_WORD_PIXELS];
    gint spread = 0;
    Choices choices;

    draw_gate (&choices, rand);
    gate.hue_min = (gint32) (choices.hue_min * PXL_HUE_DEGREE);
    gate.hue_max = (gint32) (choices.hue_max * PXL_HUE_DEGREE);
    gate.saturation_min = (gint32) choices.saturation_min;
    for (guint x = 0; x < N; x++) {
      spread = x % 24 ? spread : 1 << g_rand_int_range (rand, 0, 8);
      for (guint c = 0; c < 3; c++)
        bytes[c][x] = (guint8) (128 + g_rand_int_range (rand, -spread, spread));
    }
    memset (words, 255, sizeof words);
    set->colours (&gate, planes, 0, 0, N, words);
    for (guint x = 0; x < N; x++)
      g_assert_cmpuint (words[x / PXL_WORD_PIXELS] >> x % PXL_WORD_PIXELS & 1,
          ==, pxl_gate_passes_at (&gate, planes, x, 0));
  }
}

/* Planar YUV with each kind of subsampling, in 8 and in 16 bits. */
static void
gated_yuv_matches_the_reference (gconstpointer set)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 39))
    return;
  for (guint i = 0; i < 2 + rounds (30); i++) {
    const PxlFormat *format = i % 2 ? GRAY16 : GRAY8;
    guint bytes = format->layout.sample_bytes, unit = i % 2 ? 256 : 1;
    g_autoptr (Image) image =
        image_for (format, DRAW (1, i % 4 ? 99 : 2500), DRAW (1, 9));
    PxlFrame frame = { .shape = { *format, image->width, image->height },
      .with_chroma = TRUE,
      .yuv = { .plane = { 1, 2 },
          .step_bytes = bytes,
          .x_shift = DRAW (0, 2),
          .y_shift = DRAW (0, 1),
          .black = 16 * unit,
          .white = 235 * unit,
          .chroma_range = 224 * unit,
          .kr = 0.299,
          .kb = 0.114 } };
    gsize stride = (gsize) image->width * bytes,
          plane_bytes = stride * image->height;
    g_autofree guint8 *data = g_malloc0 (3 * plane_bytes);
    g_autoptr (GArray) selected = NULL;
    g_autoptr (PxlJob) job = NULL;
    PxlSettings settings;
    gint threshold;

    frame.yuv.n_rows = ((image->height - 1) >> frame.yuv.y_shift) + 1;
    for (gsize k = 0; k < 3 * plane_bytes; k++)
      data[k] = (guint8) g_rand_int (rig.rand);
    for (guint c = 0; c < 3; c++) {
      frame.planes[c] =
          (PxlPlane){ .data = data + c * plane_bytes, .stride_bytes = stride };
      for (gsize k = 0; k < (gsize) image->width * image->height; k++) {
        gsize x = k % image->width >> (c ? frame.yuv.x_shift : 0),
              y = k / image->width >> (c ? frame.yuv.y_shift : 0);
        const guint8 *sample = data + c * plane_bytes + y * stride + x * bytes;

        image->pixels[k][c] =
            (guint16) (bytes == 1 ? sample[0] : sample[0] | sample[1] << 8);
      }
    }
    image->black = (gint) frame.yuv.black;
    image->white = (gint) frame.yuv.white;
    image->chroma_range = (gint) frame.yuv.chroma_range;
    image->kr = frame.yuv.kr;
    image->kb = frame.yuv.kb;
    draw_gate (&rig.choices, rig.rand);
    rig.choices.threshold = image->max / 4;
    selected = naive_select (image, NULL, NULL, &rig.choices, &threshold);
    settings = settings_for (&rig.choices);
    job = pxl_engine_submit (rig.engine, &frame, &settings, NULL);
    g_assert_nonnull (job);
    naive_check (selected, threshold, &rig.choices, read_job (job));
  }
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
    check_stream (
        &rig, sizes[i][0], sizes[i][1], set ? DRAW (0, 2) : 2, "local");
    if (sizes[i][0] * sizes[i][1] < 10)
      check_stream (
          &rig, sizes[i][0], sizes[i][1], set ? DRAW (0, 2) : 2, "running");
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
        &rig, DRAW (1, 300), DRAW (1, 100), 1, backgrounds[1 + i % 2]);
}
#endif

static void
add_suite (const gchar *prefix, const gchar *set)
{
#define ADD(size, test) add_test (prefix, size "/" #test, set, test)
  ADD ("small", random_settings_match_the_reference);
  ADD ("small", any_filter_matches_the_reference);
  ADD ("small", odd_backgrounds_match_the_reference);
  ADD ("small", gated_appends_match_the_reference);
  ADD ("small", gated_yuv_matches_the_reference);
  ADD ("large", large_frames_match_the_reference);
  ADD ("large", the_longest_and_smallest_frames_work);
  if (set) {
    ADD ("small", faint_pixels_match_the_reference);
    ADD ("small", values_on_the_limits_are_selected);
    ADD ("small", a_moving_region_matches_the_reference);
    ADD ("small", the_colour_loop_matches_its_definition);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_engines (add_suite);
#ifdef HAVE_OPENCL
  g_test_add_data_func ("/opencl/groups/of_32", GUINT_TO_POINTER (32),
      any_group_size_gives_the_same_lists);
#endif
  return g_test_run ();
}
