/* Walks the selected pixels of a run's bitmap, row by row. */
#pragma once

#include "task.h"

/* The first word from @index on that has a pixel, or @end. Most are empty, so
 * they are tested four at a time. */
static inline gsize
pxl_bitmap_next_word (const guint32 *bitmap, gsize index, gsize end)
{
  while (index + 4 <= end &&
      !(bitmap[index] | bitmap[index + 1] | bitmap[index + 2] |
          bitmap[index + 3]))
    index += 4;
  while (index < end && !bitmap[index])
    index++;
  return index;
}

/* Loops over the indices from @first to before @end whose words have a
 * pixel. */
#define PXL_FOR_EACH_WORD(index, bitmap, first, end) \
  for (gsize index = first;                          \
       (index = pxl_bitmap_next_word (bitmap, index, end)) < (end); index++)

/* The position of the first pixel in the bitmap's word @index. */
static inline PxlPoint
pxl_bitmap_word_origin (const PxlRegion *region, gsize index)
{
  return (PxlPoint){
    .x = (guint16) ((region->first_word + (guint) index % region->row_words) *
        PXL_WORD_PIXELS),
    .y = (guint16) (region->top + (guint) index / region->row_words),
  };
}

/* The first pixel in @bits, which is the word at @origin, with its value. */
static inline PxlPoint
pxl_bitmap_first_point (const PxlView *view, PxlPoint origin, guint32 bits)
{
  origin.x += (guint16) pxl_lowest_bit (bits);
  origin.value = pxl_value_at (view, origin.x, origin.y);
  return origin;
}
