/* Thins the bitmap to the pixels that are the strongest within peak-radius. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_peaks_is_needed (const PxlTask *task)
{
  return task->plan->peak_radius > 0;
}

extern const PxlStageCode pxl_peaks_cpu, pxl_peaks_opencl;
