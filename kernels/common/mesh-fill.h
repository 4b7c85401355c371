/* The level of a node whose tile does not show the background at its centre.
 *
 * The mean of a tile that is partly masked belongs to the middle of its
 * unmasked part, and on a sloping background that is not the level at its
 * centre. So the mean is carried to the node along the slope that the
 * neighbouring tiles show.
 *
 * The mean of a tile that lies mostly under one object, or in a black bar, is
 * that of the object or the bar. It takes its neighbours' level instead. */
#ifndef PXL_MESH_FILL_H
#define PXL_MESH_FILL_H

#include "mesh.h"

/* Slopes are in 1 / this of a Q8 value for each half pixel. */
#define PXL_SLOPE_UNIT 256

/* The level at (x, y), in half pixels, of the plane that passes through @tile's
 * mean and fits those of its neighbours by least squares. */
PXL_INLINE gint32
pxl_plane_level (const PxlMesh *mesh, PXL_GLOBAL const PxlTile *tiles,
    guint32 tile, gint32 x, gint32 y)
{
  PxlTile own = tiles[tile];
  /* Starting above 0 makes a slope that no neighbour shows come out as 0. */
  gint64 xx = mesh->tile_cells, yy = xx, xy = 0, x_rise = 0, y_rise = 0;
  gint64 x_slope = 0, y_slope = 0, level;

  for (guint32 i = 0; i < 9; i++) {
    gint32 other = pxl_sampled_neighbour (mesh, tiles, tile, i);
    PxlTile to = tiles[other < 0 ? tile : (guint32) other];
    gint64 weight = 1 + 15 * to.count / mesh->tile_cells;
    gint64 dx = to.x - own.x, dy = to.y - own.y;
    gint64 rise = (gint64) (to.mean - own.mean) * PXL_SLOPE_UNIT;

    xx += weight * dx * dx;
    xy += weight * dx * dy;
    yy += weight * dy * dy;
    x_rise += weight * dx * rise;
    y_rise += weight * dy * rise;
  }
  /* Solving for each slope in turn needs no products beyond 64 bits. */
  for (guint32 turn = 0; turn < 4; turn++) {
    x_slope = (x_rise - xy * y_slope) / xx;
    y_slope = (y_rise - xy * x_slope) / yy;
  }
  level = own.mean +
      (x_slope * (x - own.x) + y_slope * (y - own.y)) / PXL_SLOPE_UNIT;
  level = PXL_MAX (level, (gint64) mesh->lowest);
  return (gint32) PXL_MIN (level, (gint64) mesh->highest);
}

/* The top of a smooth hill stands about 12 of its own spreads above the tiles
 * beside it. A tile that stands out by this many is covered. */
#define PXL_COVERED_SPREADS 24

/* The median of the neighbours that show the background in place of @tile, or
 * PXL_NO_SAMPLE if it shows that itself. */
PXL_INLINE gint32
pxl_level_behind (
    const PxlMesh *mesh, PXL_GLOBAL const PxlTile *tiles, guint32 tile)
{
  PxlTile own = tiles[tile];
  gint64 margin =
      PXL_COVERED_SPREADS * (gint64) PXL_MAX (own.spread, mesh->noise_floor);
  gint32 means[9];
  guint32 n = 0, lower = 0, higher = 0, noisy = 0, chosen = 0;

  PXL_UNROLL
  for (guint32 i = 0; i < 9; i++) {
    gint32 other = pxl_sampled_neighbour (mesh, tiles, tile, i);
    PXL_GLOBAL const PxlTile *there =
        &tiles[other < 0 ? tile : (guint32) other];

    means[i] = there->mean;
    n += other >= 0;
    lower |= (guint32) (there->mean < own.mean - margin) << i;
    higher |= (guint32) (there->mean > own.mean + margin) << i;
    noisy |= (guint32) (there->spread > mesh->noise_floor) << i;
  }
  if (2 * pxl_popcount (lower) > n)
    chosen = lower;
  else if (2 * pxl_popcount (higher) > n)
    chosen = higher;
  else if (2 * own.spread < mesh->noise_floor && 3 * pxl_popcount (noisy) >= n)
    chosen = noisy;
  if (!chosen)
    return PXL_NO_SAMPLE;
  PXL_UNROLL
  for (guint32 i = 0; i < 9; i++)
    means[i] = chosen >> i & 1 ? means[i] : PXL_BEYOND_VALUES;
  return pxl_median_of_nine (means);
}

/* A tile that is at least half unmasked has only its own plane. Others average
 * the planes around them by their counts of samples. No pixel depends on a node
 * that has no samples around it. */
PXL_INLINE gint32
pxl_node_level (
    const PxlMesh *mesh, PXL_GLOBAL const PxlTile *tiles, guint32 tile)
{
  guint32 column = tile % mesh->x.n_tiles, row = tile / mesh->x.n_tiles;
  guint32 n_cells =
      pxl_tile_length (&mesh->x, column) * pxl_tile_length (&mesh->y, row);
  gint32 x = pxl_node_position (&mesh->x, column);
  gint32 y = pxl_node_position (&mesh->y, row);
  gint32 behind = 2 * tiles[tile].count >= n_cells
      ? pxl_level_behind (mesh, tiles, tile)
      : PXL_NO_SAMPLE;
  gint64 sum = 0, count = 0;

  if (behind != PXL_NO_SAMPLE)
    return behind;
  if (tiles[tile].count == n_cells)
    return tiles[tile].mean;
  for (guint32 i = 0; i < 9; i++) {
    gint32 other = pxl_sampled_neighbour (mesh, tiles, tile, i);

    if (other < 0 || (i != 4 && 2 * tiles[tile].count >= n_cells))
      continue;
    sum += (gint64) tiles[other].count *
        pxl_plane_level (mesh, tiles, (guint32) other, x, y);
    count += tiles[other].count;
  }
  return count ? (gint32) (sum / count) : 0;
}

#endif
