/* Compiled once for each instruction set, with PXL_ROWS naming the table. */
#include "rows.h"

#include <string.h>

#include "unlit.h"
#include "histogram.h"
#include "packed.h"
#include "vectors.h"
#include "write-points.h"

#define NOINLINE __attribute__ ((noinline))
#define SPAN_BLOCKS (SPAN / PXL_BLOCK_PIXELS)
/* How far ahead of a span its pixels are prefetched. The hardware's prefetcher
 * is not enough: it stops at each page, and while a span is being worked on. */
#define PREFETCH_BYTES 4096
/* At least so many scattered blocks are fetched together, before any is worked
 * on. */
#define BATCH_BLOCKS PXL_WORD_PIXELS

/* Whether each pixel is one sample, and there is nothing to reduce. */
PXL_INLINE gboolean
is_grey (const PxlRule *rule)
{
  return rule->layout.step_bytes == rule->layout.sample_bytes &&
      rule->reduce == PXL_REDUCE_FIRST;
}

/* A @view that is_grey(), with that written as constants. A loop that is given
 * this loses its tests for other rules, which cost as much as grey pixels. */
PXL_INLINE PxlView
as_grey (PxlView view, guint sample_bytes)
{
  view.rule.layout.step_bytes = view.rule.layout.sample_bytes = sample_bytes;
  view.rule.reduce = PXL_REDUCE_FIRST;
  return view;
}

/* The same for a @view of 8-bit samples that are @step_bytes apart. */
PXL_INLINE PxlView
with_step (PxlView view, guint step_bytes)
{
  view.rule.layout.sample_bytes = 1;
  view.rule.layout.step_bytes = step_bytes;
  return view;
}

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

/* Of the block at (x, y), the pixels that the region and the mask keep. */
PXL_INLINE guint64
unmasked_pixels (const PxlRowInput *input, guint x, guint y)
{
  guint64 bits = 0;

  for (guint i = 0; i < PXL_BLOCK_PIXELS; i += PXL_WORD_PIXELS)
    if (x + i < input->region.right)
      bits |=
          (guint64) pxl_unmasked_bits (&input->region, input->mask, x + i, y)
          << i;
  return bits;
}

/* Whether the region and the mask are sure to keep @n pixels from @x on. */
PXL_INLINE gboolean
is_unmasked (const PxlRegion *region, guint x, gsize n)
{
  return !region->mask_row_words && x >= region->left && x + n <= region->right;
}

/* Clears the pixels of @n_blocks that the region or the mask leave out, counts
 * the rest, and puts them in the bitmap. Returns where to write their points,
 * or NULL if none are to be stored. */
PXL_INLINE PxlPoint *
claim_blocks (const PxlRowInput *input, const PxlRowSelection *selection,
    guint x, guint y, guint64 *blocks, gsize n_blocks)
{
  const PxlRegion *region = &input->region;
  guint count = 0;

  if (!is_unmasked (region, x, n_blocks * PXL_BLOCK_PIXELS))
    for (guint b = 0; b < n_blocks; b++)
      blocks[b] &= unmasked_pixels (input, x + b * PXL_BLOCK_PIXELS, y);
  for (gsize b = 0; b < n_blocks; b++)
    count += (guint) __builtin_popcountll (blocks[b]);
  if (count == 0)
    return NULL;
  if (selection->bitmap) {
    gsize word = x / PXL_WORD_PIXELS - region->first_word;
    guint32 *to = selection->bitmap +
        (gsize) (y - region->top) * region->row_words + word;

    if (word + 2 * n_blocks <= region->row_words)
      memcpy (to, blocks, n_blocks * sizeof *blocks);
    else
      memcpy (to, blocks, (region->row_words - word) * sizeof *to);
  }
  return pxl_point_list_claim (selection->points, count);
}

/* Overwrites @n pixels of the reference with the frame's. */
PXL_INLINE void
replace_reference (
    const PxlView *view, guint n_planes, guint x, guint y, gsize n)
{
  const PxlRule *rule = &view->rule;

  for (guint c = 0; c < n_planes; c++)
    memcpy ((guint8 *) pxl_address (rule, &view->reference, c, x, y),
        pxl_address (rule, &view->frame, c, x, y), n * rule->layout.step_bytes);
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

/* How many pixels of a bit mask from (x, y) on lie in whole blocks that are
 * empty. It tests a span at a time, and single blocks at the end of a row. */
PXL_INLINE guint
empty_bits (const PxlRowInput *input, guint x, guint y)
{
  const guint8 *from =
      pxl_address (&input->view.rule, &input->view.frame, 0, x / 8, y);
  guint64 any = 0, blocks[SPAN_BLOCKS];
  guint empty = 0;

  for (; x + empty + SPAN <= input->region.right; empty += SPAN) {
    __builtin_prefetch (from + empty / 8 + PREFETCH_BYTES, 0, 2);
    memcpy (blocks, from + empty / 8, sizeof blocks);
    for (gsize b = 0; b < SPAN_BLOCKS; b++)
      any |= blocks[b];
    if (any)
      return empty;
  }
  for (; x + empty + PXL_BLOCK_PIXELS <= input->region.right;
       empty += PXL_BLOCK_PIXELS) {
    memcpy (&any, from + empty / 8, sizeof any);
    if (any)
      break;
  }
  return empty;
}

static void
select_bits (const PxlRowInput *input, const PxlRowSelection *selection,
    guint top, guint bottom)
{
  const PxlView *view = &input->view;
  const PxlRegion *region = &input->region;

  for (guint y = top; y < bottom; y++) {
    for (guint x = region->first_word * PXL_WORD_PIXELS;
         (x += empty_bits (input, x, y)) < region->right; x += SPAN) {
      const guint8 *from = pxl_address (&view->rule, &view->frame, 0, x / 8, y);
      guint32 words[2 * SPAN_BLOCKS] = { 0 };
      guint64 blocks[SPAN_BLOCKS];
      PxlPoint *to;

      /* A copy of a constant size is a few loads, and any other is a call. */
      if (x + SPAN <= region->right)
        memcpy (words, from, sizeof words);
      else
        memcpy (words, from, (region->right - x + 7) / 8);
      for (guint w = 0; w < G_N_ELEMENTS (words); w++)
        words[w] = pxl_word_from_bits (view->rule.layout.packing, words[w]);
      memcpy (blocks, words, sizeof blocks);
      if ((to = claim_blocks (input, selection, x, y, blocks, SPAN_BLOCKS)))
        write_points (to, blocks, SPAN_BLOCKS, x, y, (Values){ 0 }, TRUE);
    }
  }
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

/* A block need not start at a cache line, and then takes one more. */
PXL_INLINE void
prefetch_block (const PxlView *view, const PxlImage *image, guint x, guint y)
{
  const PxlRule *rule = &view->rule;
  guint n_planes = image->origin[0] == image->origin[1] ? 1 : 3;

  for (guint c = 0; c < n_planes; c++)
    for (gsize line = 0; line <= rule->layout.step_bytes; line++)
      __builtin_prefetch (pxl_address (rule, image, c, x, y) + 64 * line, 0, 2);
}

/* A bit for each of the first BATCH_BLOCKS of @n @extremes that lies in
 * @reached. */
PXL_INLINE guint32
find_reaching (const gint32 *extremes, gsize n, PxlRange reached)
{
  guint8 flags[BATCH_BLOCKS] = { 0 };

  if (n >= BATCH_BLOCKS)
    for (gsize i = 0; i < BATCH_BLOCKS; i++)
      flags[i] = pxl_in_range (reached, extremes[i]) ? 255 : 0;
  else
    for (gsize i = 0; i < n; i++)
      flags[i] = pxl_in_range (reached, extremes[i]) ? 255 : 0;
  return pack_flags (flags);
}

/* Reads only the blocks whose extreme lies in @reached. */
static void
select_by_extremes (const PxlRowInput *input, const PxlRowSelection *selection,
    PxlRange reached, guint top, guint bottom)
{
  const PxlView *view = &input->view;
  const PxlRegion *region = &input->region;
  guint row_blocks = pxl_row_blocks (region);
  guint end = (bottom - region->top) * row_blocks;

  for (guint block = (top - region->top) * row_blocks; block < end;) {
    guint xs[2 * BATCH_BLOCKS], ys[2 * BATCH_BLOCKS], n = 0;

    for (; block < end && n < BATCH_BLOCKS; block += BATCH_BLOCKS) {
      for (guint32 bits = find_reaching (
               selection->extremes + block, end - block, reached);
           bits; bits &= bits - 1, n++) {
        guint found = block + (guint) __builtin_ctz (bits);

        xs[n] = region->first_word * PXL_WORD_PIXELS +
            found % row_blocks * PXL_BLOCK_PIXELS;
        ys[n] = region->top + found / row_blocks;
        prefetch_block (view, &view->frame, xs[n], ys[n]);
        if (view->rule.difference != PXL_DIFFERENCE_NONE)
          prefetch_block (view, &view->reference, xs[n], ys[n]);
      }
    }
    for (guint i = 0; i < n; i++) {
      if (view->rule.layout.sample_bytes == 1)
        select_block_8 (input, selection, xs[i], ys[i]);
      else
        select_block_16 (input, selection, xs[i], ys[i]);
    }
  }
}

/* Whether so few blocks have their extreme in @reached that reading them one by
 * one is faster than reading all in order. */
static gboolean
few_blocks_reach (const PxlRegion *region, const gint32 *extremes,
    PxlRange reached, guint top, guint bottom)
{
  gsize row_blocks = pxl_row_blocks (region), n = (bottom - top) * row_blocks;
  guint count = 0;

  extremes += (top - region->top) * row_blocks;
  for (gsize i = 0; i < n; i++)
    count += pxl_in_range (reached, extremes[i]);
  return count <= n / 4;
}

static void
select_rows (const PxlRowInput *input, const PxlRowSelection *asked, guint top,
    guint bottom)
{
  const PxlRule *rule = &input->view.rule;
  const PxlRegion *region = &input->region;
  PxlRowSelection selection = *asked;

  selection.range = clip_range (rule, asked->range);
  if (selection.bitmap)
    memset (selection.bitmap + (gsize) (top - region->top) * region->row_words,
        0, sizeof (guint32) * region->row_words * (bottom - top));

  if (rule->layout.packing != PXL_PACKING_SAMPLES)
    select_bits (input, &selection, top, bottom);
  else if (selection.extremes &&
      few_blocks_reach (region, selection.extremes, asked->range, top, bottom))
    select_by_extremes (input, &selection, asked->range, top, bottom);
  else if (rule->layout.sample_bytes == 1)
    select_8 (input, &selection, top, bottom);
  else
    select_16 (input, &selection, top, bottom);
}

static void
survey_rows (
    const PxlRowInput *input, PxlRowSurvey *survey, guint top, guint bottom)
{
  const PxlRule *rule = &input->view.rule;

  if (rule->layout.sample_bytes == 2) {
    survey_16 (input, survey, top, bottom, NULL);
  } else if (!survey->histogram) {
    survey_8 (input, survey, top, bottom, NULL);
  } else {
    gsize n_bins = pxl_bins (rule), n_halves = n_bins > N_BINS ? 2 : 1;
    /* The bins of a signed difference take the second half as well. */
    Histogram halves[2];
    guint32 counts[2 * N_BINS] = { 0 };

    memset (halves, 0, n_halves * sizeof *halves);
    survey_8 (input, survey, top, bottom, halves);
    for (gsize half = 0; half < n_halves; half++)
      histogram_finish (&halves[half], counts + half * N_BINS);
    for (gsize bin = 0; bin < n_bins; bin++)
      survey->histogram[bin] += counts[bin];
  }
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

const PxlRowLoops PXL_ROWS = { select_rows, survey_rows, read_signed,
  read_unsigned };
