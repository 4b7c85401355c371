#include "peaks.h"

#include "opencl/task.h"

enum
{
  KEEP_PEAKS,
};

extern const char pxl_peaks_source[];
static const PxlProgramSource source = {
  "peaks",
  pxl_peaks_source,
  {
      [KEEP_PEAKS] = { "keep_peaks", FALSE },
  },
};

/* The peaks go to a second bitmap, because each test reads its neighbours in
 * the first. */
static gboolean
keep_peaks (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load (task, &state->program, &source, error);
  cl_mem selected = task->bitmap;

  return kernels &&
      pxl_opencl_task_replace_bitmap (task, &state->buffer, error) &&
      pxl_opencl_task_launch (task, &kernels[KEEP_PEAKS], task->n_chunks,
          PXL_BUFFERS (selected, task->bitmap), error);
}

const PxlStageCode pxl_peaks_opencl = { sizeof (PxlOpenclStageState),
  keep_peaks, pxl_opencl_stage_state_clear };
