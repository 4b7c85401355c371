/* Tells from a span's bytes that none of its pixels is selected, which is far
 * cheaper than working out their values. Only rows.c includes this.
 *
 * No value exceeds its largest component, and no difference the largest change
 * of a component. So a span of small bytes, or of small changes, is unlit. Where
 * low values are selected, a span of large bytes counts as unlit. */
#pragma once

#include <string.h>

#include "rows.h"

/* Rows are cut into spans whose intermediate arrays stay in the L1 cache. */
#define SPAN 384u
#define ALIGNED __attribute__ ((aligned (64)))
/* After so many spans with points the next is not worth testing. */
#define BUSY_SPANS 4

typedef struct
{
  guint8 used[4 * SPAN] ALIGNED;
  /* A span is unlit if all its bytes or changes, XORed with @flip and ANDed with
   * @used to clear those that are no component, are below this. It is 0 where
   * the test does not apply. */
  guint8 below, flip;
  /* How many spans in a row have had points. */
  guint n_lit;
} UnlitTest;

/* @range is clipped to the values that @rule can give. */
static void
unlit_test_init (UnlitTest *test, const PxlRule *rule, PxlRange range)
{
  guint step_bytes = rule->layout.step_bytes;
  gboolean is_excess = rule->reduce == PXL_REDUCE_EXCESS;

  memset (test, 0, sizeof *test);
  if (rule->layout.sample_bytes != 1 || range.invert ||
      (step_bytes == 1 && pxl_components (rule) > 1))
    return;
  /* An excess can lie below all components, and change by twice as much. */
  if (range.low > 0 &&
      !(is_excess && rule->difference == PXL_DIFFERENCE_SIGNED)) {
    test->below = (guint8) range.low;
  } else if (!is_excess && rule->difference == PXL_DIFFERENCE_NONE) {
    test->flip = 255;
    test->below = (guint8) (255 - range.high);
  }
  for (gsize i = 0; i < SPAN; i++)
    for (guint c = 0; c < 3; c++)
      test->used[i * step_bytes + rule->offset_bytes[c]] = 255;
}

PXL_INLINE void
unlit_test_note (UnlitTest *test, gboolean span_had_points)
{
  test->n_lit = (test->n_lit + 1) * (guint) span_had_points;
}

/* FALSE says nothing about the @n pixels from (x, y) on. */
PXL_INLINE gboolean
is_unlit (const UnlitTest *test, const PxlView *view, guint x, guint y, gsize n)
{
  const PxlRule *rule = &view->rule;
  const guint8 *now = pxl_address (rule, &view->frame, 0, x, y);
  gsize n_bytes = n * rule->layout.step_bytes;
  guint8 largest = 0;

#define FIND_LARGEST(expression)                               \
  _Pragma ("GCC unroll 4") for (gsize i = 0; i < n_bytes; i++) \
  {                                                            \
    guint8 byte = (guint8) (test->used[i] & (expression));     \
                                                               \
    largest = MAX (largest, byte);                             \
  }

  if (!test->below || test->n_lit >= BUSY_SPANS)
    return FALSE;
  if (rule->difference == PXL_DIFFERENCE_NONE) {
    FIND_LARGEST (now[i] ^ test->flip)
  } else {
    const guint8 *then = pxl_address (rule, &view->reference, 0, x, y);

    FIND_LARGEST (pxl_distance (now[i], then[i]))
  }
#undef FIND_LARGEST
  return largest < test->below;
}
