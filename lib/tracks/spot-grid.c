#include "spot-grid.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "types.h"

/* A search goes to the tree rather than look at more rows and spots than the first
 * number, and the second for each neighbour that it wants. */
#define MAX_GRID_WORK 64
#define MAX_WORK_FOR_EACH 8
#define CELLS_FOR_EACH_SPOT 3.0
#define FAR_CELL 1e18f
/* So many spots ahead of their copying, they are fetched. */
#define SPOTS_AHEAD 16

static inline guint
cell_of (const PxlSpotGrid *grid, const PxlPlace *place)
{
  return pxl_grid_row_of (grid, place->y) * grid->n_columns +
      pxl_grid_column_of (grid, place->x);
}

/* There are never more than about six cells for each spot, even if all the
 * spots lie on one line. */
static void
choose_cells (PxlSpotGrid *grid)
{
  PxlBounds box = grid->bounds = pxl_bounds_of (grid->spots, grid->n_spots);
  gdouble width = box.most.x - box.least.x + 1,
          height = box.most.y - box.least.y + 1, error;

  grid->cell_side =
      MAX (sqrt (width * height / (CELLS_FOR_EACH_SPOT * grid->n_spots)),
          MAX (width, height) / grid->n_spots);
  grid->cells_per_pixel = 1 / grid->cell_side;
  grid->n_columns = (guint) (width * grid->cells_per_pixel) + 1;
  grid->n_rows = (guint) (height * grid->cells_per_pixel) + 1;
  /* With an error of e in a distance d, (d - e)^2 >= d^2 (1 - s) - e^2 / s. */
  error = 4 * FLT_EPSILON * (width + height + box.most.z - box.least.z) *
      grid->cells_per_pixel;
  grid->rough_error = error * error * (2 / PXL_ROUGH_SHARE);
}

static inline void
put_spot (const PxlSpotGrid *grid, gsize at, PxlCentre spot, PxlVector rough)
{
  grid->sorted.at[at] = spot;
  for (gsize axis = 0; axis < 3; axis++)
    grid->rough.at[axis * (grid->n_spots + PXL_N_FAR_SPOTS) + at] = rough[axis];
}

/* The index of each sorted spot. They lie behind the cells' starts. */
static inline guint32 *
get_order (const PxlSpotGrid *grid)
{
  return grid->starts.at + (gsize) grid->n_columns * grid->n_rows + 1;
}

static void
forget_searches (PxlSpotGrid *grid)
{
  if (!grid->share)
    g_mutex_init (&grid->shared.lock);
  grid->share = &grid->shared;
  grid->shared.has_tree = FALSE;
  grid->work = grid->shared.work = 0;
}

void
pxl_spot_grid_take_over (PxlSpotGrid *grid, PxlSpotGrid *filled)
{
  const PxlSpotGrid old = pxl_spot_grid_begin_view (grid);

  memcpy (grid, filled, offsetof (PxlSpotGrid, work));
  memcpy (filled, &old, offsetof (PxlSpotGrid, work));
  forget_searches (grid);
}

gboolean
pxl_spot_grid_sort (PxlSpotGrid *grid, const PxlCentre *spots, guint n)
{
  guint32 *starts, *cells, *order;
  gsize n_cells;
  /* A copy, which the stores below cannot be taken to change. */
  PxlSpotGrid own;

  grid->spots = spots;
  grid->n_spots = n;
  forget_searches (grid);
  if (n == 0)
    return TRUE;
  choose_cells (grid);
  n_cells = (gsize) grid->n_columns * grid->n_rows;
  if (!PXL_RESERVE (
          &grid->sorted.scratch, PxlCentre, (gsize) n + PXL_N_FAR_SPOTS) ||
      !PXL_RESERVE (
          &grid->rough.scratch, gfloat, 3 * ((gsize) n + PXL_N_FAR_SPOTS)) ||
      !PXL_RESERVE (
          &grid->starts.scratch, guint32, n_cells + 1 + 2 * (gsize) n))
    return FALSE;
  own = *grid;
  order = get_order (grid);
  cells = order + n;

  /* A counting sort that fills each cell from its end. */
  starts = memset (grid->starts.at, 0, (n_cells + 1) * sizeof *starts);
  for (guint i = 0; i < n; i++)
    starts[cells[i] = cell_of (&own, &spots[i].place)]++;
  for (gsize i = 0, sum = 0; i <= n_cells; i++)
    starts[i] = (guint32) (sum += starts[i]);
  for (guint i = 0; i < n; i++)
    order[--starts[cells[i]]] = i;
  for (guint i = 0; i < PXL_N_FAR_SPOTS; i++)
    put_spot (&own, n + i, (PxlCentre){ { INFINITY, 0, 0 }, 0, PXL_NO_SPOT },
        (PxlVector){ FAR_CELL });
  return TRUE;
}

void
pxl_spot_grid_copy_spots (gpointer grid, guint first, guint end)
{
  const PxlSpotGrid own = pxl_spot_grid_begin_view (grid);

  for (guint i = first; i < end; i++) {
    const PxlCentre *spot = &own.spots[get_order (&own)[i]];

    __builtin_prefetch (
        &own.spots[get_order (&own)[MIN (i + SPOTS_AHEAD, end - 1)]]);
    put_spot (&own, i, *spot, pxl_grid_to_cells (&own, &spot->place));
  }
}

gboolean
pxl_spot_grid_fill (PxlSpotGrid *grid, const PxlCentre *spots, guint n)
{
  if (!pxl_spot_grid_sort (grid, spots, n))
    return FALSE;
  pxl_spot_grid_copy_spots (grid, 0, n);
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
  guint left =
      pxl_grid_column_of (grid, search->place.x - radius - PXL_GRID_MARGIN);
  guint right =
      pxl_grid_column_of (grid, search->place.x + radius + PXL_GRID_MARGIN);
  guint bottom =
      pxl_grid_row_of (grid, search->place.y + radius + PXL_GRID_MARGIN);

  restart_search (search);
  for (guint row =
           pxl_grid_row_of (grid, search->place.y - radius - PXL_GRID_MARGIN);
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
  PxlGridShare *share = grid->share;
  gboolean has_tree = g_atomic_int_get (&share->has_tree);

  restart_search (&search);
  if (!has_tree) {
    g_mutex_lock (&share->lock);
    has_tree = g_atomic_int_get (&share->has_tree) ||
        pxl_spot_tree_build (&share->tree, grid->spots, grid->n_spots);
    g_atomic_int_set (&share->has_tree, has_tree);
    g_mutex_unlock (&share->lock);
  }
  /* Without the memory for a tree, the answer is the same and slow. */
  if (has_tree)
    grid->work += pxl_spot_tree_search (&share->tree, &search);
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
  guint64 max_work = grid->work + MAX_GRID_WORK +
      (guint64) MAX_WORK_FOR_EACH * search.n_wanted;

  for (guint i = 0; i < search.n_wanted; i++)
    search.best[i] = (PxlNeighbour){ reach * reach, PXL_NO_SPOT };
  if (grid->n_spots == 0)
    return;
  while (search_square (grid, &search, radius, max_work)) {
    if (pxl_search_limit (&search) <= radius * radius)
      return;
    radius = MIN (2 * radius + grid->cell_side / 2,
        sqrt (pxl_search_limit (&search)) + PXL_GRID_MARGIN);
  }
  search_tree (grid, search);
}

PxlNeighbour
pxl_spot_grid_search_nearest (PxlSpotGrid *grid, const PxlPlace *place,
    gdouble reach, gdouble first_cells)
{
  PxlNeighbour nearest;

  search_outwards (
      grid, (PxlSearch){ *place, &nearest, 1 }, reach, first_cells);
  return nearest;
}

/* A circle of this radius has about twice @n spots, where they are spread
 * evenly. */
void
pxl_spot_grid_find_several (PxlSpotGrid *grid, const PxlPlace *place,
    gdouble reach, PxlNeighbour *nearest, guint n)
{
  search_outwards (grid, (PxlSearch){ *place, nearest, n }, reach,
      sqrt (2 * CELLS_FOR_EACH_SPOT * n / G_PI));
}

void
pxl_spot_grid_clear (PxlSpotGrid *grid)
{
  pxl_scratch_clear (&grid->sorted);
  pxl_scratch_clear (&grid->rough);
  pxl_scratch_clear (&grid->starts);
  if (grid->share)
    g_mutex_clear (&grid->shared.lock);
  pxl_spot_tree_clear (&grid->shared.tree);
}
