/* The test of auto-threshold=noise, where each pixel has a threshold of its
 * own. Values, noise and thresholds are Q8: in 1/256 code value. */
#ifndef PXL_NOISE_H
#define PXL_NOISE_H

#include "predicate.h"

/* The sigma property is passed as an integer with this many binary places. */
#define PXL_NOISE_SIGMA_BITS 16

PXL_INLINE gint32
pxl_noise_threshold (guint32 sigma, gint32 at_least, guint32 noise)
{
  guint64 scaled = (guint64) sigma * noise >> PXL_NOISE_SIGMA_BITS;
  gint32 threshold = (gint32) PXL_MIN (scaled, (guint64) PXL_BEYOND_VALUES);

  return PXL_MAX (threshold, at_least);
}

/* How far @value lies from the background, on the side that @compare tests. */
PXL_INLINE gint32
pxl_noise_distance (PxlCompare compare, gint32 value)
{
  if (compare == PXL_COMPARE_ABOVE)
    return value;
  return compare == PXL_COMPARE_BELOW ? -value : pxl_distance (value, 0);
}

PXL_INLINE guint32
pxl_passes_noise_test (PxlCompare compare, gint32 value, gint32 threshold)
{
  return compare != PXL_COMPARE_NOTHING &&
      (pxl_noise_distance (compare, value) > threshold) !=
      (compare == PXL_COMPARE_INSIDE);
}

#endif
