/* The frame as every kernel sees it, and the selection of one word of pixels.
 *
 * Build constants: GROUP (the work-group size), PLANAR, and the fields of
 * PxlRule: PACKING, SAMPLE_BYTES, STEP_BYTES, BIG_ENDIAN_SAMPLES, OFFSET_0 to
 * OFFSET_2, REDUCE and DIFFERENCE. */

#define KERNEL(items) \
  kernel __attribute__ ((reqd_work_group_size (items, 1, 1))) void

/* The first arguments of every kernel. */
#define FRAME_ARGUMENTS                                   \
  PxlNumbers numbers, global const uchar *restrict frame, \
      global const uchar *restrict reference,             \
      global const uint *restrict mask, global PxlState *state

#define FRAME_VIEW make_view (&numbers, frame, reference)

/* 16 pixels are STEP_BYTES loads of 16 bytes from each plane. */
#define BATCH 16
#define PLANES (PLANAR ? 3 : 1)

typedef struct
{
  uint part[PLANES][4 * STEP_BYTES];
} Batch;

PXL_INLINE PxlImage
make_image (const PxlPlacement *placement, global const uchar *buffer)
{
  PxlImage image;

  PXL_UNROLL
  for (uint c = 0; c < 3; c++) {
    image.origin[c] = buffer + placement->offset_bytes[PLANAR ? c : 0];
    image.stride_bytes[c] = placement->stride_bytes[PLANAR ? c : 0];
  }
  return image;
}

PXL_INLINE PxlView
make_view (const PxlNumbers *numbers, global const uchar *frame,
    global const uchar *reference)
{
  PxlView view;

  view.rule.layout.packing = (PxlPacking) PACKING;
  view.rule.layout.sample_bytes = SAMPLE_BYTES;
  view.rule.layout.step_bytes = STEP_BYTES;
  view.rule.layout.big_endian = BIG_ENDIAN_SAMPLES;
  view.rule.layout.shift = SAMPLE_BYTES == 1 ? 0 : numbers->shift;
  view.rule.layout.max = SAMPLE_BYTES == 1 ? 255 : numbers->max;
  view.rule.offset_bytes[0] = OFFSET_0;
  view.rule.offset_bytes[1] = OFFSET_1;
  view.rule.offset_bytes[2] = OFFSET_2;
  view.rule.reduce = (PxlReduce) REDUCE;
  view.rule.difference = (PxlDifference) DIFFERENCE;
  view.frame = make_image (&numbers->frame, frame);
  view.reference = make_image (&numbers->reference, reference);
  return view;
}

/* The first pixel of the region's word @index. */
PXL_INLINE uint2
word_origin (const PxlNumbers *numbers, uint index)
{
  uint row = index / numbers->region.row_words;
  uint column = index - row * numbers->region.row_words;

  return (uint2) ((numbers->region.first_word + column) * PXL_WORD_PIXELS,
      numbers->region.top + row);
}

PXL_INLINE int
threshold_in_use (const PxlNumbers *numbers, global const PxlState *state)
{
  return numbers->automatic ? state->threshold : numbers->threshold;
}

PXL_INLINE uint
strength_at (const PxlNumbers *numbers, const PxlView *view, uint x, uint y)
{
  return pxl_strength (
      &view->rule, (PxlCompare) numbers->compare, pxl_value_at (view, x, y));
}

PXL_INLINE bool
is_aligned (const PxlRule *rule, const PxlImage *image, uint2 at)
{
  size_t addresses = 0;

  PXL_UNROLL
  for (uint p = 0; p < PLANES; p++)
    addresses |= (size_t) pxl_address (rule, image, p, at.x, at.y);
  return addresses % 16 == 0;
}

PXL_INLINE void
load_batch (
    const PxlRule *rule, const PxlImage *image, uint x, uint y, Batch *batch)
{
  PXL_UNROLL
  for (uint p = 0; p < PLANES; p++) {
    global const uint4 *from =
        (global const uint4 *) pxl_address (rule, image, p, x, y);

    PXL_UNROLL
    for (uint i = 0; i < STEP_BYTES; i++) {
      uint4 loaded = from[i];

      batch->part[p][4 * i] = loaded.x;
      batch->part[p][4 * i + 1] = loaded.y;
      batch->part[p][4 * i + 2] = loaded.z;
      batch->part[p][4 * i + 3] = loaded.w;
    }
  }
}

/* Once unrolled, every index is a constant and the batch stays in registers. */
PXL_INLINE void
unpack (const PxlRule *rule, const Batch *batch, uint pixel, int *components)
{
  PXL_UNROLL
  for (uint c = 0; c < 3; c++) {
    uint byte = pixel * STEP_BYTES + rule->offset_bytes[c];

    components[c] = pxl_decode (
        &rule->layout, batch->part[PLANAR ? c : 0][byte / 4] >> byte % 4 * 8);
  }
}

PXL_INLINE uint
test_with_wide_loads (const PxlView *view, PxlRange range, uint2 at)
{
  uint bits = 0;

  PXL_UNROLL
  for (uint first = 0; first < PXL_WORD_PIXELS; first += BATCH) {
    Batch frame, reference;

    load_batch (&view->rule, &view->frame, at.x + first, at.y, &frame);
    if (DIFFERENCE != PXL_DIFFERENCE_NONE)
      load_batch (
          &view->rule, &view->reference, at.x + first, at.y, &reference);
    PXL_UNROLL
    for (uint i = 0; i < BATCH; i++) {
      int now[3], then[3] = { 0, 0, 0 };

      unpack (&view->rule, &frame, i, now);
      if (DIFFERENCE != PXL_DIFFERENCE_NONE)
        unpack (&view->rule, &reference, i, then);
      if (pxl_in_range (range, pxl_value (&view->rule, now, then)))
        bits |= 1u << (first + i);
    }
  }
  return bits;
}

PXL_INLINE uint
read_bit_mask (const PxlView *view, uint2 at, uint pixels)
{
  global const uchar *from =
      pxl_address (&view->rule, &view->frame, 0, at.x / 8, at.y);
  uint bytes = 0;

  if (pixels == PXL_WORD_PIXELS && (size_t) from % 4 == 0)
    bytes = *(global const uint *) from;
  else
    for (uint i = 0; 8 * i < pixels; i++)
      bytes |= (uint) from[i] << 8 * i;
  return pxl_word_from_bits (view->rule.layout.packing, bytes);
}

/* The selected pixels of the word at @at. Reads nothing past the region. */
PXL_INLINE uint
select_word (const PxlNumbers *numbers, const PxlView *view,
    global const uint *mask, int threshold, uint2 at)
{
  uint open = pxl_open_bits (&numbers->region, mask, at.x, at.y);
  uint pixels = min (numbers->region.right - at.x, PXL_WORD_PIXELS);
  PxlRange range = pxl_range (
      (PxlCompare) numbers->compare, threshold, numbers->threshold_high);
  uint bits = 0;

  if (PACKING != PXL_PACKING_SAMPLES)
    return read_bit_mask (view, at, pixels) & open;

  if (pixels == PXL_WORD_PIXELS && is_aligned (&view->rule, &view->frame, at) &&
      (view->rule.difference == PXL_DIFFERENCE_NONE ||
          is_aligned (&view->rule, &view->reference, at)))
    bits = test_with_wide_loads (view, range, at);
  else
    for (uint i = 0; i < pixels; i++)
      bits |= pxl_in_range (range, pxl_value_at (view, at.x + i, at.y)) << i;
  return (bits ^ range.invert) & open;
}
