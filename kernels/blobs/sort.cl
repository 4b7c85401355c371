/* The order of the blobs, and how pick_blobs sorts and finishes them if they are
 * few enough. */
#include "../common/blob-filter.h"
#include "work.cl"

/* A blob's rank is a number of 96 bits, which is lower for a larger sum and
 * then for an earlier first pixel. It is x, y and z of a vector, most
 * significant first, and w is the blob's slot. */
#define RANK_BYTES 12

/* As a vector, a key takes one load. Devices are little-endian. */
PXL_INLINE PxlSortKey
load_key (const Work *work, uint slot)
{
  uint4 words = ((global const uint4 *) work->keys)[slot];

  return (PxlSortKey){ upsample (words.y, words.x), words.z, words.w };
}

PXL_INLINE uint4
rank_of (PxlSortKey key, uint slot)
{
  return (uint4) (~(uint) (key.sum >> 32), ~(uint) key.sum, key.first, slot);
}

PXL_INLINE bool
is_below (uint4 a, uint4 b)
{
  ulong first = upsample (a.x, a.y), second = upsample (b.x, b.y);

  return (first < second) | ((first == second) & (a.z < b.z));
}

PXL_INLINE PxlBlobSums
load_sums (const Work *work, uint slot)
{
  PxlBlobSums blob = work->sums[slot];
  PxlSortKey key = load_key (work, slot);
  uint peak = min (blob.peak_index, work->params->list_capacity - 1);

  blob.sum = key.sum;
  blob.first = key.first;
  blob.area = key.area;
  blob.peak = VALUE (peak);
  blob.peak_noise = NOISE (peak);
  return blob;
}

#define OUTPUT(type, index) \
  ((global type *) (output + work->params->output_offset_bytes))[index]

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
    pxl_blob_finish (&sums, &shape, pxl_blob_angle (&shape),
        &work->params->rules, work->list_overflowed, &OUTPUT (PxlBlob, place));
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
  PxlSortKey key = load_key (work, min (slot, n_slots - 1));

  return (slot < n_slots) & pxl_area_is_wanted (&work->params->rules, key.area)
      ? rank_of (key, slot)
      : (uint4) (~0u);
}

/* A group places this many blobs at a time. It works in teams: each item holds
 * its team's few blobs in registers, and compares them with its own share of all
 * the others, so that one load serves several comparisons. */
#define BLOBS_PER_GROUP \
  ((SINGLE_GROUP_SIZE + PXL_ITEMS_PER_BLOB - 1) / PXL_ITEMS_PER_BLOB)
#define BLOBS_PER_TEAM (BLOBS_PER_GROUP < 4 ? BLOBS_PER_GROUP : 4)
#define N_TEAMS (BLOBS_PER_GROUP / BLOBS_PER_TEAM)
#define TEAM_SIZE (SINGLE_GROUP_SIZE / N_TEAMS)

/* Adds this item's share to the @places of the group's blobs, which are those in
 * the slots from @base on. */
PXL_INLINE void
count_ranks_below (
    const Work *work, uint base, uint n_slots, local uint *places)
{
  uint item = (uint) get_local_id (0), team = item % N_TEAMS;
  uint4 own[BLOBS_PER_TEAM];
  uint n_below[BLOBS_PER_TEAM];

  PXL_UNROLL
  for (uint i = 0; i < BLOBS_PER_TEAM; i++) {
    own[i] = rank_or_last (work, base + i * N_TEAMS + team, n_slots);
    n_below[i] = 0;
  }
  for (uint first = item / N_TEAMS; first < n_slots;
       first += LOADS_IN_FLIGHT * TEAM_SIZE) {
    PXL_UNROLL
    for (uint load = 0; load < LOADS_IN_FLIGHT; load++) {
      uint4 other = rank_or_last (work, first + load * TEAM_SIZE, n_slots);

      PXL_UNROLL
      for (uint i = 0; i < BLOBS_PER_TEAM; i++)
        n_below[i] += is_below (other, own[i]);
    }
  }
  PXL_UNROLL
  for (uint i = 0; i < BLOBS_PER_TEAM; i++)
    atomic_add (&places[i * N_TEAMS + team], n_below[i]);
}

/* A blob's place in the order is the count of ranks below its own. Comparing
 * all pairs needs no further launch, and for a few thousand blobs takes a GPU
 * less time than the host needs to sort them. @places has room for
 * BLOBS_PER_GROUP. */
PXL_INLINE void
sort_and_finish (
    const Work *work, uint n_slots, global uchar *output, local uint *places)
{
  uint item = (uint) get_local_id (0);

  for (uint base = (uint) get_group_id (0) * BLOBS_PER_GROUP; base < n_slots;
       base += (uint) get_num_groups (0) * BLOBS_PER_GROUP) {
    if (item < BLOBS_PER_GROUP)
      places[item] = 0;
    barrier (CLK_LOCAL_MEM_FENCE);
    count_ranks_below (work, base, n_slots, places);
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item < BLOBS_PER_GROUP &&
        rank_or_last (work, base + item, n_slots).w != ~0u)
      finish_blob (work, base + item, output, places[item]);
  }
}
