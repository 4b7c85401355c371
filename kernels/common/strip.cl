/* How the kernels that make Q8 values share out the region, and get each
 * pixel's smoothed value. Each item takes a strip that is one pixel wide, so
 * the loads of neighbouring items coalesce. The strips cover whole words, also
 * beyond the region's sides.
 *
 * A launch costs the host more time than a frame's pixels cost the device. So a
 * background's kernels smooth the frame themselves, with SMOOTH as the
 * radius. */
#include "frame.cl"
#include "window.h"

#define TAPS (2 * SMOOTH + 1)

typedef struct
{
  /* @top is below the region for an item past the last strip. */
  uint x, top;
  /* For each row, also any below the region. */
  int values[PXL_STRIP_ROWS], noise[PXL_STRIP_ROWS];
  /* The weight of the window's unmasked pixels. */
  int weights[PXL_STRIP_ROWS];
} Strip;

#define FOR_STRIP_ROWS(i) \
  PXL_UNROLL_ON_GPU for (uint i = 0; i < PXL_STRIP_ROWS; i++)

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

/* For a pixel that is masked, this and a strip have some value that is in
 * range, and that nothing depends on. */
PXL_INLINE int
smoothed_at (const PxlRegion *region, const PxlView *view,
    global const uint *mask, uint x, uint y)
{
  int2 rows[TAPS];

  PXL_UNROLL_ON_GPU
  for (uint i = 0; i < TAPS; i++)
    rows[i] = filter_across (region, view, mask, x, y + i - SMOOTH);
  return filter_down (rows).x;
}

/* Fills in this item's strip, with a noise of 0. */
PXL_INLINE void
smooth_strip (const PxlRegion *region, const PxlView *view,
    global const uint *mask, Strip *strip)
{
  uint columns = region->row_words * PXL_WORD_PIXELS,
       item = (uint) get_global_id (0);
  int2 rows[PXL_STRIP_ROWS + TAPS - 1];

  strip->x = region->first_word * PXL_WORD_PIXELS + item % columns;
  strip->top = region->top + item / columns * PXL_STRIP_ROWS;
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

/* The place of a pixel in the Q8 plane, and in any array like it. */
PXL_INLINE uint
q8_index (const PxlKernelParams *params, uint x, uint y)
{
  return y * params->q8_row_pixels + x;
}
