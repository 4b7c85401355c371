/* Compiled once for each instruction set, with PXL_ROWS naming the table. */
#include "rows.h"

#include <string.h>

#include "simd.h"

/* Rows are cut into spans whose intermediate arrays stay in the L1 cache. */
#define SPAN 384u
#define SPAN_WORDS (SPAN / PXL_WORD_PIXELS)
#define N_TABLES 4
#define ALIGNED __attribute__ ((aligned (64)))
/* The hardware's prefetcher stops at each page, and while a span is worked on.
 */
#define PREFETCH_BYTES 4096

/* A scan with what the loops derive from it. */
typedef struct
{
  PxlScan scan;
  PxlRange range;
  /* A span whose bytes, ANDed with @used, all lie below this has no points.
   * 0 where that does not follow. */
  guint8 dark_below;
  guint8 used[4 * SPAN] ALIGNED;
} Pass;

/* Asks for a quarter of the pixels that lie ahead of a span. Asking for all at
 * once would stall until most had come, so each stage asks for one quarter. */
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

/* Leaves out what the region and mask do, counts the rest, and returns where
 * to write the points, or NULL for none. */
PXL_INLINE PxlPoint *
claim_span (const PxlScan *scan, guint x, guint y, guint32 words[SPAN_WORDS],
    PxlPoints *points)
{
  const PxlRegion *region = &scan->region;
  guint count = 0;

  if (region->mask_row_words || x < region->left || x + SPAN > region->right) {
    for (guint w = 0; w < SPAN_WORDS; w++) {
      guint at = x + w * PXL_WORD_PIXELS;

      words[w] &=
          at < region->right ? pxl_open_bits (region, scan->mask, at, y) : 0;
    }
  }
  for (guint w = 0; w < SPAN_WORDS; w += 2)
    count +=
        (guint) __builtin_popcountll (words[w] | (guint64) words[w + 1] << 32);
  return count ? pxl_points_claim (points, count) : NULL;
}

/* Where a span's values are: @bytes wide and maybe signed, or all 1 if NULL. */
typedef struct
{
  gconstpointer data;
  guint bytes;
  gboolean is_signed;
} Values;

PXL_INLINE void
write_point (PxlPoint *to, guint64 origin, Values values, gsize i)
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

/* How many points each 64 pixels hold cannot be predicted, and a wrong guess
 * costs more than a few points. So in a @whole span, where every value can be
 * read, they are written in batches and the surplus is overwritten. */
PXL_INLINE void
write_points (PxlPoint *to, const guint32 words[SPAN_WORDS], guint x, guint y,
    Values values, gboolean whole)
{
  guint64 origin = x | (guint64) y << 16;

#define WRITE_BATCH(size)                              \
  for (gsize k = 0; k < (size); k++, bits &= bits - 1) \
  write_point (next++, origin, values,                 \
      w *PXL_WORD_PIXELS + (gsize) __builtin_ctzll (bits | (guint64) 1 << 63))

#pragma GCC unroll 6
  for (gsize w = 0; w < SPAN_WORDS; w += 2) {
    guint64 bits = words[w] | (guint64) words[w + 1] << 32;
    PxlPoint *next = to;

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
select_bits (const Pass *pass, guint x, guint y, gsize n,
    guint32 words[SPAN_WORDS], PxlPoints *points)
{
  const PxlView *view = &pass->scan.view;
  PxlPoint *to;

  memset (words, 0, SPAN / 8);
  memcpy (
      words, pxl_address (&view->rule, &view->frame, 0, x / 8, y), (n + 7) / 8);
  for (guint w = 0; w < SPAN_WORDS; w++)
    words[w] = pxl_word_from_bits (view->rule.layout.packing, words[w]);
  to = claim_span (&pass->scan, x, y, words, points);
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
find_dark_bytes (Pass *pass)
{
  const PxlRule *rule = &pass->scan.view.rule;
  guint step_bytes = rule->layout.step_bytes;

  if (rule->layout.sample_bytes != 1 || pass->range.invert ||
      rule->difference != PXL_DIFFERENCE_NONE ||
      (step_bytes == 1 && pxl_components (rule) > 1))
    return;
  pass->dark_below = (guint8) pass->range.low;
  for (gsize i = 0; i < SPAN; i++)
    for (guint c = 0; c < 3; c++)
      pass->used[i * step_bytes + rule->offset_bytes[c]] = 255;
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

/* Of the @n pixels at (x, y), how many to pass over because none is selected.
 */
PXL_INLINE gsize
dark_pixels (const Pass *pass, guint x, guint y, gsize n)
{
  const PxlView *view = &pass->scan.view;
  const PxlRule *rule = &view->rule;
  const guint8 *from;

  if (rule->layout.packing != PXL_PACKING_SAMPLES) {
    guint64 any = 0, part[SPAN / 64];
    gsize dark = 0;

    from = pxl_address (rule, &view->frame, 0, x / 8, y);
    for (; x + dark + SPAN <= pass->scan.region.right; dark += SPAN) {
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
  if (!pass->dark_below ||
      largest_byte (from, pass->used, n * rule->layout.step_bytes) >=
          pass->dark_below)
    return 0;
  for (guint quarter = 1; quarter < 4; quarter++)
    prefetch (view, x, y, quarter);
  return n;
}

static void
select_rows (const PxlScan *scan, guint top, guint bottom, guint32 *words,
    PxlPoints *points)
{
  const PxlRule *rule = &scan->view.rule;
  const PxlRegion *region = &scan->region;
  guint left = region->first_word * PXL_WORD_PIXELS;
  Pass pass = { .scan = *scan, .range = clip_range (rule, scan->range) };

  find_dark_bytes (&pass);
  for (guint y = top; y < bottom; y++) {
    guint32 *row =
        words ? words + (gsize) (y - region->top) * region->row_words : NULL;

    if (row)
      memset (row, 0, region->row_words * sizeof *row);
    for (guint x = left; x < region->right;) {
      gsize n = MIN (SPAN, region->right - x);
      gsize dark = dark_pixels (&pass, x, y, n);
      guint32 found[SPAN_WORDS];

      if (dark) {
        x += (guint) dark;
        continue;
      }
      if (rule->layout.packing != PXL_PACKING_SAMPLES)
        select_bits (&pass, x, y, n, found, points);
      else if (rule->layout.sample_bytes == 1)
        select_8 (&pass, x, y, n, found, points);
      else
        select_16 (&pass, x, y, n, found, points);
      if (row)
        memcpy (row + (x - left) / PXL_WORD_PIXELS, found,
            (n + PXL_WORD_PIXELS - 1) / PXL_WORD_PIXELS * sizeof *row);
      x += SPAN;
    }
  }
}

static void
count_rows (const PxlScan *scan, guint top, guint bottom, guint32 *histogram)
{
  const PxlRule *rule = &scan->view.rule;
  const PxlRegion *region = &scan->region;
  /* A flat background would wait on one counter. */
  guint32 narrow[N_TABLES][2 * 256 + 16] = { { 0 } };
  guint32 *const separate[] = { narrow[0], narrow[1], narrow[2], narrow[3] };
  guint32 *const shared[] = { histogram, histogram, histogram, histogram };

  for (guint y = top; y < bottom; y++) {
    for (guint x = region->first_word * PXL_WORD_PIXELS; x < region->right;
         x += SPAN) {
      gsize n = MIN (SPAN, region->right - x);

      for (guint quarter = 0; quarter < 4; quarter++)
        prefetch (&scan->view, x, y, quarter);
      if (rule->layout.sample_bytes == 1)
        count_8 (scan, x, y, n, separate);
      else
        count_16 (scan, x, y, n, shared);
    }
  }
  if (rule->layout.sample_bytes == 1)
    for (guint table = 0; table < N_TABLES; table++)
      for (guint level = 0; level < pxl_levels (rule); level++)
        histogram[level] += narrow[table][level];
}

const PxlRows PXL_ROWS = { select_rows, count_rows };
