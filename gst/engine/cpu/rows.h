/* The vectorised loops over a frame's rows. rows.c is compiled once for each
 * instruction set, and each copy has its own table of these functions. */
#pragma once

#include "points.h"

/* What the loops read. All threads share it. */
typedef struct
{
  PxlView view;
  PxlRegion region;
  const guint32 *mask;
} PxlRowInput;

/* Whether the frame's rows are their values as they lie, in all of 16 bits. */
static inline gboolean
pxl_rows_are_plain (const PxlRule *rule)
{
  return rule->layout.step_bytes == 2 && rule->layout.max == G_MAXUINT16 &&
      !rule->layout.big_endian && rule->reduce == PXL_REDUCE_FIRST &&
      rule->difference == PXL_DIFFERENCE_NONE;
}

/* Each works on the region's rows from @top to before @bottom. */
typedef struct
{
  /* Counts the pixels in @range into @points, and stores those that its cap
   * allows. @bitmap, which covers the whole region, gets them too unless
   * NULL. */
  void (*select) (const PxlRowInput *input, PxlRange range, guint top,
      guint bottom, guint32 *bitmap, PxlPointList *points);

  /* Adds the value of every unmasked pixel to @histogram. */
  void (*count_levels) (
      const PxlRowInput *input, guint top, guint bottom, guint32 *histogram);

  /* These write the values of row @y, from the start of the region's first word
   * to its right edge. The first is for signed differences. The second is for
   * all other values, and shifts them left by @shift. */
  void (*read_signed) (const PxlRowInput *input, guint y, gint32 *values);
  void (*read_unsigned) (
      const PxlRowInput *input, guint y, guint shift, guint16 *values);
} PxlRowLoops;

extern const PxlRowLoops pxl_rows_baseline, pxl_rows_avx2, pxl_rows_avx512;
