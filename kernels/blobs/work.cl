/* What all of the blob kernels work on. */
#include "../common/arguments.h"
#include "../common/blob.h"

#define BLOB_ARGUMENTS                                     \
  PxlBlobParams params, global const uchar *restrict list, \
      global uchar *restrict memory, global uchar *restrict output

/* A kernel takes as long as its slowest item, so loops over many points or blobs
 * load this many at a time. */
#define LOADS_IN_FLIGHT 4

/* The list, and the arrays in the working buffer. */
typedef struct
{
  const PxlBlobParams *params;
  /* Each is a position and a value. */
  global const uint2 *points;
  global const uint *noise;
  uint n_points;
  PxlMeasures measures;
  bool list_overflowed;

  /* For each word of the frame, the index of its first point. It is never
   * cleared: an entry counts only if that point does lie in that word. */
  global uint *words;
  /* For each point, the bits of its word from its own on. */
  global uint *bits;
  /* The union-find forest. A run's parent lies earlier in the frame, so a
   * blob's root is the run that has its first pixel. With split=true a
   * point's parent is a stronger one, and a root is a peak. */
  global uint *parents;
  /* A run that touches no earlier one may turn out to be a root, and gets a
   * slot in @sums and @keys. Slots that no root has keep an area of 0. With
   * split=true every point is given its blob's slot. */
  global uint *slots, *n_slots;
  global PxlBlobSums *sums;
  global PxlSortKey *keys;
  /* Only for split.cl: each peak's link, and a forest of peaks in which each
   * blob is a tree. */
  global ulong *links;
  global uint *owners;
} Work;

#define POSITION(i) (work->points[i].x)
#define VALUE(i) ((int) work->points[i].y)
#define NOISE(i) (work->params->rules.has_noise ? work->noise[i] : 0)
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
  work.noise = (global const uint *) (list + params->noise_offset_bytes);
  work.measures = pxl_measures_for (&params->rules, header->threshold);
  work.list_overflowed = header->total > header->stored;
  work.words = (global uint *) (memory + params->words_offset_bytes);
  work.bits = (global uint *) (memory + params->bits_offset_bytes);
  work.parents = (global uint *) (memory + params->parents_offset_bytes);
  work.slots = (global uint *) (memory + params->slots_offset_bytes);
  work.n_slots = (global uint *) memory;
  work.sums = (global PxlBlobSums *) (memory + params->sums_offset_bytes);
  work.keys = (global PxlSortKey *) (memory + params->keys_offset_bytes);
  work.links = (global ulong *) (memory + params->links_offset_bytes);
  work.owners = (global uint *) (memory + params->owners_offset_bytes);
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

/* Whether the list may have @position after @before within a word. */
PXL_INLINE bool
follows_in_word (uint position, uint before)
{
  return (position > before) & share_a_word (position, before);
}

/* The position of the point before @i, or for the first point its own. */
#define POSITION_BEFORE(i) POSITION (max (i, 1u) - 1)

PXL_INLINE bool
continues_run (const Work *work, uint i)
{
  return follows_in_word (POSITION (i), POSITION_BEFORE (i)) &
      (POSITION (i) == POSITION_BEFORE (i) + 1);
}

/* The bits of the run that has point @i, from that point's own on. */
PXL_INLINE uint
rest_of_run (const Work *work, uint i)
{
  uint bits = work->bits[i];

  return bits & ~(bits + (bits & -bits));
}
