#include "blob-grid.h"

#include <math.h>
#include <string.h>

#include "types.h"

/* A search goes to the tree rather than look at more rows and centres. */
#define MAX_GRID_WORK 128
/* In pixels. It keeps rounding from hiding a centre on a square's very edge. */
#define MARGIN 1e-6

/* Positions outside the grid belong to its nearest cell. */
static inline guint
cell_along (const PxlBlobGrid *grid, gdouble offset, guint n_cells)
{
  gdouble cell = offset * grid->cells_per_pixel, last = (gint) n_cells - 1;

  cell = cell > 0 ? cell : 0;
  return (guint) (gint) (cell < last ? cell : last);
}

static inline guint
column_of (const PxlBlobGrid *grid, gdouble x)
{
  return cell_along (grid, x - grid->bounds.left, grid->n_columns);
}

static inline guint
row_of (const PxlBlobGrid *grid, gdouble y)
{
  return cell_along (grid, y - grid->bounds.top, grid->n_rows);
}

static inline guint
cell_of (const PxlBlobGrid *grid, gdouble x, gdouble y)
{
  return row_of (grid, y) * grid->n_columns + column_of (grid, x);
}

/* There are never more than about three cells for each blob, even if all the
 * blobs lie on one line. */
static void
choose_cells (PxlBlobGrid *grid)
{
  PxlBounds box = grid->bounds =
      pxl_bounds_of (grid->centres.at, grid->n_blobs);
  gdouble width = box.right - box.left + 1, height = box.bottom - box.top + 1;

  grid->cell_side = MAX (sqrt (width * height / grid->n_blobs),
      MAX (width, height) / grid->n_blobs);
  grid->cells_per_pixel = 1 / grid->cell_side;
  grid->n_columns = (guint) (width * grid->cells_per_pixel) + 1;
  grid->n_rows = (guint) (height * grid->cells_per_pixel) + 1;
}

gboolean
pxl_blob_grid_fill (PxlBlobGrid *grid, const PxlBlob *blobs, guint n)
{
  PxlCentre *centres;
  guint32 *starts;
  gsize n_cells;

  grid->n_blobs = n;
  grid->has_tree = FALSE;
  grid->work = 0;
  if (n == 0)
    return TRUE;
  if (!PXL_RESERVE (&grid->centres.scratch, PxlCentre, n) ||
      !PXL_RESERVE (&grid->sorted.scratch, PxlCentre, n))
    return FALSE;
  for (guint i = 0; i < n; i++)
    grid->centres.at[i] = (PxlCentre){ blobs[i].x, blobs[i].y, i, 0 };
  choose_cells (grid);
  n_cells = (gsize) grid->n_columns * grid->n_rows;
  if (!PXL_RESERVE (&grid->starts.scratch, guint32, n_cells + 1))
    return FALSE;

  /* A counting sort that fills each cell from its end. */
  centres = grid->centres.at;
  starts = memset (grid->starts.at, 0, (n_cells + 1) * sizeof *starts);
  for (guint i = 0; i < n; i++)
    centres[i].cell = cell_of (grid, centres[i].x, centres[i].y);
  for (guint i = 0; i < n; i++)
    starts[centres[i].cell]++;
  for (gsize i = 1; i <= n_cells; i++)
    starts[i] += starts[i - 1];
  for (guint i = 0; i < n; i++)
    grid->sorted.at[--starts[centres[i].cell]] = centres[i];
  return TRUE;
}

/* Forgets the neighbours found so far, which a new pass would meet again, but
 * keeps their limit. */
static inline void
restart_search (const PxlSearch *search)
{
  PxlNeighbour none = { pxl_search_limit (search), PXL_NO_BLOB };

  for (guint i = 0; i < search->n_wanted; i++)
    search->best[i] = none;
}

/* Tries every centre within @radius in x and y. FALSE if that would take the
 * grid's work past @max_work. */
PXL_INLINE gboolean
search_square (PxlBlobGrid *grid, const PxlSearch *search, gdouble radius,
    guint64 max_work)
{
  guint left = column_of (grid, search->x - radius - MARGIN);
  guint right = column_of (grid, search->x + radius + MARGIN);
  guint bottom = row_of (grid, search->y + radius + MARGIN);

  restart_search (search);
  for (guint row = row_of (grid, search->y - radius - MARGIN); row <= bottom;
       row++) {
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
search_tree (PxlBlobGrid *grid, PxlSearch search)
{
  restart_search (&search);
  if (!grid->has_tree)
    grid->has_tree =
        pxl_blob_tree_build (&grid->tree, grid->centres.at, grid->n_blobs);
  /* Without the memory for a tree, the answer is the same and slow. */
  if (grid->has_tree)
    grid->work += pxl_blob_tree_search (&grid->tree, &search);
  else
    pxl_search_try (&search, grid->centres.at, grid->n_blobs);
}

/* The square starts @first_cells from its middle, and grows until it holds the
 * whole circle of the search's limit. It is always inlined, so that the search
 * for one neighbour is compiled without the loops over several. */
PXL_INLINE void
search_outwards (
    PxlBlobGrid *grid, PxlSearch search, gdouble reach, gdouble first_cells)
{
  gdouble radius = MIN (first_cells * grid->cell_side, reach);
  guint64 max_work = grid->work + MAX_GRID_WORK;

  for (guint i = 0; i < search.n_wanted; i++)
    search.best[i] = (PxlNeighbour){ reach * reach, PXL_NO_BLOB };
  if (grid->n_blobs == 0)
    return;
  while (search_square (grid, &search, radius, max_work)) {
    if (pxl_search_limit (&search) <= radius * radius)
      return;
    radius = MIN (2 * radius + grid->cell_side / 2,
        sqrt (pxl_search_limit (&search)) + MARGIN);
  }
  search_tree (grid, search);
}

/* A track is usually expected very near to its blob. */
PxlNeighbour
pxl_blob_grid_find_nearest (
    PxlBlobGrid *grid, gdouble x, gdouble y, gdouble reach)
{
  PxlNeighbour nearest;

  search_outwards (grid, (PxlSearch){ x, y, &nearest, 1 }, reach, 0.25);
  return nearest;
}

/* A circle of this radius has about twice @n blobs, where they are spread
 * evenly. */
void
pxl_blob_grid_find_several (PxlBlobGrid *grid, gdouble x, gdouble y,
    gdouble reach, PxlNeighbour *nearest, guint n)
{
  search_outwards (
      grid, (PxlSearch){ x, y, nearest, n }, reach, sqrt (2 * n / G_PI));
}

void
pxl_blob_grid_prefetch_cell (const PxlBlobGrid *grid, gdouble x, gdouble y)
{
  if (grid->n_blobs > 0)
    __builtin_prefetch (&grid->starts.at[cell_of (grid, x, y)]);
}

void
pxl_blob_grid_prefetch_centres (const PxlBlobGrid *grid, gdouble x, gdouble y)
{
  if (grid->n_blobs > 0)
    __builtin_prefetch (
        &grid->sorted.at[grid->starts.at[cell_of (grid, x, y)]]);
}

void
pxl_blob_grid_clear (PxlBlobGrid *grid)
{
  pxl_scratch_clear (&grid->sorted);
  pxl_scratch_clear (&grid->starts);
  pxl_scratch_clear (&grid->centres);
  pxl_blob_tree_clear (&grid->tree);
}
