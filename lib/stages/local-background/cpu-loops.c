/* Compiled once for each instruction set, with PXL_MESH_LOOPS naming the
 * table. */
#include "cpu-loops.h"

#include "cpu/vectors.h"

#include "cpu-clip.inc"

static void
sample (const gint32 *restrict values, guint side, gboolean fills_in, gsize n,
    gint32 *restrict samples)
{
  for (gsize i = 0; i < n; i++) {
    gint32 left = values[2 * i], right = values[2 * i + 1];
    /* Before the first row there is nothing in @samples to look at. */
    gint32 old = fills_in ? samples[i] : PXL_NO_SAMPLE;
    gint32 first = side ? right : left, second = side ? left : right;
    gint32 found = first == PXL_NO_SAMPLE ? second : first;

    samples[i] = old != PXL_NO_SAMPLE ? old : found;
  }
}

PXL_INLINE guint32
load_pair (const guint16 *from)
{
  guint32 pair;

  memcpy (&pair, from, sizeof pair);
  return pair;
}

/* Two columns are loaded as one number, which needs no shuffles. The sum of the
 * left ones is what remains of the pairs' sum without that of the right
 * ones. */
PXL_INLINE void
sample_with (guint radius, PxlWindow window, gsize first, gsize n,
    gint32 *restrict left, gint32 *restrict right, gint32 *restrict samples)
{
#define PAIR(k) \
  load_pair ((const guint16 *) window.rows[k] + first + 2 * i - radius)
#define RIGHT(k) (PAIR (k) >> 16)
#define COLUMN(k) ((k) % 2 ? right : left)[i + (k) / 2]
  for (gsize i = 0; i < n + radius; i++) {
    guint32 sum = PXL_FILTER (radius, RIGHT);

    left[i] = (gint32) (PXL_FILTER (radius, PAIR) - (sum << 16));
    right[i] = (gint32) sum;
  }
  for (gsize i = 0; i < n; i++)
    samples[i] =
        pxl_q8_from_sum (radius, window.shift, PXL_FILTER (radius, COLUMN));
}

static void
sample_window (const PxlWindow *window, gsize first, gsize n, gint32 *spare,
    gint32 *other_spare, gint32 *samples)
{
  PXL_WITH_RADIUS (window->radius, sample_with, *window, first, n, spare,
      other_spare, samples);
}

static void
measure_samples (PxlSurfaceRow surface, gsize n, gint32 *restrict samples)
{
  for (gsize i = 0; i < n; i++) {
    gint32 residual = samples[i] - pxl_surface_level (&surface, i);

    samples[i] = samples[i] == PXL_NO_SAMPLE ? PXL_NO_SAMPLE : residual;
  }
}

static void
spread (const PxlMeshAxis *axis, const gint32 *nodes, const guint32 *starts,
    const gint32 *shares, gint32 *restrict to)
{
  for (guint node = 0; node < axis->n_tiles; node++) {
    gint32 left = nodes[node], right = nodes[MIN (node + 1, axis->n_tiles - 1)];

    for (gsize x = starts[node]; x < starts[node + 1]; x++)
      to[x] = pxl_interpolate (left, right, shares[x]);
  }
}

static void
split_pairs (
    const gint32 *pairs, gsize n, gint32 *restrict left, gint32 *restrict right)
{
  for (gsize i = 0; i < n; i++) {
    left[i] = pairs[2 * i];
    right[i] = pairs[2 * i + 1];
  }
}

static void
take_least (const gint32 *a, const gint32 *b, gsize n, gint32 *restrict to)
{
  for (gsize i = 0; i < n; i++)
    to[i] = MIN (a[i], b[i]);
}

static void
find_noise (const PxlMesh *mesh, const PxlTile *tiles,
    const PxlTileNoise *of_tiles, gint32 *restrict noise)
{
  const PxlMesh own = *mesh;

  for (guint tile = 0; tile < own.x.n_tiles * own.y.n_tiles; tile++)
    noise[tile] = pxl_node_noise (&own, tiles, of_tiles, tile);
}

const PxlMeshLoops PXL_MESH_LOOPS = { sample, sample_window, measure_samples,
  clip_means, clip_deviations, spread, split_pairs, take_least, find_noise };
