/* Compiled once for each instruction set, with PXL_ROWS naming the table. */
#include "rows.h"

#include <string.h>

#include "levels.h"
#include "simd.h"

/* Rows are cut into spans whose intermediate arrays stay in the L1 cache. */
#define SPAN 384u
#define SPAN_WORDS (SPAN / PXL_WORD_PIXELS)
#define N_TABLES 4
#define ALIGNED __attribute__ ((aligned (64)))
/* How far ahead of a span its pixels are prefetched. The hardware's prefetcher
 * is not enough: it stops at each page, and while a span is being worked on. */
#define PREFETCH_BYTES 4096
/* The same for the list, whose memory is seldom in the cache. */
#define PREFETCH_POINTS 256

/* The input of select_rows(), and what is worked out from it once. */
typedef struct
{
  PxlRowInput input;
  PxlRange range;
  /* A span has no points if all its bytes, ANDed with @used to clear those that
   * are no component, are below this. It is 0 where spans cannot be skipped. */
  guint8 dark_below;
  guint8 used[4 * SPAN] ALIGNED;
} Selection;

/* Prefetches a quarter of the pixels that lie ahead of a span. Prefetching all
 * at once would stall until most had come, so each step of a span takes one
 * quarter. */
PXL_INLINE void
prefetch (const PxlView *view, guint x, guint y, guint quarter)
{
  const PxlRule *rule = &view->rule;
  gsize bytes = SPAN / 4 * rule->layout.step_bytes;
  gsize start = PREFETCH_BYTES + quarter * bytes;

  for (gsize i = start; i < start + bytes; i += 64) {
    __builtin_prefetch (pxl_address (rule, &view->frame, 0, x, y) + i, 0, 2);
    if (rule->difference != PXL_DIFFERENCE_NONE)
      __builtin_prefetch (
          pxl_address (rule, &view->reference, 0, x, y) + i, 0, 2);
  }
}

PXL_INLINE void
prefetch_all (const PxlView *view, guint x, guint y)
{
  for (guint quarter = 0; quarter < 4; quarter++)
    prefetch (view, x, y, quarter);
}

/* Clears the span's pixels that the region or the mask leave out, and counts
 * the rest. Returns where to write their points, or NULL if none are to be
 * stored. */
PXL_INLINE GstPixelListPoint *
claim_span (const PxlRowInput *input, guint x, guint y,
    guint32 words[SPAN_WORDS], PxlPointList *points)
{
  const PxlRegion *region = &input->region;
  guint count = 0;

  if (region->mask_row_words || x < region->left || x + SPAN > region->right) {
    for (guint w = 0; w < SPAN_WORDS; w++) {
      guint at = x + w * PXL_WORD_PIXELS;

      words[w] &= at < region->right
          ? pxl_unmasked_bits (region, input->mask, at, y)
          : 0;
    }
  }
  for (guint w = 0; w < SPAN_WORDS; w += 2)
    count +=
        (guint) __builtin_popcountll (words[w] | (guint64) words[w + 1] << 32);
  return count ? pxl_point_list_claim (points, count) : NULL;
}

/* A span's values, each @bytes wide. Without @data they are all 1. */
typedef struct
{
  gconstpointer data;
  guint bytes;
  gboolean is_signed;
} Values;

PXL_INLINE void
write_point (GstPixelListPoint *to, guint64 origin, Values values, gsize i)
{
  gint32 value = 1;

  if (values.bytes == 1)
    value = ((const guint8 *) values.data)[i];
  else if (values.bytes == 2)
    value = values.is_signed ? ((const gint16 *) values.data)[i]
                             : ((const guint16 *) values.data)[i];
  else if (values.bytes == 4)
    value = ((const gint32 *) values.data)[i];
  origin = (origin + i) | (guint64) (guint32) value << 32;
  memcpy (to, &origin, sizeof origin);
}

/* The branch predictor cannot learn how many points each 64 pixels hold, and a
 * misprediction costs more than writing a few points. So in a @whole span,
 * where every value may be read, points are written in batches of a fixed size,
 * and the next batch overwrites any surplus. */
PXL_INLINE void
write_points (GstPixelListPoint *to, const guint32 words[SPAN_WORDS], guint x,
    guint y, Values values, gboolean whole)
{
  guint64 origin = x | (guint64) y << 16;

#define WRITE_BATCH(size)                              \
  for (gsize k = 0; k < (size); k++, bits &= bits - 1) \
  write_point (next++, origin, values,                 \
      PXL_WORD_PIXELS *w + (gsize) __builtin_ctzll (bits | (guint64) 1 << 63))

#pragma GCC unroll 6
  for (gsize w = 0; w < SPAN_WORDS; w += 2) {
    guint64 bits = words[w] | (guint64) words[w + 1] << 32;
    GstPixelListPoint *next = to;

    __builtin_prefetch (to + PREFETCH_POINTS + 4 * w, 1);
    to += __builtin_popcountll (bits);
    WRITE_BATCH (whole ? 2 : 0);
    while (bits)
      WRITE_BATCH (whole ? PXL_POINTS_SLACK : 1);
  }
}

#define LANE guint8
#define SIGNED gint16
#define UNSIGNED guint16
#define NAME(name) name##_8
#include "lanes.inc"

#define LANE guint16
#define SIGNED gint32
#define UNSIGNED guint32
#define NAME(name) name##_16
#include "lanes.inc"

static void
select_bits (const Selection *selection, guint x, guint y, gsize n,
    guint32 words[SPAN_WORDS], PxlPointList *points)
{
  const PxlView *view = &selection->input.view;
  GstPixelListPoint *to;

  memset (words, 0, SPAN / 8);
  memcpy (
      words, pxl_address (&view->rule, &view->frame, 0, x / 8, y), (n + 7) / 8);
  for (guint w = 0; w < SPAN_WORDS; w++)
    words[w] = pxl_word_from_bits (view->rule.layout.packing, words[w]);
  to = claim_span (&selection->input, x, y, words, points);
  if (to)
    write_points (to, words, x, y, (Values){ 0 }, TRUE);
}

/* Clips the range so that it can be tested in the samples' own width. */
static PxlRange
clip_range (const PxlRule *rule, PxlRange range)
{
  gint lowest = pxl_lowest_value (rule), highest = (gint) rule->layout.max;

  if (range.low > highest || range.high < lowest)
    return (PxlRange){ lowest, highest, ~range.invert };
  return (PxlRange){ MAX (range.low, lowest), MIN (range.high, highest),
    range.invert };
}

/* No value exceeds its largest component, so a span of small bytes is dark. */
static void
find_dark_bytes (Selection *selection)
{
  const PxlRule *rule = &selection->input.view.rule;
  guint step_bytes = rule->layout.step_bytes;

  if (rule->layout.sample_bytes != 1 || selection->range.invert ||
      rule->difference != PXL_DIFFERENCE_NONE ||
      (step_bytes == 1 && pxl_components (rule) > 1))
    return;
  selection->dark_below = (guint8) selection->range.low;
  for (gsize i = 0; i < SPAN; i++)
    for (guint c = 0; c < 3; c++)
      selection->used[i * step_bytes + rule->offset_bytes[c]] = 255;
}

PXL_INLINE guint8
largest_byte (const guint8 *bytes, const guint8 *used, gsize n)
{
  guint8 largest = 0;

  for (gsize i = 0; i < n; i++) {
    guint8 byte = bytes[i] & used[i];

    largest = MAX (largest, byte);
  }
  return largest;
}

/* How many pixels from (x, y) on can be skipped because none of them is
 * selected. The span there has @n. */
PXL_INLINE gsize
dark_pixels (const Selection *selection, guint x, guint y, gsize n)
{
  const PxlView *view = &selection->input.view;
  const PxlRule *rule = &view->rule;
  const guint8 *from;

  if (rule->layout.packing != PXL_PACKING_SAMPLES) {
    guint64 any = 0, part[SPAN / 64];
    gsize dark = 0;

    from = pxl_address (rule, &view->frame, 0, x / 8, y);
    for (; x + dark + SPAN <= selection->input.region.right; dark += SPAN) {
      __builtin_prefetch (from + dark / 8 + PREFETCH_BYTES, 0, 2);
      memcpy (part, from + dark / 8, sizeof part);
      for (gsize i = 0; i < G_N_ELEMENTS (part); i++)
        any |= part[i];
      if (any)
        break;
    }
    return dark;
  }

  from = pxl_address (rule, &view->frame, 0, x, y);
  prefetch (view, x, y, 0);
  if (!selection->dark_below ||
      largest_byte (from, selection->used, n * rule->layout.step_bytes) >=
          selection->dark_below)
    return 0;
  for (guint quarter = 1; quarter < 4; quarter++)
    prefetch (view, x, y, quarter);
  return n;
}

static void
select_rows (const PxlRowInput *input, PxlRange range, guint top, guint bottom,
    guint32 *bitmap, PxlPointList *points)
{
  const PxlRule *rule = &input->view.rule;
  const PxlRegion *region = &input->region;
  guint left = region->first_word * PXL_WORD_PIXELS;
  Selection selection = { .input = *input, .range = clip_range (rule, range) };

  find_dark_bytes (&selection);
  for (guint y = top; y < bottom; y++) {
    guint32 *row =
        bitmap ? bitmap + (gsize) (y - region->top) * region->row_words : NULL;

    if (row)
      memset (row, 0, region->row_words * sizeof *row);
    for (guint x = left; x < region->right;) {
      gsize n = MIN (SPAN, region->right - x);
      gsize dark = dark_pixels (&selection, x, y, n);
      guint32 found[SPAN_WORDS];

      if (dark) {
        x += (guint) dark;
        continue;
      }
      if (rule->layout.packing != PXL_PACKING_SAMPLES)
        select_bits (&selection, x, y, n, found, points);
      else if (rule->layout.sample_bytes == 1)
        select_8 (&selection, x, y, n, found, points);
      else
        select_16 (&selection, x, y, n, found, points);
      if (row)
        memcpy (row + (x - left) / PXL_WORD_PIXELS, found,
            (n + PXL_WORD_PIXELS - 1) / PXL_WORD_PIXELS * sizeof *row);
      x += SPAN;
    }
  }
}

static void
count_rows (
    const PxlRowInput *input, guint top, guint bottom, guint32 *histogram)
{
  const PxlRule *rule = &input->view.rule;
  const PxlRegion *region = &input->region;
  /* On a flat background each increment of a single counter would wait for the
 * one before, so 8-bit values are counted in several tables. */
  guint32 narrow[N_TABLES][2 * 256 + 16] = { { 0 } };
  guint32 *const separate[] = { narrow[0], narrow[1], narrow[2], narrow[3] };
  guint32 *const shared[] = { histogram, histogram, histogram, histogram };

  for (guint y = top; y < bottom; y++) {
    for (guint x = region->first_word * PXL_WORD_PIXELS; x < region->right;
         x += SPAN) {
      gsize n = MIN (SPAN, region->right - x);

      prefetch_all (&input->view, x, y);
      if (rule->layout.sample_bytes == 1)
        count_8 (input, x, y, n, separate);
      else
        count_16 (input, x, y, n, shared);
    }
  }
  if (rule->layout.sample_bytes == 1)
    for (guint table = 0; table < N_TABLES; table++)
      for (guint level = 0; level < pxl_levels (rule); level++)
        histogram[level] += narrow[table][level];
}

static void
read_signed (const PxlRowInput *input, guint y, gint32 *values)
{
  const PxlRegion *region = &input->region;

  for (guint x = region->first_word * PXL_WORD_PIXELS; x < region->right;
       x += SPAN, values += SPAN) {
    gsize n = MIN (SPAN, region->right - x);

    prefetch_all (&input->view, x, y);
    if (input->view.rule.layout.sample_bytes == 1)
      read_signed_8 (&input->view, x, y, n, values);
    else
      read_signed_16 (&input->view, x, y, n, values);
  }
}

static void
read_unsigned (const PxlRowInput *input, guint y, guint shift, guint16 *values)
{
  const PxlRegion *region = &input->region;
  const PxlView *view = &input->view;
  /* Compilers widen a shift by a variable to 32 bits, but not a product. */
  guint16 factor = (guint16) (1u << shift);

  for (guint x = region->first_word * PXL_WORD_PIXELS; x < region->right;
       x += SPAN, values += SPAN) {
    gsize n = MIN (SPAN, region->right - x);

    prefetch_all (view, x, y);
    if (shift == 0 && pxl_rows_are_plain (&view->rule))
      memcpy (values, pxl_address (&view->rule, &view->frame, 0, x, y),
          n * sizeof *values);
    else if (view->rule.layout.sample_bytes == 1)
      read_unsigned_8 (view, x, y, n, factor, values);
    else
      read_unsigned_16 (view, x, y, n, factor, values);
  }
}

const PxlRowLoops PXL_ROWS = { select_rows, count_rows, read_signed,
  read_unsigned };
