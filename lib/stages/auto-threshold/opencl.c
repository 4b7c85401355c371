#include "auto-threshold.h"

#include "opencl/task.h"

enum
{
  COUNT_VALUES,
  CHOOSE_THRESHOLD,
};

extern const char pxl_auto_threshold_source[];
static const PxlProgramSource source = {
  "auto-threshold",
  pxl_auto_threshold_source,
  {
      [COUNT_VALUES] = { "count_values", FALSE },
      [CHOOSE_THRESHOLD] = { "choose_threshold", TRUE },
  },
};

static gboolean
choose_threshold (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load (task, &state->program, &source, error);
  gsize histogram_bytes = sizeof (guint32) * pxl_bins (base->rule);
  cl_mem histogram;

  if (!kernels ||
      !pxl_buffer_ensure_zeroed (
          &state->buffer, task->launcher->device, histogram_bytes, error))
    return FALSE;
  histogram = state->buffer.mem;
  base->filled |= PXL_PRODUCT_THRESHOLD;
  return pxl_opencl_task_launch (task, &kernels[COUNT_VALUES], task->n_chunks,
             PXL_BUFFERS (histogram), error) &&
      pxl_opencl_task_launch (
          task, &kernels[CHOOSE_THRESHOLD], 1, PXL_BUFFERS (histogram), error);
}

const PxlStageCode pxl_auto_threshold_opencl = { sizeof (PxlOpenclStageState),
  choose_threshold, pxl_opencl_stage_state_clear };
