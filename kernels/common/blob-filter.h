/* Which blobs are kept, for the CPU and for OpenCL. The shape is judged in
 * integers, so every device agrees, and a blob that lies exactly on a limit,
 * such as a row of three pixels with max-elongation=3, is always kept. */
#ifndef PXL_BLOB_FILTER_H
#define PXL_BLOB_FILTER_H

#include "blob.h"
#include "uint256.h"

/* Negative numbers wrap around here, as in two's complement. */
PXL_UINT256_INLINE PxlUint256
pxl_uint256_times_wide (PxlUint256 a, PxlWide b)
{
  PxlWide parts = pxl_wide_carry (b);
  PxlUint256 low = pxl_uint256_times (a, (guint64) parts.low);
  PxlUint256 high = pxl_uint256_times (
      pxl_uint256_times (a, (guint64) 1 << 32), (guint64) PXL_ABS (parts.high));

  return parts.high < 0 ? pxl_uint256_minus (low, high)
                        : pxl_uint256_plus (low, high);
}

/* 12 * weight^2 times the covariance of two axes, from their first moments @a
 * and @b and their second moment @ab. */
PXL_UINT256_INLINE PxlUint256
pxl_scaled_covariance (guint64 weight, PxlWide a, PxlWide b, PxlWide ab)
{
  return pxl_uint256_minus (
      pxl_uint256_times_wide (pxl_uint256_product (12, weight), ab),
      pxl_uint256_times_wide (
          pxl_uint256_times_wide (pxl_uint256_product (12, 1), a), b));
}

/* The variances along the two axes are (trace + spread) / 2 and
 * (trace - spread) / 2. So the elongation is at most e if
 * spread * (e^2 + 1) <= trace * (e^2 - 1), which is compared as squares. */
PXL_INLINE guint32
pxl_elongation_is_within (const PxlBlobSums *blob, guint64 limit)
{
  PxlWide x = pxl_moment (blob, PXL_MOMENT_X),
          y = pxl_moment (blob, PXL_MOMENT_Y);
  guint64 weight = blob->weight ? blob->weight : blob->area;
  PxlUint256 xx =
      pxl_scaled_covariance (weight, x, x, pxl_moment (blob, PXL_MOMENT_XX));
  PxlUint256 yy =
      pxl_scaled_covariance (weight, y, y, pxl_moment (blob, PXL_MOMENT_YY));
  PxlUint256 xy =
      pxl_scaled_covariance (weight, x, y, pxl_moment (blob, PXL_MOMENT_XY));
  /* Each pixel is a unit square, whose own variance is 1/12 along any axis. */
  PxlUint256 trace = pxl_uint256_plus (
      pxl_uint256_plus (xx, yy), pxl_uint256_product (2 * weight, weight));
  PxlUint256 across = pxl_uint256_abs (pxl_uint256_minus (xx, yy));
  PxlUint256 skew = pxl_uint256_abs (pxl_uint256_plus (xy, xy));
  PxlUint256 e2 = pxl_uint256_product (limit, limit);
  PxlUint256 one =
      pxl_uint256_product (PXL_ELONGATION_UNIT, PXL_ELONGATION_UNIT);
  PxlUint256 more = pxl_uint256_plus (e2, one);
  PxlUint256 less = pxl_uint256_minus (e2, one);

  /* Only the leading 51 bits count, so that the squares fit. */
  while (trace.limb[2] | trace.limb[1] | trace.limb[0] >> 51) {
    trace = pxl_uint256_half (trace);
    across = pxl_uint256_half (across);
    skew = pxl_uint256_half (skew);
  }
  return !pxl_uint256_less (
      pxl_uint256_square (pxl_uint256_times (less, trace.limb[0])),
      pxl_uint256_plus (
          pxl_uint256_square (pxl_uint256_times (more, across.limb[0])),
          pxl_uint256_square (pxl_uint256_times (more, skew.limb[0]))));
}

/* An area of 0 is never wanted. */
PXL_INLINE guint32
pxl_area_is_wanted (const PxlBlobRules *rules, guint32 area)
{
  return area >= rules->min_area && area <= rules->max_area;
}

PXL_INLINE guint32
pxl_filters_shape (const PxlBlobRules *rules)
{
  return rules->min_fill > 0 || rules->max_elongation > 0;
}

PXL_INLINE guint32
pxl_shape_is_wanted (const PxlBlobRules *rules, const PxlBlobSums *blob)
{
  guint64 box_area = (guint64) (blob->right - ~blob->not_left) *
      (blob->last_row + 1 - PXL_Y_OF (blob->first));

  return (guint64) blob->area * PXL_FILL_UNIT >= box_area * rules->min_fill &&
      (rules->max_elongation == 0 ||
          pxl_elongation_is_within (blob, rules->max_elongation));
}

#endif
