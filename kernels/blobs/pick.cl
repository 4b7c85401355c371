/* The last kernel filters the blobs, and writes the best of them to the output:
 * finished and sorted where it can, and else as sums in any order. */
#include "../common/blob-filter.h"
#include "work.cl"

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
  ulong first = upsample (a.x, a.y), second = upsample (b.x, b.y);

  return (first < second) | ((first == second) & (a.z < b.z));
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

PXL_INLINE PxlBlobSums
load_sums (const Work *work, uint slot)
{
  PxlBlobSums blob = work->sums[slot];
  uint peak = min (blob.peak_index, work->params->list_capacity - 1);

  blob.peak = VALUE (peak);
  blob.peak_noise = NOISE (peak);
  return blob;
}

#define OUTPUT(type, index) \
  ((global type *) (output + work->params->output_offset_bytes))[index]

PXL_INLINE void
copy_out (const Work *work, uint slot, global uchar *output, uint to)
{
  if (to < work->params->output_capacity)
    OUTPUT (PxlBlobSums, to) = load_sums (work, slot);
}

/* Define NO_DOUBLES to leave all finishing to the host. */
#if defined(cl_khr_fp64) && !defined(NO_DOUBLES)
#define CAN_FINISH 1
#include "../common/blob-shape.h"

/* Counts the blob in @slot, and writes it to its @place if that is kept. */
PXL_INLINE void
finish_blob (const Work *work, uint slot, global uchar *output, uint place)
{
  global PxlHeader *header = (global PxlHeader *) output;
  PxlBlobSums sums = load_sums (work, slot);
  double moments[PXL_N_MOMENTS];
  PxlBlobShape shape;

  atomic_inc (&header->total);
  if (place >= work->params->rules.cap)
    return;
  atomic_inc (&header->stored);
  PXL_UNROLL
  for (uint m = 0; m < PXL_N_MOMENTS; m++)
    moments[m] = pxl_moment_as_double (&sums, m);
  shape = pxl_blob_shape (pxl_weight_as_double (&sums), moments);
  if (place < work->params->output_capacity)
    OUTPUT (GstPixelListBlob, place) = pxl_blob_finish (&sums, &shape,
        pxl_blob_angle (&shape), &work->params->rules, work->list_overflowed);
}
#else
#define CAN_FINISH 0
#define finish_blob(work, slot, output, place)
#endif

/* The rank of the blob in @slot, or if its area rules it out one that lies
 * beyond all others. */
PXL_INLINE uint4
rank_or_last (const Work *work, uint slot, uint n_slots)
{
  global const PxlBlobSums *blob = &work->sums[min (slot, n_slots - 1)];
  /* This is loaded whatever the area is, so as not to wait for that first. */
  uint4 rank = rank_of (blob, slot);

  return (slot < n_slots) &
          pxl_area_is_wanted (&work->params->rules, blob->area)
      ? rank
      : (uint4) (~0u);
}

/* A blob's place in the order is the count of ranks below its own. Comparing
 * all pairs needs no further launch, and for a few thousand blobs takes a GPU
 * less time than the host needs to sort them. Several items share each blob. */
PXL_INLINE void
sort_and_finish (const Work *work, uint n_slots, global uchar *output,
    local uint4 *tile, local uint *places)
{
  const uint lanes = PXL_ITEMS_PER_BLOB < SINGLE_GROUP_SIZE ? PXL_ITEMS_PER_BLOB
                                                            : SINGLE_GROUP_SIZE;
  const uint blobs = SINGLE_GROUP_SIZE / lanes;
  uint item = (uint) get_local_id (0);

  for (uint base = (uint) get_group_id (0) * blobs; base < n_slots;
       base += (uint) get_num_groups (0) * blobs) {
    uint4 own = rank_or_last (work, base + item / lanes, n_slots);
    uint4 other = rank_or_last (work, item, n_slots);
    uint n_below = 0;

    for (uint first = 0; first < n_slots; first += SINGLE_GROUP_SIZE) {
      barrier (CLK_LOCAL_MEM_FENCE);
      tile[item] = other;
      places[item] = 0;
      barrier (CLK_LOCAL_MEM_FENCE);
      /* The next tile is on its way while this one is compared. */
      other = rank_or_last (work, first + SINGLE_GROUP_SIZE + item, n_slots);
      PXL_UNROLL
      for (uint i = 0; i < blobs; i++)
        n_below += is_below (tile[i * lanes + item % lanes], own);
    }
    atomic_add (&places[item / lanes], n_below);
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item % lanes == 0 && own.w != ~0u)
      finish_blob (work, own.w, output, places[item / lanes]);
  }
}

/* If the blobs cannot be finished here but the cap allows for all of them,
 * every group copies some. Otherwise the first group selects them alone. */
KERNEL (SINGLE_GROUP_SIZE)
pick_blobs (BLOB_ARGUMENTS)
{
  local uint4 tile[SINGLE_GROUP_SIZE];
  local uint places[SINGLE_GROUP_SIZE];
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
    sort_and_finish (work, n_slots, output, tile, places);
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
    *header =
        (PxlHeader){ total, min (total, cap), work->measures.threshold, false };
}
