/* Finds the noise of tiles on the CPU, with a look at some of their raw pixels. */
#pragma once

#include "cpu/rows.h"
#include "mesh-noise.h"

/* Each array has an entry for every tile of the mesh. */
typedef struct
{
  const PxlTile *tiles;
  const gint32 *levels;
  const PxlResiduals *residuals;
  PxlTileNoise *noise;
} PxlProbedTiles;

/* Writes the noise of one @row of tiles. */
void pxl_probe_tile_row (const PxlRowInput *input, const PxlMesh *mesh,
    guint row, const PxlProbedTiles *tiles);
