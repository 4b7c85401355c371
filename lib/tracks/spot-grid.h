/* Finds a frame's spots by place, in order of their distance.
 *
 * They are sorted by x and y into a grid with about three cells for each, so a
 * search usually looks at only a few. One that meets a clump, or has far to go,
 * is handed to a tree, which is built for the first such search of a frame. */
#pragma once

#include <string.h>

#include "spot-tree.h"

/* In pixels. It keeps rounding from hiding a spot on a square's very edge. */
#define PXL_GRID_MARGIN 1e-6

/* A glance takes so many spots from each of two rows of cells. */
#define PXL_GLANCED_SPOTS 4
/* It may run past the last spot, so that many lie after it, infinitely far
 * off. */
#define PXL_N_FAR_SPOTS (2u * PXL_GLANCED_SPOTS)
/* It works in floats. Its squared distances are right to this share, and
 * the grid's rough_error. */
#define PXL_ROUGH_SHARE 0x1p-10

/* What the threads that search one grid share. */
typedef struct
{
  /* Held while the tree is built. */
  GMutex lock;
  PxlSpotTree tree;
  /* Both are atomic. The work is that of the views that have ended. */
  gboolean has_tree;
  gsize work;
} PxlGridShare;

/* Starts as zeros. */
typedef struct
{
  /* They are borrowed. */
  const PxlCentre *spots;
  guint n_spots, n_columns, n_rows;
  PxlBounds bounds;
  gdouble cell_side, cells_per_pixel;
  /* The spots cell by cell, row by row, and the index of each cell's first. */
  PXL_SCRATCH_OF (PxlCentre) sorted;
  PXL_SCRATCH_OF (guint32) starts;
  /* The same places in cells, as one array for each axis, and by how much a squared
 * distance between such may be off. */
  PXL_SCRATCH_OF (gfloat) rough;
  gdouble rough_error;

  /* The rows of cells, nodes and spots that searches have looked at since the
   * grid was filled. The tests keep it linear. */
  guint64 work;
  /* In a view too, this points to @shared of the grid itself. */
  PxlGridShare *share;
  PxlGridShare shared;
} PxlSpotGrid;

/* Searching counts the work, so each thread searches through a view of its own.
 * As a copy, it is also safe from the stores of a loop that uses it. */
static inline PxlSpotGrid
pxl_spot_grid_begin_view (const PxlSpotGrid *grid)
{
  PxlSpotGrid view = { .share = grid->share };

  memcpy (&view, grid, offsetof (PxlSpotGrid, work));
  return view;
}

static inline void
pxl_spot_grid_end_view (const PxlSpotGrid *view)
{
  g_atomic_pointer_add (&view->share->work, (gssize) view->work);
}

/* Places outside the grid belong to its nearest cell. */
static inline guint
pxl_cell_along (const PxlSpotGrid *grid, gdouble offset, guint n_cells)
{
  gdouble cell = offset * grid->cells_per_pixel, last = (gint) n_cells - 1;

  cell = cell > 0 ? cell : 0;
  return (guint) (gint) (cell < last ? cell : last);
}

static inline guint
pxl_grid_column_of (const PxlSpotGrid *grid, gdouble x)
{
  return pxl_cell_along (grid, x - grid->bounds.least.x, grid->n_columns);
}

static inline guint
pxl_grid_row_of (const PxlSpotGrid *grid, gdouble y)
{
  return pxl_cell_along (grid, y - grid->bounds.least.y, grid->n_rows);
}

static inline PxlVector
pxl_grid_to_cells (const PxlSpotGrid *grid, const PxlPlace *place)
{
  return pxl_step_between (&grid->bounds.least, place) *
      (gfloat) grid->cells_per_pixel;
}

/* FALSE if there is no memory. */
gboolean pxl_spot_grid_fill (
    PxlSpotGrid *grid, const PxlCentre *spots, guint n);

/* The same in two steps. The second is a PxlBlockFunc over the spots, for a team
 * to share. */
gboolean pxl_spot_grid_sort (
    PxlSpotGrid *grid, const PxlCentre *spots, guint n);
void pxl_spot_grid_copy_spots (gpointer grid, guint first, guint end);

/* Fills @grid with what @filled has, which gets its old memory in return. */
void pxl_spot_grid_take_over (PxlSpotGrid *grid, PxlSpotGrid *filled);

/* The spot that is nearest to @place, or PXL_NO_SPOT if none is within @reach. The
 * search starts with those within @first_cells. glance.h is usually quicker. */
PxlNeighbour pxl_spot_grid_search_nearest (PxlSpotGrid *grid,
    const PxlPlace *place, gdouble reach, gdouble first_cells);

/* The same for the @n nearest, in order. */
void pxl_spot_grid_find_several (PxlSpotGrid *grid, const PxlPlace *place,
    gdouble reach, PxlNeighbour *nearest, guint n);

void pxl_spot_grid_clear (PxlSpotGrid *grid);
