/* What the kernels that group points into blobs have in common. */
#include "work.cl"

#define NO_POINT UINT_MAX

/* OpenCL C 1.2 has no atomic load, and promises nothing of a plain one while
 * other groups write. */
PXL_INLINE uint
load_shared (global uint *word)
{
  return atomic_or (word, 0);
}

/* Points each node on the way at its grandparent, so that the long chains of a
 * spiral or a white frame are walked only once. */
PXL_INLINE uint
find_root (global uint *parents, uint node)
{
  uint parent = load_shared (&parents[node]);

  while (parent != node) {
    uint grandparent = load_shared (&parents[parent]);

    if (grandparent != parent)
      atomic_xchg (&parents[node], grandparent);
    node = parent;
    parent = grandparent;
  }
  return node;
}

/* A word of the frame: which of its pixels are in the list, and if there are
 * any the index of the first. */
typedef struct
{
  uint bits, first;
} Word;

/* The word at @position, or an empty one unless it @is_wanted and in the frame.
 * There is no branch, so that the loads for several words are in flight
 * together. The list must have a point. */
PXL_INLINE Word
find_word (const Work *work, uint position, bool is_wanted)
{
  bool exists = is_wanted & is_in_frame (work, position);
  uint first =
      min (*word_entry (work, exists ? position : 0), work->n_points - 1);
  uint bits = work->bits[first];

  exists &= share_a_word (POSITION (first), position);
  return (Word){ exists ? bits : 0, first };
}

/* The index of the point that has @bit of @word. */
PXL_INLINE uint
point_in_word (Word word, uint bit)
{
  return word.first + popcount (word.bits & ~(~0u << bit));
}

/* Gives @point a slot, for a blob whose first pixel is at @first. */
PXL_INLINE void
open_slot (const Work *work, uint point, uint first)
{
  uint slot = min (atomic_inc (work->n_slots), work->params->max_slots - 1);

  work->slots[point] = slot;
  work->sums[slot] = (PxlBlobSums){ .peak_index = point };
  work->keys[slot] = (PxlSortKey){ .first = first };
}

/* Whether @point is stronger than @other, or as strong and earlier. Only in a
 * list whose kernel failed can the indices have to decide. */
PXL_INLINE bool
outranks (const Work *work, uint point, uint other)
{
  uint own = pxl_measure (work->measures.strength, VALUE (point));
  uint others = pxl_measure (work->measures.strength, VALUE (other));

  if (own != others)
    return own > others;
  return upsample (POSITION (point), point) <
      upsample (POSITION (other), other);
}
