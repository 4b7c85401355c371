/* Turns the frame's values into Q8 ones, through the filter. A
 * background needs Q8 values too, so with one this also runs for smooth=0. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_smooth_is_needed (const PxlTask *task)
{
  return task->plan->is_q8;
}

extern const PxlStageCode pxl_smooth_cpu, pxl_smooth_opencl;
