/* The frame as every kernel sees it.
 *
 * The host defines GROUP_SIZE (the items in a work-group), PLANAR, and the
 * fields of PxlRule: PACKING, SAMPLE_BYTES, STEP_BYTES, BIG_ENDIAN_SAMPLES,
 * READS_Q8_PLANE, OFFSET_0 to OFFSET_2, REDUCE, DIFFERENCE, SMOOTH and PLAIN. */
#include "arguments.h"
#include "noise.h"

/* The first arguments of every kernel. */
#define FRAME_ARGUMENTS                                       \
  PxlKernelParams params, global const uchar *restrict frame, \
      global const uchar *restrict reference,                 \
      global const uint *restrict mask, global PxlState *state

#define FRAME_VIEW make_view (&params, frame, reference)

PXL_INLINE PxlImage
make_image (const PxlBufferImage *placement, global const uchar *buffer)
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
make_view (const PxlKernelParams *params, global const uchar *frame,
    global const uchar *reference)
{
  PxlView view;

  view.rule.layout.packing = (PxlPacking) PACKING;
  view.rule.layout.sample_bytes = SAMPLE_BYTES;
  view.rule.layout.step_bytes = STEP_BYTES;
  view.rule.layout.big_endian = BIG_ENDIAN_SAMPLES;
  view.rule.layout.shift = SAMPLE_BYTES == 1 ? 0 : params->shift;
  view.rule.layout.max = SAMPLE_BYTES == 1 ? 255 : params->max;
  view.rule.layout.is_q8 = READS_Q8_PLANE;
  view.rule.offset_bytes[0] = OFFSET_0;
  view.rule.offset_bytes[1] = OFFSET_1;
  view.rule.offset_bytes[2] = OFFSET_2;
  view.rule.reduce = (PxlReduce) REDUCE;
  view.rule.difference = (PxlDifference) DIFFERENCE;
  view.frame = make_image (&params->frame, frame);
  view.reference = make_image (&params->reference, reference);
  return view;
}

/* The first pixel of the bitmap's word @index. An index past the end counts as
 * the last word, so that the position is always within the frame. */
PXL_INLINE uint2
word_origin (const PxlKernelParams *params, uint index)
{
  uint word = min (index, params->n_words - 1);
  uint row = (uint) (word * params->row_reciprocal >> PXL_RECIPROCAL_BITS);
  uint column = word - row * params->region.row_words;

  return (uint2) ((params->region.first_word + column) * PXL_WORD_PIXELS,
      params->region.top + row);
}

PXL_INLINE int
threshold_in_use (const PxlKernelParams *params, global const PxlState *state)
{
  return params->automatic ? state->threshold : params->threshold;
}

PXL_INLINE uint
strength_at (const PxlKernelParams *params, const PxlView *view, uint x, uint y)
{
  return pxl_strength (
      &view->rule, (PxlCompare) params->compare, pxl_value_at (view, x, y));
}

/* Only for the Q8 plane, with auto-threshold=noise. */
PXL_INLINE global const uint *
noise_address (
    const PxlKernelParams *params, const PxlView *view, uint x, uint y)
{
  return (global const uint *) pxl_address (
             &view->rule, &view->frame, 0, x, y) +
      params->noise_plane_offset;
}

/* @noise is only read with auto-threshold=noise. */
PXL_INLINE uint
passes_q8_test (
    const PxlKernelParams *params, int threshold, int value, uint noise)
{
  PxlCompare compare = (PxlCompare) params->compare;
  PxlRange range = pxl_range (compare, threshold, params->threshold_high);

  if (params->noise_plane_offset)
    return pxl_passes_noise_test (compare, value,
        pxl_noise_threshold (params->noise_sigma, threshold, noise));
  return pxl_in_range (range, value) ^ (range.invert & 1);
}
