/* Writes a tile's points into the list. A tile is one word of the bitmap for
 * each item of a work-group. The points of a word always lie together in the
 * list, from left to right, and blobs.cl relies on that. */
#include "frame.cl"

/* More loads would speed up dense tiles, but they take registers, and then
 * fewer groups run at once. */
#define LOADS_IN_FLIGHT 4

/* Each word of a tile is a vector, so that one load fetches all its parts: the
 * bits, the number of the tile's points before it, and the position of its
 * first pixel as x | y << 16. */
#define BITS x
#define RANK y
#define ORIGIN z

typedef struct
{
  uint4 words[GROUP_SIZE];
} Tile;

PXL_INLINE void
write_header (const PxlKernelParams *params, global uchar *list, uint total,
    int threshold)
{
  global PxlHeader *header = (global PxlHeader *) list;

  header->total = total;
  header->stored = min (total, params->cap);
  header->threshold = threshold;
}

PXL_INLINE void
put_word (local Tile *tile, uint bits, uint rank, uint2 at)
{
  tile->words[get_local_id (0)] = (uint4) (bits, rank, at.x | at.y << 16, 0);
}

PXL_INLINE uint2
make_point (const PxlView *view, uint xy)
{
  return (uint2) (xy, (uint) pxl_value_at (view, xy & 0xffff, xy >> 16));
}

PXL_INLINE void
store_point (const PxlKernelParams *params, const PxlView *view,
    global uchar *list, uint place, uint2 point)
{
  ((global uint2 *) (list + params->points_offset_bytes))[place] = point;
  if (HAS_NOISE (params))
    ((global uint *) (list + params->list_noise_offset_bytes))[place] =
        *noise_address (params, view, point.x & 0xffff, point.x >> 16);
}

/* Writes the tile's @count points from index @base on. The group must pass a
 * barrier between put_word() and this. */
PXL_INLINE void
write_tile (const PxlKernelParams *params, const PxlView *view,
    local const Tile *tile, uint count, uint base, global uchar *list)
{
  uint item = (uint) get_local_id (0);

  if (base >= params->capacity)
    return;
  if (count <= 2 * GROUP_SIZE) {
    uint4 word = tile->words[item];

    for (word.RANK += base; word.BITS && word.RANK < params->capacity;
         word.BITS &= word.BITS - 1)
      store_point (params, view, list, word.RANK++,
          make_point (view, word.ORIGIN + pxl_lowest_bit (word.BITS)));
    return;
  }
  /* In a dense tile neighbouring items take neighbouring pixels, so that their
   * reads and writes coalesce. A pixel that is not selected reads its word's
   * first instead: without a branch, a batch of loads is in flight at once. */
  for (uint first = 0; first < PXL_WORD_PIXELS; first += LOADS_IN_FLIGHT) {
    uint2 found[LOADS_IN_FLIGHT];
    uint places[LOADS_IN_FLIGHT];

    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++) {
      uint pixel = (first + i) * GROUP_SIZE + item,
           bit = pixel % PXL_WORD_PIXELS;
      uint4 word = tile->words[pixel / PXL_WORD_PIXELS];
      bool selected = word.BITS & 1u << bit;

      found[i] = make_point (view, word.ORIGIN + (selected ? bit : 0));
      places[i] = selected
          ? base + word.RANK + popcount (word.BITS & ~(~0u << bit))
          : UINT_MAX;
    }
    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
      if (places[i] < params->capacity)
        store_point (params, view, list, places[i], found[i]);
  }
}
