#include "strongest.h"

#include "opencl/task.h"

enum
{
  COUNT_STRENGTHS,
  CHOOSE_CUT_OFF,
  COUNT_TIES,
  KEEP_STRONGEST,
};

extern const char pxl_strongest_source[];
static const PxlProgramSource source = {
  "strongest",
  pxl_strongest_source,
  {
      [COUNT_STRENGTHS] = { "count_strengths", FALSE },
      [CHOOSE_CUT_OFF] = { "choose_cut_off", TRUE },
      [COUNT_TIES] = { "count_ties", FALSE },
      [KEEP_STRONGEST] = { "keep_strongest", FALSE },
  },
};

static gboolean
keep_strongest (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load (task, &state->program, &source, error);
  gsize histogram_bytes = sizeof (guint32) * pxl_strength_bins (base->rule);
  cl_mem histogram, bitmap = task->bitmap;

  if (!kernels ||
      !pxl_buffer_ensure_zeroed (
          &state->buffer, task->launcher->device, histogram_bytes, error))
    return FALSE;
  histogram = state->buffer.mem;
  for (guint pass = 0; pass <= pxl_is_q8 (base->rule); pass++) {
    task->params.is_second_pass = pass;
    if (!pxl_opencl_task_launch (task, &kernels[COUNT_STRENGTHS],
            task->n_chunks, PXL_BUFFERS (bitmap, histogram), error) ||
        !pxl_opencl_task_launch (
            task, &kernels[CHOOSE_CUT_OFF], 1, PXL_BUFFERS (histogram), error))
      return FALSE;
  }
  return pxl_opencl_task_launch (task, &kernels[COUNT_TIES], task->n_chunks,
             PXL_BUFFERS (bitmap), error) &&
      pxl_opencl_task_launch (task, &kernels[KEEP_STRONGEST], task->n_chunks,
          PXL_BUFFERS (bitmap), error);
}

const PxlStageCode pxl_strongest_opencl = { sizeof (PxlOpenclStageState),
  keep_strongest, pxl_opencl_stage_state_clear };
