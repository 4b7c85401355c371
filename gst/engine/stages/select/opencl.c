#include "select.h"

#include "opencl/run.h"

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

static gboolean
select_pixels (PxlRun *base, gpointer data, GError **error)
{
  PxlOpenclRun *run = (PxlOpenclRun *) base;
  PxlOpenclStageState *state = data;
  const PxlKernel *kernels =
      pxl_opencl_run_load (run, &state->program, &source, error);

  if (!kernels)
    return FALSE;
  if (base->plan->method == PXL_METHOD_APPEND &&
      !(base->written_later & PXL_SLOT_BITMAP))
    return pxl_opencl_run_write_list (run, &kernels[APPEND],
        pxl_groups_for (run->params.n_words, kernels[APPEND].group_size), NULL,
        error);

  return pxl_opencl_run_replace_bitmap (run, &state->buffer, error) &&
      pxl_opencl_run_launch (
          run, &kernels[MARK], run->n_chunks, PXL_BUFFERS (run->bitmap), error);
}

const PxlStageCode pxl_select_opencl = { sizeof (PxlOpenclStageState),
  select_pixels, pxl_opencl_stage_state_clear };
