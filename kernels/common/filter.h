/* Smoothing with any filter, for the CPU and for OpenCL. This is the plain path,
 * which takes any samples too. window.h has the short cut for small binomial
 * filters, and that gives the same values.
 *
 * A pixel is unmasked if the region and the mask keep it. A smoothed value is the
 * weighted mean of the unmasked pixels in its window, rounded towards zero, so the
 * others affect nothing. */
#ifndef PXL_FILTER_H
#define PXL_FILTER_H

#include "predicate.h"

#define PXL_MAX_FILTER_RADIUS 128u
/* A window's weighted sum of Q8 values then stays below 2^52, and so is exact in a
 * double too. */
#define PXL_MAX_TAP_SUM (1u << 14)

/* The same taps apply across and down. The middle one is not 0. */
typedef struct
{
  guint32 radius;
  guint32 taps[2 * PXL_MAX_FILTER_RADIUS + 1];
} PxlFilter;

/* A position left of or above the frame has wrapped around, and is masked. */
PXL_INLINE guint32
pxl_is_unmasked (const PxlRegion *region, PXL_GLOBAL const guint32 *mask,
    guint32 x, guint32 y)
{
  if (x - region->left >= region->right - region->left ||
      y - region->top >= region->bottom - region->top)
    return 0;
  return !region->mask_row_words ||
      (mask[y * region->mask_row_words + x / PXL_WORD_PIXELS] >>
              x % PXL_WORD_PIXELS &
          1);
}

/* The sum of the taps. A whole window's weights add up to its square. */
PXL_INLINE guint32
pxl_filter_sum (PXL_GLOBAL const PxlFilter *filter)
{
  guint32 sum = 0;

  for (guint32 i = 0; i <= 2 * filter->radius; i++)
    sum += filter->taps[i];
  return sum;
}

/* A bound on the noise of a mean over a window whose unmasked pixels have @weight,
 * from the @noise of one over a @whole window. */
PXL_INLINE gint32
pxl_noise_in_window (gint32 noise, guint32 whole, guint32 weight)
{
  gint64 raised = (gint64) noise * whole / (gint64) weight;

  return (gint32) PXL_MIN (raised, (gint64) PXL_BEYOND_VALUES);
}

#endif
