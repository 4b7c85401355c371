/* Tests every pixel against the threshold and writes the list row by row, in
 * one launch, with one group for each slab.
 *
 * A group publishes its count, and adds up those of the groups before it.
 * OpenCL does not promise that those have run, or ever will while this one
 * does. So it looks for a count only for a while, and then counts that slab
 * itself. A count shares one word with the launch's stamp, so neither a fence
 * nor a launch to clear them is needed. */
#include "common/batch.cl"
#include "common/group.cl"
#include "common/list.cl"

#define STAMP_SHIFT 24
#define COUNT_MASK ((1u << STAMP_SHIFT) - 1)
#define NOT_PUBLISHED UINT_MAX

#ifdef IS_GPU
/* Earlier groups have started by now, and publish within microseconds. A plain
 * load that bypasses the nearest cache is much cheaper than an atomic. */
#define MAX_LOOKS 4096
#define LOOK(address) (*(volatile global uint4 *) (address))
#else
/* A CPU runs its few groups one after the other, so waiting is useless. */
#define MAX_LOOKS 1
#define LOOK(address)                                            \
  (uint4) (atomic_or (address, 0), atomic_or ((address) + 1, 0), \
      atomic_or ((address) + 2, 0), atomic_or ((address) + 3, 0))
#endif

PXL_INLINE void
publish (const PxlKernelParams *params, global PxlState *state, uint slab,
    uint count)
{
  atomic_xchg (&state->published[slab], params->stamp << STAMP_SHIFT | count);
}

/* The selected pixels of the four slabs from @first on, a multiple of four, as
 * far as those lie before this group's. */
PXL_INLINE uint
look_for_count (
    const PxlKernelParams *params, global PxlState *state, uint first)
{
  int4 is_earlier = first + (uint4) (0, 1, 2, 3) < (uint) get_group_id (0);

#pragma unroll 1
  for (uint i = 0; i < MAX_LOOKS; i++) {
    uint4 words = LOOK (&state->published[first]);

    if (!any (is_earlier & (words >> STAMP_SHIFT != params->stamp))) {
      words &= as_uint4 (is_earlier) & COUNT_MASK;
      return words.x + words.y + words.z + words.w;
    }
  }
  return NOT_PUBLISHED;
}

/* The same, by counting them if need be. Earlier slabs are all whole. */
PXL_INLINE uint
get_count (const PxlKernelParams *params, const PxlView *view,
    global const uint *mask, global PxlState *state, int threshold, uint first)
{
  uint sum = look_for_count (params, state, first);

  if (sum != NOT_PUBLISHED)
    return sum;
  sum = 0;
#pragma unroll 1
  for (uint slab = first; slab < min (first + 4, (uint) get_group_id (0));
       slab++) {
    uint count = 0;

#pragma unroll 1
    for (uint i = 0; i < 2 * GROUP_SIZE; i++)
      count += popcount ((uint) select_batch (
          params, view, mask, threshold, 2 * GROUP_SIZE * slab + i));
    publish (params, state, slab, count);
    sum += count;
  }
  return sum;
}

KERNEL (GROUP_SIZE)
select_in_order (FRAME_ARGUMENTS, global uchar *restrict list)
{
  local Slab slab;
  local Scan scan;
  local uint sum;
  local ushort batches[2 * GROUP_SIZE];
  PxlView view = FRAME_VIEW;
  uint item = (uint) get_local_id (0), group = (uint) get_group_id (0),
       n_groups = (uint) get_num_groups (0);
  int threshold = threshold_in_use (&params, state);
  uint bits = select_slab (&params, &view, mask, threshold, batches);
  uint count, rank = group_scan (&scan, popcount (bits), &count), base = 0;

  if (item == 0)
    publish (&params, state, group, count);
  /* A later launch may have more slabs, and by then an old stamp may have come
   * round again. */
  for (uint unused = n_groups + (uint) get_global_id (0);
       unused < PXL_MAX_CHUNKS; unused += (uint) get_global_size (0))
    publish (&params, state, unused, 0);
  put_word (&slab, bits, rank, word_origin (&params, (uint) get_global_id (0)));

  /* Groups end roughly in order. If all their items kept looking meanwhile, they
   * would hold up the very stores that they wait for. */
  if (item == 0 && group > 0)
    look_for_count (&params, state, (group - 1) / 4 * 4);
  barrier (CLK_LOCAL_MEM_FENCE);

  /* An empty slab needs no place, but the last group gives the total. */
  for (uint earlier = 4 * item;
       earlier < group && (count > 0 || group == n_groups - 1);
       earlier += 4 * GROUP_SIZE)
    base += get_count (&params, &view, mask, state, threshold, earlier);
  base = group_sum (&sum, base);
  if (item == 0 && group == n_groups - 1)
    write_header (&params, list, base + count, threshold);
  write_slab (&params, &view, &slab, count, base, list);
}
