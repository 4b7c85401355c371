/* Subtracts a smooth surface through the tiles' clipped means from the smoothed
 * frame, and gives each pixel its noise. The kernels run in the order that they
 * stand here. See mesh.h for the words. */
#include "common/mesh-fill.h"
#include "common/mesh-noise.h"
#include "common/mesh-params.h"
#include "common/strip-output.cl"

#define MESH_ARGUMENTS \
  FRAME_ARGUMENTS, PxlMeshParams own, global uchar *restrict memory

#define N_TILES (own.mesh.x.n_tiles * own.mesh.y.n_tiles)
#define TILES ((global PxlTile *) memory)
#define LEVELS ((global int *) (memory + own.levels_offset_bytes))
#define TILE_NOISE \
  ((global PxlTileNoise *) (memory + own.deviations_offset_bytes))
#define NOISE ((global int *) (memory + own.noise_offset_bytes))
/* Each column's, and then each row's. */
#define ACROSS ((global PxlBlend *) (memory + own.blends_offset_bytes))
#define DOWN (ACROSS + own.mesh.x.n_pixels)

/* One item's share of a tile: every @lanes-th sample from @lane on. Items past
 * the last tile have no cells, and only take part in the barriers. */
typedef struct
{
  uint tile, lane, lanes;
  /* In cells. */
  uint left, top, width, n_cells;
  global int *samples;
} Share;

PXL_INLINE Share
own_share (const PxlMeshParams *own, global uchar *memory)
{
  const PxlMesh *mesh = &own->mesh;
  uint tile = (uint) get_global_id (0) / own->lanes;
  uint column = tile % mesh->x.n_tiles, row = tile / mesh->x.n_tiles;
  uint width = pxl_tile_length (&mesh->x, column);
  Share share = { tile, (uint) get_local_id (0) & (own->lanes - 1), own->lanes,
    pxl_tile_start (&mesh->x, column), pxl_tile_start (&mesh->y, row), width,
    row < mesh->y.n_tiles ? width * pxl_tile_length (&mesh->y, row) : 0,
    (global int *) (memory + own->samples_offset_bytes) +
        tile * mesh->tile_cells };

  return share;
}

#define FOR_OWN_CELLS(i) \
  for (uint i = share->lane; i < share->n_cells; i += share->lanes)

/* Adds up @part over the items of a tile. */
PXL_INLINE ulong
add_up_tile (const Share *share, local ulong *parts, ulong part)
{
  uint item = (uint) get_local_id (0);
  ulong sum = 0;

  barrier (CLK_LOCAL_MEM_FENCE);
  parts[item] = part;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (uint i = 0; i < share->lanes; i++)
    sum += parts[item - share->lane + i];
  return sum;
}

/* The least of .x and the greatest of .y over the items of a tile. */
PXL_INLINE int2
find_extremes (const Share *share, local ulong *parts, int2 own)
{
  uint item = (uint) get_local_id (0);

  barrier (CLK_LOCAL_MEM_FENCE);
  parts[item] = as_ulong (own);
  barrier (CLK_LOCAL_MEM_FENCE);
  for (uint i = 0; i < share->lanes; i++) {
    int2 other = as_int2 (parts[item - share->lane + i]);

    own = (int2) (min (own.x, other.x), max (own.y, other.y));
  }
  return own;
}

#define NO_EXTREMES ((int2) (PXL_BEYOND_VALUES, -PXL_BEYOND_VALUES))
#define WIDENED(extremes, value) \
  ((int2) (min ((extremes).x, value), max ((extremes).y, value)))

/* A tile has fewer than 2^16 samples, so their count and their sum fit in one
 * number, and are added up together. */
#define COUNT_BITS 16

/* The mean distance from @centre of the samples from @low to @high. */
PXL_INLINE int
mean_distance (
    const Share *share, local ulong *parts, int low, int high, int centre)
{
  ulong sum = 0;
  uint count = 0;

  FOR_OWN_CELLS (i) {
    int sample = share->samples[i];
    bool counts = sample >= low && sample <= high;

    sum += counts ? abs (sample - centre) : 0;
    count += counts;
  }
  sum = add_up_tile (share, parts, sum << COUNT_BITS | count);
  return (int) ((sum >> COUNT_BITS) /
      max ((uint) sum & ((1u << COUNT_BITS) - 1), 1u));
}

PXL_INLINE int
sample_cell (const PxlKernelParams *params, global const PxlFilter *filter,
    const PxlView *view, global const uint *mask, uint column, uint row)
{
  uint corner = pxl_sampled_corner (row), x, y, tried = 0;
  bool is_unmasked;
  int value;

  do {
    x = params->region.left + 2 * column + (corner ^ tried) % 2;
    y = params->region.top + 2 * row + (corner ^ tried) / 2;
    is_unmasked = pxl_is_unmasked (&params->region, mask, x, y);
  } while (!is_unmasked && ++tried < 4);
  value = smoothed_at (filter, &params->region, view, mask, x, y);
  return is_unmasked ? value : PXL_NO_SAMPLE;
}

/* Samples each tile and finds its clipped mean. It also writes the tables of
 * blends for the later kernels. */
KERNEL (GROUP_SIZE)
measure_tiles (MESH_ARGUMENTS)
{
  local ulong parts[GROUP_SIZE];
  Share own_cells = own_share (&own, memory), *share = &own_cells;
  PxlView view = FRAME_VIEW;
  int2 extremes = NO_EXTREMES;
  PxlClipWindow window;
  PxlTile tile;
  /* The count of the samples, and the sums of their columns and rows. */
  ulong census = 0;

  for (uint i = (uint) get_global_id (0);
       i < own.mesh.x.n_pixels + own.mesh.y.n_pixels;
       i += (uint) get_global_size (0)) {
    bool is_row = i >= own.mesh.x.n_pixels;
    PxlMeshAxis axis = is_row ? own.mesh.y : own.mesh.x;

    ACROSS[i] = pxl_blend_at (&axis, is_row ? i - own.mesh.x.n_pixels : i);
  }
  FOR_OWN_CELLS (i) {
    uint row = i / share->width, column = i - row * share->width;
    int sample = sample_cell (&params, &state->filter, &view, mask,
        share->left + column, share->top + row);

    share->samples[i] = sample;
    if (sample == PXL_NO_SAMPLE)
      continue;
    census +=
        1 | (ulong) column << COUNT_BITS | (ulong) row << (COUNT_BITS + 24);
    extremes = WIDENED (extremes, sample);
  }
  census = add_up_tile (share, parts, census);
  extremes = find_extremes (share, parts, extremes);
  tile = pxl_make_tile (&own.mesh, share->tile % own.mesh.x.n_tiles,
      share->tile / own.mesh.x.n_tiles, (uint) census & 0xffff,
      (uint) (census >> COUNT_BITS) & 0xffffff,
      (uint) (census >> (COUNT_BITS + 24)));
  window.low = tile.least = tile.count ? extremes.x : 0;
  window.high = tile.most = tile.count ? extremes.y : 0;

  /* The even steps find a mean, and the odd ones the deviation from it. */
#pragma unroll 1
  for (uint step = 0; step < 2 * PXL_CLIP_ROUNDS - 1; step++) {
    int distance = mean_distance (share, parts, window.low, window.high,
        step % 2 ? tile.mean : window.low);

    if (step % 2) {
      tile.spread = distance;
      window = pxl_next_window (&own.mesh, &tile);
    } else {
      tile.mean = window.low + distance;
    }
  }
  if (share->lane == 0 && share->n_cells > 0)
    TILES[share->tile] = tile;
}

/* One item for each tile. It runs only if measure_deviations does not. */
KERNEL (GROUP_SIZE)
fill_levels (MESH_ARGUMENTS)
{
  uint tile = (uint) get_global_id (0);

  if (tile < N_TILES)
    LEVELS[tile] = pxl_node_level (&own.mesh, TILES, tile);
}

/* The surface over a tile depends on the nine nodes about it. Its items work those out
 * into @levels, row by row, which spares the launch of fill_levels. */
PXL_INLINE void
find_nearby_levels (const PxlMesh *mesh, global const PxlTile *tiles,
    const Share *share, local int *levels)
{
  for (uint i = share->lane; i < 9 && share->n_cells > 0; i += share->lanes) {
    uint column = share->tile % mesh->x.n_tiles + i % 3 - 1,
         row = share->tile / mesh->x.n_tiles + i / 3 - 1;

    if (column < mesh->x.n_tiles && row < mesh->y.n_tiles)
      levels[i] = pxl_node_level (mesh, tiles, row * mesh->x.n_tiles + column);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
}

/* As pxl_blend(), from those nine, for a pixel of the tile in @place. */
PXL_INLINE int
blend_nearby (
    local const int *levels, uint2 place, PxlBlend across, PxlBlend down)
{
  uint left = across.node + 1 - place.x, right = across.next + 1 - place.x;
  local const int *upper = levels + 3 * (down.node + 1 - place.y),
                  *lower = levels + 3 * (down.next + 1 - place.y);

  return pxl_interpolate (
      pxl_interpolate (upper[left], upper[right], across.share),
      pxl_interpolate (lower[left], lower[right], across.share), down.share);
}

/* Finds each tile's level, and its noise about the surface. This and the next run only
 * for auto-threshold=noise. */
KERNEL (GROUP_SIZE)
measure_deviations (MESH_ARGUMENTS)
{
  local ulong parts[GROUP_SIZE];
  Share own_cells = own_share (&own, memory), *share = &own_cells;
  local PxlProbes seen[GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  PxlTilePixels pixels = { &own.mesh, &params.region, &view, mask, share->left,
    share->top, share->width, share->n_cells / share->width };
  PxlTile tile = TILES[min (share->tile, N_TILES - 1)];
  uint item = (uint) get_local_id (0);
  local int all_levels[GROUP_SIZE][9];
  local int *levels = all_levels[item / share->lanes];
  uint2 place = (uint2) (share->tile % own.mesh.x.n_tiles,
      share->tile / own.mesh.x.n_tiles);
  int high = PXL_BEYOND_VALUES;
  int2 extremes = NO_EXTREMES;
  PxlResiduals residuals;
  PxlProbes probes;

  find_nearby_levels (&own.mesh, TILES, share, levels);
  FOR_OWN_CELLS (i) {
    uint row = share->top + i / share->width,
         column = share->left + i % share->width;
    uint corner = pxl_sampled_corner (row);
    int sample = share->samples[i];
    int level = blend_nearby (levels, place,
        ACROSS[pxl_sampled_pixel (&own.mesh.x, column, corner % 2)],
        DOWN[pxl_sampled_pixel (&own.mesh.y, row, corner / 2)]);

    if (sample == PXL_NO_SAMPLE)
      continue;
    sample -= pxl_clamp (level, own.mesh.lowest, own.mesh.highest);
    extremes = WIDENED (extremes, sample);
    share->samples[i] = (int) abs (sample);
  }
  extremes = find_extremes (share, parts, extremes);
  residuals.reach_both_ways = min (-extremes.x, extremes.y);
#pragma unroll 1
  for (uint round = 0; round < PXL_CLIP_ROUNDS; round++) {
    residuals.deviation = mean_distance (share, parts, 0, high, 0);
    high = pxl_clip_reach (&own.mesh, residuals.deviation);
  }
  /* An item past the last tile starts past the last probe. */
  seen[item] = probes = pxl_probe_tile (&pixels, &tile, residuals,
      share->n_cells ? share->lane : UINT_MAX, share->lanes);
  barrier (CLK_LOCAL_MEM_FENCE);
  if (share->lane > 0 || share->n_cells == 0)
    return;
  for (uint i = 1; i < share->lanes; i++)
    probes = pxl_merge_probes (probes, seen[item + i]);
  LEVELS[share->tile] = levels[4];
  TILE_NOISE[share->tile] =
      pxl_tile_noise (&own.mesh, &tile, levels[4], residuals, probes);
}

/* One item for each tile. */
KERNEL (GROUP_SIZE)
filter_noise (MESH_ARGUMENTS)
{
  uint tile = (uint) get_global_id (0);

  if (tile < N_TILES)
    NOISE[tile] = pxl_node_noise (&own.mesh, TILES, TILE_NOISE, tile);
}

PXL_INLINE void
subtract_surface (const PxlKernelParams *params, global const PxlFilter *filter,
    PxlMeshParams own, global uchar *memory, Strip *strip)
{
  const PxlRegion *region = &params->region;
  uint x = clamp (strip->x, region->left, region->right - 1);
  PxlBlend across = ACROSS[x - region->left];

  FOR_STRIP_ROWS (i) {
    uint y = min (strip->top + i, region->bottom - 1);
    PxlBlend down = DOWN[y - region->top];

    strip->values[i] -= pxl_clamp (pxl_blend (&own.mesh, LEVELS, across, down),
        own.mesh.lowest, own.mesh.highest);
    if (params->noise_plane_offset)
      strip->noise[i] = noise_in_window (filter,
          pxl_blend (&own.mesh, NOISE, pxl_without_extrapolation (across),
              pxl_without_extrapolation (down)),
          strip->weights[i]);
  }
}

#define STRIP_ARGUMENTS MESH_ARGUMENTS

STRIP_KERNELS (
    subtract, subtract_surface (&params, &state->filter, own, memory, &strip))
