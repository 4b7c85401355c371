#include "smooth.h"

#include "opencl/run.h"

enum
{
  SMOOTH_TO_PLANE,
  SMOOTH_TO_LIST,
};

extern const char pxl_smooth_source[];
static const PxlProgramSource source = {
  "smooth",
  pxl_smooth_source,
  {
      [SMOOTH_TO_PLANE] = { "smooth_to_plane", FALSE },
      [SMOOTH_TO_LIST] = { "smooth_to_list", FALSE },
  },
};

/* A background's kernels do the smoothing themselves: see strip.cl. */
static gboolean
smooth (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels;

  base->filled |= PXL_SLOT_FINE;
  if (base->written_later & PXL_SLOT_FINE)
    return TRUE;
  kernels = pxl_opencl_run_load (run, &state->program, &source, error);
  return kernels &&
      pxl_opencl_run_finish_strips (
          run, &kernels[SMOOTH_TO_PLANE], FALSE, NULL, 0, NULL, error);
}

const PxlStageCode pxl_smooth_opencl = { sizeof (PxlOpenclStageState), smooth,
  pxl_opencl_stage_state_clear };
