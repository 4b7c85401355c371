#include "closing.h"

#include "opencl/task.h"

enum
{
  DILATE,
  ERODE,
};

extern const char pxl_closing_source[];
static const PxlProgramSource source = {
  "closing",
  pxl_closing_source,
  {
      [DILATE] = { "dilate", FALSE },
      [ERODE] = { "erode", FALSE },
  },
};

static gboolean
close_gaps (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load_for_any_rule (task, &state->program, &source, error);
  PxlClosing closing = pxl_closing_for (base->plan);
  gsize n_words = pxl_dilated_words (&closing);

  return kernels &&
      pxl_buffer_ensure_size (&state->buffer, task->launcher->device,
          n_words * sizeof (guint32), error) &&
      pxl_opencl_task_launch_with (task, &kernels[DILATE],
          pxl_groups_for (n_words, kernels->group_size), &closing,
          sizeof closing, PXL_BUFFERS (task->bitmap, state->buffer.mem),
          error) &&
      pxl_opencl_task_launch_with (task, &kernels[ERODE], task->n_chunks,
          &closing, sizeof closing,
          PXL_BUFFERS (task->bitmap, state->buffer.mem), error);
}

const PxlStageCode pxl_closing_opencl = { sizeof (PxlOpenclStageState),
  close_gaps, pxl_opencl_stage_state_clear };
