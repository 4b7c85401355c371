/* Adds to the bitmap the pixels in its narrow gaps. dilation.h has the
 * arithmetic. */
#pragma once

#include "dilation.h"
#include "core/stage.h"

static inline gboolean
pxl_closing_is_needed (const PxlTask *task)
{
  return task->plan->close_radius > 0;
}

static inline PxlClosing
pxl_closing_for (const PxlPlan *plan)
{
  return (PxlClosing){ (gint32) plan->close_radius,
    (gint32) ((plan->close_radius + PXL_WORD_PIXELS - 1) / PXL_WORD_PIXELS),
    (gint32) plan->region.row_words,
    (gint32) (plan->region.bottom - plan->region.top) };
}

static inline gsize
pxl_dilated_words (const PxlClosing *closing)
{
  return (gsize) pxl_dilated_row_words (closing) * pxl_dilated_rows (closing);
}

extern const PxlStageCode pxl_closing_cpu, pxl_closing_opencl;
