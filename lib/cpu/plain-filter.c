#include "plain-filter.h"

#include <string.h>

gsize
pxl_plain_rows_lay_out (PxlPlainRows *rows, const PxlFilter *filter,
    const PxlRegion *region, guint8 *base)
{
  gsize n = (gsize) region->row_words * PXL_WORD_PIXELS, bytes = 0;
  gsize n_taps = 2 * (gsize) filter->radius + 1;

  rows->n_pixels = n;
  PXL_TAKE (rows->row, 2 * (n + n_taps));
  PXL_TAKE (rows->kept, 2 * n * n_taps);
  PXL_TAKE (rows->kept_y, n_taps);
  PXL_TAKE (rows->sums, 2 * n);
  if (base) {
    rows->weights = rows->sums + n;
    memset (rows->row, 0, 2 * (n + n_taps) * sizeof *rows->row);
    memset (rows->kept_y, 255, n_taps * sizeof *rows->kept_y);
  }
  return bytes + PXL_LINE_BYTES;
}

/* Both arrays start at the region's first word. */
static void
read_row (const PxlRowInput *input, guint y, gdouble *restrict values,
    gdouble *restrict unmasked)
{
  const PxlRegion region = input->region;
  const PxlView view = input->view;
  guint start = region.first_word * PXL_WORD_PIXELS;

  if (pxl_is_q8 (&view.rule)) {
    const gint32 *q8 =
        (const gint32 *) pxl_address (&view.rule, &view.frame, 0, start, y);

    for (gsize i = region.left - start; i < region.right - start; i++)
      values[i] = q8[i];
  } else {
    for (guint x = region.left; x < region.right; x++)
      values[x - start] = pxl_value_at (&view, x, y) * PXL_Q8_SCALE;
  }
  for (gsize i = region.left - start; i < region.right - start; i++)
    unmasked[i] = 1;
  for (guint x = start; input->mask && x < region.right; x += PXL_WORD_PIXELS)
    for (guint32 bits = ~pxl_unmasked_bits (&region, input->mask, x, y); bits;
         bits &= bits - 1)
      values[x - start + pxl_lowest_bit (bits)] =
          unmasked[x - start + pxl_lowest_bit (bits)] = 0;
}

static const gdouble *
filter_across (const PxlPlainRows *rows, const PxlCpuTask *task,
    const PxlRowInput *input, guint y)
{
  const PxlFilter *filter = task->parent.plan->q8.filter;
  gsize n = rows->n_pixels, n_taps = 2 * (gsize) filter->radius + 1;
  gdouble *kept = rows->kept + y % n_taps * 2 * n,
          *unmasked = rows->row + n + n_taps;

  if (rows->kept_y[y % n_taps] == y)
    return kept;
  rows->kept_y[y % n_taps] = y;
  read_row (input, y, rows->row + filter->radius, unmasked + filter->radius);
  memset (kept, 0, 2 * n * sizeof *kept);
  for (gsize i = 0; i < n_taps; i++) {
    task->loops->q8->add_weighted (rows->row + i, filter->taps[i], n, kept);
    task->loops->q8->add_weighted (unmasked + i, filter->taps[i], n, kept + n);
  }
  return kept;
}

void
pxl_plain_rows_smooth (const PxlPlainRows *rows, const PxlCpuTask *task,
    const PxlRowInput *input, guint y, gint32 *values)
{
  const PxlFilter *filter = task->parent.plan->q8.filter;
  gsize n = rows->n_pixels;

  memset (rows->sums, 0, 2 * n * sizeof *rows->sums);
  for (guint i = 0; i <= 2 * filter->radius; i++) {
    guint other = y + i - filter->radius;

    if (other >= input->region.top && other < input->region.bottom)
      task->loops->q8->add_weighted (filter_across (rows, task, input, other),
          filter->taps[i], 2 * n, rows->sums);
  }
  task->loops->q8->divide (rows->sums, rows->weights, n, values);
}
