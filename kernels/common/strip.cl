/* How the kernels that visit every pixel of the fine plane share it out. Each
 * item takes a strip that is one pixel wide, so the loads of neighbouring items
 * coalesce. The strips cover whole words, also beyond the region's sides. */
#include "frame.cl"

typedef struct
{
  uint x, top, bottom;
} Strip;

/* It has no rows for an item past the last strip. */
PXL_INLINE Strip
own_strip (const PxlRegion *region)
{
  uint columns = region->row_words * PXL_WORD_PIXELS,
       item = (uint) get_global_id (0);
  uint top =
      min (region->top + item / columns * PXL_STRIP_ROWS, region->bottom);
  Strip strip = { region->first_word * PXL_WORD_PIXELS + item % columns, top,
    min (top + PXL_STRIP_ROWS, region->bottom) };

  return strip;
}

/* The place of a pixel's value in the fine plane. Its noise is
 * @params->noise_plane_offset further on. */
PXL_INLINE uint
fine_index (const PxlKernelParams *params, uint x, uint y)
{
  return y * params->fine_row_pixels + x;
}
