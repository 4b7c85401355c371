/* Thins the bitmap to the pixels whose hue and saturation are within the gate.
 * It reads the frame's own colours, whatever gave the values. */
#pragma once

#include <math.h>

#include "colour.h"
#include "core/stage.h"

/* If there are points already, the select stage has applied the gate itself. */
static inline gboolean
pxl_colour_gate_is_needed (const PxlTask *task)
{
  return task->plan->has_gate && !(task->filled & PXL_PRODUCT_POINTS);
}

static inline PxlGate
pxl_gate_for (const PxlPlan *plan)
{
  const PxlFrame *frame = plan->frame;
  const PxlFormat *format = &frame->shape.format;
  PxlGate gate = {
    .layout = format->layout,
    .hue_min = (gint32) lround (plan->hue_min * PXL_HUE_DEGREE),
    .hue_max = (gint32) lround (plan->hue_max * PXL_HUE_DEGREE),
    .saturation_min = (gint32) plan->saturation_min,
  };

  for (guint c = 0; c < 3; c++)
    gate.samples[c] =
        (PxlColourSamples){ format->plane[c], format->offset_bytes[c],
          (guint32) frame->planes[format->plane[c]].stride_bytes };
  return gate;
}

extern const PxlStageCode pxl_colour_gate_cpu, pxl_colour_gate_opencl;
