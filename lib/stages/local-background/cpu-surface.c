#include "cpu-surface.h"

#include <string.h>

#include "mesh-fill.h"

/* An envelope of more rows is made less often, but on a slope it is wider and
 * so rules out fewer pixels. */
#define ENVELOPE_ROWS 16u

/* Returns the bytes needed. @base may be NULL, to find only that. */
static gsize
lay_out (PxlSurface *self, guint8 *base)
{
  const PxlMesh *mesh = &self->mesh;
  gsize n_nodes = (gsize) mesh->x.n_tiles * mesh->y.n_tiles, bytes = 0;

  PXL_TAKE (self->down, mesh->y.n_pixels);
  PXL_TAKE (self->shares, mesh->x.n_pixels);
  PXL_TAKE (self->noise_shares, mesh->x.n_pixels);
  PXL_TAKE (self->starts, mesh->x.n_tiles + 1);
  PXL_TAKE (self->levels, n_nodes);
  PXL_TAKE (self->noise, n_nodes);
  PXL_TAKE (self->level_rows, self->row_stride * mesh->y.n_tiles);
  PXL_TAKE (self->noise_rows, self->row_stride * mesh->y.n_tiles);
  PXL_TAKE (self->least_noise_rows, self->row_stride * mesh->y.n_tiles);
  PXL_TAKE (self->cell_level_rows, self->row_stride * mesh->y.n_tiles);
  return bytes + PXL_LINE_BYTES;
}

static void
find_blends (PxlSurface *self)
{
  const PxlMesh *mesh = &self->mesh;
  guint node = 0;

  for (guint x = 0; x < mesh->x.n_pixels; x++) {
    PxlBlend across = pxl_blend_at (&mesh->x, x);

    self->shares[x] = across.share;
    self->noise_shares[x] = pxl_without_extrapolation (across).share;
    while (node <= across.node)
      self->starts[node++] = x;
  }
  while (node <= mesh->x.n_tiles)
    self->starts[node++] = mesh->x.n_pixels;
  for (guint y = 0; y < mesh->y.n_pixels; y++)
    self->down[y] = pxl_blend_at (&mesh->y, y);
}

gboolean
pxl_surface_open (PxlSurface *self, const PxlCpuTask *task, const PxlMesh *mesh,
    GError **error)
{
  const PxlRegion *region = &task->input.region;
  guint first_column = region->left % PXL_WORD_PIXELS;
  gboolean is_same = self->memory.data && self->first_column == first_column &&
      memcmp (&self->mesh.x, &mesh->x, sizeof mesh->x) == 0 &&
      memcmp (&self->mesh.y, &mesh->y, sizeof mesh->y) == 0;

  self->mesh = *mesh;
  if (is_same)
    return TRUE;
  self->first_column = first_column;
  self->row_stride = ((gsize) region->row_words + 1) * PXL_WORD_PIXELS;
  if (!pxl_scratch_resize (&self->memory, lay_out (self, NULL), error))
    return FALSE;
  /* The loops also read the columns beside the region, which nothing writes. */
  lay_out (self, memset (self->memory.data, 0, self->memory.bytes));
  find_blends (self);
  return TRUE;
}

/* The column after the last repeats it, for a cell that is half outside. */
void
pxl_surface_spread_levels (const PxlSurface *self, const PxlCpuTask *task,
    const PxlTile *tiles, guint row)
{
  const PxlMesh mesh = self->mesh;
  guint first = row * mesh.x.n_tiles;
  gint32 *to = self->level_rows + row * self->row_stride + self->first_column;
  gint32 *cells = self->cell_level_rows + row * self->row_stride;

  for (guint tile = first; tile < first + mesh.x.n_tiles; tile++)
    self->levels[tile] = pxl_node_level (&mesh, tiles, tile);
  task->loops->mesh->spread (
      &mesh.x, self->levels + first, self->starts, self->shares, to);
  to[mesh.x.n_pixels] = to[mesh.x.n_pixels - 1];
  task->loops->mesh->split_pairs (
      to, mesh.x.n_cells, cells, cells + self->row_stride / 2);
}

/* @y counts from the region's top. */
static PxlSurfaceRow
surface_row (const PxlSurface *self, const gint32 *rows, guint y)
{
  PxlBlend down = self->down[y];

  return (PxlSurfaceRow){ rows + down.node * self->row_stride,
    rows + down.next * self->row_stride, down.share, self->mesh.lowest,
    self->mesh.highest };
}

PxlSurfaceRow
pxl_surface_at_samples (const PxlSurface *self, guint cell_row)
{
  guint corner = pxl_sampled_corner (cell_row);

  return surface_row (self,
      self->cell_level_rows + corner % 2 * self->row_stride / 2,
      pxl_sampled_pixel (&self->mesh.y, cell_row, corner / 2));
}

void
pxl_surface_spread_noise (const PxlSurface *self, const PxlCpuTask *task,
    const PxlTile *tiles, const PxlTileNoise *of_tiles)
{
  const PxlMesh *mesh = &self->mesh;
  const PxlMeshLoops *loops = task->loops->mesh;
  gsize stride = self->row_stride, n = stride * mesh->y.n_tiles;
  /* A single row of nodes is its own next one. */
  gsize next = mesh->y.n_tiles > 1 ? stride : 0;

  loops->find_noise (mesh, tiles, of_tiles, self->noise);
  for (gsize row = 0; row < mesh->y.n_tiles; row++)
    loops->spread (&mesh->x, self->noise + row * mesh->x.n_tiles, self->starts,
        self->noise_shares,
        self->noise_rows + row * stride + self->first_column);
  loops->take_least (self->noise_rows, self->noise_rows + next, n - next,
      self->least_noise_rows);
}

static const gint32 *
least_noise_row (const PxlSurface *self, guint y)
{
  return self->least_noise_rows + self->down[y].node * self->row_stride;
}

static void
subtract_row (
    const PxlCpuTask *task, gpointer state, PxlQ8Row *row, gboolean is_last)
{
  const PxlSurface *self = state;
  guint y = row->y - task->input.region.top;

  task->loops->q8->subtract_surface (
      surface_row (self, self->level_rows, y), row->n_pixels, row->values);
  row->least_noise = least_noise_row (self, y);
}

PXL_INLINE void
find_noise_with (guint radius, const PxlRowInput *input, const PxlSurface *self,
    PxlQ8Pixels pixels)
{
  const PxlRegion region = input->region;
  PxlBlend down = pxl_without_extrapolation (self->down[pixels.y - region.top]);
  const gint32 *upper = self->noise_rows + down.node * self->row_stride,
               *lower = self->noise_rows + down.next * self->row_stride;

  for (gsize i = 0; i < pixels.n; i++) {
    guint32 at = pixels.indices[i];

    pixels.noise[i] = (guint32) pxl_allow_for_border (
        pxl_interpolate (upper[at], lower[at], down.share), &region,
        input->mask, radius, pixels.left + at, pixels.y);
  }
}

static void
find_noise (const PxlCpuTask *task, gconstpointer state, const PxlQ8Row *row,
    PxlQ8Pixels *pixels)
{
  const PxlQ8Plan *plan = &task->parent.plan->q8;
  guint32 sum = plan->filter ? pxl_filter_sum (plan->filter) : 0;

  PXL_WITH_RADIUS (plan->smooth, find_noise_with, &task->input, state, *pixels);
  /* The plain path has no binomial filter, so that has allowed for nothing. */
  for (gsize i = 0; plan->filter && i < pixels->n; i++)
    pixels->noise[i] = (guint32) pxl_noise_in_window ((gint32) pixels->noise[i],
        sum * sum, (guint32) row->weights[pixels->indices[i]]);
}

static void
subtract_from_pixels (
    const PxlCpuTask *task, gconstpointer state, PxlQ8Pixels *pixels)
{
  const PxlSurface *self = state;
  PxlSurfaceRow surface =
      surface_row (self, self->level_rows, pixels->y - task->input.region.top);

  for (gsize i = 0; i < pixels->n; i++)
    pixels->values[i] -= pxl_surface_level (&surface, pixels->indices[i]);
}

/* Between two rows of nodes, the level of a column only rises or only falls. */
static PxlEnvelope
enclose (const PxlCpuTask *task, gconstpointer state, guint y)
{
  const PxlSurface *self = state;
  guint first = y - task->input.region.top;
  guint last = MIN (first + ENVELOPE_ROWS, self->mesh.y.n_pixels) - 1;

  while (self->down[last].node != self->down[first].node)
    last--;
  return (PxlEnvelope){ surface_row (self, self->level_rows, first),
    self->down[last].share, least_noise_row (self, first),
    y + last - first + 1 };
}

const PxlRowBackground pxl_surface_background = { subtract_row, find_noise,
  subtract_from_pixels, enclose };
