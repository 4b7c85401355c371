/* Writes each pixel's value to the fine plane, through the binomial filter.
 * Pixels that are not open get 0. */
#include "common/strip.cl"
#include "common/window.h"

/* The weighted sum of the open values about (x, y) in its row, and in .y the
 * sum of their weights. */
PXL_INLINE int2
filter_across (const PxlKernelParams *params, const PxlView *view,
    global const uint *mask, uint x, uint y)
{
  int2 sums = 0;

  PXL_UNROLL
  for (uint i = 0; i < PXL_MAX_TAPS; i++) {
    uint at = x + i - params->smooth;

    if (i <= 2 * params->smooth && pxl_is_open (&params->region, mask, at, y))
      sums += (int) pxl_tap (params->smooth, i) *
          (int2) (pxl_value_at (view, at, y), 1);
  }
  return sums;
}

/* One item for each strip. */
KERNEL (GROUP_SIZE)
smooth (FRAME_ARGUMENTS, global int *restrict fine)
{
  PxlView view = FRAME_VIEW;
  Strip strip = own_strip (&params.region);
  uint radius = params.smooth;
  /* The rows that were filtered last, newest first. */
  int2 rows[PXL_MAX_TAPS] = { 0, 0, 0, 0, 0 };

  if (strip.top == strip.bottom)
    return;
#pragma unroll 1
  for (uint i = 0; i < strip.bottom - strip.top + 2 * radius; i++) {
    uint y = strip.top + i - 2 * radius;
    int2 sums = 0;

    PXL_UNROLL
    for (uint k = PXL_MAX_TAPS - 1; k > 0; k--)
      rows[k] = rows[k - 1];
    rows[0] = filter_across (&params, &view, mask, strip.x, y + radius);
    if (i < 2 * radius)
      continue;
    PXL_UNROLL
    for (uint k = 0; k < PXL_MAX_TAPS; k++)
      sums += (int) pxl_tap (radius, k) * rows[k];
    fine[fine_index (&params, strip.x, y)] =
        pxl_is_open (&params.region, mask, strip.x, y)
        ? pxl_allow_for_window (
              sums.x * (PXL_FINE_SCALE >> pxl_window_bits (radius)), radius,
              (uint) sums.y)
        : 0;
  }
}
