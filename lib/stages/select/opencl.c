#include "select.h"

#include "opencl/task.h"
#include "stages/colour-gate/opencl.h"

enum
{
  APPEND,
  MARK,
};

extern const char pxl_select_source[];
static const PxlProgramSource source = {
  "select",
  pxl_select_source,
  {
      [APPEND] = { "append", FALSE },
      [MARK] = { "mark", FALSE },
  },
};

extern const char pxl_ordered_source[];
static const PxlProgramSource ordered_source = {
  "ordered",
  pxl_ordered_source,
  { { "select_in_order", FALSE } },
};

extern const char pxl_gated_append_source[];
static const PxlProgramSource gated_source = {
  "gated-append",
  pxl_gated_append_source,
  { { "append_colours", FALSE } },
};

typedef struct
{
  PxlOpenclStageState usual;
  PxlProgram ordered, gated;
  guint8 stamp;
} State;

static gsize
count_slabs (const PxlOpenclTask *task)
{
  return pxl_groups_for (task->params.n_words, task->launcher->group_size);
}

/* Each group looks at the counts of all before it. For more slabs than this, a
 * second launch is cheaper. */
static gboolean
is_ordered_in_one_launch (const PxlOpenclTask *task)
{
  return task->parent.plan->method == PXL_METHOD_ORDERED &&
      count_slabs (task) <= PXL_MAX_CHUNKS;
}

/* Whether only the colour gate stands between the selection and the list. */
static gboolean
is_gated_in_one_launch (const PxlOpenclTask *task)
{
  const PxlPlan *plan = task->parent.plan;

  return plan->has_gate && plan->peak_radius == 0 && plan->close_radius == 0 &&
      plan->method == PXL_METHOD_APPEND;
}

static gboolean
append_colours (PxlOpenclTask *task, State *state, GError **error)
{
  const PxlKernel *kernel =
      pxl_opencl_task_load (task, &state->gated, &gated_source, error);
  PxlGate gate = pxl_gate_for_device (task);

  return kernel &&
      pxl_opencl_task_write_list (task, kernel, count_slabs (task), &gate,
          sizeof gate, task->inputs.frame.mem, error);
}

static gboolean
select_pixels (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  State *state = data;
  gboolean is_last_test = !(base->written_later & PXL_PRODUCT_BITMAP);
  const PxlKernel *kernels;

  if (is_gated_in_one_launch (task))
    return append_colours (task, state, error);
  if (is_last_test && is_ordered_in_one_launch (task)) {
    if (!(kernels = pxl_opencl_task_load (
              task, &state->ordered, &ordered_source, error)))
      return FALSE;
    /* Loading may have made the groups smaller. */
    if (is_ordered_in_one_launch (task)) {
      task->params.stamp = ++state->stamp;
      return pxl_opencl_task_write_list (
          task, kernels, count_slabs (task), NULL, 0, NULL, error);
    }
  }

  if (!(kernels = pxl_opencl_task_load (
            task, &state->usual.program, &source, error)))
    return FALSE;
  if (is_last_test && base->plan->method == PXL_METHOD_APPEND)
    return pxl_opencl_task_write_list (
        task, &kernels[APPEND], count_slabs (task), NULL, 0, NULL, error);
  return pxl_opencl_task_replace_bitmap (task, &state->usual.buffer, error) &&
      pxl_opencl_task_launch (task, &kernels[MARK], task->n_chunks,
          PXL_BUFFERS (task->bitmap), error);
}

static void
clear_state (gpointer data)
{
  State *state = data;

  pxl_opencl_stage_state_clear (&state->usual);
  pxl_program_clear (&state->ordered);
  pxl_program_clear (&state->gated);
}

const PxlStageCode pxl_select_opencl = { sizeof (State), select_pixels,
  clear_state };
