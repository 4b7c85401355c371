/* Writes a tile, one word for each item of a group, into the list. */

/* More would speed up dense tiles, but their registers keep groups off the GPU.
 */
#define LOADS_IN_FLIGHT 4

/* A word's parts, in a vector so that one load fetches them: its pixels, the
 * place of its first point among the tile's, and x | y << 16 as in a point. */
#define BITS x
#define RANK y
#define ORIGIN z

typedef struct
{
  uint4 words[GROUP];
} Tile;

PXL_INLINE void
write_header (
    const PxlNumbers *numbers, global uchar *list, uint total, int threshold)
{
  global PxlHeader *header = (global PxlHeader *) list;

  header->total = total;
  header->stored = min (total, numbers->cap);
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

/* Puts the tile's @count points at @base. A barrier must follow put_word(). */
PXL_INLINE void
write_tile (const PxlNumbers *numbers, const PxlView *view,
    local const Tile *tile, uint count, uint base, global uchar *list)
{
  global uint2 *points = (global uint2 *) (list + numbers->points_offset_bytes);
  uint item = (uint) get_local_id (0);

  if (base >= numbers->room)
    return;
  if (count <= 2 * GROUP) {
    uint4 word = tile->words[item];

    for (word.RANK += base; word.BITS && word.RANK < numbers->room;
         word.BITS &= word.BITS - 1)
      points[word.RANK++] =
          make_point (view, word.ORIGIN + pxl_lowest_bit (word.BITS));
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
      uint pixel = (first + i) * GROUP + item, bit = pixel % PXL_WORD_PIXELS;
      uint4 word = tile->words[pixel / PXL_WORD_PIXELS];
      bool selected = word.BITS & 1u << bit;

      found[i] = make_point (view, word.ORIGIN + (selected ? bit : 0));
      places[i] = selected
          ? base + word.RANK + popcount (word.BITS & ~(~0u << bit))
          : UINT_MAX;
    }
    PXL_UNROLL
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
      if (places[i] < numbers->room)
        points[places[i]] = found[i];
  }
}
