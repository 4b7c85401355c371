/* How the kernels that make Q8 values share out the region, and get each
 * pixel's smoothed value. Each item takes a strip that is one pixel wide, so
 * the loads of neighbouring items coalesce. The strips cover whole words, also
 * beyond the region's sides.
 *
 * A launch costs the host more time than a frame's pixels cost the device. So a
 * background's kernels smooth the frame themselves. */
#include "frame.cl"
#include "window.h"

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

/* Sets the place of this item's strip. */
PXL_INLINE void
place_strip (const PxlRegion *region, Strip *strip)
{
  uint columns = region->row_words * PXL_WORD_PIXELS,
       item = (uint) get_global_id (0);

  strip->x = region->first_word * PXL_WORD_PIXELS + item % columns;
  strip->top = region->top + item / columns * PXL_STRIP_ROWS;
}

/* Each of these two defines the same three functions:
 *
 *   smoothed_at() is the smoothed value of one pixel.
 *   smooth_strip() fills in this item's strip, with a noise of 0.
 *   noise_in_window() allows for a window whose weight is not a whole one's.
 *
 * A masked pixel gets some value that is in range, and that nothing depends on. */
#if PLAIN
#include "smooth-plain.cl"
#else
#include "smooth-binomial.cl"
#endif

/* The place of a pixel in the Q8 plane, and in any array like it. */
PXL_INLINE uint
q8_index (const PxlKernelParams *params, uint x, uint y)
{
  return y * params->q8_row_pixels + x;
}
