/* Row-by-row compaction, one group for each run: mark, then any kernels that
 * thin the words out, then scatter. Each leaves the state's counts true for its
 * words. */

KERNEL (GROUP)
mark (FRAME_ARGUMENTS, global ushort *restrict batches)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  int threshold = threshold_in_use (&numbers, state);
  uint count = 0;

#pragma unroll 1
  for (uint i = 2 * run_start (&numbers) + (uint) get_local_id (0);
       i < 2 * run_end (&numbers); i += GROUP) {
    uint bits = select_batch (&numbers, &view, mask, threshold, i);

    batches[i] = (ushort) bits;
    count += popcount (bits);
  }
  leave_run_count (&sum, count, state->counts);
}

KERNEL (GROUP)
keep_peaks (FRAME_ARGUMENTS, global const uint *restrict words,
    global uint *restrict peaks)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  uint count = 0;

  for (uint i = run_start (&numbers) + (uint) get_local_id (0);
       i < run_end (&numbers); i += GROUP) {
    uint2 at = word_origin (&numbers, i);
    uint bits = pxl_peak_bits (&view, &numbers.region, words,
        (PxlCompare) numbers.compare, at.x, at.y, words[i],
        numbers.peak_radius);

    peaks[i] = bits;
    count += popcount (bits);
  }
  leave_run_count (&sum, count, state->counts);
}

KERNEL (GROUP)
scatter (FRAME_ARGUMENTS, global const uint *restrict words,
    global uchar *restrict list)
{
  local Tile tile;
  local Scan scan;
  local uint sum;
  PxlView view = FRAME_VIEW;
  uint index = run_start (&numbers) + (uint) get_local_id (0);
  uint bits = index < numbers.n_words ? words[index] : 0;
  uint own = state->counts[get_group_id (0)];
  uint base = sum_earlier_runs (&sum, state->counts);
  uint end = min (base + own, numbers.room);

  if (get_global_id (0) == get_global_size (0) - 1)
    write_header (&numbers, list,
        numbers.strongest ? state->total_before_cut : base + own,
        threshold_in_use (&numbers, state));

  while (base < end) {
    uint count, rank = group_scan (&scan, popcount (bits), &count);

    put_word (&tile, bits, rank, word_origin (&numbers, index));
    barrier (CLK_LOCAL_MEM_FENCE);
    write_tile (&numbers, &view, &tile, count, base, list);
    base += count;
    index += GROUP;
    bits = index < run_end (&numbers) ? words[index] : 0;
  }
}
