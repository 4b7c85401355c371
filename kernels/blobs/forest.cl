/* What the kernels that group points into blobs have in common. */
#include "work.cl"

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

/* The first point of the word at @position, or a number past the list if the
 * word has none. @position is in the frame. */
PXL_INLINE uint
find_word (const Work *work, uint position)
{
  uint first = *word_entry (work, position);

  return first < work->n_points && share_a_word (POSITION (first), position)
      ? first
      : UINT_MAX;
}

/* Gives @point a slot, for a blob whose first pixel is at @first. */
PXL_INLINE void
open_slot (const Work *work, uint point, uint first)
{
  uint slot = min (atomic_inc (work->n_slots), work->params->max_slots - 1);

  work->slots[point] = slot;
  work->sums[slot] = (PxlBlobSums){ .first = first, .peak_index = point };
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
