#include "local-background.h"

#include "mesh-noise.h"
#include "mesh-params.h"
#include "opencl/task.h"

enum
{
  MEASURE_TILES,
  FILL_LEVELS,
  MEASURE_DEVIATIONS,
  FILTER_NOISE,
  SUBTRACT_TO_PLANE,
  SUBTRACT_TO_LIST,
};

extern const char pxl_local_background_source[];
static const PxlProgramSource source = {
  "local-background",
  pxl_local_background_source,
  {
      [MEASURE_TILES] = { "measure_tiles", FALSE },
      [FILL_LEVELS] = { "fill_levels", FALSE },
      [MEASURE_DEVIATIONS] = { "measure_deviations", FALSE },
      [FILTER_NOISE] = { "filter_noise", FALSE },
      [SUBTRACT_TO_PLANE] = { "subtract_to_plane", FALSE },
      [SUBTRACT_TO_LIST] = { "subtract_to_list", FALSE },
  },
};

/* Each item of a tile gets about this many of its samples. */
#define ITEM_SAMPLES 8

/* *@bytes receives the size of the working buffer. */
static PxlMeshParams
make_params (const PxlMesh *mesh, gsize group_size, guint64 *bytes)
{
  PxlMeshParams params = { .mesh = *mesh, .lanes = 1 };
  guint64 n_tiles = (guint64) mesh->x.n_tiles * mesh->y.n_tiles;

  while (params.lanes < group_size &&
      2 * params.lanes * ITEM_SAMPLES <= mesh->tile_cells)
    params.lanes *= 2;
  *bytes = 0;
  pxl_buffer_add_array (bytes, n_tiles, sizeof (PxlTile));
  params.levels_offset_bytes =
      pxl_buffer_add_array (bytes, n_tiles, sizeof (cl_int));
  params.deviations_offset_bytes =
      pxl_buffer_add_array (bytes, n_tiles, sizeof (PxlTileNoise));
  params.noise_offset_bytes =
      pxl_buffer_add_array (bytes, n_tiles, sizeof (cl_int));
  params.blends_offset_bytes = pxl_buffer_add_array (
      bytes, mesh->x.n_pixels + mesh->y.n_pixels, sizeof (PxlBlend));
  params.samples_offset_bytes =
      pxl_buffer_add_array (bytes, n_tiles * mesh->tile_cells, sizeof (cl_int));
  return params;
}

static gboolean
launch (PxlOpenclTask *task, const PxlOpenclStageState *state, guint index,
    const PxlMeshParams *params, GError **error)
{
  const PxlKernel *kernel = &state->program.kernels[index];
  gsize n_items = (gsize) params->mesh.x.n_tiles * params->mesh.y.n_tiles;

  if (index == MEASURE_TILES || index == MEASURE_DEVIATIONS)
    n_items *= params->lanes;
  return pxl_opencl_task_launch_with (task, kernel,
      pxl_groups_for (n_items, kernel->group_size), params, sizeof *params,
      PXL_BUFFERS (state->buffer.mem), error);
}

/* The arrays of the tiles and nodes come first in the working buffer. */
static gboolean
read_nodes (
    const PxlBackgroundSource *offer, PxlBackgroundNode *nodes, GError **error)
{
  const PxlOpenclStageState *state = offer->state;
  guint64 bytes;
  PxlMeshParams params = make_params (&offer->head.mesh, 1, &bytes);
  g_autofree guint8 *copy = pxl_buffer_read (
      &state->buffer, offer->queue, params.blends_offset_bytes, error);

  if (copy)
    pxl_background_copy_mesh (&offer->head, (PxlTile *) copy,
        (gint32 *) (copy + params.levels_offset_bytes),
        (gint32 *) (copy + params.noise_offset_bytes), nodes);
  return copy != NULL;
}

static gboolean
subtract_background (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load (task, &state->program, &source, error);
  PxlMesh mesh = pxl_mesh_for (base->plan);
  PxlMeshParams params;
  guint64 bytes;

  if (!kernels)
    return FALSE;
  params = make_params (&mesh, kernels->group_size, &bytes);
  pxl_plan_offer_background (
      base->plan, &mesh, read_nodes, state, task->launcher->queue);
  return pxl_buffer_ensure_size (
             &state->buffer, task->launcher->device, (gsize) bytes, error) &&
      launch (task, state, MEASURE_TILES, &params, error) &&
      launch (task, state, FILL_LEVELS, &params, error) &&
      (!base->plan->q8.has_noise ||
          (launch (task, state, MEASURE_DEVIATIONS, &params, error) &&
              launch (task, state, FILTER_NOISE, &params, error))) &&
      pxl_opencl_task_finish_strips (task, &kernels[SUBTRACT_TO_PLANE], FALSE,
          &params, sizeof params, state->buffer.mem, error);
}

const PxlStageCode pxl_local_background_opencl = { sizeof (PxlOpenclStageState),
  subtract_background, pxl_opencl_stage_state_clear };
