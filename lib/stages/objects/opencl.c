#include "objects.h"

#include "opencl/task.h"

/* They run in this order. */
enum
{
  READ_ZONES,
  SETTLE_GAINS,
  JUDGE_ZONES,
  COUNT_VOTES,
  OUTLINE_AND_EXAMINE,
  LEARN_CELLS,
  N_KERNELS,
};

extern const char pxl_objects_source[];
static const PxlProgramSource source = {
  "objects",
  pxl_objects_source,
  {
      [READ_ZONES] = { "read_zones", FALSE },
      [SETTLE_GAINS] = { "settle_gains", FALSE },
      [JUDGE_ZONES] = { "judge_zones", FALSE },
      [COUNT_VOTES] = { "count_votes", FALSE },
      [OUTLINE_AND_EXAMINE] = { "outline_and_examine", FALSE },
      [LEARN_CELLS] = { "learn_cells", FALSE },
  },
};

typedef struct
{
  /* Its buffer holds the scene. */
  PxlOpenclStageState usual;
  PxlBuffer bitmap;
  PxlObjectParams params;
} State;

static gboolean
launch_steps (PxlOpenclTask *task, const State *state, const PxlKernel *kernels,
    GError **error)
{
  const PxlObjectParams *params = &state->params;
  gsize n_zones = (gsize) params->scene.zone_columns * params->scene.zone_rows;
  gsize cell_groups = pxl_groups_for (
      (gsize) params->scene.columns * params->scene.rows, kernels->group_size);
  const gsize n_groups[N_KERNELS] = {
    [READ_ZONES] = n_zones,
    [SETTLE_GAINS] = pxl_groups_for (
        n_zones, MIN (kernels->group_size, PXL_ZONES_PER_GROUP)),
    [JUDGE_ZONES] = n_zones,
    [COUNT_VOTES] = cell_groups,
    [OUTLINE_AND_EXAMINE] = MAX (cell_groups, task->n_chunks),
    [LEARN_CELLS] = cell_groups,
  };
  cl_mem scene = state->usual.buffer.mem;

  for (guint k = 0; k < N_KERNELS; k++)
    if (!pxl_opencl_task_launch_with (task, &kernels[k], n_groups[k], params,
            sizeof *params,
            PXL_BUFFERS (scene, k == OUTLINE_AND_EXAMINE ? task->bitmap : NULL),
            error))
      return FALSE;
  return TRUE;
}

static gboolean
find_objects (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  State *state = data;
  PxlCellReader *reader = &state->params.reader;
  const PxlKernel *kernels = pxl_opencl_task_load_for_any_rule (
      task, &state->usual.program, &source, error);

  pxl_object_params_update (&state->params, base->plan);
  for (guint c = 0; c < 3; c++)
    reader->plane_offset_bytes[c] =
        (guint32) task->inputs.frame.offset_bytes[reader->samples[c].plane];
  base->rule = &base->plan->objects.rule;
  return kernels &&
      pxl_buffer_ensure_size (&state->usual.buffer, task->launcher->device,
          pxl_scene_bytes (&state->params.scene), error) &&
      pxl_opencl_task_replace_bitmap (task, &state->bitmap, error) &&
      launch_steps (task, state, kernels, error);
}

static void
clear_state (gpointer data)
{
  State *state = data;

  pxl_opencl_stage_state_clear (&state->usual);
  pxl_buffer_clear (&state->bitmap);
}

const PxlStageCode pxl_objects_opencl = { sizeof (State), find_objects,
  clear_state };
