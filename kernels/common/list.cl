/* Writes a slab's points into the list. A slab is one word of the bitmap for
 * each item of a work-group. The points of a word always lie together in the
 * list, from left to right, and blobs.cl relies on that. */
#include "frame.cl"

/* More loads would speed up dense slabs, but they take registers, and then
 * fewer groups run at once. */
#define LOADS_IN_FLIGHT 4

/* Each word of a slab is a vector, so that one load fetches all its parts: the
 * bits, the number of the slab's points before it, and the position of its
 * first pixel as x | y << 16. */
#define BITS x
#define RANK y
#define ORIGIN z

typedef struct
{
  uint4 words[GROUP_SIZE];
} Slab;

PXL_INLINE void
write_header (const PxlKernelParams *params, global uchar *list, uint total,
    int threshold)
{
  global PxlHeader *header = (global PxlHeader *) list;

  header->total = total;
  header->stored = min (total, params->cap);
  header->threshold = threshold;
}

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

/* One item of every group calls this, to append in any order. */
PXL_INLINE uint
reserve_places (const PxlKernelParams *params, global PxlState *state,
    uint count, int threshold, global uchar *list)
{
  bool is_last;
  uint total = 0, first = reserve (state, count, &is_last, &total);

  if (is_last)
    write_header (params, list, total, threshold);
  return first;
}

PXL_INLINE void
put_word (local Slab *slab, uint bits, uint rank, uint2 at)
{
  slab->words[get_local_id (0)] = (uint4) (bits, rank, at.x | at.y << 16, 0);
}

PXL_INLINE uint2
make_point (const PxlView *view, uint xy)
{
  return (uint2) (xy, (uint) pxl_value_at (view, xy & 0xffff, xy >> 16));
}

PXL_INLINE void
store_point (const PxlKernelParams *params, global uchar *list, uint place,
    uint2 point, uint noise)
{
  ((global uint2 *) (list + params->points_offset_bytes))[place] = point;
  if (params->noise_plane_offset)
    ((global uint *) (list + params->list_noise_offset_bytes))[place] = noise;
}

PXL_INLINE void
store_from_view (const PxlKernelParams *params, const PxlView *view,
    global uchar *list, uint place, uint2 point)
{
  if (READS_Q8_PLANE && params->noise_plane_offset)
    store_point (params, list, place, point,
        *noise_address (params, view, point.x & 0xffff, point.x >> 16));
  else
    ((global uint2 *) (list + params->points_offset_bytes))[place] = point;
}

/* Writes the slab's @count points from index @base on. The group must pass a
 * barrier between put_word() and this. */
PXL_INLINE void
write_slab (const PxlKernelParams *params, const PxlView *view,
    local const Slab *slab, uint count, uint base, global uchar *list)
{
  uint item = (uint) get_local_id (0);

  if (base >= params->capacity)
    return;
  if (count <= 2 * GROUP_SIZE) {
    uint4 word = slab->words[item];

    for (word.RANK += base; word.BITS && word.RANK < params->capacity;
         word.BITS &= word.BITS - 1)
      store_from_view (params, view, list, word.RANK++,
          make_point (view, word.ORIGIN + pxl_lowest_bit (word.BITS)));
    return;
  }
  /* In a dense slab neighbouring items take neighbouring pixels, so that their
   * reads and writes coalesce. A pixel that is not selected reads its word's
   * first instead: without a branch, a batch of loads is in flight at once. */
  for (uint first = 0; first < PXL_WORD_PIXELS; first += LOADS_IN_FLIGHT) {
    uint2 found[LOADS_IN_FLIGHT];
    uint places[LOADS_IN_FLIGHT];

    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++) {
      uint pixel = (first + i) * GROUP_SIZE + item,
           bit = pixel % PXL_WORD_PIXELS;
      uint4 word = slab->words[pixel / PXL_WORD_PIXELS];
      bool selected = word.BITS & 1u << bit;

      found[i] = make_point (view, word.ORIGIN + (selected ? bit : 0));
      places[i] = selected
          ? base + word.RANK + popcount (word.BITS & ~(~0u << bit))
          : UINT_MAX;
    }
    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
      if (places[i] < params->capacity)
        store_from_view (params, view, list, places[i], found[i]);
  }
}

typedef struct
{
  Slab slab;
  uint count, base;
} AppendedSlab;

/* The group must pass a barrier between this and append_word(). */
PXL_INLINE void
begin_append (local AppendedSlab *appended)
{
  if (get_local_id (0) == 0)
    appended->count = 0;
}

/* Every item of a group must call this, with the @bits of its word that starts
 * @at. Items claim places within their group by a local atomic, and then one
 * global atomic claims those of the whole group. */
PXL_INLINE void
append_word (const PxlKernelParams *params, const PxlView *view,
    global PxlState *state, int threshold, local AppendedSlab *appended,
    uint bits, uint2 at, global uchar *list)
{
  put_word (&appended->slab, bits,
      bits ? atomic_add (&appended->count, popcount (bits)) : 0, at);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (get_local_id (0) == 0)
    appended->base =
        reserve_places (params, state, appended->count, threshold, list);
  barrier (CLK_LOCAL_MEM_FENCE);
  write_slab (
      params, view, &appended->slab, appended->count, appended->base, list);
}
