#include "yuv-to-rgb.h"

#include "opencl/task.h"

extern const char pxl_yuv_to_rgb_source[];
static const PxlProgramSource source = {
  "yuv-to-rgb",
  pxl_yuv_to_rgb_source,
  { { "convert_to_rgb", FALSE } },
};

typedef struct
{
  PxlProgram program;
  /* With reference=previous, frames take turns in the two. */
  PxlBuffer buffers[2];
  guint newest;
} State;

static gboolean
convert (PxlTask *base, gpointer data, GError **error)
{
  PxlOpenclTask *task = (PxlOpenclTask *) base;
  const PxlPlan *plan = base->plan;
  State *state = data;
  const PxlKernel *kernel =
      pxl_opencl_task_load_for_any_rule (task, &state->program, &source, error);
  PxlYuvConversion conversion = pxl_yuv_conversion_for (plan);
  gsize n_items = pxl_groups_for (conversion.width, PXL_YUV_ITEM_PIXELS) *
      (conversion.bottom - conversion.top);
  const PxlBuffer *previous = &state->buffers[state->newest];
  PxlBuffer *rgb;
  PxlInputs inputs = task->inputs;

  if (plan->keep_frame)
    state->newest = 1 - state->newest;
  rgb = &state->buffers[state->newest];
  for (guint c = 0; c < conversion.n_components; c++)
    conversion.plane_offset_bytes[c] =
        (guint32) inputs.frame.offset_bytes[conversion.samples[c].plane];
  if (!kernel ||
      !pxl_buffer_ensure_size (rgb, task->launcher->device,
          pxl_shape_packed_bytes (&plan->frame->shape), error) ||
      !pxl_opencl_task_launch_with (task, kernel,
          pxl_groups_for (n_items, kernel->group_size), &conversion,
          sizeof conversion, PXL_BUFFERS (rgb->mem), error))
    return FALSE;

  inputs.frame = pxl_device_image_of (rgb->mem, plan->frame);
  if (plan->keep_frame)
    inputs.reference = pxl_device_image_of (previous->mem, plan->frame);
  pxl_opencl_task_set_inputs (task, &inputs);
  return TRUE;
}

static void
clear_state (gpointer data)
{
  State *state = data;

  pxl_program_clear (&state->program);
  for (gsize i = 0; i < G_N_ELEMENTS (state->buffers); i++)
    pxl_buffer_clear (&state->buffers[i]);
}

const PxlStageCode pxl_yuv_to_rgb_opencl = { sizeof (State), convert,
  clear_state };
