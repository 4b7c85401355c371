/* The histogram behind automatic thresholds and method=strongest. It is all
 * zero between uses, because the single group that reads it also clears it. */
#include "group.cl"
#include "bins.h"

/* This many bins are counted in local memory. That is all of them for up to
 * 12 bits. For deeper formats it is those around the value of the chunk's first
 * pixel, which is most likely background. */
#define WINDOW 4096u

PXL_INLINE uint
bin_at (const PxlKernelParams *params, const PxlView *view, const PxlPass *pass,
    uint x, uint y)
{
  if (pass)
    return pxl_strength_bin (
        &view->rule, *pass, strength_at (params, view, x, y));
  return pxl_bin_of (&view->rule, pxl_value_at (view, x, y));
}

/* Adds this group's chunk to @histogram. With a @pass, @pixels is the
 * bitmap, and the strengths of its pixels are counted. Otherwise it is the
 * mask, and the values of all unmasked pixels are. @window has WINDOW
 * elements. */
PXL_INLINE void
count_bins (const PxlKernelParams *params, const PxlView *view,
    const PxlPass *pass, global const uint *pixels, local uint *window,
    global uint *histogram)
{
  uint item = (uint) get_local_id (0);
  uint bins = pass ? pxl_strength_bins (&view->rule) : pxl_bins (&view->rule);
  uint size = min (bins, WINDOW);
  uint2 first = word_origin (params, chunk_start (params));
  uint middle = bin_at (params, view, pass, first.x, first.y);
  uint low = min (sub_sat (middle, WINDOW / 2), bins - size);

  for (uint i = item; i < size; i += GROUP_SIZE)
    window[i] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = chunk_start (params) + item; i < chunk_end (params);
       i += GROUP_SIZE) {
    uint2 at = word_origin (params, i);
    uint bits = pass ? pixels[i]
                     : pxl_unmasked_bits (&params->region, pixels, at.x, at.y);

    for (; bits; bits &= bits - 1) {
      uint bin =
          bin_at (params, view, pass, at.x + pxl_lowest_bit (bits), at.y);

      if (bin - low < size)
        atomic_inc (&window[bin - low]);
      else
        atomic_inc (&histogram[bin]);
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < size; i += GROUP_SIZE)
    if (window[i])
      atomic_add (&histogram[low + i], window[i]);
}

/* The bins from .x up to but not including .y, which this item takes when a
 * single group reads the histogram. */
PXL_INLINE uint2
own_bins (uint bins)
{
  uint share = (bins + SINGLE_GROUP_SIZE - 1) / SINGLE_GROUP_SIZE;
  uint from = min ((uint) get_local_id (0) * share, bins);

  return (uint2) (from, min (from + share, bins));
}

PXL_INLINE void
clear_histogram (uint bins, global uint *histogram)
{
  barrier (CLK_GLOBAL_MEM_FENCE);
  for (uint i = (uint) get_local_id (0); i < bins; i += SINGLE_GROUP_SIZE)
    histogram[i] = 0;
}
