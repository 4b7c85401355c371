/* Thins the bitmap to as many of its strongest pixels as the list's cap allows.
 * The total stays that of the bitmap before. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_strongest_is_needed (const PxlTask *task)
{
  return task->plan->method == PXL_METHOD_STRONGEST;
}

extern const PxlStageCode pxl_strongest_cpu, pxl_strongest_opencl;
