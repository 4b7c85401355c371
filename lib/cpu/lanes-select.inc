/* The part of lanes.inc that tests values and lists the pixels that pass. The
 * selection's range is clipped to the values that the rule can give. */

PXL_INLINE void
NAME (test) (const NAME (Span) * span, gboolean is_signed, PxlRange range,
    gsize n, guint8 *restrict flags)
{
  if (is_signed) {
    UNSIGNED width = (UNSIGNED) (range.high - range.low);

    for (gsize i = 0; i < n; i++)
      flags[i] =
          (UNSIGNED) (span->signed_values[i] - range.low) <= width ? 255 : 0;
  } else {
    const LANE *values = span->values;
    LANE low = (LANE) range.low, width = (LANE) (range.high - range.low);

    for (gsize i = 0; i < n; i++)
      flags[i] = (LANE) (values[i] - low) <= width ? 255 : 0;
  }
}

/* Selects among @n pixels, which fill @n_blocks or else end the region's row.
 * @view stands for that of @input. */
PXL_INLINE void
NAME (select_span) (const PxlRowInput *input, const PxlView *view,
    const PxlRowSelection *selection, guint x, guint y, gsize n, gsize n_blocks)
{
  gboolean is_signed = view->rule.difference == PXL_DIFFERENCE_SIGNED;
  gboolean whole = n == n_blocks * PXL_BLOCK_PIXELS;
  /* What follows a single block is not going to be read. */
  gboolean looks_ahead = n_blocks > 1;
  guint64 invert = selection->range.invert ? G_MAXUINT64 : 0;
  NAME (Span) span ALIGNED;
  guint8 flags[SPAN] ALIGNED;
  guint64 blocks[SPAN_BLOCKS];
  PxlPoint *to;

  if (looks_ahead)
    prefetch (view, x, y, 1);
  NAME (compute) (view, x, y, n, &span);
  if (looks_ahead)
    prefetch (view, x, y, 2);
  NAME (test) (&span, is_signed, selection->range, n, flags);
  memset (flags + n, 0, n_blocks * PXL_BLOCK_PIXELS - n);
  for (gsize b = 0; b < n_blocks; b++)
    blocks[b] = pack_block (flags + b * PXL_BLOCK_PIXELS) ^ invert;

  to = claim_blocks (input, selection, x, y, blocks, n_blocks);
  if (looks_ahead)
    prefetch (view, x, y, 3);
  if (to && is_signed)
    write_points (to, blocks, n_blocks, x, y,
        (Values){ span.signed_values, sizeof (SIGNED), TRUE }, whole);
  else if (to)
    write_points (to, blocks, n_blocks, x, y,
        (Values){ span.values, sizeof (LANE), FALSE }, whole);
}

/* Whole spans get their own copy of the loops, with a constant length. This is
 * for the rest of a row. */
static NOINLINE void
NAME (select_rest) (const PxlRowInput *input, const PxlRowSelection *selection,
    guint x, guint y)
{
  gsize n = MIN (input->region.right - x, SPAN - 1);

  NAME (select_span) (input, &input->view, selection, x, y, n, SPAN_BLOCKS);
}

static void
NAME (select_block) (const PxlRowInput *input, const PxlRowSelection *selection,
    guint x, guint y)
{
  const gsize n = PXL_BLOCK_PIXELS;

  if (x + n > input->region.right)
    NAME (select_rest) (input, selection, x, y);
  else
    NAME (select_span) (input, &input->view, selection, x, y, n, 1);
}

/* Tests all pixels of a single plane. It is for rules whose values take no
 * longer to work out than finding that they are unlit. @view stands for that of
 * @input. */
PXL_INLINE void
NAME (select_all) (const PxlRowInput *input, const PxlView view,
    const PxlRowSelection *selection, guint top, guint bottom)
{
  guint right = input->region.right;

  for (guint y = top; y < bottom; y++) {
    for (guint x = input->region.first_word * PXL_WORD_PIXELS; x < right;
         x += SPAN) {
      prefetch (&view, x, y, 0);
      if (x + SPAN <= right)
        NAME (select_span) (input, &view, selection, x, y, SPAN, SPAN_BLOCKS);
      else
        NAME (select_rest) (input, selection, x, y);
      if (selection->n_replaced_planes)
        replace_reference (&view, 1, x, y, MIN (SPAN, right - x));
    }
  }
}

static NOINLINE void
NAME (select_grey) (const PxlRowInput *input, const PxlRowSelection *selection,
    guint top, guint bottom)
{
  NAME (select_all)
  (input, as_grey (input->view, sizeof (LANE)), selection, top, bottom);
}

/* The rule is_packed(). Telling the compiler so leaves out the loops for all
 * other rules. */
static NOINLINE void
NAME (select_packed) (const PxlRowInput *input,
    const PxlRowSelection *selection, guint top, guint bottom)
{
  const PxlView view = input->view;

  if (!is_packed (&view.rule))
    __builtin_unreachable ();
  if (view.rule.layout.step_bytes == 2)
    NAME (select_all) (input, with_step (view, 2), selection, top, bottom);
  else if (view.rule.layout.step_bytes == 3)
    NAME (select_all) (input, with_step (view, 3), selection, top, bottom);
  else
    NAME (select_all) (input, with_step (view, 4), selection, top, bottom);
}

static NOINLINE void
NAME (select_whole) (const PxlRowInput *input, const PxlRowSelection *selection,
    guint x, guint y)
{
  NAME (select_span) (input, &input->view, selection, x, y, SPAN, SPAN_BLOCKS);
}

static void
NAME (select) (const PxlRowInput *input, const PxlRowSelection *selection,
    guint top, guint bottom)
{
  const PxlView view = input->view;
  guint right = input->region.right;
  UnlitTest unlit;

  if (is_grey (&view.rule)) {
    NAME (select_grey) (input, selection, top, bottom);
    return;
  }
  if (sizeof (LANE) == 1 && is_packed (&view.rule)) {
    NAME (select_packed) (input, selection, top, bottom);
    return;
  }
  unlit_test_init (&unlit, &view.rule, selection->range);
  for (guint y = top; y < bottom; y++) {
    for (guint x = input->region.first_word * PXL_WORD_PIXELS; x < right;
         x += SPAN) {
      gsize n = MIN (SPAN, right - x);
      guint before = selection->points->total;

      prefetch (&view, x, y, 0);
      if (is_unlit (&unlit, &view, x, y, n)) {
        for (guint quarter = 1; quarter < 4; quarter++)
          prefetch (&view, x, y, quarter);
      } else if (n == SPAN) {
        NAME (select_whole) (input, selection, x, y);
      } else {
        NAME (select_rest) (input, selection, x, y);
      }
      unlit_test_note (&unlit, selection->points->total != before);
      replace_reference (&view, selection->n_replaced_planes, x, y, n);
    }
  }
}
