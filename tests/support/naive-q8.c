#include "naive-q8.h"

#include <math.h>
#include <stdlib.h>

#define IS(text, wanted) g_str_equal (text, wanted)
#define FOR_EACH_UNMASKED_PIXEL(plane, x, y)              \
  for (gint y = (plane)->top; y < (plane)->bottom; y++)   \
    for (gint x = (plane)->left; x < (plane)->right; x++) \
      if (is_unmasked (plane, x, y))

static gint64
floor_divide (gint64 a, gint64 b)
{
  g_assert (b > 0);
  return a / b - (a % b < 0);
}

static gint64
between (gint64 value, gint64 one, gint64 other)
{
  return CLAMP (value, MIN (one, other), MAX (one, other));
}

static gsize
place (const Plane *plane, gint x, gint y)
{
  return (gsize) y * (gsize) plane->width + (gsize) x;
}

static gboolean
is_unmasked (const Plane *plane, gint x, gint y)
{
  return x >= 0 && y >= 0 && x < plane->width && y < plane->height &&
      plane->values[place (plane, x, y)] != LEFT_OUT;
}

static gint64
tap (const Choices *choices, gint distance)
{
  static const gint64 binomial[][3] = { { 1 }, { 2, 1 }, { 6, 4, 1 } };

  if (choices->taps)
    return choices->taps[(gint) choices->smooth + distance];
  g_assert (choices->smooth <= 2 && abs (distance) <= 2);
  return binomial[choices->smooth][abs (distance)];
}

/* The sum of the taps, each raised to a @power. */
static gdouble
add_up_taps (const Choices *choices, gint power)
{
  gdouble sum = 0;

  for (gint i = -(gint) choices->smooth; i <= (gint) choices->smooth; i++)
    sum += pow ((gdouble) tap (choices, i), power);
  return sum;
}

/* The weights of the unmasked pixels about (x, y), and in *@sum their weighted
 * sum. */
static gint64
add_up_window (
    const Plane *plane, const Choices *choices, gint x, gint y, gint64 *sum)
{
  gint radius = (gint) choices->smooth;
  gint64 weight = 0;

  *sum = 0;
  for (gint v = -radius; v <= radius; v++) {
    for (gint u = -radius; u <= radius; u++) {
      if (is_unmasked (plane, x + u, y + v)) {
        weight += tap (choices, u) * tap (choices, v);
        *sum += tap (choices, u) * tap (choices, v) *
            plane->values[place (plane, x + u, y + v)];
      }
    }
  }
  g_assert (weight > 0);
  return weight;
}

static gint64
noise_floor (const Choices *choices)
{
  gdouble noise_left =
      add_up_taps (choices, 2) / pow (add_up_taps (choices, 1), 2);

  return MAX (1, (gint64) (choices->noise_floor * (256 * noise_left)));
}

/* The local background. Index 0 of a pair is x, and index 1 is y. */

typedef struct
{
  /* Its cells, with the ends excluded, and its node in half pixels. */
  gint start[2], end[2];
  gint64 node[2];
  gint64 count, mean, middle[2], level, deviation, noise;
} Tile;

typedef struct
{
  const Plane *plane;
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

/* The tile's samples, or with @as_residuals how far they lie from the surface.
 * This also sets its count and middle. */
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
          sample = llabs (sample -
              interpolate (mesh, TRUE, MIN (2 * i + dx, mesh->size[0] - 1),
                  MIN (2 * j + dy, mesh->size[1] - 1)));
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
  return samples;
}

/* The clipped mean, or with @about_zero the clipped mean distance from 0. It
 * frees @samples. */
static gint64
clip (GArray *samples, gint64 floor, gboolean about_zero)
{
  const gint64 *all = (gint64 *) samples->data;
  gint64 centre = 0, reach = G_MAXINT64, deviation = 0;

  for (gint round = 0; round < 4 && samples->len > 0; round++) {
    gint64 n = 0, sum = 0, distances = 0, mean;

    for (guint i = 0; i < samples->len; i++) {
      n += llabs (all[i] - centre) <= reach;
      sum += llabs (all[i] - centre) <= reach ? all[i] : 0;
    }
    g_assert_cmpint (n, >, 0);
    mean = about_zero ? 0 : floor_divide (sum, n);
    for (guint i = 0; i < samples->len; i++)
      distances += llabs (all[i] - centre) <= reach ? llabs (all[i] - mean) : 0;
    centre = mean;
    deviation = distances / n;
    reach = 3 * MAX (deviation, floor);
  }
  g_array_unref (samples);
  return about_zero ? deviation : centre;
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
         sum = 0, n = 0;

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

static int
by_size (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) -
      (*(const gint64 *) a < *(const gint64 *) b);
}

static gint64
noise_of (const Mesh *mesh, const Tile *tile)
{
  gint64 deviations[9] = { 0 }, most = 0;
  gsize n = 0;

  for (gint i = 0; i < 9; i++)
    most =
        MAX (most, beside (mesh, tile, i) ? beside (mesh, tile, i)->count : 0);
  for (gint i = 0; i < 9; i++)
    if (beside (mesh, tile, i) && 4 * beside (mesh, tile, i)->count > most)
      deviations[n++] = beside (mesh, tile, i)->deviation;
  qsort (deviations, n, sizeof *deviations, by_size);
  return MAX (deviations[n / 2] * 85 / 64, mesh->floor);
}

static void
subtract_local (Plane *plane, const Choices *choices, gint *noise)
{
  Mesh mesh = { plane,
    { plane->right - plane->left, plane->bottom - plane->top }, .most_cells = 1,
    .floor = noise_floor (choices) };
  gint n;

  for (gint axis = 0; axis < 2; axis++) {
    mesh.n_tiles[axis] = MAX (1,
        (mesh.size[axis] + (gint) choices->tile_size / 2) /
            (gint) choices->tile_size);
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
    tile->mean = clip (take_samples (&mesh, tile, FALSE), mesh.floor, FALSE);
  }
  for (gint i = 0; i < n; i++)
    mesh.tiles[i].level = level_of (&mesh, &mesh.tiles[i]);
  for (gint i = 0; i < n; i++)
    mesh.tiles[i].deviation =
        clip (take_samples (&mesh, &mesh.tiles[i], TRUE), mesh.floor, TRUE);
  for (gint i = 0; i < n; i++)
    mesh.tiles[i].noise = noise_of (&mesh, &mesh.tiles[i]);
  FOR_EACH_UNMASKED_PIXEL (plane, x, y) {
    gint64 unused, weight = add_up_window (plane, choices, x, y, &unused);

    noise[place (plane, x, y)] =
        (gint) (interpolate (&mesh, FALSE, x - plane->left, y - plane->top) *
            (gint64) pow (add_up_taps (choices, 1), 2) / weight);
    plane->values[place (plane, x, y)] -=
        (gint) interpolate (&mesh, TRUE, x - plane->left, y - plane->top);
  }
  g_free (mesh.tiles);
}

/* The running background. */

static gint64
knee_of (const Plane *plane)
{
  return 252 * (gint64) plane->white;
}

/* In 1/65536. */
static gint64
measure_gain (const Plane *plane, const NaiveStream *stream)
{
  /* Each is a ratio, and then its weight. */
  gint64 probes[64 * 32][2], all = 0, brighter = 0, darker = 0,
                             black = 256 * (gint64) plane->black;
  gsize n = 0;

  for (gint i = 0; i < 64 * 32; i++) {
    gint x = plane->left +
        (gint) ((i % 64 + 0.5) / 64 * (plane->right - plane->left));
    gint y = plane->top +
        (gint) (((i >> 6) + 0.5) / 32 * (plane->bottom - plane->top));
    gint64 value = plane->values[place (plane, x, y)],
           background = stream->background[place (plane, x, y)];
    gint64 tolerance = MAX (stream->deviation[place (plane, x, y)], 192),
           weight = (background - black) / 256;

    if (value == LEFT_OUT || background - black <= 2 * tolerance ||
        MAX (value, background) >= knee_of (plane))
      continue;
    probes[n][0] = floor_divide ((value - black) * 65536, background - black);
    probes[n++][1] = weight;
    all += weight;
    brighter += value > background + tolerance ? weight : 0;
    darker += value < background - tolerance ? weight : 0;
  }
  if (n < 16 || 2 * MAX (brighter, darker) <= all)
    return 65536;
  qsort (probes, n, sizeof *probes, by_size);
  for (gint64 above = 0; 2 * above <= all;)
    above += probes[--n][1];
  return probes[n][0] >= 65536 / 8 && probes[n][0] <= (gint64) 65536 * 8
      ? probes[n][0]
      : 65536;
}

static gint64
power_of_two_up_to (gint64 limit)
{
  gint64 power = 1;

  while (2 * power <= limit)
    power *= 2;
  return power;
}

/* Moves @average 1 / @memory of the way to @target, in the stream's frame
 * @n. */
static gint64
approach (gint64 average, gint64 target, gint64 memory, gint64 n)
{
  gint64 dither = n * 2654435769 % 4294967296 * memory / 4294967296;

  return average + floor_divide (target - average + dither, memory);
}

static void
subtract_running (Plane *plane, const Choices *choices, NaiveStream *stream)
{
  gint64 n = ++stream->n_learnt, black = 256 * (gint64) plane->black,
         gain = 65536;
  gint64 memory = power_of_two_up_to (choices->background_frames * 4 / 3);
  gint64 for_background = MIN (memory, power_of_two_up_to (n));
  gint64 for_deviation = MIN (memory, power_of_two_up_to (n - 1));

  if (n == 1) {
    g_free (stream->background);
    g_free (stream->deviation);
    stream->background = g_memdup2 (
        plane->values, sizeof (gint) * place (plane, 0, plane->height));
    stream->deviation = g_new0 (gint, place (plane, 0, plane->height));
    stream->excess = 65536;
  } else {
    gain = measure_gain (plane, stream);
    stream->excess = between (
        approach (stream->excess, 65536, for_deviation, n) * gain / 65536, 1,
        (gint64) 8 * 65536);
  }
  FOR_EACH_UNMASKED_PIXEL (plane, x, y) {
    gsize i = place (plane, x, y);
    gint64 value = plane->values[i], before = stream->background[i],
           deviation = stream->deviation[i];
    gint64 background =
        between (black + floor_divide ((before - black) * gain + 32768, 65536),
            256 * (gint64) plane->lowest, 256 * (gint64) plane->highest);
    gint64 factor =
        (256 + floor_divide (1024, n)) * MAX (stream->excess, 65536) / 65536;
    gboolean is_mover;

    if (before >= knee_of (plane))
      background = between (value, before, background);
    else if (background > knee_of (plane))
      background = between (value, knee_of (plane), background);
    plane->values[i] = (gint) (value - background);
    stream->noise[i] =
        (gint) MAX (deviation * 5 / 4 * factor / 256, noise_floor (choices));
    is_mover = n > 7 &&
        llabs (value - background) > 4 * MAX (deviation, noise_floor (choices));
    stream->background[i] = (gint) approach (
        background, value, is_mover ? 8 * memory : for_background, n);
    stream->deviation[i] = (gint) approach (deviation,
        llabs (value - background), is_mover ? 8 * memory : for_deviation, n);
  }
}

void
naive_make_q8 (Plane *plane, const Choices *choices, NaiveStream *stream)
{
  gsize n = place (plane, 0, plane->height);
  Plane raw = *plane;

  raw.values = g_memdup2 (plane->values, n * sizeof (gint));
  FOR_EACH_UNMASKED_PIXEL (&raw, x, y) {
    gint64 sum, weight = add_up_window (&raw, choices, x, y, &sum);

    plane->values[place (plane, x, y)] = (gint) (256 * sum / weight);
  }
  g_free (raw.values);
  g_free (stream->noise);
  stream->noise = g_new0 (gint, n);
  stream->width = (guint) plane->width;
  if (plane->left >= plane->right || plane->top >= plane->bottom)
    return;
  if (IS (choices->background, "local"))
    subtract_local (plane, choices, stream->noise);
  else if (IS (choices->background, "running"))
    subtract_running (plane, choices, stream);
}

/* A coefficient of the matrix for samples of that @range, in 1/4096. */
static gint64
coefficient (const Image *image, gdouble factor, gint range)
{
  return llround (factor * image->max * 4096 / range);
}

static void
convert_to_rgb (const Image *image, const guint16 *yuv, gint64 rgb[3])
{
  gdouble kr = image->kr, kb = image->kb, kg = 1 - kr - kb;
  gint64 y = coefficient (image, 1, image->white - image->black) *
      (yuv[0] - image->black);
  gint64 u = yuv[1] - (image->max + 1) / 2, v = yuv[2] - (image->max + 1) / 2;

  rgb[0] = y + coefficient (image, 2 - 2 * kr, image->chroma_range) * v;
  rgb[1] = y -
      coefficient (image, (2 - 2 * kb) * kb / kg, image->chroma_range) * u -
      coefficient (image, (2 - 2 * kr) * kr / kg, image->chroma_range) * v;
  rgb[2] = y + coefficient (image, 2 - 2 * kb, image->chroma_range) * u;
  for (gint c = 0; c < 3; c++)
    rgb[c] = between (floor_divide (rgb[c] + 2048, 4096), 0, image->max);
}

static gboolean
has_gate (const Choices *choices)
{
  return choices->hue_min > 0 || choices->hue_max < 360 ||
      choices->saturation_min > 0;
}

Image *
naive_convert_for_gate (const Image *image, const Choices *choices)
{
  Image *converted;

  if (!image || image->rgb || !has_gate (choices))
    return NULL;
  converted = image_new (image->width, image->height, image->max, TRUE);
  for (gsize i = 0; i < (gsize) image->width * image->height; i++) {
    gint64 rgb[3];

    convert_to_rgb (image, image->pixels[i], rgb);
    for (gint c = 0; c < 4; c++)
      converted->pixels[i][c] = c < 3 ? (guint16) rgb[c] : image->pixels[i][c];
  }
  return converted;
}

gboolean
naive_passes_gate (const Image *image, gsize index, const Choices *choices)
{
  const guint16 *pixel = image->pixels[index];
  gint64 rgb[3] = { pixel[0], pixel[1], pixel[2] }, chroma;
  gint top = 0;
  gdouble hue;

  if (!has_gate (choices))
    return TRUE;
  for (gint c = 1; c < 3; c++)
    top = rgb[c] > rgb[top] ? c : top;
  chroma = rgb[top] - MIN (rgb[(top + 1) % 3], rgb[(top + 2) % 3]);
  if (chroma == 0 || 255 * chroma < choices->saturation_min * rgb[top])
    return FALSE;
  hue = 120 * top +
      60.0 * (gdouble) (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) /
          (gdouble) chroma;
  hue += hue < 0 ? 360 : 0;
  if (choices->hue_min > choices->hue_max)
    return hue >= choices->hue_min || hue <= choices->hue_max;
  return hue >= choices->hue_min && hue <= choices->hue_max;
}
