/* close-radius, for the CPU and for OpenCL: the bitmap is dilated by a square,
 * and then eroded by it. The dilated one reaches beyond the region, so that its
 * edge neither takes pixels away nor draws them to it. */
#ifndef PXL_DILATION_H
#define PXL_DILATION_H

#include "predicate.h"

typedef struct
{
  gint32 radius;
  /* The words by which the dilated bitmap is wider on either side. */
  gint32 margin;
  /* Of the bitmap itself. */
  gint32 row_words, rows;
} PxlClosing;

PXL_INLINE gint32
pxl_dilated_row_words (const PxlClosing *closing)
{
  return closing->row_words + 2 * closing->margin;
}

PXL_INLINE gint32
pxl_dilated_rows (const PxlClosing *closing)
{
  return closing->rows + 2 * closing->radius;
}

/* The pixels of a word that lie within @radius of one in @bits, which is the
 * word so many @words_away to the right. */
PXL_INLINE guint32
pxl_reach_of (guint32 bits, gint32 words_away, gint32 radius)
{
  gint32 start = words_away * (gint32) PXL_WORD_PIXELS, edge;

  if (bits == 0)
    return 0;
  if (words_away > 0) {
    edge = start + (gint32) pxl_lowest_bit (bits) - radius;
    return edge < (gint32) PXL_WORD_PIXELS ? ~0u << PXL_MAX (edge, 0) : 0;
  }
  if (words_away < 0) {
    edge = start + (gint32) pxl_bit_length (bits) - 1 + radius;
    return edge >= 0 ? ~0u >> PXL_MAX (31 - edge, 0) : 0;
  }
  /* A step may be one more than the reach so far, and leave no gap. */
  for (gint32 reach = 0, step; reach < PXL_MIN (radius, 31); reach += step) {
    step = PXL_MIN (reach + 1, PXL_MIN (radius, 31) - reach);
    bits |= bits << step | bits >> step;
  }
  return bits;
}

#endif
