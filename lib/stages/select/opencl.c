#include "select.h"

#include "opencl/run.h"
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
count_tiles (const PxlOpenclRun *run)
{
  return pxl_groups_for (run->params.n_words, run->launcher->group_size);
}

/* Each group looks at the counts of all before it. For more tiles than this, a
 * second launch is cheaper. */
static gboolean
is_ordered_in_one_launch (const PxlOpenclRun *run)
{
  return run->parent.plan->method == PXL_METHOD_ORDERED &&
      count_tiles (run) <= PXL_MAX_CHUNKS;
}

/* Whether only the colour gate stands between the selection and the list. */
static gboolean
is_gated_in_one_launch (const PxlOpenclRun *run)
{
  const PxlPlan *plan = run->parent.plan;

  return plan->has_gate && plan->peak_radius == 0 &&
      plan->method == PXL_METHOD_APPEND;
}

static gboolean
append_colours (PxlOpenclRun *run, State *state, GError **error)
{
  const PxlKernel *kernel =
      pxl_opencl_run_load (run, &state->gated, &gated_source, error);
  PxlGate gate = pxl_gate_for_device (run);

  return kernel &&
      pxl_opencl_run_write_list (run, kernel, count_tiles (run), &gate,
          sizeof gate, run->inputs.frame.mem, error);
}

static gboolean
select_pixels (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  State *state = data;
  gboolean is_last_test = !(base->written_later & PXL_SLOT_BITMAP);
  const PxlKernel *kernels;

  if (is_gated_in_one_launch (run))
    return append_colours (run, state, error);
  if (is_last_test && is_ordered_in_one_launch (run)) {
    if (!(kernels = pxl_opencl_run_load (
              run, &state->ordered, &ordered_source, error)))
      return FALSE;
    /* Loading may have made the groups smaller. */
    if (is_ordered_in_one_launch (run)) {
      run->params.stamp = ++state->stamp;
      return pxl_opencl_run_write_list (
          run, kernels, count_tiles (run), NULL, 0, NULL, error);
    }
  }

  if (!(kernels =
              pxl_opencl_run_load (run, &state->usual.program, &source, error)))
    return FALSE;
  if (is_last_test && base->plan->method == PXL_METHOD_APPEND)
    return pxl_opencl_run_write_list (
        run, &kernels[APPEND], count_tiles (run), NULL, 0, NULL, error);
  return pxl_opencl_run_replace_bitmap (run, &state->usual.buffer, error) &&
      pxl_opencl_run_launch (
          run, &kernels[MARK], run->n_chunks, PXL_BUFFERS (run->bitmap), error);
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
