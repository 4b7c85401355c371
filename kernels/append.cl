/* The capped atomic append, in one launch of one item for each word.
 *
 * Items reserve within their group, and one global atomic reserves for the
 * group. The counter runs past the cap, so the total is exact. It also counts
 * the groups: the last one writes the header and zeroes it, which saves a
 * second launch. Build with NARROW_ATOMICS to do without 64-bit ones. */

#if defined(cl_khr_int64_base_atomics) && !defined(NARROW_ATOMICS)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* Returns the points before this group's. If it is the last, sets *@total. */
PXL_INLINE uint
reserve (global PxlState *state, uint count, bool *is_last, uint *total)
{
  ulong before = atom_add (&state->counter, (ulong) 1 << 32 | count);

  *is_last = before >> 32 == get_num_groups (0) - 1;
  *total = (uint) before + count;
  if (*is_last)
    atom_xchg (&state->counter, (ulong) 0);
  return (uint) before;
}
#else
PXL_INLINE uint
reserve (global PxlState *state, uint count, bool *is_last, uint *total)
{
  global uint *halves = (global uint *) &state->counter;
  uint before = count ? atomic_add (&halves[0], count) : 0;

  mem_fence (CLK_GLOBAL_MEM_FENCE);
  *is_last = atomic_inc (&halves[1]) == get_num_groups (0) - 1;
  if (*is_last) {
    mem_fence (CLK_GLOBAL_MEM_FENCE);
    *total = atomic_xchg (&halves[0], 0);
    atomic_xchg (&halves[1], 0);
  }
  return before;
}
#endif

KERNEL (GROUP)
append (FRAME_ARGUMENTS, global uchar *restrict list)
{
  local Tile tile;
  local struct
  {
    uint count, base;
  } group;
  local ushort batches[2 * GROUP];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0),
       first = 2 * GROUP * (uint) get_group_id (0);
  int threshold = threshold_in_use (&numbers, state);
  uint bits;

  if (item == 0)
    group.count = 0;
#pragma unroll 1
  for (uint i = item; i < 2 * GROUP; i += GROUP)
    batches[i] = first + i < 2 * numbers.n_words
        ? select_batch (&numbers, &view, mask, threshold, first + i)
        : 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  bits = batches[2 * item] | (uint) batches[2 * item + 1] << BATCH;
  put_word (&tile, bits, bits ? atomic_add (&group.count, popcount (bits)) : 0,
      word_origin (&numbers, (uint) get_global_id (0)));
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item == 0) {
    bool is_last;
    uint total = 0;

    group.base = reserve (state, group.count, &is_last, &total);
    if (is_last)
      write_header (&numbers, list, total, threshold);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  write_tile (&numbers, &view, &tile, group.count, group.base, list);
}
