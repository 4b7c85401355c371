/* The fast parts of a fit: the grid of boxes and the groups against looking at
 * every pair, and each instruction set's loop against the truth and the others. */
#include <math.h>
#include <string.h>

#include "cpu/instruction-sets.h"
#include "image.h"
#include "measure/groups.h"

#define WIDTH 200
#define HEIGHT 120

/* Edges are multiples of an eighth, so that boxes often just touch. */
static PxlBox
draw_box (GRand *rand)
{
  gint most = g_rand_int (rand) % 16 ? 64 : 2000;

  return pxl_box_about (g_rand_int_range (rand, -80, 8 * WIDTH + 80) / 8.0,
      g_rand_int_range (rand, -80, 8 * HEIGHT + 80) / 8.0,
      g_rand_int_range (rand, 0, most) / 8.0);
}

static void
the_grid_finds_what_overlaps (void)
{
  g_autoptr (GRand) rand = seeded_rand (1);

  for (guint round = 0; round < rounds (100); round++) {
    guint n = g_rand_int (rand) % 400;
    g_autofree PxlBox *boxes = g_new0 (PxlBox, n + 1);
    g_autoptr (PxlBoxGrid) grid = NULL;

    for (guint i = 0; i < n; i++)
      boxes[i] = draw_box (rand);
    grid = pxl_box_grid_new (
        g_memdup2 (boxes, (n + 1) * sizeof *boxes), n, WIDTH, HEIGHT);
    for (guint query = 0; query < 30; query++) {
      g_autofree guint *times_found = g_new0 (guint, n + 1);
      PxlBox box = draw_box (rand);
      guint n_found;
      const guint *found = pxl_box_grid_find (grid, box, &n_found);

      for (guint i = 0; i < n_found; i++)
        times_found[found[i]]++;
      for (guint i = 0; i < n; i++)
        g_assert_cmpuint (times_found[i], ==,
            boxes[i].left <= box.right && box.left <= boxes[i].right &&
                boxes[i].top <= box.bottom && box.top <= boxes[i].bottom);
    }
  }
}

static gboolean
do_overlap (const PxlSpot *first, const PxlSpot *second)
{
  const PxlGaussian *a = &first->fit.value, *b = &second->fit.value;

  return !first->is_dropped && !second->is_dropped &&
      hypot (a->x - b->x, a->y - b->y) < 2.5 * (a->sigma + b->sigma);
}

/* Gives each spot the lowest index among those that overlaps link it to. */
static guint *
name_clusters (const PxlSpot *spots, guint n)
{
  guint *names = g_new0 (guint, n);
  gboolean has_changed = TRUE;

  for (guint i = 0; i < n; i++)
    names[i] = i;
  while (has_changed) {
    has_changed = FALSE;
    for (guint i = 0; i < n; i++)
      for (guint k = 0; k < n; k++)
        if (names[k] < names[i] && do_overlap (&spots[i], &spots[k])) {
          names[i] = names[k];
          has_changed = TRUE;
        }
  }
  return names;
}

/* For each spot, 1 plus the lowest index in its group, or 0 if it has none. */
static guint *
name_groups (const PxlField *field, guint step)
{
  g_autoptr (PxlBoxGrid) grid = pxl_field_make_grid (field);
  g_autoptr (GArray) wanted = pxl_field_pick (field, NULL, step);
  g_autoptr (GArray) groups =
      pxl_groups_make (field, grid, wanted, PXL_MAX_FREE_WIDTHS);
  guint *names = g_new0 (guint, field->spots->len);

  for (guint i = 0; i < groups->len; i++) {
    const PxlGroup *group = &g_array_index (groups, PxlGroup, i);
    guint lowest = G_MAXUINT;

    g_assert_cmpuint (group->n_members, <=, PXL_MAX_FREE_WIDTHS);
    for (guint k = 0; k < group->n_members; k++)
      lowest = MIN (lowest, group->members[k]);
    for (guint k = 0; k < group->n_members; k++) {
      g_assert_cmpuint (names[group->members[k]], ==, 0);
      names[group->members[k]] = lowest + 1;
    }
  }
  return names;
}

/* Three of these spots in a row always fit into one window. */
static void
groups_are_the_clusters_whichever_spots_are_asked_for (void)
{
  g_autoptr (GRand) rand = seeded_rand (2);

  for (guint round = 0; round < rounds (60); round++) {
    guint n = 1 + g_rand_int (rand) % 400;
    g_autoptr (GArray) array =
        g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PxlSpot)), n);
    PxlSpot *spots = (PxlSpot *) array->data;
    PxlField field = { .spots = array,
      .frame = &(PxlHeldFrame){ .width = WIDTH, .height = HEIGHT } };
    g_autofree guint *clusters = NULL, *all = NULL, *some = NULL;
    g_autofree guint *sizes = g_new0 (guint, n);

    for (guint i = 0; i < n; i++) {
      spots[i].fit.value = (PxlGaussian){ g_rand_double (rand) * WIDTH,
        g_rand_double (rand) * HEIGHT, 1,
        g_rand_double_range (rand, 0.7, 1.5) };
      spots[i].is_dropped = g_rand_int (rand) % 10 == 0;
    }
    clusters = name_clusters (spots, n);
    all = name_groups (&field, 1);
    some = name_groups (&field, 7);
    for (guint i = 0; i < n; i++)
      sizes[clusters[i]]++;
    for (guint i = 0; i < n; i++) {
      g_assert_cmpint (all[i] == 0, ==, spots[i].is_dropped);
      if (all[i] > 0)
        g_assert_cmpuint (clusters[all[i] - 1], ==, clusters[i]);
      if (all[i] > 0 && sizes[clusters[i]] <= 3)
        g_assert_cmpuint (all[i] - 1, ==, clusters[i]);
      if (i % 7 == 0 || some[i] > 0)
        g_assert_cmpuint (some[i], ==, all[i]);
    }
  }
}

static void
paint (gfloat *values, const PxlGaussian *spots, guint n, gdouble sky)
{
  for (guint y = 0; y < HEIGHT; y++)
    for (guint x = 0; x < WIDTH; x++) {
      gdouble light = sky;

      for (guint i = 0; i < n && x < 64 && y < 64; i++)
        light += spots[i].flux *
            share_of_pixel (x - spots[i].x, spots[i].sigma) *
            share_of_pixel (y - spots[i].y, spots[i].sigma);
      values[y * WIDTH + x] = (gfloat) light;
    }
}

/* The frames have no noise, so the least squares lie at the truth. A fit stops
 * within a small part of its standard error from there. */
static void
every_loop_finds_the_truth_with_the_same_bits (void)
{
  g_autoptr (GRand) rand = seeded_rand (3);
  g_autofree gfloat *values = g_new (gfloat, (gsize) WIDTH * HEIGHT);
  const PxlMeasureParams params = { WIDTH, HEIGHT, 1, .saturation = 1e9F };
  PxlInstructionSet sets[PXL_MAX_INSTRUCTION_SETS];
  guint n_sets = pxl_instruction_sets_list (sets);

  for (guint round = 0; round < rounds (150); round++) {
    guint n = 1 + round % PXL_MAX_FREE_WIDTHS, bin = 1 + round / 6 % 2;
    PxlFitTask asked = { .left = g_rand_int_range (rand, -2, 2),
      .top = g_rand_int_range (rand, -2, 2),
      .n_columns = g_rand_int_range (rand, 24, PXL_MAX_WINDOW + 1),
      .n_rows = g_rand_int_range (rand, 18, PXL_MAX_WINDOW + 1),
      .bin = bin,
      .n_free = n - (n > 1 && g_rand_boolean (rand)),
      .flags = PXL_FIT_IS_FRESH | PXL_FIT_WIDTHS | PXL_FIT_WITH_GAIN |
          PXL_FIT_WITH_DOUBTS,
      .level = 97,
      .sky_variance = 100,
      .inverse_gain = 1,
      .least_sigma = 0.3,
      .most_sigma = 6 };
    PxlGaussian truth[PXL_MAX_FREE_WIDTHS];
    PxlFitSpot guesses[PXL_MAX_FREE_WIDTHS] = { 0 }, first[PXL_MAX_FREE_WIDTHS];

    asked.n_fixed = n - asked.n_free;
    for (guint i = 0; i < n; i++) {
      guint column = i % 3, row = i / 3;

      guesses[i].value = truth[i] =
          (PxlGaussian){ bin * (5 + 6 * column + g_rand_double (rand)),
            bin * (5 + 6 * row + g_rand_double (rand)),
            g_rand_double_range (rand, 5000, 20000),
            bin * g_rand_double_range (rand, 1, 1.5) };
      if (i < asked.n_free)
        guesses[i].value = (PxlGaussian){ truth[i].x + 0.3, truth[i].y - 0.2,
          0.7 * truth[i].flux, 1.25 * bin };
    }
    paint (values, truth, n, 100);
    for (guint s = 0; s < n_sets; s++) {
      PxlFitTask task = asked;
      PxlFitSpot spots[PXL_MAX_FREE_WIDTHS];

      memcpy (spots, guesses, sizeof spots);
      sets[s].fit (&params, values, &task, 1, spots);
      if (s == 0)
        memcpy (first, spots, sizeof spots);
      g_assert_cmpmem (spots, sizeof spots, first, sizeof first);
      g_assert_cmpfloat_with_epsilon (task.sky, 3, 0.1);
      for (guint i = 0; i < asked.n_free; i++) {
        const PxlGaussian *found = &spots[i].value, *error = &spots[i].error;

        g_assert_cmpfloat (error->x, <, 0.2);
        g_assert_cmpfloat_with_epsilon (found->x, truth[i].x, error->x / 10);
        g_assert_cmpfloat_with_epsilon (found->y, truth[i].y, error->y / 10);
        g_assert_cmpfloat_with_epsilon (
            found->flux, truth[i].flux, error->flux / 10);
        g_assert_cmpfloat_with_epsilon (
            found->sigma, truth[i].sigma, error->sigma / 10);
      }
    }
  }
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (the_grid_finds_what_overlaps);
  ADD (groups_are_the_clusters_whichever_spots_are_asked_for);
  ADD (every_loop_finds_the_truth_with_the_same_bits);
  return g_test_run ();
}
