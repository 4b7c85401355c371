/* What is kept of a pixel for measuring, for the CPU and for OpenCL. */
#ifndef PXL_HELD_VALUE_H
#define PXL_HELD_VALUE_H

#include "predicate.h"

/* Its code value. A saturated pixel keeps the largest value even where a
 * reference is subtracted, so that it is still known as one. */
PXL_INLINE float
pxl_held_value (const PxlView *view, guint32 x, guint32 y)
{
  PxlView alone = *view;
  gint32 own;

  alone.rule.difference = PXL_DIFFERENCE_NONE;
  own = pxl_value_at (&alone, x, y);
  if (pxl_is_q8 (&view->rule))
    return (float) own * (1.0f / PXL_Q8_SCALE);
  if (view->rule.difference == PXL_DIFFERENCE_NONE ||
      own == (gint32) view->rule.layout.max)
    return (float) own;
  return (float) pxl_value_at (view, x, y);
}

#endif
