/* Whether a selected pixel is the strongest of its neighbourhood. */
#ifndef PXL_PEAK_H
#define PXL_PEAK_H

#include "predicate.h"

/* Whether a selected pixel within @radius of (x, y) is stronger, or as strong
 * and earlier. @bitmap covers the whole of @region. */
PXL_INLINE guint32
pxl_has_stronger_neighbour (const PxlView *view, const PxlRegion *region,
    PXL_GLOBAL const guint32 *bitmap, PxlCompare compare, guint32 x, guint32 y,
    guint32 radius)
{
  guint32 own = pxl_strength (&view->rule, compare, pxl_value_at (view, x, y));
  guint32 left = x - PXL_MIN (radius, x - region->left);
  guint32 right = PXL_MIN (x + radius, region->right - 1);
  guint32 bottom = PXL_MIN (y + radius, region->bottom - 1);

  for (guint32 v = y - PXL_MIN (radius, y - region->top); v <= bottom; v++) {
    for (guint32 word = left / PXL_WORD_PIXELS; word <= right / PXL_WORD_PIXELS;
         word++) {
      guint32 start = word * PXL_WORD_PIXELS;
      guint32 bits = bitmap[(v - region->top) * region->row_words + word -
          region->first_word];

      for (bits &= ~0u << (PXL_MAX (left, start) - start); bits;
           bits &= bits - 1) {
        guint32 u = start + pxl_lowest_bit (bits);
        guint32 earlier = v < y || (v == y && u < x);

        if (u > right)
          break;
        if (pxl_strength (&view->rule, compare, pxl_value_at (view, u, v)) +
                earlier >
            own)
          return 1;
      }
    }
  }
  return 0;
}

/* Of @bits, the word at (x, y), those that are peaks within @radius > 0.
 *
 * The window doubles. At most one pixel in k * k survives a window of k, so a
 * frame costs pixels * log (radius) even when all of it is selected. */
PXL_INLINE guint32
pxl_peak_bits (const PxlView *view, const PxlRegion *region,
    PXL_GLOBAL const guint32 *bitmap, PxlCompare compare, guint32 x, guint32 y,
    guint32 bits, guint32 radius)
{
  for (guint32 reach = 1; bits && reach < 2 * radius; reach *= 2) {
    for (guint32 rest = bits; rest; rest &= rest - 1) {
      guint32 bit = pxl_lowest_bit (rest);

      bits ^= pxl_has_stronger_neighbour (view, region, bitmap, compare,
                  x + bit, y, PXL_MIN (reach, radius))
          << bit;
    }
  }
  return bits;
}

#endif
