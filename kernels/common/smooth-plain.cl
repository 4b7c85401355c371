/* The plain path, for any samples and any filter. Only strip.cl includes this. */

/* The weighted sum of the unmasked Q8 values about (x, y) in its row, and in .y the
 * sum of their weights. */
PXL_INLINE long2
filter_across (global const PxlFilter *filter, const PxlRegion *region,
    const PxlView *view, global const uint *mask, uint x, uint y)
{
  long2 sums = 0;

  for (uint i = 0; i <= 2 * filter->radius; i++) {
    uint column = x + i - filter->radius;

    if (pxl_is_unmasked (region, mask, column, y))
      sums += (long) filter->taps[i] *
          (long2) (pxl_value_at (view, column, y) *
                  (READS_Q8_PLANE ? 1 : PXL_Q8_SCALE),
              1);
  }
  return sums;
}

/* The same over the whole window, with a weight of at least 1. */
PXL_INLINE long2
filter_window (global const PxlFilter *filter, const PxlRegion *region,
    const PxlView *view, global const uint *mask, uint x, uint y)
{
  long2 sums = 0;

  for (uint i = 0; i <= 2 * filter->radius; i++)
    sums += (long) filter->taps[i] *
        filter_across (filter, region, view, mask, x, y + i - filter->radius);
  sums.y = max (sums.y, 1l);
  return sums;
}

PXL_INLINE int
smoothed_at (global const PxlFilter *filter, const PxlRegion *region,
    const PxlView *view, global const uint *mask, uint x, uint y)
{
  long2 sums = filter_window (filter, region, view, mask, x, y);

  return (int) (sums.x / sums.y);
}

/* Each row is filtered across once, and added to the windows that it lies in. */
PXL_INLINE void
smooth_strip (global const PxlFilter *filter, const PxlRegion *region,
    const PxlView *view, global const uint *mask, Strip *strip)
{
  uint radius = filter->radius;
  long2 sums[PXL_STRIP_ROWS];

  place_strip (region, strip);
  FOR_STRIP_ROWS (i)
    sums[i] = 0;
  for (uint row = 0; row < PXL_STRIP_ROWS + 2 * radius; row++) {
    long2 across = filter_across (
        filter, region, view, mask, strip->x, strip->top + row - radius);

    FOR_STRIP_ROWS (i) {
      if (row - i <= 2 * radius)
        sums[i] += (long) filter->taps[row - i] * across;
    }
  }
  FOR_STRIP_ROWS (i) {
    strip->weights[i] = (int) max (sums[i].y, 1l);
    strip->values[i] = (int) (sums[i].x / strip->weights[i]);
    strip->noise[i] = 0;
  }
}

PXL_INLINE int
noise_in_window (global const PxlFilter *filter, int noise, int weight)
{
  uint sum = pxl_filter_sum (filter);

  return pxl_noise_in_window (noise, sum * sum, (uint) weight);
}
