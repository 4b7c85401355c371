/* The noise of background=local, for the CPU and for OpenCL. mesh.h has the
 * words.
 *
 * A tile's noise is its samples' clipped mean distance from the surface. That
 * is right for Gaussian noise between sparse spots, and three other cases are
 * told from it:
 *
 * - In a crowd of spots the distances are signal. Only the side of the background
 *   that has no spots shows the noise.
 * - Noise that is clipped at black, or smaller than a step of the values, leaves
 *   most pixels equal. It shows as lone pixels among them.
 * - Compression flattens most of the noise, and leaves ripples that are rare and
 *   strong. They go both ways, and are smooth from pixel to pixel.
 *
 * The last two need a look at raw pixels, which only such tiles get. */
#ifndef PXL_MESH_NOISE_H
#define PXL_MESH_NOISE_H

#include "mesh.h"

/* A tile's raw pixels are probed on grids of so many points a side: to measure
 * its grain, and to find lone pixels. */
#define PXL_GRAIN_PROBES 4u
#define PXL_LONE_PROBES 16u
/* These few in the middle of the second grid tell whether it has flat places.
 * They lie side by side, and so cost one trip to memory. */
#define PXL_FIRST_FLAT_PROBE 134u
#define PXL_FLAT_PROBES 4u
/* Fewer lone pixels than this for each tile may be hot pixels or tiny spots. */
#define PXL_LEAST_LONE_PIXELS 2u

/* What is known of a tile's distances from the surface. */
typedef struct
{
  /* Their clipped mean. */
  gint32 deviation;
  /* The lesser of the greatest distance above the surface and that below. */
  gint32 reach_both_ways;
} PxlResiduals;

/* Standard deviations, as a tile's distances, its ripples and its @n_lone lone
 * pixels ask for them. */
typedef struct
{
  /* It is PXL_BEYOND_VALUES if the tile does not show the background. */
  gint32 usual;
  gint32 of_ripples, of_lone_pixels;
  guint32 n_lone;
} PxlTileNoise;

/* What probes have seen. Several of these merge, in any order. */
typedef struct
{
  guint32 n_lone, n_grains;
  /* The least height of a lone pixel, and the greatest of one that stands on
   * clipped values. */
  gint32 step, clipped_height;
  guint32 grain_sum;
} PxlProbes;

typedef struct
{
  const PxlMesh *mesh;
  const PxlRegion *region;
  const PxlView *view;
  PXL_GLOBAL const guint32 *mask;
  /* In cells. */
  guint32 left, top, width, height;
} PxlTilePixels;

/* For Gaussian noise, the standard deviation is 85/64 of the clipped mean
 * absolute deviation. */
PXL_INLINE gint32
pxl_clipped_to_standard (gint32 deviation)
{
  return deviation + (deviation * 21 >> 6);
}

PXL_INLINE gint32
pxl_after_smoothing (const PxlMesh *mesh, gint32 raw_noise)
{
  return (gint32) ((gint64) raw_noise * mesh->noise_left >> 16);
}

/* Where point @index of @n_side lies along one axis of a tile, from the region's
 * corner. Points are moved by a pixel or not, by a hash of @probe, so that a
 * lattice of tiny spots cannot lie on all of them. */
PXL_INLINE guint32
pxl_probe_place (
    guint32 start, guint32 length, guint32 index, guint32 n_side, guint32 probe)
{
  guint32 cell = start + (2 * index + 1) * length / (2 * n_side);
  guint32 moved = probe * probe * 2654435761u >> 31;

  /* A length is at least 1. The minimum only keeps the compiler from making a
   * funnel shift of this, which Oclgrind lacks. */
  return 2 * cell + (moved < length ? moved : length);
}

PXL_INLINE gint32
pxl_raw_q8 (const PxlView *view, guint32 x, guint32 y)
{
  return pxl_value_at (view, x, y) *
      (pxl_is_q8 (&view->rule) ? 1 : PXL_Q8_SCALE);
}

/* The value that the four neighbours of (x, y) share, or PXL_NO_SAMPLE. */
PXL_INLINE gint32
pxl_flat_level (const PxlView *view, guint32 x, guint32 y)
{
  gint32 level = pxl_raw_q8 (view, x - 1, y);

  return pxl_raw_q8 (view, x + 1, y) == level &&
          pxl_raw_q8 (view, x, y - 1) == level &&
          pxl_raw_q8 (view, x, y + 1) == level
      ? level
      : PXL_NO_SAMPLE;
}

/* The second difference across of the second differences down. It has six times
 * the standard deviation of white noise, and next to nothing of what is
 * smooth. */
PXL_INLINE guint32
pxl_grain_at (const PxlView *view, guint32 x, guint32 y)
{
  gint32 sum = 0;

  PXL_UNROLL_ON_CPU
  for (guint32 i = 0; i < 9; i++)
    sum += (i == 4         ? 4
                   : i % 2 ? -2
                           : 1) *
        pxl_raw_q8 (view, x + i % 3 - 1, y + i / 3 - 1);
  return (guint32) pxl_distance (sum, 0) / 6;
}

/* Sets *@x and *@y to point @probe of a grid over the tile. FALSE if that has
 * to be passed over. */
PXL_INLINE guint32
pxl_place_probe (const PxlTilePixels *pixels, guint32 n_side, guint32 probe,
    guint32 *x, guint32 *y)
{
  const PxlRegion *region = pixels->region;
  guint32 can;

  *x = region->left +
      pxl_probe_place (
          pixels->left, pixels->width, probe % n_side, n_side, 2 * probe);
  *y = region->top +
      pxl_probe_place (
          pixels->top, pixels->height, probe / n_side, n_side, 2 * probe + 1);
  can = *x > region->left && *x + 1 < region->right && *y > region->top &&
      *y + 1 < region->bottom;
  for (guint32 i = 0; can && region->mask_row_words && i < 9; i++)
    can =
        pxl_is_unmasked (region, pixels->mask, *x + i % 3 - 1, *y + i / 3 - 1);
  return can;
}

/* Runs its statement for every @step-th probe from @first on, which is at x and
 * y. */
#define PXL_FOR_PROBES(n_side, first, step)                             \
  for (guint32 i = (first), x, y; i < (n_side) * (n_side); i += (step)) \
    if (pxl_place_probe (pixels, n_side, i, &x, &y))

/* In 8 bits a step is one code value, which the noise floor allows for. */
PXL_INLINE guint32
pxl_may_have_lone_pixels (const PxlTilePixels *pixels, const PxlTile *tile)
{
  if (tile->least >= tile->most)
    return 0;
  if (pxl_distance (tile->least, pixels->mesh->black) <= tile->spread ||
      pixels->mesh->highest - tile->most <= tile->spread)
    return 1;
  if (pixels->view->rule.layout.max <= 255)
    return 0;
  PXL_UNROLL_ON_CPU
  for (guint32 i = 0, x, y; i < PXL_FLAT_PROBES; i++)
    if (pxl_place_probe (
            pixels, PXL_LONE_PROBES, PXL_FIRST_FLAT_PROBE + i, &x, &y) &&
        pxl_flat_level (pixels->view, x, y) != PXL_NO_SAMPLE)
      return 1;
  return 0;
}

/* Gaussian noise reaches this far both ways in one tile of ten. */
PXL_INLINE guint32
pxl_may_have_ripples (const PxlMesh *mesh, PxlResiduals residuals)
{
  return residuals.reach_both_ways >
      4 * PXL_MAX (residuals.deviation, mesh->noise_floor / 2);
}

/* Takes every @step-th of the probes that the tile needs, from @first on. */
PXL_INLINE PxlProbes
pxl_probe_tile (const PxlTilePixels *pixels, const PxlTile *tile,
    PxlResiduals residuals, guint32 first, guint32 step)
{
  PxlProbes probes = { 0, 0, PXL_BEYOND_VALUES, 0, 0 };

  if (pxl_may_have_lone_pixels (pixels, tile))
    PXL_FOR_PROBES (PXL_LONE_PROBES, first, step) {
      gint32 value = pxl_raw_q8 (pixels->view, x, y), level, height;

      if (value == pxl_raw_q8 (pixels->view, x - 1, y) ||
          (level = pxl_flat_level (pixels->view, x, y)) == PXL_NO_SAMPLE)
        continue;
      height = pxl_distance (value, level);
      probes.n_lone++;
      probes.step = PXL_MIN (probes.step, height);
      if (level <= tile->least || level >= tile->most)
        probes.clipped_height = PXL_MAX (probes.clipped_height, height);
    }
  if (!pxl_may_have_ripples (pixels->mesh, residuals))
    return probes;
  PXL_UNROLL_ON_CPU
  PXL_FOR_PROBES (PXL_GRAIN_PROBES, first, step) {
    probes.n_grains++;
    probes.grain_sum += pxl_grain_at (pixels->view, x, y);
  }
  return probes;
}

PXL_INLINE PxlProbes
pxl_merge_probes (PxlProbes a, PxlProbes b)
{
  PxlProbes both = { a.n_lone + b.n_lone, a.n_grains + b.n_grains,
    PXL_MIN (a.step, b.step), PXL_MAX (a.clipped_height, b.clipped_height),
    a.grain_sum + b.grain_sum };

  return both;
}

/* @level is that of the tile's node. */
PXL_INLINE PxlTileNoise
pxl_tile_noise (const PxlMesh *mesh, const PxlTile *tile, gint32 level,
    PxlResiduals residuals, PxlProbes probes)
{
  gint32 below = tile->mean - tile->least, above = tile->most - tile->mean;
  gint32 shorter = PXL_MIN (below, above), longer = PXL_MAX (below, above);
  gint32 grain = (gint32) (probes.grain_sum / PXL_MAX (probes.n_grains, 1u));
  PxlTileNoise noise = { pxl_clipped_to_standard (residuals.deviation), 0, 0,
    probes.n_lone };

  /* White noise has a grain of 4/5 of its standard deviation. */
  if (probes.n_grains > 0 &&
      2 * pxl_after_smoothing (mesh, grain) <
          PXL_MAX (noise.usual, mesh->noise_floor))
    noise.of_ripples = residuals.reach_both_ways * 3 / 8;
  /* Noise would reach about three standard deviations on the shorter side. */
  if (longer > 4 * shorter && shorter < 2 * noise.usual)
    noise.usual = shorter / 3;
  /* The tail of clipped noise falls off slowly, so the threshold must lie about
   * three times as high as the highest lone pixel that was seen. */
  if (probes.n_lone > 0)
    noise.of_lone_pixels = pxl_after_smoothing (
        mesh, PXL_MAX (probes.step, probes.clipped_height) / 2);
  if (2 * tile->count > mesh->tile_cells &&
      pxl_distance (level, tile->mean) >
          4 * PXL_MAX (tile->spread, mesh->noise_floor))
    noise.usual = PXL_BEYOND_VALUES;
  return noise;
}

/* The median of the noise of a tile and its neighbours, without those that have
 * few samples. Ripples in any of them raise it, but only as far as compression
 * can explain, since what reaches both ways may also be dark and bright
 * things. */
PXL_INLINE gint32
pxl_node_noise (const PxlMesh *mesh, PXL_GLOBAL const PxlTile *tiles,
    PXL_GLOBAL const PxlTileNoise *of_tiles, guint32 tile)
{
  guint32 counts[9], most = 0, n_tiles = 0, n_lone = 0;
  gint32 usual[9], of_lone_pixels[9], noise, of_ripples = 0, limit;

  PXL_UNROLL
  for (guint32 i = 0; i < 9; i++) {
    gint32 other = pxl_sampled_neighbour (mesh, tiles, tile, i);
    PxlTileNoise there = of_tiles[other < 0 ? tile : (guint32) other];

    counts[i] = other < 0 ? 0 : tiles[other].count;
    most = PXL_MAX (most, counts[i]);
    usual[i] = there.usual;
    of_ripples = PXL_MAX (of_ripples, there.of_ripples);
    of_lone_pixels[i] = other >= 0 && there.n_lone > 0 ? there.of_lone_pixels
                                                       : PXL_BEYOND_VALUES;
    n_tiles += other >= 0;
    n_lone += other >= 0 ? there.n_lone : 0;
  }
  PXL_UNROLL
  for (guint32 i = 0; i < 9; i++)
    usual[i] = 4 * counts[i] > most ? usual[i] : PXL_BEYOND_VALUES;
  noise = pxl_median_of_nine (usual);
  noise = PXL_MAX (noise, mesh->noise_floor);
  if (n_lone >= PXL_LEAST_LONE_PIXELS * n_tiles) {
    gint32 least = pxl_median_of_nine (of_lone_pixels);

    noise = PXL_MAX (noise, least);
  }
  limit = PXL_MAX (noise + noise / 2, 8 * mesh->noise_floor);
  return pxl_clamp (of_ripples, noise, limit);
}

#endif
