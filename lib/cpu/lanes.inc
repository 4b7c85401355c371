/* The predicate over a span of pixels, as a few plain loops that the compiler
 * vectorises. rows.c includes this once for each sample size, with
 *   LANE    the unsigned type of a sample,
 *   SIGNED  a type for the difference of two, and UNSIGNED its twin,
 *   NAME()  the suffix for this size.
 * The two files that this includes have the loops that use the values. */

typedef struct
{
  /* Room for intermediate results. */
  LANE now[4][SPAN], then[4][SPAN], spare[4][SPAN];
  /* The span's values: @signed_values with a signed difference. */
  SIGNED signed_values[SPAN];
  const LANE *values;
} NAME (Span);

/* Whole pixels are loaded and shifted, which vectorises where a strided load
 * does not. */
#define EXTRACT(type)                                                      \
  for (gsize i = 0; i < n; i++) {                                          \
    type pixel;                                                            \
    memcpy (&pixel, from + i * sizeof pixel, sizeof pixel);                \
    to[i] = (LANE) (pixel >> (offset_bytes * 8 & (8 * sizeof pixel - 8))); \
  }

PXL_INLINE void
NAME (extract) (const PxlLayout *layout, const guint8 *restrict from,
    guint offset_bytes, gsize n, LANE *restrict to)
{
  if (layout->step_bytes == 2) {
    EXTRACT (guint16)
  } else if (sizeof (LANE) == 1 || layout->step_bytes == 4) {
    EXTRACT (guint32)
  } else {
    EXTRACT (guint64)
  }
  if (sizeof (LANE) == 2 && (layout->big_endian || layout->max != 0xffff)) {
    PxlLayout own = *layout;

    for (gsize i = 0; i < n; i++)
      to[i] = (LANE) pxl_decode (&own, to[i]);
  }
}

#undef EXTRACT

/* Points @components at the rule's components, in @store or in the image. */
PXL_INLINE void
NAME (fetch) (const PxlRule *rule, const PxlImage *image, guint x, guint y,
    gsize n, LANE store[4][SPAN], const LANE *components[3])
{
  guint step_bytes = rule->layout.step_bytes;

  if (sizeof (LANE) == 1 && step_bytes == 3) {
    split_triples (pxl_address (rule, image, 0, x, y), n, (guint8 *) store[0],
        (guint8 *) store[1], (guint8 *) store[2]);
    for (guint c = 0; c < 3; c++)
      components[c] = store[rule->offset_bytes[c]];
    return;
  }
  if (sizeof (LANE) == 1 && step_bytes == 4 &&
      rule->reduce != PXL_REDUCE_FIRST) {
    const guint8 *restrict from = pxl_address (rule, image, 0, x, y);

    /* One pass for all four bytes is faster than one for each component. */
    for (gsize i = 0; i < n; i++)
      for (gsize k = 0; k < 4; k++)
        store[k][i] = from[4 * i + k];
    for (guint c = 0; c < 3; c++)
      components[c] = store[rule->offset_bytes[c]];
    return;
  }
#pragma GCC unroll 3
  for (guint c = 0; c < 3; c++) {
    const guint8 *from = pxl_address (rule, image, c, x, y);
    gboolean in_place = sizeof (LANE) == 1
        ? step_bytes == 1
        : step_bytes == 2 && rule->layout.max == G_MAXUINT16 &&
            !rule->layout.big_endian && (guintptr) from % 2 == 0;

    components[c] = in_place ? (const LANE *) from : store[c];
    if (!in_place && (c == 0 || rule->reduce != PXL_REDUCE_FIRST))
      NAME (extract) (&rule->layout, from, rule->offset_bytes[c], n, store[c]);
  }
}

#define REDUCE(how)                                      \
  case how:                                              \
    for (gsize i = 0; i < n; i++)                        \
      to[i] = (LANE) pxl_reduce (how, a[i], b[i], c[i]); \
    return to

PXL_INLINE const LANE *
NAME (reduce) (PxlReduce reduce, const LANE *const components[3], gsize n,
    LANE *restrict to)
{
  const LANE *a = components[0], *b = components[1], *c = components[2];

  switch (reduce) {
    REDUCE (PXL_REDUCE_MAX);
    REDUCE (PXL_REDUCE_MIN);
    REDUCE (PXL_REDUCE_LUMA);
    REDUCE (PXL_REDUCE_EXCESS);
    default:
      return a;
  }
}

#undef REDUCE

PXL_INLINE void
NAME (distance) (const LANE *a, const LANE *b, gsize n, LANE *restrict to)
{
  for (gsize i = 0; i < n; i++)
    to[i] = (LANE) pxl_distance (a[i], b[i]);
}

PXL_INLINE void
NAME (apply_rule) (
    const PxlView *view, guint x, guint y, gsize n, NAME (Span) * span)
{
  const PxlRule *rule = &view->rule;
  LANE (*spare)[SPAN] = span->spare;
  const LANE *now[3], *then[3];

  NAME (fetch) (rule, &view->frame, x, y, n, span->now, now);
  if (rule->difference != PXL_DIFFERENCE_NONE)
    NAME (fetch) (rule, &view->reference, x, y, n, span->then, then);
  if (rule->difference == PXL_DIFFERENCE_ABSOLUTE) {
    for (guint c = 0; c < pxl_components (rule); c++) {
      NAME (distance) (now[c], then[c], n, spare[c]);
      now[c] = spare[c];
    }
  }
  span->values = NAME (reduce) (rule->reduce, now, n, spare[3]);
  if (rule->difference == PXL_DIFFERENCE_SIGNED) {
    const LANE *restrict after = span->values;
    const LANE *restrict before =
        NAME (reduce) (rule->reduce, then, n, spare[0]);

    for (gsize i = 0; i < n; i++)
      span->signed_values[i] = (SIGNED) (after[i] - before[i]);
  }
}

/* The loops for all rules are long, so there are just two copies of them. That
 * for whole spans gains by its constant length. */
static NOINLINE void
NAME (apply_any_rule) (const PxlView *restrict view, guint x, guint y, gsize n,
    NAME (Span) *restrict span)
{
  if (n == SPAN)
    NAME (apply_rule) (view, x, y, SPAN, span);
  else
    NAME (apply_rule) (view, x, y, n, span);
}

/* Computes the values of @n pixels from (x, y) on. */
PXL_INLINE void
NAME (compute) (
    const PxlView *view, guint x, guint y, gsize n, NAME (Span) * span)
{
  if (is_grey (&view->rule)) {
    const PxlView grey = as_grey (*view, sizeof (LANE));

    NAME (apply_rule) (&grey, x, y, n, span);
  } else if (sizeof (LANE) == 1 && is_packed (&view->rule) &&
      n % PXL_BLOCK_PIXELS == 0) {
    reduce_packed (view, x, y, n, (guint8 *) span->spare[0]);
    span->values = span->spare[0];
  } else {
    NAME (apply_any_rule) (view, x, y, n, span);
  }
}

#include "lanes-select.inc"
#include "lanes-survey.inc"

static void
NAME (read_signed) (
    const PxlView *view, guint x, guint y, gsize n, gint32 *restrict to)
{
  NAME (Span) span ALIGNED;

  NAME (compute) (view, x, y, n, &span);
  for (gsize i = 0; i < n; i++)
    to[i] = span.signed_values[i];
}

static void
NAME (read_unsigned) (const PxlView *view, guint x, guint y, gsize n,
    guint16 factor, guint16 *restrict to)
{
  NAME (Span) span ALIGNED;

  NAME (compute) (view, x, y, n, &span);
  for (gsize i = 0; i < n; i++)
    to[i] = (guint16) (span.values[i] * factor);
}

#undef LANE
#undef SIGNED
#undef UNSIGNED
#undef NAME
