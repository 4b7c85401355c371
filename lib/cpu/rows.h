/* The vectorised loops over a frame's rows. rows.c is compiled once for each
 * instruction set, and each copy has its own table of these functions. */
#pragma once

#include "bins.h"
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

/* A row of the region is cut into blocks of two words, from its first word. */
#define PXL_BLOCK_PIXELS 64u

static inline guint
pxl_row_blocks (const PxlRegion *region)
{
  return (region->row_words + 1) / 2;
}

/* What to select, and where to put it. */
typedef struct
{
  PxlRange range;
  /* Counts the pixels in @range, and stores those that its cap allows. */
  PxlPointList *points;
  /* Covers the whole region, and gets them too unless NULL. */
  guint32 *bitmap;
  /* NULL, or those of a survey. Then a block whose extreme lies outside @range
   * must have no value inside it. */
  const gint32 *extremes;
  /* For this many of the rule's components, the reference's plane is overwritten
   * with the frame's, from the region's first word to its right edge, while both
   * are in the cache. It must be 0 with @extremes. */
  guint n_replaced_planes;
} PxlRowSelection;

/* What an automatic threshold needs to know about the values. */
typedef struct
{
  /* The bin of every unmasked pixel is added to @histogram, or if that is
   * NULL to @moments. */
  guint32 *histogram;
  PxlMoments moments;
  /* Gets the largest or the smallest value of each block of the whole region,
   * masked pixels included. */
  gint32 *extremes;
  gboolean finds_smallest;
} PxlRowSurvey;

typedef struct
{
  /* These work on the region's rows from @top to before @bottom. */
  void (*select) (const PxlRowInput *input, const PxlRowSelection *selection,
      guint top, guint bottom);
  void (*survey) (
      const PxlRowInput *input, PxlRowSurvey *survey, guint top, guint bottom);

  /* These write the values of row @y, from the start of the region's first word
   * to its right edge. The first is for signed differences. The second is for
   * all other values, and shifts them left by @shift. */
  void (*read_signed) (const PxlRowInput *input, guint y, gint32 *values);
  void (*read_unsigned) (
      const PxlRowInput *input, guint y, guint shift, guint16 *values);
} PxlRowLoops;

extern const PxlRowLoops pxl_rows_baseline, pxl_rows_avx2, pxl_rows_avx512;
