/* Writes a tile, one word for each item of a group, into the list. */

typedef struct
{
  uint bits[GROUP];
  /* The place of the word's first point among the tile's. */
  uint rank[GROUP];
  /* x | y << 16, as in a point. */
  uint origin[GROUP];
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
  uint item = (uint) get_local_id (0);

  tile->bits[item] = bits;
  tile->rank[item] = rank;
  tile->origin[item] = at.x | at.y << 16;
}

PXL_INLINE void
write_point (const PxlNumbers *numbers, const PxlView *view, global uchar *list,
    uint index, uint xy)
{
  global uint2 *points = (global uint2 *) (list + numbers->points_offset_bytes);

  if (index < numbers->room)
    points[index] =
        (uint2) (xy, (uint) pxl_value_at (view, xy & 0xffff, xy >> 16));
}

/* Puts the tile's @count points at @base. A barrier must follow put_word(). */
PXL_INLINE void
write_tile (const PxlNumbers *numbers, const PxlView *view,
    local const Tile *tile, uint count, uint base, global uchar *list)
{
  uint item = (uint) get_local_id (0);

  if (base >= numbers->room)
    return;
  if (count <= 2 * GROUP) {
    uint index = base + tile->rank[item];

    for (uint bits = tile->bits[item]; bits; bits &= bits - 1)
      write_point (numbers, view, list, index++,
          tile->origin[item] + pxl_lowest_bit (bits));
    return;
  }
  /* In a dense tile neighbouring items take neighbouring pixels, so that their
   * reads and writes coalesce. */
#pragma unroll 8
  for (uint step = 0; step < PXL_WORD_PIXELS; step++) {
    uint word = (step * GROUP + item) / PXL_WORD_PIXELS;
    uint bit = (step * GROUP + item) % PXL_WORD_PIXELS;
    uint bits = tile->bits[word];

    if (bits >> bit & 1)
      write_point (numbers, view, list,
          base + tile->rank[word] + popcount (bits & ~(~0u << bit)),
          tile->origin[word] + bit);
  }
}
