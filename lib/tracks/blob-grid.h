/* Finds a frame's blobs by position, in order of their distance.
 *
 * The centres are sorted into a grid with about one in each cell, so a search
 * usually looks at two or three. One that meets a clump, or has far to go, is
 * handed to a tree, which is built for the first such search of a frame. */
#pragma once

#include "tracks/track.h"

#include "blob-tree.h"

/* Starts as zeros. */
typedef struct
{
  guint n_blobs, n_columns, n_rows;
  PxlBounds bounds;
  gdouble cell_side, cells_per_pixel;
  /* The centres cell by cell, row by row, and the index of each cell's
   * first. */
  PXL_SCRATCH_OF (PxlCentre) sorted;
  PXL_SCRATCH_OF (guint32) starts;

  /* The centres again, which the tree may reorder. */
  PXL_SCRATCH_OF (PxlCentre) centres;
  PxlBlobTree tree;
  gboolean has_tree;

  /* The rows of cells, nodes and centres that searches have looked at since the
   * grid was filled. The log shows it, and the tests keep it linear. */
  guint64 work;
} PxlBlobGrid;

/* FALSE if there is no memory. */
gboolean pxl_blob_grid_fill (PxlBlobGrid *grid, const PxlBlob *blobs, guint n);

/* The blob that is nearest to (@x, @y), or PXL_NO_BLOB if none is within
 * @reach. */
PxlNeighbour pxl_blob_grid_find_nearest (
    PxlBlobGrid *grid, gdouble x, gdouble y, gdouble reach);

/* The same for the @n nearest, in order. */
void pxl_blob_grid_find_several (PxlBlobGrid *grid, gdouble x, gdouble y,
    gdouble reach, PxlNeighbour *nearest, guint n);

/* A large grid does not fit the processor's cache. Call the first for a
 * position that will be searched soon, and the second when it is half as far
 * off. */
void pxl_blob_grid_prefetch_cell (
    const PxlBlobGrid *grid, gdouble x, gdouble y);
void pxl_blob_grid_prefetch_centres (
    const PxlBlobGrid *grid, gdouble x, gdouble y);

void pxl_blob_grid_clear (PxlBlobGrid *grid);
