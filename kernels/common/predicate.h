/* The one definition of a pixel's value and of the test that selects it, for
 * the CPU and for OpenCL:
 *
 *   components -> difference -> value -> range -> region and mask -> one bit */
#ifndef PXL_PREDICATE_H
#define PXL_PREDICATE_H

#include "types.h"

typedef enum
{
  PXL_PACKING_SAMPLES,
  PXL_PACKING_BITS_MSB,
  PXL_PACKING_BITS_LSB,
} PxlPacking;

/* How the components become one value. All but FIRST read three. */
typedef enum
{
  PXL_REDUCE_FIRST,
  PXL_REDUCE_MAX,
  PXL_REDUCE_MIN,
  PXL_REDUCE_LUMA,
  PXL_REDUCE_EXCESS,
} PxlReduce;

typedef enum
{
  PXL_DIFFERENCE_ABSOLUTE,
  PXL_DIFFERENCE_SIGNED,
  PXL_DIFFERENCE_NONE,
} PxlDifference;

typedef enum
{
  PXL_COMPARE_ABOVE,
  PXL_COMPARE_BELOW,
  PXL_COMPARE_INSIDE,
  PXL_COMPARE_OUTSIDE,
  /* No property has this value. It is for frames that are only learnt. */
  PXL_COMPARE_NOTHING,
} PxlCompare;

/* Smoothing and backgrounds work on fixed-point values with 8 binary places,
 * called Q8: they are in 1 / this of a code value. The stages after them read
 * the Q8 plane in place of the frame. Its samples are signed integers of 4
 * bytes, from -max to max. */
#define PXL_Q8_SCALE 256
#define PXL_Q8_BYTES 4u

/* How samples lie in a row. A frame's sample is (stored >> shift) & max. */
typedef struct
{
  PxlPacking packing;
  guint32 sample_bytes;
  guint32 step_bytes;
  guint32 big_endian;
  guint32 shift;
  guint32 max;
  /* They are Q8 values instead, from -max to max. */
  guint32 is_q8;
} PxlLayout;

/* How a pixel's bytes become its value. OpenCL programs are built for
 * one. */
typedef struct
{
  PxlLayout layout;
  /* Where each component that @reduce reads lies within its pixel. */
  guint32 offset_bytes[3];
  PxlReduce reduce;
  PxlDifference difference;
  /* The radius of the binomial filter that the values then go through, unless
   * they take the plain path with any filter. */
  guint32 smooth, is_plain;
} PxlRule;

/* For each component of a rule, pixel (0, 0) of the plane that holds it. */
typedef struct
{
  PXL_GLOBAL const guint8 *origin[3];
  guint32 stride_bytes[3];
} PxlImage;

/* All that is needed to get the value of any pixel. */
typedef struct
{
  PxlRule rule;
  PxlImage frame;
  PxlImage reference;
} PxlView;

/* The region of interest, with @right and @bottom excluded. Each row of its
 * bitmap has @row_words words, and starts at x = 32 * @first_word. */
typedef struct
{
  guint32 left, top, right, bottom;
  guint32 first_word;
  guint32 row_words;
  /* The words in a row of the mask, or 0 without one. */
  guint32 mask_row_words;
} PxlRegion;

/* Selects low..high, or everything else where @invert is all ones. */
typedef struct
{
  gint32 low, high;
  guint32 invert;
} PxlRange;

/* Points stronger than @strength stay, and the first @quota of those at it. */
typedef struct
{
  guint32 strength, quota;
} PxlCutOff;

/* Larger than every value, and small enough that adding to it cannot
 * overflow. */
#define PXL_BEYOND_VALUES (1 << 28)

PXL_INLINE gint32
pxl_clamp (gint32 value, gint32 low, gint32 high)
{
  gint32 raised = PXL_MAX (value, low);

  return PXL_MIN (raised, high);
}

PXL_INLINE guint32
pxl_is_q8 (const PxlRule *rule)
{
  return rule->layout.is_q8;
}

PXL_INLINE guint32
pxl_components (const PxlRule *rule)
{
  return rule->reduce == PXL_REDUCE_FIRST ? 1 : 3;
}

PXL_INLINE gint32
pxl_lowest_value (const PxlRule *rule)
{
  return rule->difference == PXL_DIFFERENCE_SIGNED || pxl_is_q8 (rule)
      ? -(gint32) rule->layout.max
      : 0;
}

/* @stored is the sample's bytes read as little-endian. */
PXL_INLINE gint32
pxl_decode (const PxlLayout *layout, guint32 stored)
{
  if (layout->big_endian)
    stored = (stored >> 8 & 0xff) | (stored & 0xff) << 8;
  return (gint32) (stored >> layout->shift & layout->max);
}

PXL_INLINE gint32
pxl_read_sample (const PxlLayout *layout, PXL_GLOBAL const guint8 *at)
{
  guint32 high = layout->sample_bytes == 2 ? at[1] : 0;

  return pxl_decode (layout, at[0] | high << 8);
}

PXL_INLINE gint32
pxl_reduce (PxlReduce reduce, gint32 a, gint32 b, gint32 c)
{
  gint32 larger = PXL_MAX (b, c), smaller = PXL_MIN (b, c);

  switch (reduce) {
    case PXL_REDUCE_MAX:
      return PXL_MAX (a, larger);
    case PXL_REDUCE_MIN:
      return PXL_MIN (a, smaller);
    case PXL_REDUCE_LUMA:
      /* The weights add up to 1 << 15, so 16-bit samples stay below 1 << 31. */
      return (9798 * a + 19235 * b + 3735 * c + 16384) >> 15;
    case PXL_REDUCE_EXCESS:
      return PXL_MAX (a, larger) - larger;
    default:
      return a;
  }
}

PXL_INLINE gint32
pxl_distance (gint32 a, gint32 b)
{
  return PXL_MAX (a, b) - PXL_MIN (a, b);
}

PXL_INLINE gint32
pxl_value (const PxlRule *rule, const gint32 *now, const gint32 *then)
{
  gint32 value;

  if (rule->difference == PXL_DIFFERENCE_ABSOLUTE)
    return pxl_reduce (rule->reduce, pxl_distance (now[0], then[0]),
        pxl_distance (now[1], then[1]), pxl_distance (now[2], then[2]));
  value = pxl_reduce (rule->reduce, now[0], now[1], now[2]);
  if (rule->difference == PXL_DIFFERENCE_SIGNED)
    value -= pxl_reduce (rule->reduce, then[0], then[1], then[2]);
  return value;
}

/* Where pixel (x, y) starts in the plane of @component. */
PXL_INLINE PXL_GLOBAL const guint8 *
pxl_address (const PxlRule *rule, const PxlImage *image, guint32 component,
    guint32 x, guint32 y)
{
  guint32 offset_bytes =
      y * image->stride_bytes[component] + x * rule->layout.step_bytes;

  return image->origin[component] + offset_bytes;
}

PXL_INLINE void
pxl_fetch (const PxlRule *rule, const PxlImage *image, guint32 x, guint32 y,
    gint32 *components)
{
  PXL_UNROLL
  for (guint32 c = 0; c < 3; c++) {
    if (c < pxl_components (rule))
      components[c] = pxl_read_sample (&rule->layout,
          pxl_address (rule, image, c, x, y) + rule->offset_bytes[c]);
  }
}

/* For a bit mask this is always 1, so ask only about pixels that are set. */
PXL_INLINE gint32
pxl_value_at (const PxlView *view, guint32 x, guint32 y)
{
  gint32 now[3] = { 0, 0, 0 }, then[3] = { 0, 0, 0 };

  if (view->rule.layout.packing != PXL_PACKING_SAMPLES)
    return 1;
  if (pxl_is_q8 (&view->rule))
    return *(PXL_GLOBAL const gint32 *) pxl_address (
        &view->rule, &view->frame, 0, x, y);
  pxl_fetch (&view->rule, &view->frame, x, y, now);
  if (view->rule.difference != PXL_DIFFERENCE_NONE)
    pxl_fetch (&view->rule, &view->reference, x, y, then);
  return pxl_value (&view->rule, now, then);
}

/* Four bytes of a bit mask, read as little-endian, to a word. */
PXL_INLINE guint32
pxl_word_from_bits (PxlPacking packing, guint32 bytes)
{
  if (packing == PXL_PACKING_BITS_MSB) {
    bytes = (bytes >> 4 & 0x0f0f0f0fu) | (bytes & 0x0f0f0f0fu) << 4;
    bytes = (bytes >> 2 & 0x33333333u) | (bytes & 0x33333333u) << 2;
    bytes = (bytes >> 1 & 0x55555555u) | (bytes & 0x55555555u) << 1;
  }
  return bytes;
}

PXL_INLINE PxlRange
pxl_range (PxlCompare compare, gint32 threshold, gint32 threshold_high)
{
  gint32 low =
      PXL_MAX (PXL_MIN (threshold, PXL_BEYOND_VALUES), -PXL_BEYOND_VALUES);
  PxlRange range = { low, PXL_MIN (threshold_high, PXL_BEYOND_VALUES),
    compare == PXL_COMPARE_OUTSIDE ? ~0u : 0u };

  if (compare == PXL_COMPARE_ABOVE) {
    range.low = low + 1;
    range.high = PXL_BEYOND_VALUES;
  } else if (compare == PXL_COMPARE_BELOW) {
    range.low = -PXL_BEYOND_VALUES;
    range.high = low - 1;
  }
  /* An empty range becomes one that no value reaches, so low <= high holds. */
  if (range.low > range.high || compare == PXL_COMPARE_NOTHING)
    range.low = range.high = PXL_BEYOND_VALUES;
  return range;
}

/* Ignores @range.invert, which the caller applies to a whole word at once. */
PXL_INLINE guint32
pxl_in_range (PxlRange range, gint32 value)
{
  return (guint32) (value - range.low) <= (guint32) (range.high - range.low);
}

/* Of the 32 pixels from (x, y) on, those that the region and the mask keep. */
PXL_INLINE guint32
pxl_unmasked_bits (const PxlRegion *region, PXL_GLOBAL const guint32 *mask,
    guint32 x, guint32 y)
{
  guint32 bits = ~0u;

  if (region->mask_row_words)
    bits = mask[y * region->mask_row_words + x / PXL_WORD_PIXELS];
  if (x < region->left)
    bits &= ~0u << (region->left - x);
  if (region->right - x < PXL_WORD_PIXELS)
    bits &= ~(~0u << (region->right - x));
  return bits;
}

/* A value's rank for peaks and for method=strongest, from 0 to at most twice
 * max. */
PXL_INLINE guint32
pxl_strength (const PxlRule *rule, PxlCompare compare, gint32 value)
{
  if (compare == PXL_COMPARE_BELOW)
    return (guint32) ((gint32) rule->layout.max - value);
  return (guint32) pxl_distance (value, 0);
}

#endif
