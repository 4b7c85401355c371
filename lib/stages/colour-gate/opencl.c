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
keep_colours (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load_for_any_rule (task, &state->program, &source, error);
  PxlGate gate = pxl_gate_for_device (task);

  return kernels &&
      pxl_opencl_task_launch_with (task, &kernels[KEEP_COLOURS], task->n_chunks,
          &gate, sizeof gate,
          PXL_BUFFERS (task->inputs.frame.mem, task->bitmap), error);
}

const PxlStageCode pxl_colour_gate_opencl = { sizeof (PxlOpenclStageState),
  keep_colours, pxl_opencl_stage_state_clear };
