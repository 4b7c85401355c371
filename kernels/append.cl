/* The capped atomic append, in one launch of one item for each word.
 *
 * Items reserve within their group, and one global atomic reserves for the
 * group. The counter runs past the cap, so the total is exact. The last group
 * to have reserved writes the header and zeroes the counters, which saves a
 * second launch. */
KERNEL (GROUP)
append (FRAME_ARGUMENTS, global uchar *restrict list)
{
  local Tile tile;
  local struct
  {
    uint count, base;
  } group;
  PxlView view = FRAME_VIEW;
  uint index = (uint) get_global_id (0), bits = 0;
  int threshold = threshold_in_use (&numbers, state);
  uint2 at = (uint2) (0, 0);

  if (get_local_id (0) == 0)
    group.count = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  if (index < numbers.n_words) {
    at = word_origin (&numbers, index);
    bits = select_word (&numbers, &view, mask, threshold, at);
  }
  put_word (
      &tile, bits, bits ? atomic_add (&group.count, popcount (bits)) : 0, at);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (get_local_id (0) == 0)
    group.base = group.count ? atomic_add (&state->appended, group.count) : 0;
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (get_local_id (0) == 0 &&
      atomic_inc (&state->groups_done) == get_num_groups (0) - 1) {
    atomic_xchg (&state->groups_done, 0);
    write_header (&numbers, list, atomic_xchg (&state->appended, 0), threshold);
  }
  write_tile (&numbers, &view, &tile, group.count, group.base, list);
}
