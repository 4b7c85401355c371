/* For split=true these kernels take the place of join_runs in blobs.cl. They
 * run in the order that they stand here, and leave each point's slot in @slots.
 *
 * Every point climbs to a peak, and the points of one peak are its basin. Where
 * two basins touch there is a saddle. Taking the saddles from the highest down
 * would tell where each peak first meets a stronger one, but that is serial. So
 * this builds the triplet merge tree of Smirnov and Morozov, which comes out
 * the same in whatever order the saddles arrive. */
#include "blobs/forest.cl"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* The neighbours of a pixel are numbered 0 to 8, row by row. A saddle is the
 * index of its weaker point, times this, plus the number of the stronger
 * one. */
#define SADDLE_STEP 16u
#define NO_SADDLE UINT_MAX

/* A peak's link is a saddle in the upper half, and in the lower half a stronger
 * peak that it reaches without going below that saddle. */
#define SADDLE_OF(link) ((uint) ((link) >> 32))
#define PEAK_OF(link) ((uint) (link))

PXL_INLINE uint
find_neighbour (const Work *work, uint point, uint number)
{
  uint x = PXL_X_OF (POSITION (point)) + number % 3 - 1;
  uint y = PXL_Y_OF (POSITION (point)) + number / 3 - 1;
  uint bit = x % PXL_WORD_PIXELS;
  Word word;

  if (number == 4)
    return NO_POINT;
  word = find_word (work, y * PXL_ONE_ROW + x,
      (number % 2 == 1 || work->params->rules.diagonal) &&
          x < work->params->rules.frame_width &&
          y < work->params->rules.frame_height);
  return word.bits >> bit & 1 ? point_in_word (word, bit) : NO_POINT;
}

/* Every real saddle is higher than NO_SADDLE. */
PXL_INLINE bool
is_higher (const Work *work, uint saddle, uint other)
{
  if (saddle == NO_SADDLE || other == NO_SADDLE ||
      saddle / SADDLE_STEP == other / SADDLE_STEP)
    return saddle < other;
  return outranks (work, saddle / SADDLE_STEP, other / SADDLE_STEP);
}

/* Follows the links from *@peak over all saddles that are higher than @saddle,
 * and returns the link at which that ends. */
PXL_INLINE ulong
follow_links (const Work *work, uint *peak, uint saddle)
{
  for (;;) {
    ulong link = atom_add (&work->links[*peak], 0);

    if (!is_higher (work, SADDLE_OF (link), saddle))
      return link;
    *peak = PEAK_OF (link);
  }
}

/* The weaker side gets a link over @saddle. Its old link was over a lower
 * saddle, which is now one for the stronger side to merge. */
PXL_INLINE void
merge_peaks (const Work *work, uint a, uint b, uint saddle)
{
  while (saddle != NO_SADDLE) {
    ulong a_link = follow_links (work, &a, saddle),
          b_link = follow_links (work, &b, saddle);
    bool a_wins = outranks (work, a, b);
    uint strong = a_wins ? a : b, weak = a_wins ? b : a;
    ulong old = a_wins ? b_link : a_link;

    if (a == b)
      return;
    if (atom_cmpxchg (&work->links[weak], old, upsample (saddle, strong)) ==
        old) {
      a = strong;
      b = PEAK_OF (old);
      saddle = SADDLE_OF (old);
    }
  }
}

/* Points each point at its strongest neighbour, or a peak at itself. */
KERNEL (GROUP_SIZE)
climb (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint best = i;

    PXL_UNROLL
    for (uint number = 0; number < 9; number++) {
      uint other = find_neighbour (work, i, number);

      if (other != NO_POINT && outranks (work, other, best))
        best = other;
    }
    work->parents[i] = best;
    work->links[i] = upsample (NO_SADDLE, i);
  }
}

KERNEL (GROUP_SIZE)
merge_basins (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint basin = find_root (work->parents, i), last = basin;

#pragma unroll 1
    for (uint number = 0; number < 9; number++) {
      uint other = find_neighbour (work, i, number);

      if (other == NO_POINT || !outranks (work, other, i))
        continue;
      other = find_root (work->parents, other);
      if (other != basin && other != last)
        merge_peaks (work, basin, other, i * SADDLE_STEP + number);
      last = other;
    }
  }
}

/* A peak that stands high enough above its saddle gets a slot. Any other gives
 * its basin to the one across that saddle. */
KERNEL (GROUP_SIZE)
judge_peaks (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint saddle = SADDLE_OF (atom_add (&work->links[i], 0)),
         lowest = saddle / SADDLE_STEP, near, top;

    if (load_shared (&work->parents[i]) != i)
      continue;
    if (saddle == NO_SADDLE ||
        pxl_peak_stands (&params.rules, &work->measures, VALUE (i), NOISE (i),
            VALUE (lowest))) {
      work->owners[i] = i;
      open_slot (work, i, UINT_MAX);
      continue;
    }
    top = near = find_root (work->parents, lowest);
    follow_links (work, &top, saddle);
    work->owners[i] = top == i
        ? find_root (work->parents,
              find_neighbour (work, lowest, saddle % SADDLE_STEP))
        : near;
  }
}

KERNEL (GROUP_SIZE)
assign_points (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  FOR_EACH_POINT (i) {
    uint peak = find_root (work->owners, find_root (work->parents, i)),
         slot = work->slots[peak];

    if (peak != i)
      work->slots[i] = slot;
    atomic_min (&work->keys[slot].first, POSITION (i));
  }
}
