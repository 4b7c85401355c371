/* Tests a batch of 16 neighbouring pixels, which is half a word of the bitmap.
 *
 * A batch is STEP_BYTES loads of 16 bytes from each plane, and neighbouring
 * items take neighbouring batches. With a whole word for each item, the loads
 * of a group would lie too far apart to coalesce. */
#include "frame.cl"

#define BATCH 16
#define PLANES (PLANAR ? 3 : 1)

/* Two short cuts pay only on a GPU. On other devices they would make the kernels
 * and their builds several times slower. PART is the pixels of a batch that are
 * tested or skipped together. */
#ifdef IS_GPU
#define PART 4
#define LOADS_WHOLE_SLABS 1
#else
#define PART BATCH
#define LOADS_WHOLE_SLABS 0
#endif

typedef struct
{
  uint part[PLANES][4 * STEP_BYTES];
} Batch;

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

/* No value exceeds the bitwise OR of the components of the @n pixels from
 * @first on. That takes a tenth of the work of computing the values, and lets
 * unlit pixels be skipped. */
PXL_INLINE bool
is_unlit (const PxlRule *rule, const Batch *batch, uint first, uint n, int low)
{
  uint all = 0;

  /* The loop covers the whole batch, since NVIDIA's compiler unrolls it before
   * it knows the arguments. If it stayed a loop, the batch and the whole view
   * would move from registers to memory. */
  PXL_UNROLL
  for (uint i = 0; i < 3 * BATCH; i++) {
    uint byte = i / 3 * STEP_BYTES + rule->offset_bytes[i % 3];

    if (i / 3 - first < n)
      all |= batch->part[PLANAR ? i % 3 : 0][byte / 4] &
          (SAMPLE_BYTES == 1 ? 0xffu : 0xffffu) << byte % 4 * 8;
  }
  all |= all >> 16;
  return DIFFERENCE == PXL_DIFFERENCE_NONE &&
      pxl_decode (&rule->layout, SAMPLE_BYTES == 1 ? all | all >> 8 : all) <
      low;
}

/* The items of a GPU run in step, so all wait for one that has a lit pixel. It
 * tests only that pixel's part of the batch. */
PXL_INLINE uint
test_batch (const PxlRule *rule, const Batch *frame, const Batch *reference,
    PxlRange range)
{
  uint bits = 0;

  if (is_unlit (rule, frame, 0, BATCH, range.low))
    return 0;
  PXL_UNROLL
  for (uint first = 0; first < BATCH; first += PART) {
    if (PART < BATCH && is_unlit (rule, frame, first, PART, range.low))
      continue;
    PXL_UNROLL
    for (uint i = 0; i < PART; i++) {
      int now[3], then[3] = { 0, 0, 0 };

      unpack (rule, frame, first + i, now);
      if (DIFFERENCE != PXL_DIFFERENCE_NONE)
        unpack (rule, reference, first + i, then);
      if (pxl_in_range (range, pxl_value (rule, now, then)))
        bits |= 1u << (first + i);
    }
  }
  return bits;
}

PXL_INLINE uint
test_with_wide_loads (const PxlView *view, PxlRange range, uint2 at)
{
  Batch frame, reference;

  load_batch (&view->rule, &view->frame, at.x, at.y, &frame);
  if (DIFFERENCE != PXL_DIFFERENCE_NONE)
    load_batch (&view->rule, &view->reference, at.x, at.y, &reference);
  return test_batch (&view->rule, &frame, &reference, range);
}

PXL_INLINE uint
read_bit_mask (const PxlView *view, uint2 at, uint pixels)
{
  global const uchar *from =
      pxl_address (&view->rule, &view->frame, 0, at.x / 8, at.y);

  return pxl_word_from_bits (view->rule.layout.packing,
      (pixels > 0 ? from[0] : 0u) | (pixels > 8 ? from[1] : 0u) << 8);
}

/* The Q8 plane is aligned, and has a value for each pixel of every word. */
PXL_INLINE uint
test_q8_values (
    const PxlKernelParams *params, const PxlView *view, int threshold, uint2 at)
{
  global const uchar *values =
      pxl_address (&view->rule, &view->frame, 0, at.x, at.y);
  uint bits = 0;

  PXL_UNROLL_ON_GPU
  for (uint first = 0; first < BATCH; first += 4) {
    int4 value = ((global const int4 *) values)[first / 4];
    uint4 noise = params->noise_plane_offset
        ? *(global const uint4 *) noise_address (
              params, view, at.x + first, at.y)
        : 0;

    bits |= (passes_q8_test (params, threshold, value.x, noise.x) |
                passes_q8_test (params, threshold, value.y, noise.y) << 1 |
                passes_q8_test (params, threshold, value.z, noise.z) << 2 |
                passes_q8_test (params, threshold, value.w, noise.w) << 3)
        << first;
  }
  return bits;
}

/* The selected pixels of the bitmap's batch @index. Of a frame it reads nothing
 * past the right edge of the region. */
PXL_INLINE ushort
select_batch (const PxlKernelParams *params, const PxlView *view,
    global const uint *mask, int threshold, uint index)
{
  uint2 word = word_origin (params, index / 2);
  uint2 at = (uint2) (word.x + index % 2 * BATCH, word.y);
  uint unmasked = pxl_unmasked_bits (&params->region, mask, word.x, word.y) >>
      (at.x - word.x);
  uint pixels = min (sub_sat (params->region.right, at.x), (uint) BATCH);
  PxlRange range = pxl_range (
      (PxlCompare) params->compare, threshold, params->threshold_high);
  uint bits = 0;

  if (PACKING != PXL_PACKING_SAMPLES)
    return (ushort) (read_bit_mask (view, at, pixels) & unmasked);
  if (READS_Q8_PLANE)
    return (ushort) (test_q8_values (params, view, threshold, at) & unmasked);

  if (pixels == BATCH && is_aligned (&view->rule, &view->frame, at) &&
      (view->rule.difference == PXL_DIFFERENCE_NONE ||
          is_aligned (&view->rule, &view->reference, at)))
    bits = test_with_wide_loads (view, range, at);
  else
#pragma unroll 1
    for (uint i = 0; i < pixels; i++)
      bits |= pxl_in_range (range, pxl_value_at (view, at.x + i, at.y)) << i;
  return (ushort) ((bits ^ range.invert) & unmasked);
}

/* Whether the region's pixels lie back to back from an aligned start, as those
 * of most frames do, and two batches of them fit in an item's registers. */
PXL_INLINE bool
is_one_long_row (const PxlKernelParams *params, const PxlView *view)
{
  const PxlRegion *region = &params->region;
  bool suits_rule = (PACKING == PXL_PACKING_SAMPLES) & !READS_Q8_PLANE &
      !PLANAR & (DIFFERENCE == PXL_DIFFERENCE_NONE) & (STEP_BYTES <= 4);

  return suits_rule && region->left == 0 &&
      region->right % PXL_WORD_PIXELS == 0 &&
      region->right * STEP_BYTES == view->frame.stride_bytes[0] &&
      region->mask_row_words == 0 &&
      is_aligned (&view->rule, &view->frame, (uint2) (0, region->top));
}

/* Each item of a group gets one word of the slab that has the group's index.
 * @batches has room for two for each item. This has a barrier. */
PXL_INLINE uint
select_slab (const PxlKernelParams *params, const PxlView *view,
    global const uint *mask, int threshold, local ushort *batches)
{
  uint item = (uint) get_local_id (0),
       first = 2 * GROUP_SIZE * (uint) get_group_id (0);

  if (LOADS_WHOLE_SLABS && is_one_long_row (params, view) &&
      first + 2 * GROUP_SIZE <= 2 * params->n_words) {
    PxlRange range = pxl_range (
        (PxlCompare) params->compare, threshold, params->threshold_high);
    Batch loaded[2];

    /* No position has to be worked out, and all loads are in flight at once. */
    PXL_UNROLL
    for (uint i = 0; i < 2; i++)
      load_batch (&view->rule, &view->frame,
          (first + i * GROUP_SIZE + item) * BATCH, params->region.top,
          &loaded[i]);
    PXL_UNROLL
    for (uint i = 0; i < 2; i++)
      batches[i * GROUP_SIZE + item] =
          (ushort) (test_batch (&view->rule, &loaded[i], &loaded[i], range) ^
              range.invert);
  } else {
#pragma unroll 1
    for (uint i = item; i < 2 * GROUP_SIZE; i += GROUP_SIZE)
      batches[i] = first + i < 2 * params->n_words
          ? select_batch (params, view, mask, threshold, first + i)
          : 0;
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  return batches[2 * item] | (uint) batches[2 * item + 1] << BATCH;
}
