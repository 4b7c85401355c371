/* The part of lanes.inc that gathers what an automatic threshold needs. */

/* Of @n values from @first on, the largest, or with a @flip of all ones the
 * smallest: inverting the bits reverses the order. */
PXL_INLINE gint32
NAME (find_extreme) (const NAME (Span) * span, gboolean is_signed, gint flip,
    gsize first, gsize n)
{
#define FIND(type, values, least)                       \
  {                                                     \
    type extreme = (least);                             \
                                                        \
    for (gsize i = 0; i < n; i++) {                     \
      type flipped = (values)[first + i] ^ (type) flip; \
                                                        \
      extreme = MAX (extreme, flipped);                 \
    }                                                   \
    return (type) (extreme ^ (type) flip);              \
  }

#ifdef __AVX2__
  if (!is_signed && n == PXL_BLOCK_PIXELS)
    return (LANE) (least_of_block (span->values + first, sizeof (LANE), ~flip) ^
        (guint) ~flip);
#endif
  if (is_signed)
    FIND (SIGNED, span->signed_values, (SIGNED) - (1 << 8 * sizeof (LANE)))
  FIND (LANE, span->values, 0)
#undef FIND
}

/* @n is a whole number of blocks. The values are taken apart into bytes, whose
 * products can be added up in pairs. Those bytes are two values, or the halves
 * of one. */
PXL_INLINE void
NAME (add_moments) (const LANE *values, gsize n, PxlMoments *moments)
{
  Shorts lows = { 0 }, highs = { 0 };
  Ints low_squares = { 0 }, high_squares = { 0 }, products = { 0 };

  for (gsize i = 0; i < n; i += VECTOR_BYTES / sizeof (LANE)) {
    UShorts both = load_shorts (values + i);
    Shorts low = (Shorts) (both & 255), high = (Shorts) (both >> 8);

    lows += low;
    highs += high;
    low_squares += multiply_pairs (low, low);
    high_squares += multiply_pairs (high, high);
    products += multiply_pairs (low, high);
  }
  moments->count += n;
  if (sizeof (LANE) == 1) {
    moments->sum +=
        (guint64) add_up (multiply_pairs (lows + highs, repeat (1)));
    moments->squares += (guint64) add_up (low_squares + high_squares);
  } else {
    moments->sum += (guint64) add_up (multiply_pairs (lows, repeat (1)) +
        multiply_pairs (highs, repeat (256)));
    moments->squares += (guint64) add_up (low_squares) +
        ((guint64) add_up (products) << 9) +
        ((guint64) add_up (high_squares) << 16);
  }
}

/* Counts the unmasked pixels of the block that starts at @first in a span of
 * 8-bit samples. The bins of a signed difference fill both @halves. */
PXL_INLINE void
NAME (count_bytes) (const PxlRule *rule, const NAME (Span) * span, gsize first,
    guint64 unmasked, Histogram halves[2])
{
  guint8 low_bytes[PXL_BLOCK_PIXELS], is_high[PXL_BLOCK_PIXELS];
  guint64 high;

  if (rule->difference != PXL_DIFFERENCE_SIGNED) {
    if (unmasked == G_MAXUINT64)
      histogram_add_block (halves, (const guint8 *) span->values + first);
    else
      histogram_add_some (
          halves, (const guint8 *) span->values + first, unmasked);
    return;
  }
  for (gsize i = 0; i < PXL_BLOCK_PIXELS; i++) {
    guint16 bin =
        (guint16) (span->signed_values[first + i] - pxl_lowest_value (rule));

    low_bytes[i] = (guint8) bin;
    is_high[i] = bin >= N_BINS ? 255 : 0;
  }
  high = pack_block (is_high);
  histogram_add_some (&halves[0], low_bytes, unmasked & ~high);
  histogram_add_some (&halves[1], low_bytes, unmasked & high);
}

/* Loads are what limits this, so two 16-bit values come at once. */
PXL_INLINE void
NAME (count_words) (const LANE *values, guint32 *histogram)
{
#pragma GCC unroll 32
  for (gsize i = 0; i < PXL_BLOCK_PIXELS; i += 2) {
    guint32 two;

    memcpy (&two, values + i, sizeof two);
    histogram[two & 0xffff]++;
    histogram[two >> 16]++;
  }
}

/* Adds the unmasked pixels of the block that starts at @first in the span, one
 * by one. */
static void
NAME (survey_pixels) (const PxlRule *rule, const NAME (Span) * span,
    gsize first, guint64 unmasked, PxlRowSurvey *survey)
{
  gboolean is_signed = rule->difference == PXL_DIFFERENCE_SIGNED;
  guint32 *histogram = survey->histogram;
  gint lowest = pxl_lowest_value (rule);
  PxlMoments moments = survey->moments;

  for (; unmasked; unmasked &= unmasked - 1) {
    gsize i = first + (gsize) __builtin_ctzll (unmasked);
    guint64 bin = is_signed ? (guint64) (span->signed_values[i] - lowest)
                            : span->values[i];

    if (histogram) {
      histogram[bin]++;
    } else {
      moments.count++;
      moments.sum += bin;
      moments.squares += bin * bin;
    }
  }
  survey->moments = moments;
}

PXL_INLINE void
NAME (survey_span) (const PxlRowInput *input, PxlRowSurvey *survey, guint x,
    guint y, gsize n, Histogram *halves)
{
  const PxlView *view = &input->view;
  const PxlRegion *region = &input->region;
  gboolean is_signed = view->rule.difference == PXL_DIFFERENCE_SIGNED;
  gboolean all_unmasked = is_unmasked (region, x, SPAN);
  gboolean sums_at_once = all_unmasked && !is_signed && !survey->histogram;
  PxlMoments *moments = &survey->moments;
  gint flip = survey->finds_smallest ? -1 : 0;
  gint32 *extremes = survey->extremes +
      (gsize) (y - region->top) * pxl_row_blocks (region) +
      (x - region->first_word * PXL_WORD_PIXELS) / PXL_BLOCK_PIXELS;
  NAME (Span) span ALIGNED;

  prefetch (view, x, y, 0);
  NAME (compute) (view, x, y, n, &span);
  if (sums_at_once)
    NAME (add_moments) (span.values, SPAN, moments);
  for (guint b = 0; b * PXL_BLOCK_PIXELS < n; b++) {
    guint first = b * PXL_BLOCK_PIXELS;
    guint64 unmasked;

    if (b % 2 == 0)
      prefetch (view, x, y, 1 + b / 2);
    extremes[b] = first + PXL_BLOCK_PIXELS <= n
        ? NAME (find_extreme) (&span, is_signed, flip, first, PXL_BLOCK_PIXELS)
        : NAME (find_extreme) (&span, is_signed, flip, first, n - first);
    if (sums_at_once)
      continue;
    unmasked =
        all_unmasked ? G_MAXUINT64 : unmasked_pixels (input, x + first, y);
    if (sizeof (LANE) == 1 && halves)
      NAME (count_bytes) (&view->rule, &span, first, unmasked, halves);
    else if (unmasked != G_MAXUINT64 || is_signed)
      NAME (survey_pixels) (&view->rule, &span, first, unmasked, survey);
    else if (sizeof (LANE) == 2 && survey->histogram)
      NAME (count_words) (span.values + first, survey->histogram);
    else
      NAME (add_moments) (span.values + first, PXL_BLOCK_PIXELS, moments);
  }
}

/* A histogram of 8-bit samples goes to @halves, which is otherwise NULL. */
static void
NAME (survey) (const PxlRowInput *input, PxlRowSurvey *survey, guint top,
    guint bottom, Histogram *halves)
{
  guint right = input->region.right;

  for (guint y = top; y < bottom; y++) {
    for (guint x = input->region.first_word * PXL_WORD_PIXELS; x < right;
         x += SPAN) {
      if (x + SPAN <= right)
        NAME (survey_span) (input, survey, x, y, SPAN, halves);
      else
        NAME (survey_span) (input, survey, x, y, right - x, halves);
    }
  }
}
