/* Turns the bitmap into the list, row by row, with one group for each chunk. It
 * relies on the counts in @state, which every kernel that writes the bitmap
 * keeps true. */
#include "common/group.cl"
#include "common/list.cl"

KERNEL (GROUP_SIZE)
scatter (FRAME_ARGUMENTS, global const uint *restrict bitmap,
    global uchar *restrict list)
{
  local Slab slab;
  local Scan scan;
  local uint sum;
  PxlView view = FRAME_VIEW;
  uint index = chunk_start (&params) + (uint) get_local_id (0);
  uint bits = index < params.n_words ? bitmap[index] : 0;
  uint own = state->counts[get_group_id (0)];
  uint base = sum_earlier_chunks (&sum, state->counts);
  uint end = min (base + own, params.capacity);

  if (get_global_id (0) == get_global_size (0) - 1)
    write_header (&params, list,
        params.strongest ? state->total_before_cut_off : base + own,
        threshold_in_use (&params, state));

  while (base < end) {
    uint count, rank = group_scan (&scan, popcount (bits), &count);

    put_word (&slab, bits, rank, word_origin (&params, index));
    barrier (CLK_LOCAL_MEM_FENCE);
    write_slab (&params, &view, &slab, count, base, list);
    base += count;
    index += GROUP_SIZE;
    bits = index < chunk_end (&params) ? bitmap[index] : 0;
  }
}
