/* Chooses the frame's threshold from a histogram of its unmasked values, by
 * Otsu's method or from their mean and standard deviation. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_auto_threshold_is_needed (const PxlTask *task)
{
  return task->plan->automatic != PXL_AUTO_NONE;
}

extern const PxlStageCode pxl_auto_threshold_cpu, pxl_auto_threshold_opencl;
