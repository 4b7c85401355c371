/* From a histogram to an automatic threshold, or to the cut-off that keeps the
 * strongest points. There is one bin for each value,
 * unless Q8 values are too many for that.
 * Each function takes a range of bins, so that one thread can do the whole
 * histogram and a work-group can share it out.
 *
 * Nothing overflows: a frame has at most 1 << 31 pixels of 9-bit bins, or
 * 1 << 30 of 17-bit ones. */
#ifndef PXL_BINS_H
#define PXL_BINS_H

#include "predicate.h"
#include "uint256.h"

typedef enum
{
  PXL_AUTO_NONE,
  PXL_AUTO_OTSU,
  PXL_AUTO_SIGMA,
  /* This one needs no histogram: see noise.h. */
  PXL_AUTO_NOISE,
} PxlAuto;

/* The sigma property is passed as an integer, multiplied by this. A power of
 * ten keeps a value such as 0.3 exact. */
#define PXL_SIGMA_UNIT ((gint64) 1000000 * 1000000)

/* Each bin holds 1 << this values, which keeps the bins within 17 bits. */
PXL_INLINE guint32
pxl_bin_shift (const PxlRule *rule)
{
  return pxl_is_q8 (rule) ? pxl_bit_length (rule->layout.max) - 16 : 0;
}

/* Values go to the nearest bin, so that their mean stays the same. */
PXL_INLINE guint32
pxl_bin_of (const PxlRule *rule, gint32 value)
{
  guint32 shift = pxl_bin_shift (rule);

  return ((guint32) (value - pxl_lowest_value (rule)) + (1u << shift) / 2) >>
      shift;
}

PXL_INLINE guint32
pxl_bins (const PxlRule *rule)
{
  return pxl_bin_of (rule, (gint32) rule->layout.max) + 1;
}

typedef struct
{
  guint64 count, sum, squares;
} PxlMoments;

/* A split into the bins up to @bin and the rest. The variance between the
 * two classes is proportional to gap / weight. No split has weight 0. */
typedef struct
{
  PxlUint256 gap;
  guint64 weight;
  guint32 bin;
} PxlSplit;

PXL_UINT256_INLINE PxlMoments
pxl_moments (PXL_GLOBAL const guint32 *histogram, guint32 from, guint32 to)
{
  PxlMoments moments = { 0, 0, 0 };

  for (guint32 bin = from; bin < to; bin++) {
    guint64 sum = (guint64) histogram[bin] * bin;

    moments.count += histogram[bin];
    moments.sum += sum;
    moments.squares += sum * bin;
  }
  return moments;
}

/* Ties go to the lower bin. */
PXL_UINT256_INLINE PxlSplit
pxl_better_split (PxlSplit lower, PxlSplit higher)
{
  if (lower.weight == 0 ||
      pxl_uint256_less (pxl_uint256_times (lower.gap, higher.weight),
          pxl_uint256_times (higher.gap, lower.weight)))
    return higher;
  return lower;
}

/* Otsu's best split among from..to - 1. @below covers the bins before. */
PXL_UINT256_INLINE PxlSplit
pxl_best_split (PXL_GLOBAL const guint32 *histogram, guint32 from, guint32 to,
    PxlMoments below, PxlMoments all)
{
  PxlSplit best = { { { 0, 0, 0, 0 } }, 0, 0 };

  for (guint32 bin = from; bin < to; bin++) {
    guint64 count = histogram[bin];

    below.count += count;
    below.sum += count * bin;
    if (count > 0 && below.count < all.count) {
      PxlUint256 gap =
          pxl_uint256_minus (pxl_uint256_product (all.sum, below.count),
              pxl_uint256_product (below.sum, all.count));
      PxlSplit split = { pxl_uint256_square (gap),
        below.count * (all.count - below.count), bin };

      best = pxl_better_split (best, split);
    }
  }
  return best;
}

/* floor (mean + sigma * deviation), in 1 / 2^@shift of a bin. With a @shift
 * of 0 that is the largest t for which
 * t * count - sum <= sigma * sqrt (count * squares - sum * sum). */
PXL_INLINE gint32
pxl_sigma_bin (PxlMoments all, gint64 sigma, guint32 shift)
{
  guint64 factor = (guint64) PXL_ABS (sigma) << shift;
  PxlUint256 spread =
      pxl_uint256_minus (pxl_uint256_product (all.count, all.squares),
          pxl_uint256_product (all.sum, all.sum));
  PxlUint256 right =
      pxl_uint256_times (pxl_uint256_times (spread, factor), factor);
  gint32 bin = -(1 << 27);

  for (gint32 step = 1 << 27; step > 0; step /= 2) {
    gint64 excess =
        (bin + step) * (gint64) all.count - (gint64) (all.sum << shift);
    PxlUint256 left = pxl_uint256_square (
        pxl_uint256_product ((guint64) PXL_ABS (excess), PXL_SIGMA_UNIT));

    if (sigma < 0 ? excess <= 0 && !pxl_uint256_less (left, right)
                  : excess <= 0 || !pxl_uint256_less (right, left))
      bin += step;
  }
  return bin;
}

/* @best is only read for Otsu's method. */
PXL_INLINE gint32
pxl_auto_threshold (const PxlRule *rule, PxlAuto method, PxlMoments all,
    PxlSplit best, gint64 sigma, gint32 at_least)
{
  guint32 shift = pxl_bin_shift (rule);
  gint32 threshold = pxl_lowest_value (rule);

  if (all.count == 0)
    return at_least;
  if (method == PXL_AUTO_SIGMA) {
    threshold += pxl_sigma_bin (all, sigma, shift);
  } else {
    /* A constant frame has no split, and its mean is its one bin. */
    guint32 bin = (guint32) (best.weight ? best.bin : all.sum / all.count);

    /* The largest value of that bin. */
    threshold += (gint32) ((bin << shift) + ((1u << shift) - 1) / 2);
  }
  return PXL_MAX (threshold, at_least);
}

/* Q8 strengths are too many for one histogram, so their cut-off takes two
 * passes. The first counts them without their lowest PXL_PASS_BITS. The second
 * counts those bits, among the strengths at the first cut-off, and has one more
 * bin at either end for all the others. */
#define PXL_PASS_BITS 13

typedef struct
{
  guint32 is_second;
  /* The strength of the first pass's cut-off. */
  guint32 base;
} PxlPass;

PXL_INLINE guint32
pxl_strength_bins (const PxlRule *rule)
{
  return pxl_is_q8 (rule) ? (1u << PXL_PASS_BITS) + 2 : pxl_bins (rule);
}

PXL_INLINE guint32
pxl_strength_bin (const PxlRule *rule, PxlPass pass, guint32 strength)
{
  if (!pxl_is_q8 (rule))
    return strength;
  if (!pass.is_second)
    return strength >> PXL_PASS_BITS;
  return (guint32) pxl_clamp (
             (gint32) strength - (gint32) pass.base, -1, 1 << PXL_PASS_BITS) +
      1;
}

/* The least strength at a @bin that holds a cut-off. */
PXL_INLINE guint32
pxl_bin_strength (const PxlRule *rule, PxlPass pass, guint32 bin)
{
  if (!pxl_is_q8 (rule))
    return bin;
  return pass.is_second ? pass.base + bin - 1 : bin << PXL_PASS_BITS;
}

/* Finds the bin of the cut-off that keeps @cap points, searching down from
 * bin @to - 1. @above points, fewer than @cap, lie at higher bins than
 * that, and the whole histogram has at least @cap. */
PXL_INLINE PxlCutOff
pxl_find_cut_off (
    PXL_GLOBAL const guint32 *histogram, guint32 to, guint32 above, guint32 cap)
{
  PxlCutOff cut = { to - 1, cap - above };

  while (histogram[cut.strength] < cut.quota)
    cut.quota -= histogram[cut.strength--];
  return cut;
}

#endif
