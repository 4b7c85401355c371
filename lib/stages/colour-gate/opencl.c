#include "opencl.h"

enum
{
  KEEP_COLOURS,
};

extern const char pxl_colour_gate_source[];
static const PxlProgramSource source = {
  "colour-gate",
  pxl_colour_gate_source,
  {
      [KEEP_COLOURS] = { "keep_colours", FALSE },
  },
};

static gboolean
keep_colours (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_run_load_for_any_rule (run, &state->program, &source, error);
  PxlGate gate = pxl_gate_for_device (run);

  return kernels &&
      pxl_opencl_run_launch_with (run, &kernels[KEEP_COLOURS], run->n_chunks,
          &gate, sizeof gate, PXL_BUFFERS (run->inputs.frame.mem, run->bitmap),
          error);
}

const PxlStageCode pxl_colour_gate_opencl = { sizeof (PxlOpenclStageState),
  keep_colours, pxl_opencl_stage_state_clear };
