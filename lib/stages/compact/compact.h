/* Turns the bitmap into the list, row by row and up to the cap. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_compact_is_needed (const PxlTask *task)
{
  return !(task->filled & PXL_PRODUCT_POINTS);
}

extern const PxlStageCode pxl_compact_cpu, pxl_compact_opencl;
