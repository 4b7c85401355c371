/* This measures the mesh. cpu-surface.c spreads its nodes over the pixels, and
 * subtracts them from each row as a later stage reads it. */
#include "local-background.h"

#include "cpu-probes.h"
#include "cpu-surface.h"

typedef struct
{
  PxlScratch memory;
  PxlSurface surface;

  /* The rest is for the present frame, and the arrays lie in @memory. */
  const PxlCpuTask *task;
  PxlMesh mesh;
  PxlTile *tiles;
  /* For each tile. */
  PxlResiduals *residuals;
  PxlTileNoise *noise;
  /* One for each cell, row by row. */
  gint32 *samples;
  /* For each band, the spare room of the loops that clip. */
  gint32 *gathered;
} State;

/* Returns the bytes needed. @base may be NULL, to find only that. */
static gsize
lay_out (State *self, guint8 *base)
{
  const PxlMesh *mesh = &self->mesh;
  gsize n_tiles = (gsize) mesh->x.n_tiles * mesh->y.n_tiles, bytes = 0;

  PXL_TAKE (self->tiles, n_tiles);
  PXL_TAKE (self->residuals, n_tiles);
  PXL_TAKE (self->noise, n_tiles);
  PXL_TAKE (self->samples, (gsize) mesh->x.n_cells * mesh->y.n_cells);
  PXL_TAKE (self->gathered, pxl_clip_room (mesh) * self->task->n_bands);
  return bytes + PXL_LINE_BYTES;
}

/* The bands share out the rows of tiles. */
#define FOR_OWN_TILE_ROWS(row)                                        \
  for (guint row = self->mesh.y.n_tiles * band / self->task->n_bands; \
       row < self->mesh.y.n_tiles * (band + 1) / self->task->n_bands; row++)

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
  const PxlCpuTask *task = self->task;
  guint corner = pxl_sampled_corner (cell_row);
  gboolean fills_in = FALSE;

  for (guint tried = 0; tried < 2 && (!fills_in || task->input.mask); tried++) {
    guint y = task->input.region.top + 2 * cell_row + (corner / 2 ^ tried);
    PxlQ8Row *row;

    if (y >= task->input.region.bottom)
      continue;
    row = pxl_q8_smooth_row (task, band, y);
    pxl_q8_fill_masked (&task->input, y, PXL_NO_SAMPLE, row->values);
    row->values[row->n_pixels] = PXL_NO_SAMPLE;
    task->loops->mesh->sample (row->values + self->surface.first_column,
        corner % 2, fills_in, self->mesh.x.n_cells,
        samples_in (self, cell_row));
    fills_in = TRUE;
  }
}

/* The same without a mask, and without smoothing the pixels between the
 * samples. Only the cells at the two ends can have windows that are not
 * whole. */
static void
sample_unmasked_cells (const State *self, guint band, guint cell_row, guint y)
{
  const PxlCpuTask *task = self->task;
  const PxlMeshAxis *axis = &self->mesh.x;
  const PxlWindow *window = pxl_q8_read_window (task, band, y);
  PxlQ8Row *row = &task->q8->readers[band].row;
  guint side = pxl_sampled_corner (cell_row) % 2, last = axis->n_cells - 1;
  guint cells[] = { 0, MAX (last, 1) - 1, last };
  guint32 indices[G_N_ELEMENTS (cells)];
  gint32 values[G_N_ELEMENTS (cells)], *samples = samples_in (self, cell_row);

  task->loops->mesh->sample_window (window, self->surface.first_column + side,
      axis->n_cells, row->values, row->spare, samples);
  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
    indices[i] =
        self->surface.first_column + pxl_sampled_pixel (axis, cells[i], side);
  pxl_q8_read_pixels (task, window,
      &(PxlQ8Pixels){
          row->left, y, G_N_ELEMENTS (cells), indices, values, NULL });
  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
    samples[cells[i]] = values[i];
}

static void
sample_row (const State *self, guint band, guint cell_row)
{
  const PxlRowInput *input = &self->task->input;
  const PxlWindow *window = &self->task->q8->readers[band].window;
  guint y =
      input->region.top + 2 * cell_row + pxl_sampled_corner (cell_row) / 2;

  if (input->mask || window->is_wide ||
      y < input->region.top + window->radius ||
      y + window->radius >= input->region.bottom)
    sample_cells (self, band, cell_row);
  else
    sample_unmasked_cells (self, band, cell_row, y);
}

/* Only its count and place. */
static PxlTile
make_tile (const State *self, guint column, guint row)
{
  const PxlMesh *mesh = &self->mesh;
  guint width = pxl_tile_length (&mesh->x, column),
        height = pxl_tile_length (&mesh->y, row);
  guint count = width * height, x_sum = count * (width - 1) / 2,
        y_sum = count * (height - 1) / 2;

  for (guint y = 0; self->task->input.mask && y < height; y++) {
    const gint32 *samples =
        samples_in (self, pxl_tile_start (&mesh->y, row) + y) +
        pxl_tile_start (&mesh->x, column);

    for (guint x = 0; x < width; x++) {
      guint is_missing = samples[x] == PXL_NO_SAMPLE;

      count -= is_missing;
      x_sum -= is_missing * x;
      y_sum -= is_missing * y;
    }
  }
  return pxl_make_tile (mesh, column, row, count, x_sum, y_sum);
}

static PxlTileRow
tile_row (const State *self, guint band, guint row)
{
  const PxlMesh *mesh = &self->mesh;
  const PxlRowInput *input = &self->task->input;
  guint first = pxl_tile_start (&mesh->y, row),
        height = pxl_tile_length (&mesh->y, row);
  guint next = first + height;

  return (PxlTileRow){ self->tiles + (gsize) row * mesh->x.n_tiles,
    samples_in (self, first), height,
    self->gathered + band * pxl_clip_room (mesh),
    pxl_ahead_of_rows (
        input, input->region.top + 2 * next, 2 * height + PXL_MAX_SMOOTH),
    { (const guint8 *) samples_in (self, next),
        sizeof (gint32) * mesh->x.n_cells *
            MIN (height, mesh->y.n_cells - next) } };
}

static void
measure_tiles (gpointer data, guint band)
{
  const State *self = data;
  const PxlMesh *mesh = &self->mesh;

  FOR_OWN_TILE_ROWS (row) {
    for (guint cell = pxl_tile_start (&mesh->y, row);
         cell < pxl_tile_start (&mesh->y, row + 1); cell++)
      sample_row (self, band, cell);
    for (guint column = 0; column < mesh->x.n_tiles; column++)
      self->tiles[row * mesh->x.n_tiles + column] =
          make_tile (self, column, row);
    self->task->loops->mesh->clip_means (mesh, tile_row (self, band, row));
  }
}

static void
spread_levels (gpointer data, guint band)
{
  const State *self = data;

  FOR_OWN_TILE_ROWS (row)
    pxl_surface_spread_levels (&self->surface, self->task, self->tiles, row);
}

static void
measure_deviations (gpointer data, guint band)
{
  const State *self = data;
  const PxlMesh *mesh = &self->mesh;
  const PxlMeshLoops *loops = self->task->loops->mesh;

  FOR_OWN_TILE_ROWS (row) {
    for (guint cell = pxl_tile_start (&mesh->y, row);
         cell < pxl_tile_start (&mesh->y, row + 1); cell++)
      loops->measure_samples (pxl_surface_at_samples (&self->surface, cell),
          mesh->x.n_cells, samples_in (self, cell));
    loops->clip_deviations (mesh, tile_row (self, band, row),
        self->residuals + (gsize) row * mesh->x.n_tiles);
    pxl_probe_tile_row (&self->task->input, mesh, row,
        &(PxlProbedTiles){
            self->tiles, self->surface.levels, self->residuals, self->noise });
  }
}

static gboolean
read_nodes (
    const PxlBackgroundSource *source, PxlBackgroundNode *nodes, GError **error)
{
  const State *self = source->state;

  pxl_background_copy_mesh (&source->head, self->tiles, self->surface.levels,
      self->surface.noise, nodes);
  return TRUE;
}

static gboolean
measure_mesh (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  State *self = state;

  self->task = task;
  self->mesh = pxl_mesh_for (base->plan);
  if (!pxl_surface_open (&self->surface, task, &self->mesh, error) ||
      !pxl_scratch_resize (&self->memory, lay_out (self, NULL), error))
    return FALSE;
  lay_out (self, self->memory.data);

  pxl_parallel_run (measure_tiles, self, task->n_bands);
  pxl_parallel_run (spread_levels, self, task->n_bands);
  if (base->plan->q8.has_noise) {
    pxl_parallel_run (measure_deviations, self, task->n_bands);
    pxl_surface_spread_noise (&self->surface, task, self->tiles, self->noise);
  }
  task->q8->background = &pxl_surface_background;
  task->q8->background_state = &self->surface;
  pxl_plan_offer_background (base->plan, &self->mesh, read_nodes, self, NULL);
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->memory);
  pxl_scratch_clear (&((State *) state)->surface.memory);
}

const PxlStageCode pxl_local_background_cpu = { sizeof (State), measure_mesh,
  clear_state };
