/* The CPU's blobs against the naive reference, and a device's against the
 * CPU's, byte for byte. Paths are /cpu/<instruction set>/... and
 * /opencl/... */
#include <stdlib.h>
#include <string.h>

#include "blob-shape.h"
#include "blobs/cpu.h"
#include "engines.h"
#include "naive-blobs.h"
#ifdef HAVE_OPENCL
#include "blobs/opencl.h"
#endif

typedef struct
{
  /* NULL for OpenCL. */
  const PxlInstructionSet *set;
  gboolean as_basic_device;
  guint group_size;
} Variant;

typedef struct
{
  PxlEngine *engine;
  PxlCpuLabeller *on_host;
#ifdef HAVE_OPENCL
  PxlDeviceLabeller *on_device;
#endif
  GRand *rand;
  Choices choices;
  BlobChoices wanted;
  gint max_blobs;
  gboolean draw_caps;
} Rig;

static void
clear_rig (Rig *rig)
{
#ifdef HAVE_OPENCL
  g_clear_pointer (&rig->on_device, pxl_device_labeller_close);
#endif
  g_clear_pointer (&rig->on_host, pxl_cpu_labeller_free);
  g_clear_pointer (&rig->engine, pxl_engine_free);
  g_clear_pointer (&rig->rand, g_rand_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, clear_rig)

/* FALSE: the test is skipped. */
static gboolean
open_rig (Rig *rig, const Variant *variant, guint seed)
{
  *rig = (Rig){ .engine =
                    open_engine (variant->set ? variant->set->name : NULL, 0),
    .on_host = pxl_cpu_labeller_new (variant->set),
    .rand = seeded_rand (seed),
    .choices = DEFAULT_CHOICES,
    .wanted = { .weight = "auto", .connectivity = 8 },
    .max_blobs = -1 };
  rig->choices.max_points = -1;
#ifdef HAVE_OPENCL
  if (rig->engine && !variant->set) {
    rig->on_device = pxl_device_labeller_new (
        get_device (), variant->group_size, variant->as_basic_device, NULL);
    g_assert_nonnull (rig->on_device);
  }
#endif
  return rig->engine != NULL;
}

static PxlJob *
select_points (Rig *rig, const Image *image)
{
  gsize n = (gsize) image->width * image->height;
  g_autofree guint16 *samples = g_new (guint16, n);
  PxlShape shape = { { { PXL_PACKING_SAMPLES, 2, 2, 0, 0, 65535, 0 },
                         .n_planes = 1 },
    image->width, image->height };
  PxlFrame frame = { shape,
    .planes = { { .data = (guint8 *) samples,
        .stride_bytes = 2 * (gsize) image->width } } };
  PxlSettings settings = settings_for (&rig->choices);
  g_autoptr (GError) error = NULL;
  PxlJob *job;

  for (gsize i = 0; i < n; i++)
    samples[i] = image->pixels[i][0];
  job = pxl_engine_submit (rig->engine, &frame, &settings, &error);
  g_assert_no_error (error);
  return job;
}

static PxlBlobRules
rules_for (const Rig *rig, const Image *image, const PxlJob *list)
{
  const BlobChoices *wanted = &rig->wanted;
  PxlBlobSettings settings = { index_of (weights, wanted->weight),
    wanted->connectivity, wanted->split, wanted->split_depth,
    wanted->split_extra_noise, wanted->split_share, wanted->min_area,
    wanted->max_area, wanted->max_elongation, wanted->min_fill,
    rig->max_blobs };

  return pxl_blob_rules_make (
      &settings, image->width, image->height, &list->criterion);
}

static void
check_device (Rig *rig, PxlJob *list, const PxlBlobRules *rules,
    gboolean list_overflowed, const PxlHeader *right_counts,
    const PxlBlob *right)
{
#ifdef HAVE_OPENCL
  g_autoptr (GError) error = NULL;
  g_autoptr (PxlJob) job = NULL;
  g_autofree PxlBlob *blobs = NULL;
  PxlDeviceList on_device;
  const PxlHeader *counts;
  if (!rig->on_device)
    return;
  on_device = pxl_device_job_get_list (list->methods->get_device_job (list));
  if (rules->split && !on_device.device->has_wide_atomics)
    return;
  job = pxl_device_labeller_submit (rig->on_device, &on_device, rules, &error);
  g_assert_no_error (error);
  counts = pxl_job_read_header (job, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (counts->total, ==, right_counts->total);
  g_assert_cmpuint (counts->stored, ==, right_counts->stored);
  g_assert_true (
      pxl_device_labeller_read_blobs (job, list_overflowed, &blobs, NULL));
  g_assert_cmpmem (blobs, counts->stored * sizeof *blobs, right,
      counts->stored * sizeof *right);
#endif
}

/* The reference is given the points that the list stored, which are any of the
 * selected ones if it overflowed. Returns the count of the blobs. */
static guint
check_image (Rig *rig, const Image *image)
{
  g_autoptr (PxlJob) list = select_points (rig, image);
  const PxlHeader *header = pxl_job_read_header (list, NULL);
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (NaivePoint));
  g_autofree gchar *text = describe_choices (&rig->choices);
  g_autofree PxlBlob *blobs = NULL;
  g_autoptr (GArray) right = NULL;
  g_autofree gint *noise_by_pixel = NULL;
  const PxlPoint *points;
  const guint32 *noise;
  PxlBlobRules rules;
  PxlHeader counts;

  g_debug ("%ux%u %s weight=%s connectivity=%d", image->width, image->height,
      text, rig->wanted.weight, rig->wanted.connectivity);
  g_assert_true (pxl_job_read_points (list, &points, NULL));
  g_assert_true (pxl_job_read_noise (list, &noise, NULL));
  rig->wanted.noise = noise_by_pixel =
      noise ? g_new (gint, (gsize) image->width * image->height) : NULL;
  for (guint i = 0; noise && i < header->stored; i++)
    noise_by_pixel[points[i].y * image->width + points[i].x] = (gint) noise[i];
  g_array_append_vals (sorted, points, header->stored);
  g_array_sort (sorted, by_position);
  right = naive_blobs (sorted, image->width, image->height, &rig->choices,
      header->threshold, &rig->wanted);
  if (rig->draw_caps)
    rig->max_blobs = draw_cap (rig->rand, right->len) % (PXL_MAX_BLOBS - 1);
  rules = rules_for (rig, image, list);

  g_assert_true (pxl_cpu_labeller_run (
      rig->on_host, header, points, noise, &rules, &counts, &blobs, NULL));
  g_assert_cmpuint (counts.total, ==, right->len);
  g_assert_cmpuint (
      counts.stored, ==, MIN (right->len, (guint) rig->max_blobs));
  naive_check_blobs (right, blobs, counts.stored, image->width, image->height,
      header->total > header->stored);
  check_device (
      rig, list, &rules, header->total > header->stored, &counts, blobs);
  return counts.total;
}

#define DRAW(low, high) ((guint) g_rand_int_range (rig.rand, low, (high) + 1))

static void
random_lists (gconstpointer variant)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 20))
    return;
  rig.draw_caps = TRUE;
  for (guint i = 0; i < rounds (300); i++) {
    guint width = DRAW (0, 3) ? DRAW (1, 100) : DRAW (1000, 2100);
    g_autoptr (Image) image = image_new (
        width, DRAW (1, 1 + 4000 / (gint) (width + 50)), 65535, FALSE);

    image_scatter (
        image, rig.rand, g_rand_double (rig.rand), DRAW (0, 1) ? 0 : 2);
    draw_numbers (&rig.choices, rig.rand, image);
    rig.choices.smooth = DRAW (0, 1);
    rig.choices.background = backgrounds[rig.choices.smooth && DRAW (0, 2)];
    draw_q8_numbers (&rig.choices, rig.rand, image);
    draw_blob_choices (&rig.wanted, rig.rand);
    /* Half of the lists are cut at the middle, which gives the most blobs. */
    if (DRAW (0, 1) && g_str_equal (rig.choices.background, "none"))
      rig.choices.threshold = 32767;
    rig.choices.max_points = DRAW (0, 3) ? 8192 : (gint) DRAW (0, 1000);
    check_image (&rig, image);
  }
}

/* With thousands of blobs a device leaves the sorting to the host, and with
 * tens of thousands the CPU ranks them before it measures any. */
static void
noisy_frames (gconstpointer variant)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 24))
    return;
  rig.draw_caps = TRUE;
  rig.choices.threshold = 32767;
  for (guint i = 0; i < 6 + rounds (18); i++) {
    g_autoptr (Image) image =
        image_new (640, i % 2 ? 400 : DRAW (10, 150), 65535, FALSE);

    image_scatter (image, rig.rand, 0.16, DRAW (0, 1) ? 0 : 2);
    draw_blob_choices (&rig.wanted, rig.rand);
    check_image (&rig, image);
  }
}

typedef gboolean (*Shape) (guint x, guint y, guint width, guint height);

static gboolean
white (guint x, guint y, guint width, guint height)
{
  return TRUE;
}

static gboolean
checkerboard (guint x, guint y, guint width, guint height)
{
  return (x + y) % 2 == 0;
}

/* Its teeth are joined only by the last row. */
static gboolean
comb (guint x, guint y, guint width, guint height)
{
  return x % 2 == 0 || y == height - 1;
}

/* Rings, each of which is cut below its first pixel and led on to the next. */
static gboolean
spiral (guint x, guint y, guint width, guint height)
{
  guint ring = MIN (MIN (x, width - 1 - x), MIN (y, height - 1 - y));

  return (ring % 2 == 0) != (y == x + 1 && 2 * y < MIN (width, height));
}

static Image *
paint (Shape shape, guint width, guint height, GRand *rand)
{
  Image *image = image_new (width, height, 65535, FALSE);

  for (guint y = 0; y < height; y++)
    for (guint x = 0; x < width; x++)
      if (shape (x, y, width, height))
        image_light (image, x, y, g_rand_int_range (rand, 65530, 65536));
  return image;
}

static void
check_hard_shapes (const Variant *variant, guint width, guint height)
{
  const Shape shapes[] = { white, checkerboard, comb, spiral };
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 21))
    return;
  for (guint i = 0; i < 2 * G_N_ELEMENTS (shapes); i++) {
    g_autoptr (Image) image = paint (shapes[i / 2], width, height, rig.rand);
    gboolean falls_apart = i % 2 && shapes[i / 2] == checkerboard;

    rig.wanted.connectivity = i % 2 ? 4 : 8;
    rig.choices.method = methods[i % 3];
    g_assert_cmpuint (check_image (&rig, image), ==,
        falls_apart ? (width * height + 1) / 2 : 1);
    /* Their noise makes one blob of many basins, which the split has to sort
     * out. */
    rig.wanted.split = TRUE;
    rig.wanted.split_depth = 1 + i % 3;
    if (i == 0 || (width * height < 200000 && i < rounds (8)))
      check_image (&rig, image);
    rig.wanted.split = FALSE;
  }
}

static void
small_hard_shapes (gconstpointer variant)
{
  check_hard_shapes (variant, 69, 21);
}

/* The checkerboard has more blobs than a device's first output has room for. */
static void
large_hard_shapes (gconstpointer variant)
{
  check_hard_shapes (variant, 1100, 1 + 4 * rounds (100));
  check_hard_shapes (variant, 65535, 5);
}

/* Weights of 2^31 at distances of 2^16 take the second moments past 64 bits. */
static void
the_largest_weights_and_distances (gconstpointer variant)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 22))
    return;
  rig.wanted.weight = "excess";
  for (guint i = 0; i < 4; i++) {
    g_autoptr (Image) image =
        paint (comb, i % 2 ? 65535 : 3, i % 2 ? 3 : 65535, rig.rand);

    rig.choices.compare = i / 2 ? "above" : "below";
    rig.choices.threshold = i / 2 ? G_MININT : G_MAXINT;
    rig.wanted.max_elongation = 21850;
    g_assert_cmpuint (check_image (&rig, image), ==, 1);
    rig.wanted.max_elongation = 21840;
    g_assert_cmpuint (check_image (&rig, image), ==, 0);
  }
}

/* The heaviest points that the CPU's vectors take, at the edge of their
 * reach. */
static void
the_largest_sums_of_a_vector (gconstpointer variant)
{
  g_autoptr (Image) image = image_new (39, 70, 65535, FALSE);
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 26))
    return;
  image_scatter (image, rig.rand, 1, 1);
  rig.choices.threshold = -65535;
  rig.wanted.weight = "excess";
  g_assert_cmpuint (check_image (&rig, image), ==, 1);
}

/* With AVX-512 a lane takes a whole run, up to some length and distance from
 * its blob's first pixel. These bands lean out of that reach on either side,
 * and have the heaviest points that a lane takes, bright or dark, of 16 bits or
 * 8. */
static void
bands_that_lean_out_of_reach (gconstpointer variant)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 27))
    return;
  for (guint i = 0; i < 2 * 2 * 4 * 2; i++) {
    g_autoptr (Image) image = image_new (200, 70, 65535, FALSE);
    guint length = (guint[]){ 1, 15, 16, 17 }[i / 4 % 4];
    gint white = i < 16 ? 65535 : 255;
    gboolean is_dark = i % 2, leans_left = i / 2 % 2;

    for (guint y = 0; y < 70; y++)
      for (guint x = 0, left = leans_left ? 90 - y : 90 + y; x < 200; x++)
        image_light (image, x, y,
            ((x - left < length) != is_dark ? white : 0) ^ (gint) DRAW (0, 1));
    rig.choices.compare = is_dark ? "below" : "above";
    rig.choices.threshold = is_dark ? white - 1 : 1;
    g_assert_cmpuint (check_image (&rig, image), ==, 1);
  }
}

/* Rows of very different numbers of runs, so that the runs above sixteen others
 * lie now among those and now far apart. */
static void
rows_of_changing_density (gconstpointer variant)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 28))
    return;
  rig.choices.threshold = 99;
  for (guint i = 0; i < rounds (60); i++) {
    g_autoptr (Image) image = image_new (DRAW (1, 400), 60, 65535, FALSE);

    for (guint y = 0; y < image->height; y++) {
      guint end = DRAW (0, 1) ? image->width : DRAW (0, 8),
            percent = DRAW (0, 100);

      for (guint x = 0; x < MIN (end, image->width); x++)
        if (DRAW (0, 99) < percent)
          image_light (image, x, y, (gint) DRAW (100, i % 2 ? 255 : 65535));
    }
    rig.wanted.connectivity = DRAW (0, 1) ? 4 : 8;
    check_image (&rig, image);
  }
}

/* Values below 0 do not fit the 16 bits that the CPU's lanes have for them. */
static void
signed_differences (gconstpointer variant)
{
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 29))
    return;
  rig.choices.reference = "previous";
  rig.choices.difference = "signed";
  rig.choices.compare = "outside";
  rig.choices.threshold = -20000;
  rig.choices.threshold_high = 20000;
  for (guint i = 0; i < 3; i++) {
    g_autoptr (Image) image = image_new (90, 40, 65535, FALSE);

    image_scatter (image, rig.rand, 0.1, 0);
    g_assert_cmpint (check_image (&rig, image) > 100, ==, i > 0);
  }
}

/* No list should name a pixel twice, but the loops must not depend on that. */
static void
repeated_points_are_all_counted (gconstpointer variant)
{
  g_autoptr (PxlCpuLabeller) labeller =
      pxl_cpu_labeller_new (((const Variant *) variant)->set);
  PxlBlobRules rules = pxl_blob_rules_make (
      &(PxlBlobSettings){ .connectivity = 8, .max_blobs = -1 }, 10, 30,
      &(PxlCriterion){ 0 });
  g_autofree PxlBlob *blobs = NULL;
  PxlPoint points[600];
  PxlHeader counts;

  for (guint i = 0; i < 600; i++)
    points[i] = (PxlPoint){ (guint16) (i % 10), (guint16) (i / 10 % 30), 7 };
  g_assert_true (pxl_cpu_labeller_run (labeller, &(PxlHeader){ 600, 600, 0, 0 },
      points, NULL, &rules, &counts, &blobs, NULL));
  g_assert_cmpuint (counts.total, ==, 1);
  g_assert_cmpuint (blobs->sum, ==, 7 * 600);
  g_assert_cmpfloat (blobs->x, ==, 4.5);
  g_assert_cmpfloat (blobs->y, ==, 14.5);
}

/* A checkerboard of equal values leaves only the first pixel to rank by. */
static void
ties_at_the_cap_go_to_the_first (gconstpointer variant)
{
  g_autoptr (Image) image = image_new (300, 5, 65535, FALSE);
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, variant, 23))
    return;
  for (guint i = 0; i < 300 * 5; i++)
    image->pixels[i][0] = checkerboard (i % 300, i / 300, 0, 0) ? 200 : 0;
  rig.wanted.connectivity = 4;
  for (rig.max_blobs = 1; rig.max_blobs < 750; rig.max_blobs += 187)
    g_assert_cmpuint (check_image (&rig, image), ==, 750);
}

static void
angles_are_those_of_atan2 (void)
{

  g_autoptr (GRand) rand = seeded_rand (25);

  for (gint y = -1; y <= 1; y++)
    for (gint x = -1; x <= 1; x++)
      g_assert_cmpfloat (pxl_angle_of (y, x), ==, atan2 (y, x));
  for (guint i = 0; i < rounds (1000000); i++) {
    gdouble y = ldexp (g_rand_double_range (rand, -1, 1), (gint) (i % 16) - 8);
    gdouble x = g_rand_double_range (rand, -1, 1), right = atan2 (y, x);

    g_assert_cmpfloat (fabs (pxl_angle_of (y, x) / right - 1), <, 1e-15);
  }
}

static void
add_suite (const gchar *prefix, const Variant *variant)
{
#define ADD(size, test) add_test (prefix, size "/" #test, variant, test)
  ADD ("small", random_lists);
  ADD ("small", small_hard_shapes);
  ADD ("small", ties_at_the_cap_go_to_the_first);
  ADD ("large", the_largest_sums_of_a_vector);
  ADD ("large", bands_that_lean_out_of_reach);
  ADD ("large", rows_of_changing_density);
  ADD ("large", signed_differences);
  ADD ("large", noisy_frames);
  ADD ("large", large_hard_shapes);
  ADD ("large", the_largest_weights_and_distances);
}

int
main (int argc, char **argv)
{
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS];
  Variant on_host[PXL_MAX_INSTRUCTION_SETS];
  guint n_sets = pxl_instruction_sets_list (sets);

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cpu/angles_are_those_of_atan2", angles_are_those_of_atan2);
  for (guint i = 0; i < n_sets; i++) {
    g_autofree gchar *prefix = g_strconcat ("/cpu/", sets[i].name, NULL);

    on_host[i] = (Variant){ .set = &sets[i] };
    add_suite (prefix, &on_host[i]);
    add_test (prefix, "repeated_points_are_all_counted", &on_host[i],
        repeated_points_are_all_counted);
  }
#ifdef HAVE_OPENCL
  add_suite ("/opencl/usual", &(Variant){ 0 });
  add_suite ("/opencl/basic_in_groups_of_32", &(Variant){ NULL, TRUE, 32 });
#endif
  return g_test_run ();
}
