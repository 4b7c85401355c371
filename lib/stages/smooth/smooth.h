/* Turns the frame's values into fine ones, through the binomial filter. A
 * background needs fine values too, so with one this also runs for smooth=0. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_smooth_is_needed (const PxlRun *run)
{
  return run->plan->is_fine;
}

extern const PxlStageCode pxl_smooth_cpu, pxl_smooth_opencl;
