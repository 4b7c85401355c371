/* Thins the bitmap out to its @cap strongest points. The kernels run in the
 * order that they stand here, the first two twice for Q8 values. The host
 * decides nothing between them. */
#include "common/histogram.cl"

/* One group for each chunk, as for all kernels here but the next. */
KERNEL (GROUP_SIZE)
count_strengths (
    FRAME_ARGUMENTS, global const uint *restrict bitmap, global uint *histogram)
{
  local uint window[WINDOW];
  PxlView view = FRAME_VIEW;
  PxlPass pass = { params.is_second_pass, state->cut_off.strength };

  count_bins (&params, &view, &pass, bitmap, window, histogram);
}

/* Leaves the total and the cut-off in @state. It runs as a single group. */
KERNEL (SINGLE_GROUP_SIZE)
choose_cut_off (FRAME_ARGUMENTS, global uint *histogram)
{
  local uint parts[SINGLE_GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0), above = 0;
  uint2 own = own_bins (pxl_strength_bins (&view.rule));
  PxlPass pass = { params.is_second_pass, state->cut_off.strength };

  parts[item] = (uint) pxl_moments (histogram, own.x, own.y).count;
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (uint i = item + 1; i < SINGLE_GROUP_SIZE; i++)
    above += parts[i];
  if (above < params.cap && above + parts[item] >= params.cap) {
    PxlCutOff cut = pxl_find_cut_off (histogram, own.y, above, params.cap);

    cut.strength = pxl_bin_strength (&view.rule, pass, cut.strength);
    state->cut_off = cut;
  }
  if (item == 0) {
    PxlCutOff keep_all = { 0, UINT_MAX };

    state->total_before_cut_off = above + parts[0];
    if (above + parts[0] < params.cap)
      state->cut_off = keep_all;
  }
  clear_histogram (pxl_strength_bins (&view.rule), histogram);
}

/* Splits the word @index into the points that are stronger than @strength, in
 * .x, and those that are exactly as strong, in .y. */
PXL_INLINE uint2
split_word (const PxlKernelParams *params, const PxlView *view, uint bits,
    uint index, uint strength)
{
  uint2 at = word_origin (params, index), split = (uint2) (0, 0);

  for (; bits; bits &= bits - 1) {
    uint bit = pxl_lowest_bit (bits);
    uint own = strength_at (params, view, at.x + bit, at.y);

    split.x |= (uint) (own > strength) << bit;
    split.y |= (uint) (own == strength) << bit;
  }
  return split;
}

/* Only the first points at the cut-off stay, so each chunk has to know how many
 * lie in the chunks before it. */
KERNEL (GROUP_SIZE)
count_ties (FRAME_ARGUMENTS, global const uint *bitmap)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  uint count = 0;

  for (uint i = chunk_start (&params) + (uint) get_local_id (0);
       i < chunk_end (&params); i += GROUP_SIZE)
    count += popcount (
        split_word (&params, &view, bitmap[i], i, state->cut_off.strength).y);
  store_chunk_count (&sum, count, state->ties);
}

KERNEL (GROUP_SIZE)
keep_strongest (FRAME_ARGUMENTS, global uint *bitmap)
{
  local Scan scan;
  local uint earlier, sum;
  PxlView view = FRAME_VIEW;
  PxlCutOff cut = state->cut_off;
  uint base = sum_earlier_chunks (&earlier, state->ties), kept = 0;

  for (uint slab = chunk_start (&params); slab < chunk_end (&params);
       slab += GROUP_SIZE) {
    uint index = slab + (uint) get_local_id (0), count;
    uint bits = index < params.n_words ? bitmap[index] : 0;
    uint2 split = split_word (&params, &view, bits, index, cut.strength);
    uint rank = base + group_scan (&scan, popcount (split.y), &count);

    for (; split.y && rank < cut.quota; split.y &= split.y - 1, rank++)
      split.x |= 1u << pxl_lowest_bit (split.y);
    if (bits)
      bitmap[index] = split.x;
    kept += popcount (split.x);
    base += count;
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  store_chunk_count (&sum, kept, state->counts);
}
