/* Tests each unmasked pixel's value against the threshold.
 *
 * Where it can, this stage writes the list straight away, so that a plain
 * threshold reads the frame once and needs no other stage. Otherwise it writes
 * the bitmap. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_select_is_needed (const PxlTask *task)
{
  return !(task->filled & (PXL_PRODUCT_BITMAP | PXL_PRODUCT_POINTS));
}

extern const PxlStageCode pxl_select_cpu, pxl_select_opencl;
