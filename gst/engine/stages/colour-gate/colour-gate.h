/* Thins the bitmap to the pixels whose hue and saturation are within the gate.
 * It reads the frame's own colours, whatever gave the values. */
#pragma once

#include <math.h>

#include "colour.h"
#include "core/stage.h"

/* If there are points already, the select stage has applied the gate itself. */
static inline gboolean
pxl_colour_gate_is_needed (const PxlRun *run)
{
  return run->plan->has_gate && !(run->filled & PXL_SLOT_POINTS);
}

static inline PxlColourMatrix
pxl_colour_matrix_for (const PxlYuv *yuv, guint max)
{
  gdouble unit = (gdouble) max * (1 << PXL_MATRIX_BITS),
          kg = 1 - yuv->kr - yuv->kb;
  gdouble red_v = 2 * (1 - yuv->kr) * unit / yuv->chroma_range;
  gdouble blue_u = 2 * (1 - yuv->kb) * unit / yuv->chroma_range;

  return (PxlColourMatrix){ (gint32) yuv->black, (gint32) (max + 1) / 2,
    (gint32) lround (unit / (yuv->white - yuv->black)), (gint32) lround (red_v),
    (gint32) lround (blue_u * yuv->kb / kg),
    (gint32) lround (red_v * yuv->kr / kg), (gint32) lround (blue_u) };
}

static inline PxlGate
pxl_gate_for (const PxlPlan *plan)
{
  const PxlFrame *frame = plan->frame;
  const PxlFormat *format = &frame->shape.format;
  const PxlYuv *yuv = &frame->yuv;
  PxlGate gate = {
    .layout = format->layout,
    .is_yuv = !format->has_rgb,
    .hue_min = (gint32) lround (plan->hue_min * PXL_HUE_DEGREE),
    .hue_max = (gint32) lround (plan->hue_max * PXL_HUE_DEGREE),
    .saturation_min = (gint32) plan->saturation_min,
  };

  for (guint c = 0; c < 3; c++) {
    PxlColourSamples *samples = &gate.samples[c];

    if (gate.is_yuv && c > 0)
      *samples = (PxlColourSamples){ yuv->offset_bytes[c - 1],
        yuv->plane[c - 1], 0, yuv->step_bytes, yuv->x_shift, yuv->y_shift,
        yuv->x_phase, yuv->y_phase };
    else
      *samples = (PxlColourSamples){ (gint32) format->offset_bytes[c],
        format->plane[c], .step_bytes = format->layout.step_bytes };
    samples->stride_bytes =
        (guint32) frame->planes[samples->plane].stride_bytes;
  }
  if (gate.is_yuv)
    gate.matrix = pxl_colour_matrix_for (yuv, format->layout.max);
  return gate;
}

extern const PxlStageCode pxl_colour_gate_cpu, pxl_colour_gate_opencl;
