#include "smooth.h"

#include "opencl/run.h"

enum
{
  SMOOTH,
};

extern const char pxl_smooth_source[];
static const PxlProgramSource source = {
  "smooth",
  pxl_smooth_source,
  {
      [SMOOTH] = { "smooth", FALSE },
  },
};

static gboolean
smooth (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_run_load (run, &state->program, &source, error);
  gsize n_samples =
      pxl_plan_fine_pixels (base->plan) + run->params.noise_plane_offset;

  if (!kernels ||
      !pxl_buffer_ensure_size (&state->buffer, run->launcher->device,
          n_samples * PXL_FINE_BYTES, error) ||
      !pxl_opencl_run_launch (run, &kernels[SMOOTH],
          pxl_opencl_run_strip_groups (run, &kernels[SMOOTH]),
          PXL_BUFFERS (state->buffer.mem), error))
    return FALSE;
  pxl_opencl_run_use_fine_plane (run, state->buffer.mem);
  return TRUE;
}

const PxlStageCode pxl_smooth_opencl = { sizeof (PxlOpenclStageState), smooth,
  pxl_opencl_stage_state_clear };
