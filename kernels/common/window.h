/* The short cut for the binomial filters of the smooth property, for the CPU and
 * for OpenCL. Their sums fit in 32 bits, and their radius is a constant in each
 * loop. filter.h says what a smoothed value is. */
#ifndef PXL_WINDOW_H
#define PXL_WINDOW_H

#include "filter.h"

#define PXL_MAX_SMOOTH 2u
#define PXL_MAX_TAPS (2 * PXL_MAX_SMOOTH + 1)

PXL_CONSTANT guint8 pxl_binomial_taps[PXL_MAX_SMOOTH + 1][PXL_MAX_TAPS] = {
  { 1 }, { 1, 2, 1 }, { 1, 4, 6, 4, 1 }
};

PXL_INLINE guint32
pxl_tap (guint32 radius, guint32 index)
{
  return pxl_binomial_taps[radius][index];
}

/* The weights of a whole window add up to 1 << this. */
PXL_INLINE guint32
pxl_window_bits (guint32 radius)
{
  return 4 * radius;
}

/* The weights of the unmasked pixels in the window about (x, y). */
PXL_INLINE guint32
pxl_window_weight (const PxlRegion *region, PXL_GLOBAL const guint32 *mask,
    guint32 radius, guint32 x, guint32 y)
{
  guint32 weight = 0;

  if (!region->mask_row_words) {
    guint32 across = 0, down = 0;

    if (x >= region->left + radius && x + radius < region->right &&
        y >= region->top + radius && y + radius < region->bottom)
      return 1u << pxl_window_bits (radius);
    for (guint32 i = 0; i <= 2 * radius; i++) {
      across += pxl_tap (radius, i) *
          pxl_is_unmasked (region, mask, x + i - radius, y);
      down += pxl_tap (radius, i) *
          pxl_is_unmasked (region, mask, x, y + i - radius);
    }
    return across * down;
  }
  for (guint32 j = 0; j <= 2 * radius; j++)
    for (guint32 i = 0; i <= 2 * radius; i++)
      weight += pxl_tap (radius, i) * pxl_tap (radius, j) *
          pxl_is_unmasked (region, mask, x + i - radius, y + j - radius);
  return weight;
}

/* Multiplies @number by a whole window's weight over @weight, and rounds
 * towards zero. That turns a sum over a partial window into a mean. It also
 * bounds how much noisier that mean is than one over a whole window. */
PXL_INLINE gint32
pxl_allow_for_window (gint32 number, guint32 radius, guint32 weight)
{
  guint32 whole = 1u << pxl_window_bits (radius);

  return weight == whole ? number
                         : (gint32) ((gint64) number * whole / (gint64) weight);
}

#endif
