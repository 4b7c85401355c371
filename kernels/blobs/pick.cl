/* The last kernel filters the blobs, and writes the best of them to the output:
 * finished and sorted where it can, and else as sums in any order. */
#include "sort.cl"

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

/* The shape is judged in integers of 256 bits, which some compilers take very
 * long over. So that is built only where a filter needs it. */
PXL_INLINE bool
is_wanted (const Work *work, uint slot)
{
  if (!pxl_area_is_wanted (&work->params->rules, work->keys[slot].area))
    return false;
#ifdef FILTERS_SHAPE
  PxlBlobSums blob = load_sums (work, slot);

  return pxl_shape_is_wanted (&work->params->rules, &blob);
#else
  return true;
#endif
}

PXL_INLINE void
copy_out (const Work *work, uint slot, global uchar *output, uint to)
{
  if (to < work->params->output_capacity)
    OUTPUT (PxlBlobSums, to) = load_sums (work, slot);
}

/* If the blobs cannot be finished here but the cap allows for all of them,
 * every group copies some. Otherwise the first group selects them alone. */
KERNEL (SINGLE_GROUP_SIZE)
pick_blobs (BLOB_ARGUMENTS)
{
  local uint places[BLOBS_PER_GROUP];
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

  if (get_global_id (0) == 0)
    ((global PxlBlobHeader *) output)->points =
        *(global const PxlHeader *) list;
  if (CAN_FINISH && n_slots <= params.max_finished) {
    if (get_global_id (0) == 0)
      header->is_finished = true;
    sort_and_finish (work, n_slots, output, places);
    return;
  }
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
    ranks[atomic_inc (&total)] = rank_of (load_key (work, slot), slot);
    own_bits |= work->keys[slot].sum;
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
    *header =
        (PxlHeader){ total, min (total, cap), work->measures.threshold, false };
}
