/* The model of a scene on every back end and instruction set. Its way from pixels
 * to cells and back is compared with a naive one. What it learns is compared
 * between the engines, and tests/python/test_objects.py judges that by scenes
 * whose truth is known. Paths are as in selection.c. */
#include <math.h>
#include <string.h>

#include "stream.h"

#define ONE_IN(n) (g_rand_int_range (rig->rand, 0, n) == 0)
#define UP_TO(n) ((guint) g_rand_int_range (rig->rand, 0, (gint) (n) + 1))

/* The manual's numbers. A new background tolerates 32 of 255, a vote rises from
 * 144/256 of that to 304/256, and pixels are selected above a cover of 154. */
#define FIRST_TOLERANCE 32.0
#define LEAST_COVER 154
/* The product rounds down at several steps. */
#define COVER_SLACK 4

typedef struct
{
  gint left, top, right, bottom;
  gint size, columns, rows;
} Grid;

static Grid
grid_for (const Rig *rig, const Image *image)
{
  const Choices *choices = &rig->choices;
  Grid grid = { (gint) choices->roi_x, (gint) choices->roi_y,
    (gint) image->width, (gint) image->height,
    (gint) lround (choices->object_size / 8.125), 0, 0 };

  if (choices->roi_width)
    grid.right = MIN (grid.right, grid.left + (gint) choices->roi_width);
  if (choices->roi_height)
    grid.bottom = MIN (grid.bottom, grid.top + (gint) choices->roi_height);
  grid.columns = (grid.right - grid.left + grid.size - 1) / grid.size;
  grid.rows = (grid.bottom - grid.top + grid.size - 1) / grid.size;
  return grid;
}

static gboolean
is_masked (const Rig *rig, gint x, gint y)
{
  return rig->mask && !rig->mask->pixels[(gsize) y * rig->mask->width + x][0];
}

/* Of a grey cell against a black background. */
static gdouble
naive_vote (
    const Rig *rig, const Image *image, const Grid *grid, gint column, gint row)
{
  gdouble sum = 0, misfit;

  for (gint i = 0; i < grid->size * grid->size; i++) {
    gint x = MIN (
        grid->left + column * grid->size + i % grid->size, grid->right - 1);
    gint y =
        MIN (grid->top + row * grid->size + i / grid->size, grid->bottom - 1);

    if (is_masked (rig, x, y))
      return 0;
    sum += image->pixels[(gsize) y * image->width + x][0];
  }
  misfit = 256 * (sum / (grid->size * grid->size) * 255 / image->max) /
      FIRST_TOLERANCE;
  return 255 * CLAMP ((misfit - 144) / (304 - 144), 0, 1);
}

static gdouble
cell_at (const gdouble *cells, const Grid *grid, gint column, gint row)
{
  return cells[CLAMP (row, 0, grid->rows - 1) * grid->columns +
      CLAMP (column, 0, grid->columns - 1)];
}

static gdouble *
naive_covers (const Rig *rig, const Image *image, const Grid *grid)
{
  static const gdouble weights[] = { 0.125, 0.25, 0.25, 0.25, 0.125 };
  gint n = grid->columns * grid->rows;
  g_autofree gdouble *votes = g_new0 (gdouble, n);
  gdouble *covers = g_new0 (gdouble, n);

  for (gint i = 0; i < n; i++)
    votes[i] =
        naive_vote (rig, image, grid, i % grid->columns, i / grid->columns);
  for (gint i = 0; i < n; i++)
    for (gint k = 0; k < 25; k++)
      covers[i] += weights[k % 5] * weights[k / 5] *
          cell_at (votes, grid, i % grid->columns + k % 5 - 2,
              i / grid->columns + k / 5 - 2);
  return covers;
}

static gdouble
naive_cover_of_pixel (const gdouble *covers, const Grid *grid, gint x, gint y)
{
  gdouble u = (x - grid->left + 0.5) / grid->size - 0.5,
          v = (y - grid->top + 0.5) / grid->size - 0.5, cover = 0;

  for (gint row = (gint) floor (v); row <= (gint) floor (v) + 1; row++)
    for (gint column = (gint) floor (u); column <= (gint) floor (u) + 1;
         column++)
      cover += (1 - fabs (u - column)) * (1 - fabs (v - row)) *
          cell_at (covers, grid, column, row);
  return cover;
}

/* Returns how many pixels are selected. */
static guint
check_outlines (const Rig *rig, const Image *image, Answer answer)
{
  Grid grid = grid_for (rig, image);
  g_autofree gdouble *covers = naive_covers (rig, image, &grid);
  const NaivePoint *points = answer.points;
  guint n = 0;

  for (gint y = grid.top; y < grid.bottom; y++) {
    for (gint x = grid.left; x < grid.right; x++) {
      gboolean is_listed =
          n < answer.stored && points[n].x == x && points[n].y == y;
      gdouble cover = is_masked (rig, x, y)
          ? 0
          : naive_cover_of_pixel (covers, &grid, x, y);

      if (is_listed) {
        g_assert_cmpfloat (cover, >, LEAST_COVER);
        g_assert_cmpint (points[n].value, ==, 1);
        n++;
      } else {
        g_assert_cmpfloat (cover, <=, LEAST_COVER + COVER_SLACK);
      }
    }
  }
  g_assert_cmpuint (answer.total, ==, n);
  return n;
}

static void
draw_format_and_region (Rig *rig, guint index, guint width, guint height)
{
  do
    rig->format = &formats[index++ % N_FORMATS];
  while (rig->format->layout.packing);
  rig->choices = DEFAULT_CHOICES;
  rig->choices.threshold = -1;
  rig->choices.compare = "outside";
  rig->choices.background_frames = 0;
  rig->choices.max_points = -1;
  rig->choices.method = "ordered";
  rig->choices.roi_x = ONE_IN (2) ? UP_TO (width / 4) : 0;
  rig->choices.roi_y = ONE_IN (2) ? UP_TO (height / 4) : 0;
  rig->choices.roi_width = ONE_IN (2) ? width - UP_TO (width / 3) : 0;
  rig->choices.roi_height = ONE_IN (2) ? height - UP_TO (height / 3) : 0;
  pxl_engine_forget_previous (rig->engine);
}

/* Its pixels have the @colour, plus up to @roughness. */
static void
paint_disc (Rig *rig, Image *image, gdouble x, gdouble y, gdouble radius,
    const guint *colour, guint roughness)
{
  for (gsize i = 0; i < (gsize) image->width * image->height; i++) {
    gsize column = i % image->width, row = i / image->width;

    if (hypot ((gdouble) column - x, (gdouble) row - y) < radius) {
      guint more = UP_TO (roughness);

      for (guint c = 0; c < 3; c++)
        image->pixels[i][c] =
            (guint16) MIN (colour[c] + more, (guint) image->max);
    }
  }
}

/* Discs of every brightness appear on black. One corner stays white, so that a
 * deep format keeps its range. They are too few to pass for a change of the light
 * or of the scene. */
static void
outlines_match_the_reference (gconstpointer set)
{
  g_auto (Rig) own = { 0 };
  Rig *rig = &own;
  guint n_selected = 0;

  if (!open_rig (rig, set, 0, 60))
    return;
  for (guint i = 0; i < 4 + rounds (40); i++) {
    guint size = 1 + i % 7, width = size * (50 + UP_TO (30)) + UP_TO (6),
          height = size * (40 + UP_TO (9)) + UP_TO (6);
    g_autoptr (Image) image = NULL;
    g_autoptr (Image) mask = NULL;
    g_autoptr (PxlJob) first = NULL;
    g_autoptr (PxlJob) second = NULL;

    draw_format_and_region (rig, i, width, height);
    rig->choices.object_size = 8 * size;
    image = image_for (rig->format, width, height);
    rig->mask = mask = ONE_IN (3) && image->max == 255
        ? image_draw_mask (image, rig->rand)
        : NULL;
    for (guint k = 0; k < size * size; k++)
      image_light (image, rig->choices.roi_x + k % size,
          rig->choices.roi_y + k / size, image->max);
    first = submit_image (rig, image);
    g_assert_true (first->no_reference);
    g_assert_cmpuint (read_job (first).total, ==, 0);

    for (guint k = 0; k < 5; k++) {
      guint grey =
          (guint) image->max / 12 + UP_TO (image->max / (k % 2 ? 16 : 2));

      paint_disc (rig, image,
          rig->choices.roi_x + 10.0 * size + UP_TO (width * 2 / 3),
          UP_TO (height), size * (2 + UP_TO (4)), (guint[]){ grey, grey, grey },
          (guint) image->max / 16);
    }
    second = submit_image (rig, image);
    for (guint k = 0; k < size * size; k++)
      image_light (image, rig->choices.roi_x + k % size,
          rig->choices.roi_y + k / size, 0);
    n_selected += check_outlines (rig, image, read_job (second));
  }
  g_assert_cmpuint (n_selected, >, 500);
  rig->mask = NULL;
}

#define N_MOVERS 4

typedef struct
{
  gdouble x, y, dx, dy, radius;
  guint colour[3], start, stop;
} Mover;

/* Some are there from the start and leave a ghost, and some come to a stop. */
static Mover
draw_mover (Rig *rig, const Image *scene)
{
  guint max = (guint) scene->max;

  return (Mover){ UP_TO (scene->width), UP_TO (scene->height), UP_TO (12) - 6.0,
    UP_TO (8) - 4.0, 3 + UP_TO (scene->height / 5),
    { UP_TO (max), UP_TO (max), UP_TO (max) }, UP_TO (6), 8 + UP_TO (30) };
}

static Image *
film (Rig *rig, const Image *scene, const Mover *movers, guint frame,
    gdouble exposure)
{
  Image *image = image_shoot (scene, rig->rand, exposure, scene->max / 40);

  for (const Mover *mover = movers; mover < movers + N_MOVERS; mover++) {
    guint time = CLAMP (frame, mover->start, mover->stop) - mover->start;

    paint_disc (rig, image, mover->x + mover->dx * time,
        mover->y + mover->dy * time, mover->radius, mover->colour, 0);
  }
  return image;
}

static void
draw_model_settings (Rig *rig, const Image *scene)
{
  Choices *choices = &rig->choices;

  choices->object_size = ONE_IN (8) ? 1 + UP_TO (511) : 1 + UP_TO (36);
  choices->sigma = ONE_IN (3) ? 1 + UP_TO (ONE_IN (4) ? 999 : 8) : 5;
  choices->threshold = ONE_IN (4) ? (gint) UP_TO (scene->max / 8) : -1;
  choices->compare = ONE_IN (4) ? compares[UP_TO (1)] : "outside";
  choices->background_frames = ONE_IN (4) ? 1 + UP_TO (9) : 0;
  choices->channel =
      scene->rgb && ONE_IN (4) ? channels[ONE_IN (2) ? UP_TO (5) : 7] : "max";
  choices->close_radius = UP_TO (2);
}

/* Returns how many pixels were selected in all. */
static guint
compare_streams (Rig *rig, PxlEngine *other, guint index, guint width,
    guint height, guint n_frames)
{
  g_autoptr (Image) scene = NULL;
  g_autoptr (Image) mask = NULL;
  Mover movers[N_MOVERS];
  gdouble dimness = ONE_IN (4) ? 0.05 : 1, exposure = 1;
  guint n_selected = 0;

  draw_format_and_region (rig, index, width, height);
  pxl_engine_forget_previous (other);
  scene = image_for (rig->format, width, height);
  image_paint_slope (scene, rig->rand);
  rig->mask = mask = ONE_IN (4) ? image_draw_mask (scene, rig->rand) : NULL;
  draw_model_settings (rig, scene);
  for (guint i = 0; i < N_MOVERS; i++)
    movers[i] = draw_mover (rig, scene);
  for (guint frame = 0; frame < n_frames; frame++) {
    g_autoptr (Image) image =
        film (rig, scene, movers, frame, dimness * exposure);
    Rig twin = *rig;
    g_autoptr (PxlJob) job = submit_image (rig, image);
    g_autoptr (PxlJob) right = NULL;
    Answer found = read_job (job), wanted;

    twin.engine = other;
    wanted = read_job (right = submit_image (&twin, image));
    g_assert_cmpmem (found.points, found.stored * sizeof (NaivePoint),
        wanted.points, wanted.stored * sizeof (NaivePoint));
    g_assert_cmpuint (found.total, ==, wanted.total);
    n_selected += found.total;
    if (ONE_IN (6))
      exposure = ONE_IN (6) ? 0.02 : g_rand_double_range (rig->rand, 0.5, 1.5);
  }
  rig->mask = NULL;
  return n_selected;
}

static void
compare_with_cpu (
    const gchar *set, guint group_size, guint n_streams, guint scale)
{
  g_autoptr (PxlEngine) other = open_engine ("0", 0);
  g_auto (Rig) rig = { 0 };
  guint n_selected = 0;

  if (!open_rig (&rig, set, group_size, 61 + scale))
    return;
  for (guint i = 0; i < n_streams; i++)
    n_selected += compare_streams (&rig, other, i + (scale > 1),
        scale * DRAW (40, 130), scale * DRAW (30, 80), scale > 1 ? 12 : 24);
  g_assert_cmpuint (n_selected, >, 1000);
}

static void
the_engines_learn_alike (gconstpointer set)
{
  compare_with_cpu (set, 0, 2 + rounds (28), 1);
}

/* Large enough for several threads, and for many zones. */
static void
large_frames_are_learnt_alike (gconstpointer set)
{
  compare_with_cpu (set, 0, 1 + rounds (1), 9);
}

static void
the_longest_and_smallest_frames_work (gconstpointer set)
{
  const guint sizes[][2] = { { 1, 1 }, { 2, 1 }, { 1, 2 }, { 3, 3 },
    { 65535, 1 }, { 1, 65535 } };
  g_autoptr (PxlEngine) other = open_engine ("0", 0);
  g_auto (Rig) rig = { 0 };

  if (!open_rig (&rig, set, 0, 62))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    compare_streams (&rig, other, i, sizes[i][0], sizes[i][1], 5);
}

#ifdef HAVE_OPENCL
static void
any_group_size_learns_alike (gconstpointer group_size)
{
  compare_with_cpu (NULL, GPOINTER_TO_UINT (group_size), 4, 1);
}
#endif

static void
add_suite (const gchar *prefix, const gchar *set)
{
#define ADD(size, test) add_test (prefix, size "/" #test, set, test)
  ADD ("small", the_engines_learn_alike);
  ADD ("large", outlines_match_the_reference);
  ADD ("large", large_frames_are_learnt_alike);
  ADD ("large", the_longest_and_smallest_frames_work);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_engines (add_suite);
#ifdef HAVE_OPENCL
  g_test_add_data_func ("/opencl/groups/of_32", GUINT_TO_POINTER (32),
      any_group_size_learns_alike);
#endif
  return g_test_run ();
}
