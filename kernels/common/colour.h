/* The colour gate's test of a pixel's hue and saturation, for the CPU and for
 * OpenCL. It multiplies where HSV divides, so it is exact. */
#ifndef PXL_COLOUR_H
#define PXL_COLOUR_H

#include "predicate.h"

/* Hues are in minutes of arc. Times a 16-bit sample, they stay below 1 <<
 * 31. */
#define PXL_HUE_DEGREE 60
#define PXL_MATRIX_BITS 12

/* Where the samples of R, G or B, or of Y, U or V, lie in their plane. Pixel
 * (x, y) has the one in column (x + @x_phase) >> @x_shift, and likewise for
 * rows. */
typedef struct
{
  /* Of the sample of pixel (0, 0), from that pixel's place in the plane. */
  gint32 offset_bytes;
  guint32 plane, stride_bytes, step_bytes;
  guint32 x_shift, y_shift, x_phase, y_phase;
} PxlColourSamples;

/* From YUV to RGB of the same depth, in 1 / 2^PXL_MATRIX_BITS. */
typedef struct
{
  gint32 black, grey;
  gint32 luma, red_v, green_u, green_v, blue_u;
} PxlColourMatrix;

typedef struct
{
  PxlColourSamples samples[3];
  /* On a device, where the plane of each of those starts in its buffer. */
  guint32 plane_offset_bytes[3];
  PxlLayout layout;
  guint32 is_yuv;
  PxlColourMatrix matrix;
  gint32 hue_min, hue_max, saturation_min;
} PxlGate;

PXL_INLINE gint32
pxl_rgb_sample (gint32 product, gint32 max)
{
  return pxl_clamp (
      (product + (1 << PXL_MATRIX_BITS) / 2) >> PXL_MATRIX_BITS, 0, max);
}

PXL_INLINE guint32
pxl_gate_passes_rgb (const PxlGate *gate, gint32 red, gint32 green, gint32 blue)
{
  gint32 most = pxl_reduce (PXL_REDUCE_MAX, red, green, blue);
  gint32 chroma = most - pxl_reduce (PXL_REDUCE_MIN, red, green, blue);
  /* The hue in sixths of the circle, times the chroma. */
  gint32 sixths = most == red ? green - blue + (green < blue ? 6 * chroma : 0)
      : most == green         ? 2 * chroma + blue - red
                              : 4 * chroma + red - green;
  gint32 hue = sixths * 60 * PXL_HUE_DEGREE;
  gint32 n_limits_met =
      (hue >= gate->hue_min * chroma) + (hue <= gate->hue_max * chroma);

  /* In a range that wraps around, one limit is enough. */
  return (chroma > 0) & (255 * chroma >= gate->saturation_min * most) &
      (n_limits_met > (gate->hue_min <= gate->hue_max));
}

PXL_INLINE guint32
pxl_gate_passes_yuv (const PxlGate *gate, gint32 y, gint32 u, gint32 v)
{
  const PxlColourMatrix *matrix = &gate->matrix;
  gint32 luma = matrix->luma * (y - matrix->black),
         max = (gint32) gate->layout.max;

  u -= matrix->grey;
  v -= matrix->grey;
  return pxl_gate_passes_rgb (gate,
      pxl_rgb_sample (luma + matrix->red_v * v, max),
      pxl_rgb_sample (luma - matrix->green_u * u - matrix->green_v * v, max),
      pxl_rgb_sample (luma + matrix->blue_u * u, max));
}

/* From pixel (0, 0) of the samples' plane to the sample of (x, y). */
PXL_INLINE gint32
pxl_colour_offset_bytes (const PxlColourSamples *samples, guint32 x, guint32 y)
{
  return samples->offset_bytes +
      (gint32) (((y + samples->y_phase) >> samples->y_shift) *
              samples->stride_bytes +
          ((x + samples->x_phase) >> samples->x_shift) * samples->step_bytes);
}

/* @planes has pixel (0, 0) of the plane of each of the gate's samples. */
PXL_INLINE guint32
pxl_gate_passes_at (const PxlGate *gate, PXL_GLOBAL const guint8 *const *planes,
    guint32 x, guint32 y)
{
  gint32 found[3];

  PXL_UNROLL
  for (guint32 c = 0; c < 3; c++) {
    PXL_GLOBAL const guint8 *at =
        planes[c] + pxl_colour_offset_bytes (&gate->samples[c], x, y);
    guint32 high = gate->layout.sample_bytes == 2 ? at[1] : 0;

    found[c] = pxl_decode (&gate->layout, at[0] | high << 8);
  }
  return gate->is_yuv
      ? pxl_gate_passes_yuv (gate, found[0], found[1], found[2])
      : pxl_gate_passes_rgb (gate, found[0], found[1], found[2]);
}

#endif
