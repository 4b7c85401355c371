/* Index 0 of a pair is x, and index 1 is y. */
#include "naive-mesh.h"

#include <math.h>
#include <stdlib.h>

typedef struct
{
  /* Its cells, with the ends excluded, and its node in half pixels. */
  gint start[2], end[2];
  gint64 node[2];
  gint64 count, mean, middle[2], least, most, spread, level;
  gint64 deviation, of_ripples, n_lone, of_lone, noise;
  gboolean is_hidden;
} Tile;

typedef struct
{
  const Plane *plane;
  const NaiveMeshInput *input;
  gint size[2], n_tiles[2];
  gint64 most_cells, floor;
  Tile *tiles;
} Mesh;

/* NULL outside the mesh. */
static Tile *
tile_at (const Mesh *mesh, gint column, gint row)
{
  if (column < 0 || row < 0 || column >= mesh->n_tiles[0] ||
      row >= mesh->n_tiles[1])
    return NULL;
  return &mesh->tiles[row * mesh->n_tiles[0] + column];
}

/* Neighbour 0 to 8 of @tile, or NULL if there is none that has samples. */
static const Tile *
beside (const Mesh *mesh, const Tile *tile, gint neighbour)
{
  gint index = (gint) (tile - mesh->tiles);
  const Tile *other =
      tile_at (mesh, index % mesh->n_tiles[0] + neighbour % 3 - 1,
          index / mesh->n_tiles[0] + neighbour / 3 - 1);

  return other && other->count > 0 ? other : NULL;
}

/* The level, or else the noise, at a pixel of the region. */
static gint64
interpolate (const Mesh *mesh, gboolean of_levels, gint x, gint y)
{
  gint first[2] = { 0, 0 }, second[2];
  gint64 share[2] = { 0, 0 }, in_row[2], result;

  for (gint axis = 0; axis < 2; axis++) {
    gint64 at = 2 * (gint64) (axis ? y : x), step = axis ? mesh->n_tiles[0] : 1;

    while (first[axis] + 2 < mesh->n_tiles[axis] &&
        mesh->tiles[(first[axis] + 1) * step].node[axis] <= at)
      first[axis]++;
    second[axis] = MIN (first[axis] + 1, mesh->n_tiles[axis] - 1);
    if (second[axis] > first[axis]) {
      gint64 from = mesh->tiles[first[axis] * step].node[axis];
      gint64 to = mesh->tiles[second[axis] * step].node[axis];

      g_assert (to > from);
      share[axis] = (at - from) * 4096 / (to - from);
    }
    if (!of_levels)
      share[axis] = between (share[axis], 0, 4096);
  }
  for (gint i = 0; i < 2; i++) {
    const Tile *a = tile_at (mesh, first[0], i ? second[1] : first[1]);
    const Tile *b = a + second[0] - first[0];
    gint64 from = of_levels ? a->level : a->noise,
           to = of_levels ? b->level : b->noise;

    in_row[i] = floor_divide (from * (4096 - share[0]) + to * share[0], 4096);
  }
  result =
      floor_divide (in_row[0] * (4096 - share[1]) + in_row[1] * share[1], 4096);
  return of_levels ? between (result, 256 * (gint64) mesh->plane->lowest,
                         256 * (gint64) mesh->plane->highest)
                   : result;
}

/* The tile's samples in rising order, or with @as_residuals what the surface
 * leaves of them. This also sets its count and middle. */
static GArray *
take_samples (const Mesh *mesh, Tile *tile, gboolean as_residuals)
{
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (gint64));
  const Plane *plane = mesh->plane;
  gint64 sums[2] = { 0, 0 };

  for (gint j = tile->start[1]; j < tile->end[1]; j++) {
    for (gint i = tile->start[0]; i < tile->end[0]; i++) {
      gint dx = j % 2, dy = j / 2 % 2;

      for (gint turn = 0; turn < 4; turn++) {
        gint x = plane->left + 2 * i + (dx + turn) % 2,
             y = plane->top + 2 * j + (dy + turn / 2) % 2;
        gint64 sample;

        if (!is_unmasked (plane, x, y))
          continue;
        sample = plane->values[place (plane, x, y)];
        if (as_residuals)
          sample -=
              interpolate (mesh, TRUE, MIN (2 * i + dx, mesh->size[0] - 1),
                  MIN (2 * j + dy, mesh->size[1] - 1));
        g_array_append_val (samples, sample);
        sums[0] += 4 * i + 1;
        sums[1] += 4 * j + 1;
        break;
      }
    }
  }
  tile->count = samples->len;
  for (gint axis = 0; axis < 2 && tile->count > 0; axis++)
    tile->middle[axis] = sums[axis] / tile->count;
  g_array_sort (samples, by_size);
  return samples;
}

/* The mean distance from @centre of the samples from @low to @high. */
static gint64
mean_distance (const GArray *samples, gint64 low, gint64 high, gint64 centre)
{
  gint64 n = 0, sum = 0;

  for (guint i = 0; i < samples->len; i++) {
    gint64 sample = g_array_index (samples, gint64, i);

    if (sample >= low && sample <= high) {
      n++;
      sum += llabs (sample - centre);
    }
  }
  g_assert_cmpint (n, >, 0);
  return sum / n;
}

static void
find_mean (const Mesh *mesh, Tile *tile)
{
  g_autoptr (GArray) samples = take_samples (mesh, tile, FALSE);
  gint64 low, high;

  if (samples->len == 0)
    return;
  low = tile->least = g_array_index (samples, gint64, 0);
  high = tile->most = g_array_index (samples, gint64, samples->len - 1);
  for (gint round = 0; round < 4; round++) {
    gint64 mean = tile->mean =
        tile->least + mean_distance (samples, low, high, tile->least);
    gint64 shorter = MIN (mean - tile->least, tile->most - mean);

    if (round == 3)
      break;
    tile->spread = mean_distance (samples, low, high, mean);
    if (tile->spread <= mesh->floor || 2 * shorter >= 3 * tile->spread) {
      high = mean + MAX (MIN (3 * tile->spread, shorter), 3 * mesh->floor);
      low = 2 * mean - high;
    } else if (shorter == tile->most - mean) {
      low = mean;
      high = tile->most;
    } else {
      low = tile->least;
      high = mean;
    }
  }
}

/* It sorts the @n numbers. */
static gint64
median (gint64 *numbers, gsize n)
{
  qsort (numbers, n, sizeof *numbers, by_size);
  return n > 0 ? numbers[n / 2] : 0;
}

/* Whether the tile is covered or blank, and so takes *@level from beside it. */
static gboolean
find_level_behind (const Mesh *mesh, const Tile *tile, gint64 *level)
{
  gint64 margin = 24 * MAX (tile->spread, mesh->floor), lower[9], higher[9],
         noisy[9];
  gsize n = 0, n_lower = 0, n_higher = 0, n_noisy = 0;

  for (gint i = 0; i < 9; i++) {
    const Tile *other = beside (mesh, tile, i);

    if (!other)
      continue;
    n++;
    if (tile->mean - other->mean > margin)
      lower[n_lower++] = other->mean;
    if (other->mean - tile->mean > margin)
      higher[n_higher++] = other->mean;
    if (other->spread > mesh->floor)
      noisy[n_noisy++] = other->mean;
  }
  if (MAX (n_lower, n_higher) > n / 2) {
    *level = n_lower > n_higher ? median (lower, n_lower)
                                : median (higher, n_higher);
    return TRUE;
  }
  *level = median (noisy, n_noisy);
  return 2 * tile->spread < mesh->floor && 3 * n_noisy >= n;
}

static gint64
level_on_plane_of (const Mesh *mesh, const Tile *tile, const gint64 at[2])
{
  gint64 slope[2] = { 0, 0 };

  for (gint turn = 0; turn < 8; turn++) {
    gint axis = turn % 2;
    gint64 misfit = 0, squares = mesh->most_cells;

    for (gint i = 0; i < 9; i++) {
      const Tile *other = beside (mesh, tile, i);
      gint64 weight, along;

      if (!other)
        continue;
      weight = 1 + 15 * other->count / mesh->most_cells;
      along = other->middle[axis] - tile->middle[axis];
      misfit += weight * along *
          (256 * (other->mean - tile->mean) -
              slope[!axis] * (other->middle[!axis] - tile->middle[!axis]));
      squares += weight * along * along;
    }
    slope[axis] = misfit / squares;
  }
  return between (tile->mean +
          (slope[0] * (at[0] - tile->middle[0]) +
              slope[1] * (at[1] - tile->middle[1])) /
              256,
      256 * (gint64) mesh->plane->lowest, 256 * (gint64) mesh->plane->highest);
}

static gint64
level_of (const Mesh *mesh, const Tile *tile)
{
  gint64 n_cells = (gint64) (tile->end[0] - tile->start[0]) *
      (tile->end[1] - tile->start[1]),
         sum = 0, n = 0, behind;

  if (2 * tile->count >= n_cells && find_level_behind (mesh, tile, &behind))
    return behind;
  if (tile->count == n_cells)
    return tile->mean;
  if (2 * tile->count >= n_cells)
    return level_on_plane_of (mesh, tile, tile->node);
  for (gint i = 0; i < 9; i++) {
    const Tile *other = beside (mesh, tile, i);

    sum +=
        other ? other->count * level_on_plane_of (mesh, other, tile->node) : 0;
    n += other ? other->count : 0;
  }
  return sum / MAX (n, 1);
}

/* Reads the raw 3x3 pixels about a probe of a grid with @n_side points a side,
 * in 1/256 code value. FALSE if any is left out. */
static gboolean
read_probe (const Mesh *mesh, const Tile *tile, gint n_side, gint probe,
    gint64 pixels[9])
{
  const Plane *raw = mesh->input->raw;
  gint at[2] = { raw->left, raw->top };

  for (gint axis = 0; axis < 2; axis++) {
    gint64 index = axis ? probe / n_side : probe % n_side,
           number = 2 * probe + axis;
    gdouble share = ((gdouble) index + 0.5) / n_side;

    at[axis] += 2 *
            (tile->start[axis] +
                (gint) (share * (tile->end[axis] - tile->start[axis]))) +
        (number * number * 2654435761 % 4294967296 >= 2147483648);
  }
  for (gint i = 0; i < 9; i++) {
    if (!is_unmasked (raw, at[0] + i % 3 - 1, at[1] + i / 3 - 1))
      return FALSE;
    pixels[i] = 256 *
        (gint64) raw->values[place (raw, at[0] + i % 3 - 1, at[1] + i / 3 - 1)];
  }
  return TRUE;
}

static gboolean
is_flat (const gint64 pixels[9])
{
  return pixels[1] == pixels[3] && pixels[3] == pixels[5] &&
      pixels[5] == pixels[7];
}

static void
find_lone_pixels (const Mesh *mesh, Tile *tile)
{
  const Plane *plane = mesh->plane;
  gint64 pixels[9], step = G_MAXINT64, clipped = 0;
  gboolean is_probed =
      llabs (tile->least - 256 * (gint64) plane->black) <= tile->spread ||
      tile->most + tile->spread >= 256 * (gint64) plane->highest;

  for (gint probe = 8 * 16 + 6; plane->highest > 255 && probe < 8 * 16 + 10;
       probe++)
    is_probed |= read_probe (mesh, tile, 16, probe, pixels) && is_flat (pixels);
  for (gint probe = 0; is_probed && tile->least < tile->most && probe < 256;
       probe++) {
    if (!read_probe (mesh, tile, 16, probe, pixels) || !is_flat (pixels) ||
        pixels[4] == pixels[1])
      continue;
    step = MIN (step, llabs (pixels[4] - pixels[1]));
    if (pixels[1] <= tile->least || pixels[1] >= tile->most)
      clipped = MAX (clipped, llabs (pixels[4] - pixels[1]));
    tile->n_lone++;
    tile->of_lone = MAX (step, clipped) / 2 * mesh->input->noise_left / 65536;
  }
}

static gboolean
is_smooth (const Mesh *mesh, const Tile *tile, gint64 noise)
{
  static const gint64 taps[] = { 1, -2, 1 };
  gint64 pixels[9], n = 0, sum = 0;

  for (gint probe = 0; probe < 16; probe++) {
    gint64 grain = 0;

    if (!read_probe (mesh, tile, 4, probe, pixels))
      continue;
    for (gint i = 0; i < 9; i++)
      grain += taps[i % 3] * taps[i / 3] * pixels[i];
    sum += llabs (grain) / 6;
    n++;
  }
  return n > 0 &&
      2 * (sum / n * mesh->input->noise_left / 65536) <
      MAX (noise, mesh->floor);
}

static void
find_deviation (const Mesh *mesh, Tile *tile)
{
  g_autoptr (GArray) residuals = take_samples (mesh, tile, TRUE);
  gint64 below = tile->mean - tile->least, above = tile->most - tile->mean;
  gint64 reach = G_MAXINT64, distance = 0, both_ways;

  if (residuals->len == 0)
    return;
  for (gint round = 0; round < 4; round++) {
    distance = mean_distance (residuals, -reach, reach, 0);
    reach = 3 * MAX (distance, mesh->floor);
  }
  tile->deviation = distance * 85 / 64;
  both_ways = MIN (-g_array_index (residuals, gint64, 0),
      g_array_index (residuals, gint64, residuals->len - 1));
  if (both_ways > 4 * MAX (distance, mesh->floor / 2) &&
      is_smooth (mesh, tile, tile->deviation))
    tile->of_ripples = both_ways * 3 / 8;
  if (MAX (below, above) > 4 * MIN (below, above) &&
      MIN (below, above) < 2 * tile->deviation)
    tile->deviation = MIN (below, above) / 3;
  tile->is_hidden = 2 * tile->count > mesh->most_cells &&
      llabs (tile->level - tile->mean) > 4 * MAX (tile->spread, mesh->floor);
  find_lone_pixels (mesh, tile);
}

static gint64
noise_of (const Mesh *mesh, const Tile *tile)
{
  gint64 deviations[9] = { 0 }, of_lone[9] = { 0 }, most = 0, spare_lone = 0,
         of_ripples = 0, noise;
  gsize n = 0, n_with_lone = 0;

  for (gint i = 0; i < 9; i++)
    most =
        MAX (most, beside (mesh, tile, i) ? beside (mesh, tile, i)->count : 0);
  for (gint i = 0; i < 9; i++) {
    const Tile *other = beside (mesh, tile, i);

    if (!other)
      continue;
    if (4 * other->count > most && !other->is_hidden)
      deviations[n++] = other->deviation;
    if (other->n_lone > 0)
      of_lone[n_with_lone++] = other->of_lone;
    spare_lone += other->n_lone - 2;
    of_ripples = MAX (of_ripples, other->of_ripples);
  }
  noise = MAX (median (deviations, n), mesh->floor);
  if (spare_lone >= 0)
    noise = MAX (noise, median (of_lone, n_with_lone));
  return between (of_ripples, noise, MAX (noise * 3 / 2, 8 * mesh->floor));
}

void
naive_subtract_local (Plane *plane, const NaiveMeshInput *input, gint *noise)
{
  Mesh mesh = { plane, input,
    { plane->right - plane->left, plane->bottom - plane->top }, .most_cells = 1,
    .floor = input->noise_floor };
  gint n;

  for (gint axis = 0; axis < 2; axis++) {
    mesh.n_tiles[axis] =
        MAX (1, (mesh.size[axis] + input->tile_size / 2) / input->tile_size);
    mesh.most_cells *=
        (gint64) ceil (ceil (mesh.size[axis] / 2.0) / mesh.n_tiles[axis]);
  }
  n = mesh.n_tiles[0] * mesh.n_tiles[1];
  mesh.tiles = g_new0 (Tile, n);
  for (gint i = 0; i < n; i++) {
    Tile *tile = &mesh.tiles[i];

    for (gint axis = 0; axis < 2; axis++) {
      gint index = axis ? i / mesh.n_tiles[0] : i % mesh.n_tiles[0],
           cells = (mesh.size[axis] + 1) / 2;

      tile->start[axis] = index * cells / mesh.n_tiles[axis];
      tile->end[axis] = (index + 1) * cells / mesh.n_tiles[axis];
      tile->node[axis] = 2 * tile->start[axis] + 2 * tile->end[axis] - 1;
    }
    find_mean (&mesh, tile);
  }
  for (gint i = 0; i < n; i++)
    mesh.tiles[i].level = level_of (&mesh, &mesh.tiles[i]);
  for (gint i = 0; i < n; i++)
    find_deviation (&mesh, &mesh.tiles[i]);
  for (gint i = 0; i < n; i++)
    mesh.tiles[i].noise = noise_of (&mesh, &mesh.tiles[i]);
  FOR_EACH_UNMASKED_PIXEL (plane, x, y) {
    noise[place (plane, x, y)] =
        (gint) interpolate (&mesh, FALSE, x - plane->left, y - plane->top);
    plane->values[place (plane, x, y)] -=
        (gint) interpolate (&mesh, TRUE, x - plane->left, y - plane->top);
  }
  g_free (mesh.tiles);
}
