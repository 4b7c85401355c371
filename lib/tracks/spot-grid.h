/* Finds a frame's spots by place, in order of their distance.
 *
 * They are sorted by x and y into a grid with about two cells for each, so a
 * search usually looks at only a few. One that meets a clump, or has far to go,
 * is handed to a tree, which is built for the first such search of a frame. */
#pragma once

#include "spot-tree.h"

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

  PxlSpotTree tree;
  gboolean has_tree;

  /* The rows of cells, nodes and spots that searches have looked at since the
   * grid was filled. The tests keep it linear. */
  guint64 work;
} PxlSpotGrid;

/* FALSE if there is no memory. */
gboolean pxl_spot_grid_fill (
    PxlSpotGrid *grid, const PxlCentre *spots, guint n);

/* The spot that is nearest to @place, or PXL_NO_SPOT if none is within @reach.
 * No other spot is nearer than the square root of *@clearance, which may be
 * NULL. */
PxlNeighbour pxl_spot_grid_find_nearest (PxlSpotGrid *grid,
    const PxlPlace *place, gdouble reach, gdouble *clearance);

/* The same for the @n nearest, in order. */
void pxl_spot_grid_find_several (PxlSpotGrid *grid, const PxlPlace *place,
    gdouble reach, PxlNeighbour *nearest, guint n);

/* A large grid does not fit the processor's cache. Call the first for a place
 * that will be searched soon, and the second when it is half as far off. */
void pxl_spot_grid_prefetch_cell (
    const PxlSpotGrid *grid, const PxlPlace *place);
void pxl_spot_grid_prefetch_spots (
    const PxlSpotGrid *grid, const PxlPlace *place);

void pxl_spot_grid_clear (PxlSpotGrid *grid);
