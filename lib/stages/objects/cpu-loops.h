/* The steps of the model, each for one row of cells. cpu-loops.c is compiled once
 * for each instruction set. */
#pragma once

#include "cells.h"

/* What the steps work on. All threads share it. */
typedef struct
{
  PxlSceneParams params;
  PxlCellReader reader;
  PxlScene scene;
  PxlRegion region;
  const guint32 *mask;
  /* Pixel (0, 0) of the plane of each component. */
  const guint8 *planes[3];
} PxlSceneWork;

/* @room has so many numbers, and is the calling thread's own. */
static inline gsize
pxl_scene_room (const PxlSceneParams *params)
{
  return (gsize) (params->cell_size + 3) * (params->columns + PXL_ZONE_CELLS);
}

typedef void PxlSceneStep (const PxlSceneWork *work, gint32 y, gint32 *room);

typedef struct
{
  PxlSceneStep *read, *count_votes, *examine, *learn;
  /* It returns how many cells have changed, and adds to the tallies of the row's
   * zones without a lock. */
  guint32 (*judge) (const PxlSceneWork *work, gint32 y, gint32 *room);
  void (*follow_light) (const PxlSceneWork *work);
} PxlSceneLoops;

extern const PxlSceneLoops pxl_scene_loops_baseline, pxl_scene_loops_avx2,
    pxl_scene_loops_avx512;
