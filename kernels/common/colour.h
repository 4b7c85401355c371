/* The colour gate's test of a pixel's hue and saturation, for the CPU and for
 * OpenCL. It multiplies where HSV divides, so it is exact. */
#ifndef PXL_COLOUR_H
#define PXL_COLOUR_H

#include "predicate.h"

/* Hues are in minutes of arc. Times a 16-bit sample, they stay below 1 <<
 * 31. */
#define PXL_HUE_DEGREE 60

/* Where the samples of R, G or B lie in their plane. */
typedef struct
{
  guint32 plane, offset_bytes, stride_bytes;
} PxlColourSamples;

typedef struct
{
  PxlColourSamples samples[3];
  /* On a device, where the plane of each of those starts in its buffer. */
  guint32 plane_offset_bytes[3];
  PxlLayout layout;
  gint32 hue_min, hue_max, saturation_min;
} PxlGate;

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

/* From pixel (0, 0) of the plane of component @c to its sample of (x, y). */
PXL_INLINE guint32
pxl_colour_offset_bytes (const PxlGate *gate, guint32 c, guint32 x, guint32 y)
{
  return gate->samples[c].offset_bytes + y * gate->samples[c].stride_bytes +
      x * gate->layout.step_bytes;
}

/* @planes has pixel (0, 0) of the plane of each of the gate's samples. */
PXL_INLINE guint32
pxl_gate_passes_at (const PxlGate *gate, PXL_GLOBAL const guint8 *const *planes,
    guint32 x, guint32 y)
{
  gint32 found[3];

  PXL_UNROLL
  for (guint32 c = 0; c < 3; c++)
    found[c] = pxl_read_sample (
        &gate->layout, planes[c] + pxl_colour_offset_bytes (gate, c, x, y));
  return pxl_gate_passes_rgb (gate, found[0], found[1], found[2]);
}

#endif
