/* Joins a list's points into blobs, and adds up each blob's PxlBlobSums.
 *
 * The unit of work is a run: neighbouring points within one word of 32 pixels.
 * A run goes by the index of its first point. Every kernel that writes a list
 * keeps the points of a word together, from left to right, whatever the order
 * of the words.
 *
 * The host does not know how long the list is, so a fixed grid strides over it.
 * If the kernel that should have written the list failed, it holds anything.
 * These kernels then still end, and stay within their buffers. */
#include "common/arguments.h"
#include "common/blob-filter.h"

#define BLOB_ARGUMENTS                                     \
  PxlBlobParams params, global const uchar *restrict list, \
      global uchar *restrict memory, global uchar *restrict output

/* The list, and the arrays in the working buffer. */
typedef struct
{
  const PxlBlobParams *params;
  /* Each is a position and a value. */
  global const uint2 *points;
  uint n_points;
  int threshold;

  /* For each word of the frame, the index of its first point. It is never
   * cleared: an entry counts only if that point does lie in that word. */
  global uint *words;
  /* For the first point of a word, the word's bits. */
  global uint *bits;
  /* The union-find forest. A run's parent lies earlier in the frame, so a
   * blob's root is the run that has its first pixel. */
  global uint *parents;
  /* A run that touches no earlier one may turn out to be a root, and gets a
   * slot in @sums. Slots that no root has keep an area of 0. */
  global uint *slots, *n_slots;
  global PxlBlobSums *sums;
} Work;

#define POSITION(i) (work->points[i].x)
#define VALUE(i) ((int) work->points[i].y)
#define FOR_EACH_POINT(i)                                     \
  for (uint i = (uint) get_global_id (0); i < work->n_points; \
       i += (uint) get_global_size (0))

PXL_INLINE Work
make_work (
    const PxlBlobParams *params, global const uchar *list, global uchar *memory)
{
  global const PxlHeader *header = (global const PxlHeader *) list;
  Work work;

  work.params = params;
  work.points = (global const uint2 *) (list + params->points_offset_bytes);
  work.n_points = min (header->stored, params->list_capacity);
  work.threshold = header->threshold;
  work.words = (global uint *) (memory + params->words_offset_bytes);
  work.bits = (global uint *) (memory + params->bits_offset_bytes);
  work.parents = (global uint *) (memory + params->parents_offset_bytes);
  work.slots = (global uint *) (memory + params->slots_offset_bytes);
  work.n_slots = (global uint *) memory;
  work.sums = (global PxlBlobSums *) (memory + params->sums_offset_bytes);
  return work;
}

PXL_INLINE bool
is_in_frame (const Work *work, uint position)
{
  return PXL_X_OF (position) / PXL_WORD_PIXELS < work->params->row_words &&
      PXL_Y_OF (position) < work->params->rules.frame_height;
}

PXL_INLINE global uint *
word_entry (const Work *work, uint position)
{
  return &work->words[PXL_Y_OF (position) * work->params->row_words +
      PXL_X_OF (position) / PXL_WORD_PIXELS];
}

PXL_INLINE bool
share_a_word (uint a, uint b)
{
  return a / PXL_WORD_PIXELS == b / PXL_WORD_PIXELS;
}

PXL_INLINE bool
continues_word (const Work *work, uint i)
{
  return i > 0 && i < work->n_points && POSITION (i) > POSITION (i - 1) &&
      share_a_word (POSITION (i), POSITION (i - 1));
}

PXL_INLINE bool
continues_run (const Work *work, uint i)
{
  return continues_word (work, i) && POSITION (i) == POSITION (i - 1) + 1;
}

PXL_INLINE bool
starts_run (const Work *work, uint i)
{
  return is_in_frame (work, POSITION (i)) && !continues_run (work, i);
}

KERNEL (GROUP_SIZE)
index_words (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;

  if (get_global_id (0) == 0) {
    *work->n_slots = 0;
    *(global PxlHeader *) output = (PxlHeader){ 0, 0, work->threshold };
  }
  FOR_EACH_POINT (i) {
    uint bits = 0, next = i;

    work->parents[i] = i;
    if (!is_in_frame (work, POSITION (i)) || continues_word (work, i))
      continue;
    do
      bits |= 1u << POSITION (next) % PXL_WORD_PIXELS;
    while (continues_word (work, ++next));
    work->bits[i] = bits;
    *word_entry (work, POSITION (i)) = i;
  }
}

/* OpenCL C 1.2 has no atomic load, and promises nothing of a plain one while
 * other groups write. */
PXL_INLINE uint
load_shared (global uint *word)
{
  return atomic_or (word, 0);
}

/* Points each run on the way at its grandparent, so that the long chains of a
 * spiral or a white frame are walked only once. */
PXL_INLINE uint
find_root (const Work *work, uint run)
{
  uint parent = load_shared (&work->parents[run]);

  while (parent != run) {
    uint grandparent = load_shared (&work->parents[parent]);

    if (grandparent != parent)
      atomic_xchg (&work->parents[run], grandparent);
    run = parent;
    parent = grandparent;
  }
  return run;
}

PXL_INLINE void
join (const Work *work, uint a, uint b)
{
  for (;;) {
    uint one = find_root (work, a), other = find_root (work, b);

    if (POSITION (one) == POSITION (other))
      return;
    a = POSITION (one) > POSITION (other) ? one : other;
    b = a ^ one ^ other;
    if (atomic_cmpxchg (&work->parents[a], a, b) == a)
      return;
  }
}

/* Joins @run to each run that has one of @pixels in the word at @position, and
 * returns whether there was any. A position off the frame has no word. */
PXL_INLINE bool
join_to_word (const Work *work, uint run, uint position, uint pixels)
{
  uint first, bits, starts, touched;

  if (!pixels || !is_in_frame (work, position))
    return false;
  first = *word_entry (work, position);
  if (first >= work->n_points || !share_a_word (POSITION (first), position))
    return false;
  bits = work->bits[first];
  starts = bits & ~(bits << 1);
  touched = bits & pixels;
  for (uint rest = touched & ~(touched << 1); rest; rest &= rest - 1) {
    uint start = 31 - clz (starts & (rest ^ (rest - 1)));

    join (work, run, first + popcount (bits & ~(~0u << start)));
  }
  return touched != 0;
}

KERNEL (GROUP_SIZE)
join_runs (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;
  uint corners = params.rules.diagonal ? ~0u : 0;

  FOR_EACH_POINT (i) {
    uint position = POSITION (i), run = 0, next = i, x = PXL_X_OF (position);
    uint above = position - PXL_ONE_ROW, to_left, to_right, slot;
    bool touches = false;

    if (!starts_run (work, i))
      continue;
    do
      run |= 1u << POSITION (next) % PXL_WORD_PIXELS;
    while (continues_run (work, ++next));
    to_left = x > 0 ? run << 31 : 0;
    to_right = x < PXL_ONE_ROW - PXL_WORD_PIXELS ? run >> 31 : 0;

    /* Above, to the left, and at the two upper corners. Above the first row
     * the position wraps around to a row that no frame has. */
#pragma unroll 1
    for (uint side = 0; side < 4; side++)
      touches |= join_to_word (work, i,
          side == 0       ? above
              : side == 1 ? position - 1
              : side == 2 ? above - 1
                          : above + PXL_WORD_PIXELS,
          side == 0       ? run | ((run << 1 | run >> 1) & corners)
              : side == 1 ? to_left
              : side == 2 ? to_left & corners
                          : to_right & corners);
    if (touches)
      continue;
    slot = min (atomic_inc (work->n_slots), params.max_slots - 1);
    work->slots[i] = slot;
    work->sums[slot] = (PxlBlobSums){ .first = position, .peak_index = i };
  }
}

/* Define NARROW_ATOMICS to do without 64-bit atomics. Then whoever makes the
 * lower word wrap around adds the carry. Nothing reads a sum before the kernel
 * has ended, so the two words need not change together. */
#if defined(cl_khr_int64_base_atomics) && !defined(NARROW_ATOMICS)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

PXL_INLINE void
add_shared (global ulong *sum, ulong term)
{
  if (term)
    atom_add (sum, term);
}
#else
PXL_INLINE void
add_shared (global ulong *sum, ulong term)
{
  global uint *words = (global uint *) sum;
  uint low = (uint) term, high = (uint) (term >> 32);

  if (low && atomic_add (&words[0], low) > ~low)
    high++;
  if (high)
    atomic_add (&words[1], high);
}
#endif

PXL_INLINE bool
outranks (const Work *work, PxlMeasure strength, uint point, uint other)
{
  uint own = pxl_measure (strength, VALUE (point));
  uint others = pxl_measure (strength, VALUE (other));

  return own > others || (own == others && POSITION (point) < POSITION (other));
}

PXL_INLINE void
offer_peak (
    const Work *work, PxlMeasure strength, global uint *peak_index, uint point)
{
  uint holder = load_shared (peak_index);

  while (holder < work->n_points && outranks (work, strength, point, holder)) {
    uint seen = atomic_cmpxchg (peak_index, holder, point);

    holder = seen == holder ? point : seen;
  }
}

KERNEL (GROUP_SIZE)
measure_runs (BLOB_ARGUMENTS)
{
  Work own = make_work (&params, list, memory), *work = &own;
  PxlMeasures measures = pxl_measures_for (&params.rules, work->threshold);

  FOR_EACH_POINT (i) {
    uint position = POSITION (i), root, peak = i, next = i;
    PxlWide terms[PXL_N_MOMENTS];
    PxlRunSums run = { 0, 0, 0 };
    global PxlBlobSums *blob;
    ulong sum = 0;

    if (!starts_run (work, i))
      continue;
    root = find_root (work, i);
    blob = &work->sums[min (work->slots[root], params.max_slots - 1)];
    if (params.weightless_only && blob->weight > 0)
      continue;
    do {
      pxl_run_add_point (&run, next - i,
          params.weightless_only ? 1
                                 : pxl_measure (measures.weight, VALUE (next)));
      sum += pxl_measure (measures.strength, VALUE (next));
      peak = outranks (work, measures.strength, next, peak) ? next : peak;
    } while (continues_run (work, ++next));

    pxl_run_moments (&run, position, POSITION (root), terms);
    PXL_UNROLL
    for (uint m = 0; m < PXL_N_MOMENTS; m++) {
      add_shared ((global ulong *) &blob->lows[m], (ulong) terms[m].low);
      add_shared ((global ulong *) &blob->highs[m], (ulong) terms[m].high);
    }
    if (params.weightless_only)
      continue;
    add_shared (&blob->sum, sum);
    add_shared (&blob->weight, run.w);
    atomic_add (&blob->area, next - i);
    atomic_max (&blob->not_left, ~PXL_X_OF (position));
    atomic_max (&blob->right, PXL_X_OF (position) + (next - i));
    atomic_max (&blob->last_row, PXL_Y_OF (position));
    offer_peak (work, measures.strength, &blob->peak_index, peak);
  }
}

/* A blob's rank is a number of 96 bits, which is lower for a larger sum and
 * then for an earlier first pixel. It is x, y and z of a vector, most
 * significant first, and w is the blob's slot. */
#define RANK_BYTES 12

PXL_INLINE uint4
rank_of (global const PxlBlobSums *blob, uint slot)
{
  return (
      uint4) (~(uint) (blob->sum >> 32), ~(uint) blob->sum, blob->first, slot);
}

PXL_INLINE bool
is_below (uint4 a, uint4 b)
{
  return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

/* A rank whose byte @place, counted from the most significant, is @byte. */
PXL_INLINE uint4
at_place (uint byte, uint place)
{
  uint word = byte << (24 - place % 4 * 8);

  return (uint4) (place / 4 == 0 ? word : 0, place / 4 == 1 ? word : 0,
      place / 4 == 2 ? word : 0, 0);
}

PXL_INLINE uint
byte_at (uint4 rank, uint place)
{
  uint word = place / 4 == 0 ? rank.x : place / 4 == 1 ? rank.y : rank.z;

  return word >> (24 - place % 4 * 8) & 255;
}

/* One pass of a radix selection counts the ranks by one byte, and by that
 * byte's upper half, which shortens the search through the counts. */
typedef struct
{
  uint by_byte[256], by_half[16];
  /* What the pass found: the byte, how many ranks with that byte are wanted,
   * and whether that is all of them. */
  uint byte, wanted, is_final;
} Selection;

PXL_INLINE void
choose_byte (local Selection *selection, uint wanted)
{
  uint byte = 0;

  for (; byte < 240 && selection->by_half[byte / 16] < wanted; byte += 16)
    wanted -= selection->by_half[byte / 16];
  for (; byte < 255 && selection->by_byte[byte] < wanted; byte++)
    wanted -= selection->by_byte[byte];
  selection->byte = byte;
  selection->wanted = wanted;
  selection->is_final = selection->by_byte[byte] == wanted;
}

PXL_INLINE bool
is_wanted (const Work *work, uint slot)
{
  PxlBlobSums blob;

  if (!pxl_area_is_wanted (&work->params->rules, work->sums[slot].area))
    return false;
  if (!pxl_filters_shape (&work->params->rules))
    return true;
  blob = work->sums[slot];
  return pxl_shape_is_wanted (&work->params->rules, &blob);
}

PXL_INLINE void
copy_out (const Work *work, uint slot, global uchar *output, uint to)
{
  const PxlBlobParams *params = work->params;
  PxlBlobSums blob = work->sums[slot];

  blob.peak = VALUE (min (blob.peak_index, params->list_capacity - 1));
  if (to < params->output_capacity)
    ((global PxlBlobSums *) (output + params->output_offset_bytes))[to] = blob;
}

/* Filters the blobs, and copies the best of them to @output, in any order. If
 * the cap allows for all of them, every group helps. Otherwise the first one
 * selects them alone. */
KERNEL (SINGLE_GROUP_SIZE)
pick_blobs (BLOB_ARGUMENTS)
{
  local Selection selection;
  local uint total, n_copied, sum_bits[2];
  Work own = make_work (&params, list, memory), *work = &own;
  global uint4 *ranks = (global uint4 *) (memory + params.ranks_offset_bytes);
  global PxlHeader *header = (global PxlHeader *) output;
  uint item = (uint) get_local_id (0), cap = params.rules.cap, wanted = cap;
  uint n_slots = min (*work->n_slots, params.max_slots), place;
  /* The last rank that is kept lies between these. */
  uint4 lowest = 0, highest = ~0u;
  ulong own_bits = 0;

  if (n_slots <= cap) {
    for (uint slot = (uint) get_global_id (0); slot < n_slots;
         slot += (uint) get_global_size (0)) {
      if (is_wanted (work, slot)) {
        atomic_inc (&header->total);
        copy_out (work, slot, output, atomic_inc (&header->stored));
      }
    }
  }
  if (n_slots <= cap || get_group_id (0) > 0)
    return;

  if (item == 0)
    total = n_copied = sum_bits[0] = sum_bits[1] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (uint slot = item; slot < n_slots; slot += SINGLE_GROUP_SIZE) {
    if (!is_wanted (work, slot))
      continue;
    ranks[atomic_inc (&total)] = rank_of (&work->sums[slot], slot);
    own_bits |= work->sums[slot].sum;
  }
  atomic_or (&sum_bits[0], (uint) own_bits);
  atomic_or (&sum_bits[1], (uint) (own_bits >> 32));
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  /* The leading bytes, which no sum reaches, are the same in all ranks. */
  place = (uint) clz (upsample (sum_bits[1], sum_bits[0])) / 8;
  for (uint i = 0; i < place; i++)
    lowest |= at_place (255, i);
  if (total <= cap || cap == 0)
    place = RANK_BYTES;
  while (place < RANK_BYTES) {
    for (uint i = item; i < 256; i += SINGLE_GROUP_SIZE) {
      selection.by_byte[i] = 0;
      if (i < 16)
        selection.by_half[i] = 0;
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < total; i += SINGLE_GROUP_SIZE) {
      uint4 rank = ranks[i];

      if (!is_below (rank, lowest) && !is_below (highest, rank)) {
        atomic_inc (&selection.by_byte[byte_at (rank, place)]);
        atomic_inc (&selection.by_half[byte_at (rank, place) / 16]);
      }
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item == 0)
      choose_byte (&selection, wanted);
    barrier (CLK_LOCAL_MEM_FENCE);
    lowest |= at_place (selection.byte, place);
    highest ^= at_place (255 - selection.byte, place);
    wanted = selection.wanted;
    place = selection.is_final ? RANK_BYTES : place + 1;
  }

  for (uint i = item; cap > 0 && i < total; i += SINGLE_GROUP_SIZE)
    if (!is_below (highest, ranks[i]))
      copy_out (work, ranks[i].w, output, atomic_inc (&n_copied));
  if (item == 0)
    *header = (PxlHeader){ total, min (total, cap), work->threshold };
}
