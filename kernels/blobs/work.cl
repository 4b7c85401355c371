/* What all of the blob kernels work on. */
#include "../common/arguments.h"
#include "../common/blob.h"

#define BLOB_ARGUMENTS                                     \
  PxlBlobParams params, global const uchar *restrict list, \
      global uchar *restrict memory, global uchar *restrict output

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
  /* For the first point of a word, the word's bits. */
  global uint *bits;
  /* The union-find forest. A run's parent lies earlier in the frame, so a
   * blob's root is the run that has its first pixel. With split=true a
   * point's parent is a stronger one, and a root is a peak. */
  global uint *parents;
  /* A run that touches no earlier one may turn out to be a root, and gets a
   * slot in @sums. Slots that no root has keep an area of 0. With
   * split=true every point is given its blob's slot. */
  global uint *slots, *n_slots;
  global PxlBlobSums *sums;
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
