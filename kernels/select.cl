/* Tests every pixel against the threshold. append writes the list at once, in
 * any order; mark writes the bitmap for later stages instead. */
#include "common/batch.cl"
#include "common/group.cl"
#include "common/list.cl"

/* reserve() claims @count places in the list for this group, and returns the
 * first. The counter runs past the cap, so that the total is exact. It also
 * counts the groups: the last one gets the total and resets the counter, which
 * saves a second launch. Define NARROW_ATOMICS to do without 64-bit atomics. */
#if defined(cl_khr_int64_base_atomics) && !defined(NARROW_ATOMICS)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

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

/* One item for each word. Items claim places within their group by a local
 * atomic, and then one global atomic claims those of the whole group. */
KERNEL (GROUP_SIZE)
append (FRAME_ARGUMENTS, global uchar *restrict list)
{
  local Tile tile;
  local struct
  {
    uint count, base;
  } group;
  local ushort batches[2 * GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0),
       first = 2 * GROUP_SIZE * (uint) get_group_id (0);
  int threshold = threshold_in_use (&params, state);
  uint bits;

  if (item == 0)
    group.count = 0;
#pragma unroll 1
  for (uint i = item; i < 2 * GROUP_SIZE; i += GROUP_SIZE)
    batches[i] = first + i < 2 * params.n_words
        ? select_batch (&params, &view, mask, threshold, first + i)
        : 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  bits = batches[2 * item] | (uint) batches[2 * item + 1] << BATCH;
  put_word (&tile, bits, bits ? atomic_add (&group.count, popcount (bits)) : 0,
      word_origin (&params, (uint) get_global_id (0)));
  barrier (CLK_LOCAL_MEM_FENCE);

  if (item == 0) {
    bool is_last;
    uint total = 0;

    group.base = reserve (state, group.count, &is_last, &total);
    if (is_last)
      write_header (&params, list, total, threshold);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  write_tile (&params, &view, &tile, group.count, group.base, list);
}

/* One group for each chunk. It writes the bitmap half a word at a time. */
KERNEL (GROUP_SIZE)
mark (FRAME_ARGUMENTS, global ushort *restrict batches)
{
  local uint sum;
  PxlView view = FRAME_VIEW;
  int threshold = threshold_in_use (&params, state);
  uint count = 0;

#pragma unroll 1
  for (uint i = 2 * chunk_start (&params) + (uint) get_local_id (0);
       i < 2 * chunk_end (&params); i += GROUP_SIZE) {
    uint bits = select_batch (&params, &view, mask, threshold, i);

    batches[i] = (ushort) bits;
    count += popcount (bits);
  }
  store_chunk_count (&sum, count, state->counts);
}
