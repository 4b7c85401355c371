/* This measures the mesh. The surface is subtracted from each row as a later
 * stage reads it: see cpu/fine.h. */
#include "local-background.h"

#include <string.h>

#include "cpu/fine.h"
#include "mesh-fill.h"

typedef struct
{
  PxlScratch memory;

  /* The rest is for the present frame, and the arrays lie in @memory. */
  const PxlCpuRun *run;
  PxlMesh mesh;
  PxlTile *tiles;
  /* For each tile. */
  gint32 *levels, *deviations, *noise;
  /* For each column and each row of the region. */
  PxlBlend *across, *down;
  /* One for each cell, row by row, and for each band those of one tile. */
  gint32 *samples, *tile_samples;
  /* For each row of nodes, laid out as a PxlFineRow is and @row_stride apart: its
   * levels interpolated for each column, and the least noise between it and the
   * next row of nodes. */
  gint32 *level_rows, *least_noise_rows;
  gsize row_stride;
  /* Where the region's first column is in such a row. */
  gsize first_column;
} State;

/* Takes @n elements from the memory at @base, of which *@bytes are in use. */
static gpointer
take_array (guint8 *base, gsize *bytes, gsize n, gsize size)
{
  gsize offset = *bytes;

  *bytes += (n * size + 63) / 64 * 64;
  return base ? base + offset : NULL;
}

/* Returns the bytes needed. @base may be NULL, to find only that. */
static gsize
lay_out (State *self, guint8 *base)
{
  const PxlMesh *mesh = &self->mesh;
  gsize n_tiles = (gsize) mesh->x.n_tiles * mesh->y.n_tiles, bytes = 0;

#define TAKE(array, n) \
  self->array = take_array (base, &bytes, n, sizeof *self->array)
  TAKE (tiles, n_tiles);
  TAKE (levels, n_tiles);
  TAKE (deviations, n_tiles);
  TAKE (noise, n_tiles);
  TAKE (across, mesh->x.n_pixels);
  TAKE (down, mesh->y.n_pixels);
  TAKE (samples, (gsize) mesh->x.n_cells * mesh->y.n_cells);
  TAKE (tile_samples, (gsize) mesh->tile_cells * self->run->n_bands);
  TAKE (level_rows, self->row_stride * mesh->y.n_tiles);
  TAKE (least_noise_rows, self->row_stride * mesh->y.n_tiles);
  return bytes;
}

/* The bands share out the rows of tiles. */
#define FOR_OWN_TILE_ROWS(row)                                       \
  for (guint row = self->mesh.y.n_tiles * band / self->run->n_bands; \
       row < self->mesh.y.n_tiles * (band + 1) / self->run->n_bands; row++)

static gint32 *
samples_in (const State *self, guint cell_row)
{
  return self->samples + (gsize) cell_row * self->mesh.x.n_cells;
}

/* Without a mask, a row of pixels that is in the region has a sample for each
 * cell. */
static void
sample_cells (const State *self, guint band, guint cell_row)
{
  const PxlCpuRun *run = self->run;
  guint corner = pxl_sampled_corner (cell_row);
  gboolean fills_in = FALSE;

  for (guint tried = 0; tried < 2 && (!fills_in || run->input.mask); tried++) {
    guint y = run->input.region.top + 2 * cell_row + (corner / 2 ^ tried);
    PxlFineRow *row;

    if (y >= run->input.region.bottom)
      continue;
    row = pxl_fine_smooth_row (run, band, y);
    pxl_fine_fill_closed (&run->input, y, PXL_NO_SAMPLE, row->values);
    row->values[row->n_pixels] = PXL_NO_SAMPLE;
    run->loops->fine->sample (row->values + self->first_column, corner % 2,
        fills_in, self->mesh.x.n_cells, samples_in (self, cell_row));
    fills_in = TRUE;
  }
}

/* A tile's samples, row by row, in the band's own array. */
typedef struct
{
  const gint32 *samples;
  gsize width, n;
} Gathered;

static Gathered
gather_tile (const State *self, guint band, guint column, guint row)
{
  const PxlMesh *mesh = &self->mesh;
  gint32 *to = self->tile_samples + (gsize) band * mesh->tile_cells;
  gsize width = pxl_tile_length (&mesh->x, column),
        height = pxl_tile_length (&mesh->y, row);
  const gint32 *from = samples_in (self, pxl_tile_start (&mesh->y, row)) +
      pxl_tile_start (&mesh->x, column);

  for (gsize i = 0; i < height; i++)
    memcpy (to + i * width, from + i * mesh->x.n_cells, width * sizeof *to);
  return (Gathered){ to, width, width * height };
}

static gint32
clipped_mean (const State *self, Gathered tile)
{
  const PxlFineLoops *loops = self->run->loops->fine;
  gint32 low = self->mesh.lowest, high = self->mesh.highest;

  for (guint round = 1;; round++) {
    gint32 mean = low +
        loops->mean_distance (tile.samples, tile.n, low, high, low),
           reach;

    if (round == PXL_CLIP_ROUNDS)
      return mean;
    reach = pxl_clip_reach (&self->mesh,
        loops->mean_distance (tile.samples, tile.n, low, high, mean));
    low = mean - reach;
    high = mean + reach;
  }
}

static PxlTile
measure_tile (const State *self, guint band, guint column, guint row)
{
  Gathered tile = gather_tile (self, band, column, row);
  guint width = (guint) tile.width, height = (guint) tile.n / width;
  guint count = width * height, x_sum = count * (width - 1) / 2,
        y_sum = count * (height - 1) / 2;

  for (guint y = 0; self->run->input.mask && y < height; y++) {
    for (guint x = 0; x < width; x++) {
      guint is_missing = tile.samples[y * tile.width + x] == PXL_NO_SAMPLE;

      count -= is_missing;
      x_sum -= is_missing * x;
      y_sum -= is_missing * y;
    }
  }
  return pxl_make_tile (
      &self->mesh, column, row, clipped_mean (self, tile), count, x_sum, y_sum);
}

static void
measure_tiles (gpointer data, guint band)
{
  const State *self = data;
  const PxlMesh *mesh = &self->mesh;

  FOR_OWN_TILE_ROWS (row)
  {
    for (guint cell = pxl_tile_start (&mesh->y, row);
         cell < pxl_tile_start (&mesh->y, row + 1); cell++)
      sample_cells (self, band, cell);
    for (guint column = 0; column < mesh->x.n_tiles; column++)
      self->tiles[row * mesh->x.n_tiles + column] =
          measure_tile (self, band, column, row);
  }
}

/* The column after the last repeats it, for a cell that is half outside. */
static void
spread_levels (gpointer data, guint band)
{
  const State *self = data;
  const PxlMesh mesh = self->mesh;

  FOR_OWN_TILE_ROWS (row)
  {
    gint32 *to = memset (self->level_rows + row * self->row_stride, 0,
        self->row_stride * sizeof *to);

    for (guint tile = row * mesh.x.n_tiles; tile < (row + 1) * mesh.x.n_tiles;
         tile++)
      self->levels[tile] = pxl_node_level (&mesh, self->tiles, tile);
    to += self->first_column;
    for (gsize x = 0; x < mesh.x.n_pixels; x++)
      to[x] = pxl_blend_across (&mesh, self->levels, row, self->across[x]);
    to[mesh.x.n_pixels] = to[mesh.x.n_pixels - 1];
  }
}

/* @y counts from the region's top, and @first from the start of a row. */
static PxlSurfaceRow
surface_row (const State *self, guint y, gsize first)
{
  PxlBlend down = self->down[y];

  return (
      PxlSurfaceRow){ self->level_rows + down.node * self->row_stride + first,
    self->level_rows + down.next * self->row_stride + first, down.share,
    self->mesh.lowest, self->mesh.highest };
}

static void
measure_deviations (gpointer data, guint band)
{
  const State *self = data;
  const PxlMesh *mesh = &self->mesh;
  const PxlFineLoops *loops = self->run->loops->fine;

  FOR_OWN_TILE_ROWS (row)
  {
    for (guint cell = pxl_tile_start (&mesh->y, row);
         cell < pxl_tile_start (&mesh->y, row + 1); cell++) {
      guint corner = pxl_sampled_corner (cell);

      loops->measure_samples (
          surface_row (self, pxl_sampled_pixel (&mesh->y, cell, corner / 2),
              self->first_column + corner % 2),
          mesh->x.n_cells, samples_in (self, cell));
    }
    for (guint column = 0; column < mesh->x.n_tiles; column++) {
      Gathered tile = gather_tile (self, band, column, row);
      gint32 high = mesh->highest - mesh->lowest, deviation = 0;

      for (guint round = 0; round < PXL_CLIP_ROUNDS; round++) {
        deviation = loops->mean_distance (tile.samples, tile.n, 0, high, 0);
        high = pxl_clip_reach (mesh, deviation);
      }
      self->deviations[row * mesh->x.n_tiles + column] = deviation;
    }
  }
}

/* An interpolated noise is never below that of all four nodes around it. */
static void
spread_noise (const State *self)
{
  const PxlMesh mesh = self->mesh;

  for (guint tile = 0; tile < mesh.x.n_tiles * mesh.y.n_tiles; tile++)
    self->noise[tile] =
        pxl_node_noise (&mesh, self->tiles, self->deviations, tile);
  for (gsize row = 0; row < mesh.y.n_tiles; row++) {
    const gint32 *upper = self->noise + row * mesh.x.n_tiles;
    const gint32 *lower =
        row + 1 < mesh.y.n_tiles ? upper + mesh.x.n_tiles : upper;
    gint32 *to = memset (self->least_noise_rows + row * self->row_stride, 0,
        self->row_stride * sizeof *to);

    for (gsize x = 0; x < mesh.x.n_pixels;) {
      PxlBlend at = self->across[x];
      gint32 least = MIN (MIN (upper[at.node], upper[at.next]),
          MIN (lower[at.node], lower[at.next]));

      for (; x < mesh.x.n_pixels && self->across[x].node == at.node; x++)
        to[self->first_column + x] = least;
    }
  }
}

static void
subtract_row (
    const PxlCpuRun *run, gpointer state, PxlFineRow *row, gboolean is_last)
{
  const State *self = state;
  guint y = row->y - run->input.region.top;

  run->loops->fine->subtract_surface (
      surface_row (self, y, 0), row->n_pixels, row->values);
  row->least_noise =
      self->least_noise_rows + self->down[y].node * self->row_stride;
}

static guint32
noise_at (
    const PxlCpuRun *run, gconstpointer state, const PxlFineRow *row, guint x)
{
  const State *self = state;
  const PxlRegion *region = &run->input.region;
  guint radius = run->parent.plan->fine.smooth;
  gint32 noise = pxl_blend (&self->mesh, self->noise,
      pxl_without_extrapolation (self->across[x - region->left]),
      pxl_without_extrapolation (self->down[row->y - region->top]));

  return (guint32) pxl_allow_for_window (noise, radius,
      pxl_window_weight (region, run->input.mask, radius, x, row->y));
}

static gboolean
measure_mesh (PxlRun *base, gpointer state, GError **error)
{
  static const PxlRowBackground background = { subtract_row, noise_at };
  PxlCpuRun *run = (PxlCpuRun *) base;
  const PxlRegion *region = &base->plan->region;
  State *self = state;

  self->run = run;
  self->mesh = pxl_mesh_for (base->plan);
  self->row_stride = ((gsize) region->row_words + 1) * PXL_WORD_PIXELS;
  self->first_column = region->left % PXL_WORD_PIXELS;
  if (!pxl_scratch_resize (&self->memory, lay_out (self, NULL), error))
    return FALSE;
  lay_out (self, self->memory.data);
  for (guint x = 0; x < self->mesh.x.n_pixels; x++)
    self->across[x] = pxl_blend_at (&self->mesh.x, x);
  for (guint y = 0; y < self->mesh.y.n_pixels; y++)
    self->down[y] = pxl_blend_at (&self->mesh.y, y);

  pxl_parallel_run (measure_tiles, self, run->n_bands);
  pxl_parallel_run (spread_levels, self, run->n_bands);
  if (base->plan->fine.has_noise) {
    pxl_parallel_run (measure_deviations, self, run->n_bands);
    spread_noise (self);
  }
  run->fine->background = &background;
  run->fine->background_state = self;
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->memory);
}

const PxlStageCode pxl_local_background_cpu = { sizeof (State), measure_mesh,
  clear_state };
