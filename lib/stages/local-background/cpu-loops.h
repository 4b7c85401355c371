/* The vectorised loops that measure the mesh. cpu-loops.c is compiled once for
 * each instruction set, and each copy has its own table of these functions. */
#pragma once

#include "cpu/ahead.h"
#include "cpu/surface.h"
#include "cpu/window-rows.h"
#include "mesh-noise.h"

/* So many tiles are clipped side by side. Each round on a tile waits for the
 * division that ends the last one, and those on different tiles do not. */
#define PXL_CLIP_GROUP 8u
/* A tile's samples are gathered and padded to a multiple of this. */
#define PXL_CLIP_STEP 32u

/* One row of @tiles, which have their counts. Its @samples are row by
 * row, and @spare has pxl_clip_room(). */
typedef struct
{
  PxlTile *tiles;
  const gint32 *samples;
  guint height;
  gint32 *spare;
  /* What the next row of tiles reads and writes. */
  PxlAhead next_pixels, next_samples;
} PxlTileRow;

/* Each sample is held in 32 bits and in 16. */
static inline gsize
pxl_clip_room (const PxlMesh *mesh)
{
  return (gsize) PXL_CLIP_GROUP * (mesh->tile_cells / PXL_CLIP_STEP + 2) *
      PXL_CLIP_STEP * 3 / 2;
}

typedef struct
{
  /* Takes a sample from each of @n pairs of @values: the one at @side, or else
   * the other. With @fills_in, only samples that are missing are replaced. */
  void (*sample) (const gint32 *values, guint side, gboolean fills_in, gsize n,
      gint32 *samples);

  /* Smooths every second pixel from index @first on, which is right where its
   * window is whole. The rows are not wide. The two spare arrays have room for
   * PXL_MAX_SMOOTH more than @n. */
  void (*sample_window) (const PxlWindow *window, gsize first, gsize n,
      gint32 *spare, gint32 *other_spare, gint32 *samples);

  /* Replaces @n samples by their differences from @surface. */
  void (*measure_samples) (PxlSurfaceRow surface, gsize n, gint32 *samples);

  /* The first completes each tile from its samples, and the second judges their
   * differences. */
  void (*clip_means) (const PxlMesh *mesh, PxlTileRow row);
  void (*clip_deviations) (
      const PxlMesh *mesh, PxlTileRow row, PxlResiduals *residuals);

  /* Interpolates a row of @nodes for each column. The columns from @starts[i]
   * to before @starts[i + 1] lie between nodes i and i + 1, by their
   * @shares. */
  void (*spread) (const PxlMeshAxis *axis, const gint32 *nodes,
      const guint32 *starts, const gint32 *shares, gint32 *to);

  /* Deals @n pairs out to two arrays. */
  void (*split_pairs) (
      const gint32 *pairs, gsize n, gint32 *left, gint32 *right);

  /* The lesser of each of @n numbers of @a and @b. */
  void (*take_least) (const gint32 *a, const gint32 *b, gsize n, gint32 *to);

  /* pxl_node_noise() of every tile. */
  void (*find_noise) (const PxlMesh *mesh, const PxlTile *tiles,
      const PxlTileNoise *of_tiles, gint32 *noise);
} PxlMeshLoops;

extern const PxlMeshLoops pxl_mesh_loops_baseline, pxl_mesh_loops_avx2,
    pxl_mesh_loops_avx512;
