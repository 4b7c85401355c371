#include "objects.h"

#include "opencl/task.h"

/* They run in this order. */
enum
{
  READ_CELLS,
  SURVEY_ZONES,
  SETTLE_GAINS,
  SETTLE_RANGES,
  JUDGE_CELLS,
  COUNT_VOTES,
  EXAMINE_CELLS,
  LEARN_CELLS,
  DRAW_OUTLINES,
};

extern const char pxl_objects_source[];
static const PxlProgramSource source = {
  "objects",
  pxl_objects_source,
  {
      [READ_CELLS] = { "read_cells", FALSE },
      [SURVEY_ZONES] = { "survey_zones", FALSE },
      [SETTLE_GAINS] = { "settle_gains", FALSE },
      [SETTLE_RANGES] = { "settle_ranges", FALSE },
      [JUDGE_CELLS] = { "judge_cells", FALSE },
      [COUNT_VOTES] = { "count_votes", FALSE },
      [EXAMINE_CELLS] = { "examine_cells", FALSE },
      [LEARN_CELLS] = { "learn_cells", FALSE },
      [DRAW_OUTLINES] = { "draw_outlines", FALSE },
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
  gsize zone_groups = pxl_groups_for (
      (gsize) params->scene.zone_columns * params->scene.zone_rows,
      MIN (kernels->group_size, PXL_ZONES_PER_GROUP));
  gsize cell_groups = pxl_groups_for (
      (gsize) params->scene.columns * params->scene.rows, kernels->group_size);
  cl_mem scene = state->usual.buffer.mem;

  for (guint k = READ_CELLS; k < DRAW_OUTLINES; k++)
    if (!(k == JUDGE_CELLS && params->scene.frame == 0) &&
        !pxl_opencl_task_launch_with (task, &kernels[k],
            k >= SURVEY_ZONES && k <= SETTLE_RANGES ? zone_groups : cell_groups,
            params, sizeof *params, PXL_BUFFERS (scene), error))
      return FALSE;
  return pxl_opencl_task_launch_with (task, &kernels[DRAW_OUTLINES],
      task->n_chunks, params, sizeof *params, PXL_BUFFERS (scene, task->bitmap),
      error);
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
