/* Unsigned 256-bit integers. Automatic thresholds and the limit on a blob's
 * elongation are decided in these, not in floating point, so that every device
 * decides alike. */
#ifndef PXL_UINT256_H
#define PXL_UINT256_H

#include "types.h"

typedef struct
{
  guint64 limb[4]; /* least significant first */
} PxlUint256;

PXL_INLINE guint64
pxl_high_product (guint64 a, guint64 b)
{
#ifdef __OPENCL_VERSION__
  return mul_hi (a, b);
#else
  guint64 a0 = (guint32) a, a1 = a >> 32, b0 = (guint32) b, b1 = b >> 32;
  guint64 middle = a1 * b0 + (a0 * b0 >> 32);

  return a1 * b1 + (middle >> 32) + ((a0 * b1 + (guint32) middle) >> 32);
#endif
}

PXL_UINT256_INLINE PxlUint256
pxl_uint256_product (guint64 a, guint64 b)
{
  PxlUint256 product = { { a * b, pxl_high_product (a, b), 0, 0 } };

  return product;
}

PXL_UINT256_INLINE PxlUint256
pxl_uint256_times (PxlUint256 a, guint64 b)
{
  guint64 carry = 0;

  PXL_UNROLL
  for (guint32 i = 0; i < 4; i++) {
    guint64 low = a.limb[i] * b + carry;

    carry = pxl_high_product (a.limb[i], b) + (low < carry);
    a.limb[i] = low;
  }
  return a;
}

/* Wraps around, as unsigned subtraction does. */
PXL_UINT256_INLINE PxlUint256
pxl_uint256_minus (PxlUint256 a, PxlUint256 b)
{
  guint64 borrow = 0;

  PXL_UNROLL
  for (guint32 i = 0; i < 4; i++) {
    guint64 difference = a.limb[i] - b.limb[i];
    guint64 next = a.limb[i] < b.limb[i] || difference < borrow;

    a.limb[i] = difference - borrow;
    borrow = next;
  }
  return a;
}

PXL_UINT256_INLINE PxlUint256
pxl_uint256_negate (PxlUint256 a)
{
  PxlUint256 zero = { { 0, 0, 0, 0 } };

  return pxl_uint256_minus (zero, a);
}

PXL_UINT256_INLINE PxlUint256
pxl_uint256_plus (PxlUint256 a, PxlUint256 b)
{
  return pxl_uint256_minus (a, pxl_uint256_negate (b));
}

/* Takes @a as a signed number in two's complement. */
PXL_UINT256_INLINE PxlUint256
pxl_uint256_abs (PxlUint256 a)
{
  return a.limb[3] >> 63 ? pxl_uint256_negate (a) : a;
}

PXL_UINT256_INLINE PxlUint256
pxl_uint256_half (PxlUint256 a)
{
  /* Two shifts would be merged into an intrinsic that Oclgrind lacks. */
  PXL_UNROLL
  for (guint32 i = 0; i < 3; i++)
    a.limb[i] =
        pxl_high_product (a.limb[i], (guint64) 1 << 63) + (a.limb[i + 1] << 63);
  a.limb[3] /= 2;
  return a;
}

/* Both must be below 1 << 255. */
PXL_INLINE guint32
pxl_uint256_less (PxlUint256 a, PxlUint256 b)
{
  return (guint32) (pxl_uint256_minus (a, b).limb[3] >> 63);
}

/* @a must be below 1 << 128. */
PXL_UINT256_INLINE PxlUint256
pxl_uint256_square (PxlUint256 a)
{
  PxlUint256 high = pxl_uint256_times (a, a.limb[1]);
  PxlUint256 shifted = { { 0, high.limb[0], high.limb[1], high.limb[2] } };

  return pxl_uint256_plus (pxl_uint256_times (a, a.limb[0]), shifted);
}

#endif
