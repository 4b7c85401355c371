/* The short cut for a binomial filter whose radius is SMOOTH. Only strip.cl includes
 * this. */
#define TAPS (2 * SMOOTH + 1)

/* The weighted sum of the unmasked values about (x, y) in its row, and in .y the
 * sum of their weights. In place of a pixel outside the region it reads the
 * nearest one within: without a branch, many loads are in flight at once. */
PXL_INLINE int2
filter_across (const PxlRegion *region, const PxlView *view,
    global const uint *mask, uint x, uint y)
{
  uint row =
      (uint) clamp ((int) y, (int) region->top, (int) region->bottom - 1);
  int2 sums = 0;

  PXL_UNROLL
  for (uint i = 0; i < TAPS; i++) {
    uint at = x + i - SMOOTH,
         column = (uint) clamp (
             (int) at, (int) region->left, (int) region->right - 1);
    uint word = region->mask_row_words
        ? mask[row * region->mask_row_words + column / PXL_WORD_PIXELS]
        : ~0u;
    uint is_unmasked =
        (column == at) & (row == y) & word >> column % PXL_WORD_PIXELS;

    sums += (int) (pxl_tap (SMOOTH, i) * is_unmasked) *
        (int2) (pxl_value_at (view, column, row), 1);
  }
  return sums;
}

/* From a window's TAPS @rows to its Q8 value, and in .y its weight. */
PXL_INLINE int2
filter_down (const int2 *rows)
{
  int2 sums = 0;

  PXL_UNROLL
  for (uint i = 0; i < TAPS; i++)
    sums += (int) pxl_tap (SMOOTH, i) * rows[i];
  /* An unmasked pixel has at least its own weight. */
  if (sums.y < (int) (pxl_tap (SMOOTH, SMOOTH) * pxl_tap (SMOOTH, SMOOTH)))
    sums.y = 1 << pxl_window_bits (SMOOTH);
  sums.x =
      pxl_allow_for_window (sums.x * (PXL_Q8_SCALE >> pxl_window_bits (SMOOTH)),
          SMOOTH, (uint) sums.y);
  return sums;
}

PXL_INLINE int
smoothed_at (global const PxlFilter *filter, const PxlRegion *region,
    const PxlView *view, global const uint *mask, uint x, uint y)
{
  int2 rows[TAPS];

  PXL_UNROLL_ON_GPU
  for (uint i = 0; i < TAPS; i++)
    rows[i] = filter_across (region, view, mask, x, y + i - SMOOTH);
  return filter_down (rows).x;
}

PXL_INLINE void
smooth_strip (global const PxlFilter *filter, const PxlRegion *region,
    const PxlView *view, global const uint *mask, Strip *strip)
{
  int2 rows[PXL_STRIP_ROWS + TAPS - 1];

  place_strip (region, strip);
  PXL_UNROLL_ON_GPU
  for (uint i = 0; i < PXL_STRIP_ROWS + TAPS - 1; i++)
    rows[i] =
        filter_across (region, view, mask, strip->x, strip->top + i - SMOOTH);
  FOR_STRIP_ROWS (i) {
    int2 filtered = filter_down (rows + i);

    strip->values[i] = filtered.x;
    strip->weights[i] = filtered.y;
    strip->noise[i] = 0;
  }
}

PXL_INLINE int
noise_in_window (global const PxlFilter *filter, int noise, int weight)
{
  return pxl_allow_for_window (noise, SMOOTH, (uint) weight);
}
