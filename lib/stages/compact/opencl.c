#include "compact.h"

#include "opencl/run.h"

enum
{
  SCATTER,
};

extern const char pxl_compact_source[];
static const PxlProgramSource source = {
  "compact",
  pxl_compact_source,
  {
      [SCATTER] = { "scatter", FALSE },
  },
};

static gboolean
compact (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_run_load (run, &state->program, &source, error);

  return kernels &&
      pxl_opencl_run_write_list (
          run, &kernels[SCATTER], run->n_chunks, NULL, 0, run->bitmap, error);
}

const PxlStageCode pxl_compact_opencl = { sizeof (PxlOpenclStageState), compact,
  pxl_opencl_stage_state_clear };
