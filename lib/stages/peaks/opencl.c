#include "peaks.h"

#include "opencl/run.h"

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
keep_peaks (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_run_load (run, &state->program, &source, error);
  cl_mem selected = run->bitmap;

  return kernels &&
      pxl_opencl_run_replace_bitmap (run, &state->buffer, error) &&
      pxl_opencl_run_launch (run, &kernels[KEEP_PEAKS], run->n_chunks,
          PXL_BUFFERS (selected, run->bitmap), error);
}

const PxlStageCode pxl_peaks_opencl = { sizeof (PxlOpenclStageState),
  keep_peaks, pxl_opencl_stage_state_clear };
