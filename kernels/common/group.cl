/* Sums and prefix sums across a work-group, and the chunk of the bitmap that a
 * group works on. All items of a group must call a function that has a barrier.
 *
 * The bitmap is cut into a bounded number of chunks. A kernel stores one count
 * for each chunk, and each group of the next kernel adds up the counts before
 * its own. So the prefix sum over the frame needs no launch of its own, and no
 * group ever waits for another. */
#include "frame.cl"

#define SEGMENT (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define SEGMENTS (GROUP_SIZE / SEGMENT)

typedef struct
{
  /* One spare word after each segment keeps them in different banks. */
  uint item[SEGMENTS][SEGMENT + 1];
  uint segment[SEGMENTS];
} Scan;

PXL_INLINE uint
chunk_start (const PxlKernelParams *params)
{
  return (uint) get_group_id (0) * params->chunk_words;
}

PXL_INLINE uint
chunk_end (const PxlKernelParams *params)
{
  return min (chunk_start (params) + params->chunk_words, params->n_words);
}

/* A kernel needs a separate @sum for each call. */
PXL_INLINE uint
group_sum (local uint *sum, uint value)
{
  if (get_local_id (0) == 0)
    *sum = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (value)
    atomic_add (sum, value);
  barrier (CLK_LOCAL_MEM_FENCE);
  return *sum;
}

/* The sum of @value over the items before this one, and in *@total that over
 * all items. The group must pass a barrier before it uses @scan again. */
PXL_INLINE uint
group_scan (local Scan *scan, uint value, uint *total)
{
  uint item = (uint) get_local_id (0), before;

  scan->item[item / SEGMENT][item % SEGMENT] = value;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (item < SEGMENTS) {
    uint sum = 0;

    for (uint i = 0; i < SEGMENT; i++) {
      uint next = scan->item[item][i];

      scan->item[item][i] = sum;
      sum += next;
    }
    scan->segment[item] = sum;
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  before = scan->item[item / SEGMENT][item % SEGMENT];
  *total = 0;
  for (uint i = 0; i < SEGMENTS; i++) {
    before += i < item / SEGMENT ? scan->segment[i] : 0;
    *total += scan->segment[i];
  }
  return before;
}

PXL_INLINE void
store_chunk_count (local uint *sum, uint count, global uint *counts)
{
  count = group_sum (sum, count);
  if (get_local_id (0) == 0)
    counts[get_group_id (0)] = count;
}

PXL_INLINE uint
sum_earlier_chunks (local uint *sum, global const uint *counts)
{
  uint part = 0;

  /* Four loads at a time, none of which waits for another. */
  for (uint first = (uint) get_local_id (0); first < get_group_id (0);
       first += 4 * GROUP_SIZE) {
    PXL_UNROLL
    for (uint i = 0; i < 4; i++) {
      uint chunk = min (first + i * GROUP_SIZE, (uint) get_group_id (0));

      part += counts[chunk] & (chunk < get_group_id (0) ? ~0u : 0u);
    }
  }
  return group_sum (sum, part);
}
