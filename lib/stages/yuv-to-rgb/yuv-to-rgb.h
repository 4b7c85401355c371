/* Under a colour gate, turns a YUV frame into the RGB frame that all later
 * stages read. A pixel's value is then that of its colour, however it was
 * stored: a pure red has a Y of only a third of its R. */
#pragma once

#include "core/stage.h"

/* A frame that selects nothing may still be the next one's reference. */
static inline gboolean
pxl_yuv_to_rgb_is_needed (const PxlTask *task)
{
  const PxlPlan *plan = task->plan;

  return plan->input != plan->frame && (plan->has_gate || plan->keep_frame);
}

static inline PxlYuvConversion
pxl_yuv_conversion_for (const PxlPlan *plan)
{
  PxlYuvConversion conversion = pxl_frame_describe_yuv (plan->input);
  const PxlPlane *rgb = plan->frame->planes;

  if (!plan->keep_frame) {
    conversion.top = plan->region.top;
    conversion.bottom = plan->region.bottom;
  }
  conversion.rgb_stride_bytes = (guint32) rgb[0].stride_bytes;
  conversion.rgb_plane_bytes = (guint32) rgb[1].offset_bytes;
  return conversion;
}

extern const PxlStageCode pxl_yuv_to_rgb_cpu, pxl_yuv_to_rgb_opencl;
