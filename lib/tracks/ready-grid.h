/* The grid of a frame's blobs, filled ahead of its linking. It needs nothing of the
 * tracks, so any thread can fill it while earlier frames are being linked. */
#pragma once

#include "core/result.h"
#include "spot-grid.h"

typedef struct PxlReadyGrid PxlReadyGrid;

/* It is still empty, and keeps a reference to @with_blobs. */
PxlReadyGrid *pxl_ready_grid_new (PxlResult *with_blobs);
PxlReadyGrid *pxl_ready_grid_ref (PxlReadyGrid *ready);
void pxl_ready_grid_unref (PxlReadyGrid *ready);

/* Waits for the blobs and fills the grid, unless that has been taken by then. Call
 * it at most once. */
void pxl_ready_grid_fill (PxlReadyGrid *ready);

/* The grid, which is borrowed. It is NULL if nobody has begun to fill it, or if that
 * has failed. The linker then fills its own, and reports any failure. */
PxlSpotGrid *pxl_ready_grid_take (PxlReadyGrid *ready);
