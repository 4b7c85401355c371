/* Sums across a work-group of GROUP items, and the run of words that a group
 * works on. Every item of the group must make each call with a barrier in it.
 *
 * A frame is cut into a bounded number of runs. A kernel leaves one count for
 * each run, and each group of the next kernel adds up the counts before its
 * own. So any length takes the same launches, and no group waits for another.
 */

#define SEGMENT (GROUP < 16 ? GROUP : 16)
#define SEGMENTS (GROUP / SEGMENT)

typedef struct
{
  /* One spare word after each segment keeps them in different banks. */
  uint item[SEGMENTS][SEGMENT + 1];
  uint segment[SEGMENTS];
} Scan;

PXL_INLINE uint
run_start (const PxlNumbers *numbers)
{
  return (uint) get_group_id (0) * numbers->run_words;
}

PXL_INLINE uint
run_end (const PxlNumbers *numbers)
{
  return min (run_start (numbers) + numbers->run_words, numbers->n_words);
}

/* Use each @sum once. */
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

/* The sum of @value over the items before this one; *@total is over all. Pass
 * a barrier before using @scan again. */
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
leave_run_count (local uint *sum, uint count, global uint *counts)
{
  count = group_sum (sum, count);
  if (get_local_id (0) == 0)
    counts[get_group_id (0)] = count;
}

PXL_INLINE uint
sum_earlier_runs (local uint *sum, global const uint *counts)
{
  uint part = 0;

  /* Four loads at a time, none of which waits for another. */
  for (uint first = (uint) get_local_id (0); first < get_group_id (0);
       first += 4 * GROUP) {
    PXL_UNROLL
    for (uint i = 0; i < 4; i++) {
      uint run = min (first + i * GROUP, (uint) get_group_id (0));

      part += counts[run] & (run < get_group_id (0) ? ~0u : 0u);
    }
  }
  return group_sum (sum, part);
}
