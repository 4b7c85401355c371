/* Bridges the gaps of the bitmap in place: see dilation.h. */
#include "common/dilation.h"
#include "common/group.cl"

/* One item for each word of the dilated bitmap. */
KERNEL (GROUP_SIZE)
dilate (FRAME_ARGUMENTS, PxlClosing closing, global const uint *restrict bitmap,
    global uint *restrict dilated)
{
  int index = (int) get_global_id (0);
  int x = index % pxl_dilated_row_words (&closing) - closing.margin;
  int y = index / pxl_dilated_row_words (&closing) - closing.radius;
  uint bits = 0;

  if (y >= closing.rows + closing.radius)
    return;
  for (int column = max (x - closing.margin, 0);
       column <= min (x + closing.margin, closing.row_words - 1); column++) {
    uint any = 0;

    for (int row = max (y - closing.radius, 0);
         row <= min (y + closing.radius, closing.rows - 1); row++)
      any |= bitmap[row * closing.row_words + column];
    bits |= pxl_reach_of (any, column - x, closing.radius);
  }
  dilated[index] = bits;
}

/* One group for each chunk. */
KERNEL (GROUP_SIZE)
erode (FRAME_ARGUMENTS, PxlClosing closing, global uint *restrict bitmap,
    global const uint *restrict dilated)
{
  local uint sum;
  int row_words = pxl_dilated_row_words (&closing);
  uint count = 0;

  for (uint i = chunk_start (&params) + (uint) get_local_id (0);
       i < chunk_end (&params); i += GROUP_SIZE) {
    uint2 at = word_origin (&params, i);
    int own = (int) (at.y - params.region.top + closing.radius) * row_words +
        (int) (at.x / PXL_WORD_PIXELS - params.region.first_word) +
        closing.margin;
    uint bits =
        dilated[own] & pxl_unmasked_bits (&params.region, mask, at.x, at.y);

    for (int away = -closing.margin; bits && away <= closing.margin; away++) {
      uint gaps = 0;

      for (int row = -closing.radius; row <= closing.radius; row++)
        gaps |= ~dilated[own + row * row_words + away];
      bits &= ~pxl_reach_of (gaps, away, closing.radius);
    }
    bitmap[i] = bits;
    count += popcount (bits);
  }
  store_chunk_count (&sum, count, state->counts);
}
