/* From a YUV pixel to the RGB of the same depth, for the CPU and for
 * OpenCL. */
#ifndef PXL_YUV_H
#define PXL_YUV_H

#include "predicate.h"

#define PXL_MATRIX_BITS 12
/* The pixels of a row that one OpenCL item converts. */
#define PXL_YUV_ITEM_PIXELS 4u

/* In 1 / 2^PXL_MATRIX_BITS. */
typedef struct
{
  gint32 black, grey;
  gint32 luma, red_v, green_u, green_v, blue_u;
} PxlColourMatrix;

/* Where the samples of Y, U, V or alpha lie in their plane. The fields from
 * @x_shift on are those of PxlYuv for U and V. */
typedef struct
{
  /* Of the sample of pixel (0, 0), from that pixel's place in the plane. */
  gint32 offset_bytes;
  guint32 plane, stride_bytes, step_bytes;
  guint32 x_shift, y_shift, x_phase, y_phase, is_interlaced, n_rows;
} PxlYuvSamples;

typedef struct
{
  PxlYuvSamples samples[4];
  /* 4 with alpha, and else 3. */
  guint32 n_components;
  PxlLayout layout;
  PxlColourMatrix matrix;
  /* The rows from @top to before @bottom are converted. */
  guint32 width, top, bottom;
  /* The RGB has a plane for each component, one after another. */
  guint32 rgb_stride_bytes, rgb_plane_bytes;
  /* On a device, where the plane of each of @samples starts in its buffer. */
  guint32 plane_offset_bytes[4];
} PxlYuvConversion;

/* The row of samples that the frame's row @y uses. Interlaced rows of chroma
 * alternate between the two fields, as those of Y do. The last row of a frame
 * may then have none of its own, and takes its field's row before. */
PXL_INLINE guint32
pxl_yuv_sample_row (const PxlYuvSamples *samples, guint32 y)
{
  guint32 at = y + samples->y_phase;
  guint32 row = samples->is_interlaced
      ? (at >> (samples->y_shift + 1) << 1) + at % 2
      : at >> samples->y_shift;

  return row < samples->n_rows ? row : row - PXL_MIN (row, 2u);
}

/* From pixel (0, 0) of the samples' plane to the sample of (x, y). */
PXL_INLINE gint32
pxl_yuv_offset_bytes (const PxlYuvSamples *samples, guint32 x, guint32 y)
{
  return samples->offset_bytes +
      (gint32) (pxl_yuv_sample_row (samples, y) * samples->stride_bytes +
          ((x + samples->x_phase) >> samples->x_shift) * samples->step_bytes);
}

/* @plane is pixel (0, 0) of the plane of component @c. */
PXL_INLINE gint32
pxl_yuv_sample_at (const PxlYuvConversion *conversion, guint32 c,
    PXL_GLOBAL const guint8 *plane, guint32 x, guint32 y)
{
  return pxl_read_sample (&conversion->layout,
      plane + pxl_yuv_offset_bytes (&conversion->samples[c], x, y));
}

PXL_INLINE gint32
pxl_rgb_sample (gint32 product, gint32 max)
{
  return pxl_clamp (
      (product + (1 << PXL_MATRIX_BITS) / 2) >> PXL_MATRIX_BITS, 0, max);
}

/* Replaces the Y, U and V in @pixel by R, G and B from 0 to @max. */
PXL_INLINE void
pxl_yuv_to_rgb (const PxlColourMatrix *matrix, gint32 max, gint32 *pixel)
{
  gint32 luma = matrix->luma * (pixel[0] - matrix->black);
  gint32 u = pixel[1] - matrix->grey, v = pixel[2] - matrix->grey;

  pixel[0] = pxl_rgb_sample (luma + matrix->red_v * v, max);
  pixel[1] =
      pxl_rgb_sample (luma - matrix->green_u * u - matrix->green_v * v, max);
  pixel[2] = pxl_rgb_sample (luma + matrix->blue_u * u, max);
}

#endif
