#include "running-background.h"

#include "opencl/task.h"

enum
{
  FOLLOW_EXPOSURE,
  LEARN_TO_PLANE,
  LEARN_TO_LIST,
};

extern const char pxl_running_background_source[];
static const PxlProgramSource source = {
  "running-background",
  pxl_running_background_source,
  {
      [FOLLOW_EXPOSURE] = { "follow_exposure", TRUE },
      [LEARN_TO_PLANE] = { "learn_to_plane", FALSE },
      [LEARN_TO_LIST] = { "learn_to_list", FALSE },
  },
};

static gboolean
read_history (
    const PxlBackgroundSource *offer, PxlBackgroundNode *nodes, GError **error)
{
  const PxlOpenclStageState *state = offer->state;
  const PxlBackgroundHead *head = &offer->head;
  gsize row_pixels =
      pxl_groups_for (head->width, PXL_WORD_PIXELS) * PXL_WORD_PIXELS;
  g_autofree cl_int2 *history = pxl_buffer_read (&state->buffer, offer->queue,
      row_pixels * head->height * sizeof *history, error);

  for (gsize y = head->region.top; history && y < head->region.bottom; y++)
    for (gsize x = head->region.left; x < head->region.right; x++)
      *nodes++ = pxl_running_node (head, history[y * row_pixels + x].s[0],
          history[y * row_pixels + x].s[1]);
  return history != NULL;
}

static gboolean
subtract_background (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_task_load (task, &state->program, &source, error);
  PxlLearning learning = pxl_learning_for (base->plan);

  pxl_plan_offer_background (
      base->plan, NULL, read_history, state, task->launcher->queue);
  return kernels &&
      pxl_buffer_ensure_size (&state->buffer, task->launcher->device,
          pxl_plan_q8_pixels (base->plan) * sizeof (cl_int2), error) &&
      pxl_opencl_task_launch_with (task, &kernels[FOLLOW_EXPOSURE], 1,
          &learning, sizeof learning, PXL_BUFFERS (state->buffer.mem), error) &&
      pxl_opencl_task_finish_strips (task, &kernels[LEARN_TO_PLANE], TRUE,
          &learning, sizeof learning, state->buffer.mem, error);
}

const PxlStageCode pxl_running_background_opencl = { sizeof (
                                                         PxlOpenclStageState),
  subtract_background, pxl_opencl_stage_state_clear };
