/* The arithmetic of background=local, for the CPU and for OpenCL.
 *
 * The region is cut into cells of 2x2 pixels, each of which gives one sample,
 * and the cells are grouped into tiles. Each tile has a node at its centre,
 * with a level of background and a noise. Pixels get both by bilinear
 * interpolation. Positions count from the region's corner, and all values are
 * Q8. */
#ifndef PXL_MESH_H
#define PXL_MESH_H

#include "window.h"

/* The sample of a cell that has no unmasked pixel. It is below every value. */
#define PXL_NO_SAMPLE (-PXL_BEYOND_VALUES)

/* A tile's samples are averaged this often. Each time but the first, only those
 * count that pxl_next_window() keeps. */
#define PXL_CLIP_ROUNDS 4u
#define PXL_CLIP_DEVIATIONS 3

#define PXL_BLEND_BITS 12

typedef struct
{
  guint32 n_pixels, n_cells, n_tiles;
} PxlMeshAxis;

typedef struct
{
  PxlMeshAxis x, y;
  /* The most cells that a tile has. */
  guint32 tile_cells;
  /* The values that pixels can have. The background stays within them. */
  gint32 lowest, highest;
  /* The value of no light. */
  gint32 black;
  gint32 noise_floor;
  /* The share of a raw pixel's noise that smoothing leaves, in 1/65536. */
  guint32 noise_left;
} PxlMesh;

typedef struct
{
  /* The clipped mean of its samples, and how many it has. */
  gint32 mean;
  guint32 count;
  /* Where those lie on average, in half pixels. */
  gint32 x, y;
  /* Its smallest and its largest sample. */
  gint32 least, most;
  /* The mean absolute deviation in the last round that had one. */
  gint32 spread;
} PxlTile;

/* The samples from @low to @high count in a round. */
typedef struct
{
  gint32 low, high;
} PxlClipWindow;

/* A pixel's place between @node and @next, as a share of 1 << PXL_BLEND_BITS.
 * Outside the outermost nodes the share is negative or more than the whole. */
typedef struct
{
  guint16 node, next;
  gint32 share;
} PxlBlend;

/* The first cell of @tile. */
PXL_INLINE guint32
pxl_tile_start (const PxlMeshAxis *axis, guint32 tile)
{
  return tile * axis->n_cells / axis->n_tiles;
}

PXL_INLINE guint32
pxl_tile_length (const PxlMeshAxis *axis, guint32 tile)
{
  return pxl_tile_start (axis, tile + 1) - pxl_tile_start (axis, tile);
}

/* The middle of the tile's cells, in half pixels. */
PXL_INLINE gint32
pxl_node_position (const PxlMeshAxis *axis, guint32 tile)
{
  return 2 *
      (gint32) (pxl_tile_start (axis, tile) + pxl_tile_start (axis, tile + 1)) -
      1;
}

PXL_INLINE PxlBlend
pxl_blend_at (const PxlMeshAxis *axis, guint32 pixel)
{
  guint32 node = ((pixel / 2 + 1) * axis->n_tiles - 1) / axis->n_cells;
  PxlBlend blend = { 0, 0, 0 };
  gint32 start;

  if (axis->n_tiles == 1)
    return blend;
  if (node == axis->n_tiles - 1 ||
      (node > 0 && 2 * (gint32) pixel < pxl_node_position (axis, node)))
    node--;
  start = pxl_node_position (axis, node);
  blend.node = (guint16) node;
  blend.next = (guint16) (node + 1);
  blend.share = (2 * (gint32) pixel - start) * (1 << PXL_BLEND_BITS) /
      (pxl_node_position (axis, node + 1) - start);
  return blend;
}

/* a + floor ((b - a) * share), in two parts so that vectors of 32 bits can do
 * it. */
PXL_INLINE gint32
pxl_interpolate (gint32 a, gint32 b, gint32 share)
{
  gint32 step = b - a, low = step & ((1 << PXL_BLEND_BITS) - 1);

  return a + (step >> PXL_BLEND_BITS) * share + (low * share >> PXL_BLEND_BITS);
}

/* Interpolates along one row of @nodes. */
PXL_INLINE gint32
pxl_blend_across (const PxlMesh *mesh, PXL_GLOBAL const gint32 *nodes,
    guint32 row, PxlBlend across)
{
  return pxl_interpolate (nodes[row * mesh->x.n_tiles + across.node],
      nodes[row * mesh->x.n_tiles + across.next], across.share);
}

PXL_INLINE gint32
pxl_blend (const PxlMesh *mesh, PXL_GLOBAL const gint32 *nodes, PxlBlend across,
    PxlBlend down)
{
  return pxl_interpolate (pxl_blend_across (mesh, nodes, down.node, across),
      pxl_blend_across (mesh, nodes, down.next, across), down.share);
}

/* The background goes on sloping beyond the outermost nodes, but the noise
 * stays as it is there. */
PXL_INLINE PxlBlend
pxl_without_extrapolation (PxlBlend blend)
{
  blend.share = pxl_clamp (blend.share, 0, 1 << PXL_BLEND_BITS);
  return blend;
}

/* Which pixel is the sample of each cell in @cell_row: bit 0 is x, and bit 1 is
 * y. It changes from row to row, so that all colours of a Bayer pattern, and
 * odd as well as even columns, are sampled. If that pixel is masked, the
 * corners that differ from it by 1, 2 and 3 in these bits are tried. */
PXL_INLINE guint32
pxl_sampled_corner (guint32 cell_row)
{
  return cell_row % 4;
}

/* The pixel at which the background is taken for a cell's sample. */
PXL_INLINE guint32
pxl_sampled_pixel (const PxlMeshAxis *axis, guint32 cell, guint32 corner_bit)
{
  return PXL_MIN (2 * cell + corner_bit, axis->n_pixels - 1);
}

/* How far from the mean samples may lie to count in the next round. */
PXL_INLINE gint32
pxl_clip_reach (const PxlMesh *mesh, gint32 deviation)
{
  return PXL_CLIP_DEVIATIONS * PXL_MAX (deviation, mesh->noise_floor);
}

/* The window for the round after the one that gave @tile its mean and spread.
 *
 * Noise reaches equally far on both sides of the background, and spots lie on
 * one side only. So the window reaches no farther than the samples do on their
 * shorter side. If that side is too short for noise at all, spots have drawn the
 * mean far off, and all that lies beyond the mean goes. */
PXL_INLINE PxlClipWindow
pxl_next_window (const PxlMesh *mesh, const PxlTile *tile)
{
  gint32 below = tile->mean - tile->least, above = tile->most - tile->mean;
  gint32 shorter = PXL_MIN (below, above);
  gint32 reach = PXL_MIN (PXL_CLIP_DEVIATIONS * tile->spread, shorter);
  PxlClipWindow window;

  reach = PXL_MAX (reach, pxl_clip_reach (mesh, 0));
  window.low = PXL_MAX (tile->mean - reach, tile->least);
  window.high = PXL_MIN (tile->mean + reach, tile->most);
  if (tile->spread > mesh->noise_floor && 2 * shorter < 3 * tile->spread) {
    window.low = below < above ? tile->least : tile->mean;
    window.high = below < above ? tile->mean : tile->most;
  }
  return window;
}

/* Only its count and place. The sums are those of the samples' columns and rows
 * of cells within the tile. */
PXL_INLINE PxlTile
pxl_make_tile (const PxlMesh *mesh, guint32 column, guint32 row, guint32 count,
    guint32 x_sum, guint32 y_sum)
{
  guint32 divisor = PXL_MAX (count, 1u);
  PxlTile tile = { 0, count,
    (gint32) (4 * pxl_tile_start (&mesh->x, column) + 4 * x_sum / divisor + 1),
    (gint32) (4 * pxl_tile_start (&mesh->y, row) + 4 * y_sum / divisor + 1), 0,
    0, 0 };

  return tile;
}

/* The index of neighbour 0 to 8 of a tile, of which 4 is the tile itself. It is
 * -1 for one that is outside the mesh or has no samples. */
PXL_INLINE gint32
pxl_sampled_neighbour (const PxlMesh *mesh, PXL_GLOBAL const PxlTile *tiles,
    guint32 tile, guint32 neighbour)
{
  guint32 column = tile % mesh->x.n_tiles + neighbour % 3 - 1;
  guint32 row = tile / mesh->x.n_tiles + neighbour / 3 - 1;

  if (column >= mesh->x.n_tiles || row >= mesh->y.n_tiles ||
      tiles[row * mesh->x.n_tiles + column].count == 0)
    return -1;
  return (gint32) (row * mesh->x.n_tiles + column);
}

/* The median of those of nine @numbers that are below PXL_BEYOND_VALUES, or 0
 * for none. Of an even count it takes the upper of the two in the middle. */
PXL_INLINE gint32
pxl_median_of_nine (const gint32 *numbers)
{
  gint32 sorted[9], median = 0;
  guint32 n = 0;

  /* An insertion sort without branches, of the five smallest. */
  PXL_UNROLL
  for (guint32 i = 0; i < 9; i++) {
    gint32 larger = numbers[i];

    n += larger < PXL_BEYOND_VALUES;
    PXL_UNROLL
    for (guint32 j = 0; j < PXL_MIN (i, 5u); j++) {
      gint32 smaller = PXL_MIN (sorted[j], larger);

      larger = PXL_MAX (sorted[j], larger);
      sorted[j] = smaller;
    }
    sorted[i] = larger;
  }
  PXL_UNROLL
  for (guint32 i = 0; i < 5; i++)
    median = i == n / 2 ? sorted[i] : median;
  return n > 0 ? median : 0;
}

#endif
