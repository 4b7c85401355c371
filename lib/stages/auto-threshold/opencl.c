#include "auto-threshold.h"

#include "opencl/run.h"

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
choose_threshold (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_run_load (run, &state->program, &source, error);
  gsize histogram_bytes = sizeof (guint32) * pxl_levels (base->rule);
  cl_mem histogram;

  if (!kernels ||
      !pxl_buffer_ensure_zeroed (
          &state->buffer, run->launcher->device, histogram_bytes, error))
    return FALSE;
  histogram = state->buffer.mem;
  base->filled |= PXL_SLOT_THRESHOLD;
  return pxl_opencl_run_launch (run, &kernels[COUNT_VALUES], run->n_chunks,
             PXL_BUFFERS (histogram), error) &&
      pxl_opencl_run_launch (
          run, &kernels[CHOOSE_THRESHOLD], 1, PXL_BUFFERS (histogram), error);
}

const PxlStageCode pxl_auto_threshold_opencl = { sizeof (PxlOpenclStageState),
  choose_threshold, pxl_opencl_stage_state_clear };
