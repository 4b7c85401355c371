#include "smooth.h"

#include "opencl/task.h"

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
smooth (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels;

  base->filled |= PXL_PRODUCT_Q8;
  if (base->written_later & PXL_PRODUCT_Q8)
    return TRUE;
  kernels = pxl_opencl_task_load (task, &state->program, &source, error);
  return kernels &&
      pxl_opencl_task_finish_strips (
          task, &kernels[SMOOTH_TO_PLANE], FALSE, NULL, 0, NULL, error);
}

const PxlStageCode pxl_smooth_opencl = { sizeof (PxlOpenclStageState), smooth,
  pxl_opencl_stage_state_clear };
