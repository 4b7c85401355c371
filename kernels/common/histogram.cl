/* The histogram behind automatic thresholds and method=strongest. It is all
 * zero between uses, because the single group that reads it also clears it. */
#include "group.cl"
#include "levels.h"

/* This many levels are counted in local memory. That is all of them for up to
 * 12 bits. For deeper formats it is those around the value of the chunk's first
 * pixel, which is most likely background. */
#define WINDOW 4096u

PXL_INLINE uint
level_at (const PxlKernelParams *params, const PxlView *view,
    const PxlPass *pass, uint x, uint y)
{
  if (pass)
    return pxl_strength_level (
        &view->rule, *pass, strength_at (params, view, x, y));
  return pxl_level_of (&view->rule, pxl_value_at (view, x, y));
}

/* Adds this group's chunk to @histogram. With a @pass, @pixels is the
 * bitmap, and the strengths of its pixels are counted. Otherwise it is the
 * mask, and the values of all unmasked pixels are. @window has WINDOW
 * elements. */
PXL_INLINE void
count_levels (const PxlKernelParams *params, const PxlView *view,
    const PxlPass *pass, global const uint *pixels, local uint *window,
    global uint *histogram)
{
  uint item = (uint) get_local_id (0);
  uint levels =
      pass ? pxl_strength_levels (&view->rule) : pxl_levels (&view->rule);
  uint size = min (levels, WINDOW);
  uint2 first = word_origin (params, chunk_start (params));
  uint middle = level_at (params, view, pass, first.x, first.y);
  uint low = min (sub_sat (middle, WINDOW / 2), levels - size);

  for (uint i = item; i < size; i += GROUP_SIZE)
    window[i] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = chunk_start (params) + item; i < chunk_end (params);
       i += GROUP_SIZE) {
    uint2 at = word_origin (params, i);
    uint bits = pass ? pixels[i]
                     : pxl_unmasked_bits (&params->region, pixels, at.x, at.y);

    for (; bits; bits &= bits - 1) {
      uint level =
          level_at (params, view, pass, at.x + pxl_lowest_bit (bits), at.y);

      if (level - low < size)
        atomic_inc (&window[level - low]);
      else
        atomic_inc (&histogram[level]);
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < size; i += GROUP_SIZE)
    if (window[i])
      atomic_add (&histogram[low + i], window[i]);
}

/* The levels from .x up to but not including .y, which this item takes when a
 * single group reads the histogram. */
PXL_INLINE uint2
own_levels (uint levels)
{
  uint share = (levels + SINGLE_GROUP_SIZE - 1) / SINGLE_GROUP_SIZE;
  uint from = min ((uint) get_local_id (0) * share, levels);

  return (uint2) (from, min (from + share, levels));
}

PXL_INLINE void
clear_histogram (uint levels, global uint *histogram)
{
  barrier (CLK_GLOBAL_MEM_FENCE);
  for (uint i = (uint) get_local_id (0); i < levels; i += SINGLE_GROUP_SIZE)
    histogram[i] = 0;
}
