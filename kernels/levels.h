/* From a histogram to an automatic threshold, or to the cut-off that keeps the
 * strongest points. Each function takes a span of levels, so that one thread
 * can do the whole histogram and a work-group can share it out.
 *
 * Nothing overflows: a frame has at most 1 << 31 pixels of 9-bit levels, or
 * 1 << 30 of 17-bit ones. */
#ifndef PXL_LEVELS_H
#define PXL_LEVELS_H

#include "wide.h"

typedef enum
{
  PXL_AUTO_NONE,
  PXL_AUTO_OTSU,
  PXL_AUTO_SIGMA,
} PxlAuto;

/* The sigma factor is an integer in parts of this, exact for decimals. */
#define PXL_SIGMA_UNIT ((gint64) 1000000 * 1000000)

typedef struct
{
  guint64 count, sum, squares;
} PxlMoments;

/* A split into the levels up to @level and the rest. The variance between the
 * two classes is proportional to gap / weight. No split has weight 0. */
typedef struct
{
  PxlWide gap;
  guint64 weight;
  guint32 level;
} PxlSplit;

/* Points stronger than @strength stay, and the first @quota of those at it. */
typedef struct
{
  guint32 strength, quota;
} PxlCut;

PXL_WIDE_INLINE PxlMoments
pxl_moments (PXL_GLOBAL const guint32 *histogram, guint32 from, guint32 to)
{
  PxlMoments moments = { 0, 0, 0 };

  for (guint32 level = from; level < to; level++) {
    guint64 sum = (guint64) histogram[level] * level;

    moments.count += histogram[level];
    moments.sum += sum;
    moments.squares += sum * level;
  }
  return moments;
}

/* Ties go to the lower level. */
PXL_WIDE_INLINE PxlSplit
pxl_better_split (PxlSplit lower, PxlSplit higher)
{
  if (lower.weight == 0 ||
      pxl_wide_less (pxl_wide_times (lower.gap, higher.weight),
          pxl_wide_times (higher.gap, lower.weight)))
    return higher;
  return lower;
}

/* Otsu's best split among from..to - 1. @below covers the levels before. */
PXL_WIDE_INLINE PxlSplit
pxl_best_split (PXL_GLOBAL const guint32 *histogram, guint32 from, guint32 to,
    PxlMoments below, PxlMoments all)
{
  PxlSplit best = { { { 0, 0, 0, 0 } }, 0, 0 };

  for (guint32 level = from; level < to; level++) {
    guint64 count = histogram[level];

    below.count += count;
    below.sum += count * level;
    if (count > 0 && below.count < all.count) {
      PxlWide gap = pxl_wide_minus (pxl_wide_product (all.sum, below.count),
          pxl_wide_product (below.sum, all.count));
      PxlSplit split = { pxl_wide_square (gap),
        below.count * (all.count - below.count), level };

      best = pxl_better_split (best, split);
    }
  }
  return best;
}

/* floor (mean + sigma * deviation): the largest level t for which
 * t * count - sum <= sigma * sqrt (count * squares - sum * sum). */
PXL_INLINE gint32
pxl_sigma_level (PxlMoments all, gint64 sigma)
{
  guint64 factor = (guint64) PXL_ABS (sigma);
  PxlWide spread = pxl_wide_minus (pxl_wide_product (all.count, all.squares),
      pxl_wide_product (all.sum, all.sum));
  PxlWide right = pxl_wide_times (pxl_wide_times (spread, factor), factor);
  gint32 level = -(1 << 27);

  for (gint32 step = 1 << 27; step > 0; step /= 2) {
    gint64 excess = (level + step) * (gint64) all.count - (gint64) all.sum;
    PxlWide left = pxl_wide_square (
        pxl_wide_product ((guint64) PXL_ABS (excess), PXL_SIGMA_UNIT));

    if (sigma < 0 ? excess <= 0 && !pxl_wide_less (left, right)
                  : excess <= 0 || !pxl_wide_less (right, left))
      level += step;
  }
  return level;
}

/* @best is only read for Otsu's method. Level 0 is the value @lowest. */
PXL_INLINE gint32
pxl_auto_threshold (PxlAuto method, PxlMoments all, PxlSplit best, gint64 sigma,
    gint32 lowest, gint32 at_least)
{
  gint32 level;

  if (all.count == 0)
    return at_least;
  if (method == PXL_AUTO_SIGMA)
    level = pxl_sigma_level (all, sigma);
  else /* A constant frame has no split, and its mean is its one level. */
    level = (gint32) (best.weight ? best.level : all.sum / all.count);
  return PXL_MAX (level + lowest, at_least);
}

/* The cut-off for @cap points, searching down from level @to - 1. @above < @cap
 * points lie higher, and at least @cap in all. */
PXL_INLINE PxlCut
pxl_cut (
    PXL_GLOBAL const guint32 *histogram, guint32 to, guint32 above, guint32 cap)
{
  PxlCut cut = { to - 1, cap - above };

  while (histogram[cut.strength] < cut.quota)
    cut.quota -= histogram[cut.strength--];
  return cut;
}

#endif
