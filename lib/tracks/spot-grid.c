#include "spot-grid.h"

#include <math.h>
#include <string.h>

#include "types.h"

/* A search goes to the tree rather than look at more rows and spots. */
#define MAX_GRID_WORK 128
/* In pixels. It keeps rounding from hiding a spot on a square's very edge. */
#define MARGIN 1e-6

/* A first look takes so many spots from each of two rows of cells. */
#define GLANCED_SPOTS 4
/* It may run past the last spot, so that many lie after it, infinitely far
 * off. */
#define N_FAR_SPOTS (2u * GLANCED_SPOTS)

/* Places outside the grid belong to its nearest cell. */
static inline guint
cell_along (const PxlSpotGrid *grid, gdouble offset, guint n_cells)
{
  gdouble cell = offset * grid->cells_per_pixel, last = (gint) n_cells - 1;

  cell = cell > 0 ? cell : 0;
  return (guint) (gint) (cell < last ? cell : last);
}

static inline guint
column_of (const PxlSpotGrid *grid, gdouble x)
{
  return cell_along (grid, x - grid->bounds.least.x, grid->n_columns);
}

static inline guint
row_of (const PxlSpotGrid *grid, gdouble y)
{
  return cell_along (grid, y - grid->bounds.least.y, grid->n_rows);
}

static inline guint
cell_of (const PxlSpotGrid *grid, const PxlPlace *place)
{
  return row_of (grid, place->y) * grid->n_columns + column_of (grid, place->x);
}

/* There are never more than about five cells for each spot, even if all the
 * spots lie on one line. */
static void
choose_cells (PxlSpotGrid *grid)
{
  PxlBounds box = grid->bounds = pxl_bounds_of (grid->spots, grid->n_spots);
  gdouble width = box.most.x - box.least.x + 1,
          height = box.most.y - box.least.y + 1;

  grid->cell_side = MAX (sqrt (width * height / (2.0 * grid->n_spots)),
      MAX (width, height) / grid->n_spots);
  grid->cells_per_pixel = 1 / grid->cell_side;
  grid->n_columns = (guint) (width * grid->cells_per_pixel) + 1;
  grid->n_rows = (guint) (height * grid->cells_per_pixel) + 1;
}

gboolean
pxl_spot_grid_fill (PxlSpotGrid *grid, const PxlCentre *spots, guint n)
{
  guint32 *starts;
  gsize n_cells;

  grid->spots = spots;
  grid->n_spots = n;
  grid->has_tree = FALSE;
  grid->work = 0;
  if (n == 0)
    return TRUE;
  choose_cells (grid);
  n_cells = (gsize) grid->n_columns * grid->n_rows;
  if (!PXL_RESERVE (
          &grid->sorted.scratch, PxlCentre, (gsize) n + N_FAR_SPOTS) ||
      !PXL_RESERVE (&grid->starts.scratch, guint32, n_cells + 1))
    return FALSE;

  /* A counting sort that fills each cell from its end. */
  starts = memset (grid->starts.at, 0, (n_cells + 1) * sizeof *starts);
  for (guint i = 0; i < n; i++)
    starts[cell_of (grid, &spots[i].place)]++;
  for (gsize i = 1; i <= n_cells; i++)
    starts[i] += starts[i - 1];
  for (guint i = 0; i < n; i++)
    grid->sorted.at[--starts[cell_of (grid, &spots[i].place)]] = spots[i];
  for (guint i = 0; i < N_FAR_SPOTS; i++)
    grid->sorted.at[n + i] = (PxlCentre){ { INFINITY, 0, 0 }, 0, PXL_NO_SPOT };
  return TRUE;
}

/* Forgets the neighbours found so far, which a new pass would meet again, but
 * keeps their limit. */
static inline void
restart_search (const PxlSearch *search)
{
  PxlNeighbour none = { pxl_search_limit (search), PXL_NO_SPOT };

  for (guint i = 0; i < search->n_wanted; i++)
    search->best[i] = none;
}

/* Tries every spot within @radius in x and y. FALSE if that would take the
 * grid's work past @max_work. */
PXL_INLINE gboolean
search_square (PxlSpotGrid *grid, const PxlSearch *search, gdouble radius,
    guint64 max_work)
{
  guint left = column_of (grid, search->place.x - radius - MARGIN);
  guint right = column_of (grid, search->place.x + radius + MARGIN);
  guint bottom = row_of (grid, search->place.y + radius + MARGIN);

  restart_search (search);
  for (guint row = row_of (grid, search->place.y - radius - MARGIN);
       row <= bottom; row++) {
    const guint32 *starts = grid->starts.at + (gsize) row * grid->n_columns;
    guint n = starts[right + 1] - starts[left];

    if (grid->work + 1 + n > max_work)
      return FALSE;
    grid->work += 1 + n;
    pxl_search_try (search, grid->sorted.at + starts[left], n);
  }
  return TRUE;
}

static void
search_tree (PxlSpotGrid *grid, PxlSearch search)
{
  restart_search (&search);
  if (!grid->has_tree)
    grid->has_tree =
        pxl_spot_tree_build (&grid->tree, grid->spots, grid->n_spots);
  /* Without the memory for a tree, the answer is the same and slow. */
  if (grid->has_tree)
    grid->work += pxl_spot_tree_search (&grid->tree, &search);
  else
    pxl_search_try (&search, grid->spots, grid->n_spots);
}

/* The square starts @first_cells from its middle, and grows until it holds the
 * whole circle of the search's limit. It is always inlined, so that the search
 * for one neighbour is compiled without the loops over several. */
PXL_INLINE void
search_outwards (
    PxlSpotGrid *grid, PxlSearch search, gdouble reach, gdouble first_cells)
{
  gdouble radius = MIN (first_cells * grid->cell_side, reach);
  guint64 max_work = grid->work + MAX_GRID_WORK;

  for (guint i = 0; i < search.n_wanted; i++)
    search.best[i] = (PxlNeighbour){ reach * reach, PXL_NO_SPOT };
  if (grid->n_spots == 0)
    return;
  while (search_square (grid, &search, radius, max_work)) {
    if (pxl_search_limit (&search) <= radius * radius)
      return;
    radius = MIN (2 * radius + grid->cell_side / 2,
        sqrt (pxl_search_limit (&search)) + MARGIN);
  }
  search_tree (grid, search);
}

/* Squares are ordered as their bits are, and compilers choose between integers
 * without a jump. */
typedef union
{
  gdouble square;
  guint64 bits;
} Key;

/* Looks at the four cells about @place, and returns the squared radius within
 * which it has seen every spot, or -1. It takes a fixed number of spots from
 * each row, whichever cells they are in, because a loop whose length cannot be
 * foreseen costs the processor more than the spots do. */
static inline gdouble
glance (PxlSpotGrid *grid, const PxlPlace *place, const PxlCentre **nearest,
    gdouble *second)
{
  gdouble radius = grid->cell_side / 2 - MARGIN;
  guint left = column_of (grid, place->x - radius - MARGIN),
        top = row_of (grid, place->y - radius - MARGIN);
  guint end = MIN (left + 2, grid->n_columns);
  const guint32 *upper = grid->starts.at + (gsize) top * grid->n_columns;
  const guint32 *lower = upper + (top + 1 < grid->n_rows ? grid->n_columns : 0);
  /* No spot is taken twice. */
  guint firsts[2] = { upper[left],
    MAX (lower[left], upper[left] + GLANCED_SPOTS) };
  Key best = { INFINITY }, next = { INFINITY };

  for (guint row = 0; row < 2; row++) {
    for (guint i = 0; i < GLANCED_SPOTS; i++) {
      Key key = { pxl_squared_distance (
          &grid->sorted.at[firsts[row] + i].place, place) };
      guint64 farther;

      /* The last three bits say which spot it is. */
      key.bits = (key.bits & ~(guint64) 7) | row << 2 | i;
      farther = MAX (best.bits, key.bits);
      next.bits = MIN (next.bits, farther);
      best.bits = MIN (best.bits, key.bits);
    }
  }
  grid->work += 2;
  *nearest = &grid->sorted.at[firsts[best.bits >> 2 & 1] + (best.bits & 3)];
  next.bits &= ~(guint64) 7;
  *second = next.square;
  return upper[end] <= firsts[0] + GLANCED_SPOTS &&
          lower[end] <= firsts[1] + GLANCED_SPOTS
      ? radius * radius
      : -1;
}

G_GNUC_NO_INLINE static PxlNeighbour
search_nearest (PxlSpotGrid *grid, const PxlPlace *place, gdouble reach,
    gdouble first_cells)
{
  PxlNeighbour nearest;

  search_outwards (
      grid, (PxlSearch){ *place, &nearest, 1 }, reach, first_cells);
  return nearest;
}

/* A track is usually expected very near to its spot, and then a glance is
 * enough. */
PxlNeighbour
pxl_spot_grid_find_nearest (
    PxlSpotGrid *grid, const PxlPlace *place, gdouble reach, gdouble *clearance)
{
  PxlNeighbour nearest = { INFINITY, PXL_NO_SPOT };
  gdouble second = 0, seen = -1;

  if (grid->n_spots > 0) {
    const PxlCentre *spot;

    seen = glance (grid, place, &spot, &second);
    nearest = (PxlNeighbour){ pxl_squared_distance (&spot->place, place),
      spot->index };
  }
  if (nearest.squared_distance > MIN (seen, reach * reach)) {
    nearest = reach * reach > seen
        ? search_nearest (grid, place, reach, seen < 0 ? 0.5 : 1.5)
        : (PxlNeighbour){ reach * reach, PXL_NO_SPOT };
    second = seen = nearest.squared_distance;
  }
  if (clearance)
    *clearance = MIN (second, seen);
  return nearest;
}

/* A circle of this radius has about twice @n spots, where they are spread
 * evenly. */
void
pxl_spot_grid_find_several (PxlSpotGrid *grid, const PxlPlace *place,
    gdouble reach, PxlNeighbour *nearest, guint n)
{
  search_outwards (
      grid, (PxlSearch){ *place, nearest, n }, reach, sqrt (4 * n / G_PI));
}

void
pxl_spot_grid_prefetch_cell (const PxlSpotGrid *grid, const PxlPlace *place)
{
  if (grid->n_spots > 0)
    __builtin_prefetch (&grid->starts.at[cell_of (grid, place)]);
}

void
pxl_spot_grid_prefetch_spots (const PxlSpotGrid *grid, const PxlPlace *place)
{
  if (grid->n_spots > 0)
    __builtin_prefetch (
        &grid->sorted.at[grid->starts.at[cell_of (grid, place)]]);
}

void
pxl_spot_grid_clear (PxlSpotGrid *grid)
{
  pxl_scratch_clear (&grid->sorted);
  pxl_scratch_clear (&grid->starts);
  pxl_spot_tree_clear (&grid->tree);
}
