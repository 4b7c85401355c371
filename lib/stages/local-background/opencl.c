#include "local-background.h"

#include "mesh-noise.h"
#include "mesh-params.h"
#include "opencl/task.h"
#include "stages/hold/opencl.h"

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

/* The arrays of the tiles and nodes come first in the working buffer, and take so
 * many bytes. */
static gsize
get_mesh_bytes (const PxlMesh *mesh)
{
  guint64 bytes;

  return make_params (mesh, 1, &bytes).blends_offset_bytes;
}

static void
copy_nodes (const PxlBackgroundHead *head, const guint8 *arrays,
    PxlBackgroundNode *nodes)
{
  guint64 bytes;
  PxlMeshParams params = make_params (&head->mesh, 1, &bytes);

  pxl_background_copy_mesh (head, (const PxlTile *) arrays,
      (const gint32 *) (arrays + params.levels_offset_bytes),
      (const gint32 *) (arrays + params.noise_offset_bytes), nodes);
}

static gboolean
read_nodes (
    const PxlBackgroundSource *offer, PxlBackgroundNode *nodes, GError **error)
{
  const PxlOpenclStageState *state = offer->state;
  g_autofree guint8 *arrays = pxl_buffer_read (
      &state->buffer, offer->queue, get_mesh_bytes (&offer->head.mesh), error);

  if (arrays)
    copy_nodes (&offer->head, arrays, nodes);
  return arrays != NULL;
}

static gboolean
take_sent_nodes (
    const PxlBackgroundSource *offer, PxlBackgroundNode *nodes, GError **error)
{
  const PxlHeldOnDevice *held = offer->state;

  if (!pxl_fence_wait (held->mesh_read, error))
    return FALSE;
  copy_nodes (&offer->head, held->mesh->data, nodes);
  return TRUE;
}

static PxlBackgroundMap *
fetch_background (const PxlHeldFrame *frame, GError **error)
{
  PxlHeldOnDevice *held = frame->on_device;

  return pxl_background_map_read (
      &(PxlBackgroundSource){ held->mesh_head, take_sent_nodes, held, NULL },
      NULL, error);
}

/* A frame that is held needs this background, and the stream should not wait for
 * it. */
static gboolean
send_to_held_frame (
    PxlOpenclTask *task, const PxlOpenclStageState *state, GError **error)
{
  const PxlPlan *plan = task->parent.plan;
  PxlHeldFrame *frame = plan->held ? *plan->held : NULL;
  gsize bytes = get_mesh_bytes (&plan->background->head.mesh);
  PxlHeldOnDevice *held;

  if (!frame || !plan->q8.has_noise)
    return TRUE;
  held = frame->on_device;
  if (held->mesh && held->mesh->bytes < bytes)
    g_clear_pointer (&held->mesh, pxl_shared_memory_free);
  if ((!held->mesh &&
          !(held->mesh = pxl_shared_memory_new (held->device, bytes, error))) ||
      !CL_ENQUEUE (error, &held->mesh_read, NULL, clEnqueueReadBuffer,
          task->launcher->queue, state->buffer.mem, CL_FALSE, 0, bytes,
          held->mesh->data))
    return FALSE;
  pxl_shared_memory_set_reader (held->mesh, held->mesh_read);
  held->mesh_head = plan->background->head;
  frame->fetch_background = fetch_background;
  return TRUE;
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
      (base->plan->q8.has_noise
              ? launch (task, state, MEASURE_DEVIATIONS, &params, error) &&
                  launch (task, state, FILTER_NOISE, &params, error)
              : launch (task, state, FILL_LEVELS, &params, error)) &&
      pxl_opencl_task_finish_strips (task, &kernels[SUBTRACT_TO_PLANE], FALSE,
          &params, sizeof params, state->buffer.mem, error) &&
      send_to_held_frame (task, state, error);
}

const PxlStageCode pxl_local_background_opencl = { sizeof (PxlOpenclStageState),
  subtract_background, pxl_opencl_stage_state_clear };
