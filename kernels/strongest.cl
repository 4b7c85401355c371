/* Thins the words out to the strongest points, after count_levels:
 * choose_cut, count_ties, keep_strongest. The host decides nothing between. */

/* Leaves the total and the cut-off in @state. One group. */
KERNEL (SOLO)
choose_cut (FRAME_ARGUMENTS, global uint *histogram)
{
  local uint parts[SOLO];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0), above = 0;
  uint2 own = own_levels (&view.rule);

  parts[item] = (uint) pxl_moments (histogram, own.x, own.y).count;
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = item + 1; i < SOLO; i++)
    above += parts[i];
  if (above < numbers.cap && above + parts[item] >= numbers.cap)
    state->cut = pxl_cut (histogram, own.y, above, numbers.cap);
  if (item == 0) {
    PxlCut keep_all = { 0, UINT_MAX };

    state->total_before_cut = above + parts[0];
    if (above + parts[0] < numbers.cap)
      state->cut = keep_all;
  }
  clear_histogram (&view.rule, histogram);
}

/* Of word @index, x: the points stronger than @strength; y: those at it. */
PXL_INLINE uint2
split_word (const PxlNumbers *numbers, const PxlView *view, uint bits,
    uint index, uint strength)
{
  uint2 at = word_origin (numbers, index), split = (uint2) (0, 0);

  for (; bits; bits &= bits - 1) {
    uint bit = pxl_lowest_bit (bits);
    uint own = strength_at (numbers, view, at.x + bit, at.y);

    split.x |= (uint) (own > strength) << bit;
    split.y |= (uint) (own == strength) << bit;
  }
  return split;
}

KERNEL (GROUP)
count_ties (FRAME_ARGUMENTS, global const uint *words)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  uint count = 0;

  for (uint i = run_start (&numbers) + (uint) get_local_id (0);
       i < run_end (&numbers); i += GROUP)
    count += popcount (
        split_word (&numbers, &view, words[i], i, state->cut.strength).y);
  leave_run_count (&sum, count, state->ties);
}

KERNEL (GROUP)
keep_strongest (FRAME_ARGUMENTS, global uint *words)
{
  local Scan scan;
  local uint earlier, sum;
  PxlView view = FRAME_VIEW;
  PxlCut cut = state->cut;
  uint base = sum_earlier_runs (&earlier, state->ties), kept = 0;

  for (uint tile = run_start (&numbers); tile < run_end (&numbers);
       tile += GROUP) {
    uint index = tile + (uint) get_local_id (0), count;
    uint bits = index < numbers.n_words ? words[index] : 0;
    uint2 split = split_word (&numbers, &view, bits, index, cut.strength);
    uint rank = base + group_scan (&scan, popcount (split.y), &count);

    for (; split.y && rank < cut.quota; split.y &= split.y - 1, rank++)
      split.x |= 1u << pxl_lowest_bit (split.y);
    if (bits)
      words[index] = split.x;
    kept += popcount (split.x);
    base += count;
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  leave_run_count (&sum, kept, state->counts);
}
