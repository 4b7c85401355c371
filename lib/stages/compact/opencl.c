#include "compact.h"

#include "opencl/task.h"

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
compact (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load (task, &state->program, &source, error);

  return kernels &&
      pxl_opencl_task_write_list (task, &kernels[SCATTER], task->n_chunks, NULL,
          0, task->bitmap, error);
}

const PxlStageCode pxl_compact_opencl = { sizeof (PxlOpenclStageState), compact,
  pxl_opencl_stage_state_clear };
