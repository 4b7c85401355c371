#include "yuv-to-rgb.h"

#include "cpu/task.h"

typedef struct
{
  PxlScratch pixels;
  /* The stages after this one read these, in place of the engine's. */
  PxlFrame frame;
  PxlPlan plan;
} State;

typedef struct
{
  const PxlCpuTask *task;
  PxlYuvConversion conversion;
  const guint8 *planes[4];
  guint8 *rgb;
} Converting;

static void
convert_band (gpointer data, guint band)
{
  const Converting *self = data;
  guint top = self->conversion.top, rows = self->conversion.bottom - top;

  for (guint y = top + rows * band / self->task->n_bands;
       y < top + rows * (band + 1) / self->task->n_bands; y++)
    self->task->loops->yuv (&self->conversion, self->planes, y, self->rgb);
}

static gboolean
convert (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  const PxlPlan *plan = base->plan;
  State *self = state;
  Converting converting = { .task = task,
    .conversion = pxl_yuv_conversion_for (plan) };

  if (!pxl_scratch_resize (
          &self->pixels, pxl_shape_packed_bytes (&plan->frame->shape), error))
    return FALSE;
  converting.rgb = self->pixels.data;
  for (guint c = 0; c < converting.conversion.n_components; c++)
    converting.planes[c] =
        plan->input->planes[converting.conversion.samples[c].plane].data;
  pxl_parallel_run (convert_band, &converting, task->n_bands);

  self->frame = pxl_frame_packed (&plan->frame->shape, self->pixels.data);
  self->plan = *plan;
  self->plan.frame = &self->frame;
  base->plan = &self->plan;
  task->input.view.frame = pxl_plan_host_image (plan, &self->frame);
  return TRUE;
}

const PxlStageCode pxl_yuv_to_rgb_cpu = { sizeof (State), convert,
  pxl_scratch_clear };
