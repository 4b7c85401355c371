/* Finds the borders of what the region and the mask keep, a word at a
 * time. */
#pragma once

#include "rows.h"
#include "window.h"

/* Of the word at (x, y), the unmasked pixels that have a masked one in their
 * window. */
guint32 pxl_partial_windows (
    const PxlRowInput *input, guint radius, guint x, guint y);

/* Of the words of row @y, the next after @word that can have such a pixel or a
 * masked one. In most rows it skips all but the ends and the mask's edges. */
guint pxl_next_border_word (
    const PxlRowInput *input, guint radius, guint y, guint word);

/* pxl_allow_for_window() at the unmasked pixel (x, y), whose own weight is never
 * 0. */
PXL_INLINE gint32
pxl_allow_for_border (gint32 number, const PxlRegion *region,
    const guint32 *mask, guint radius, guint x, guint y)
{
  guint32 weight = pxl_window_weight (region, mask, radius, x, y);

  return pxl_allow_for_window (number, radius, MAX (weight, 1));
}
