#include "q8.h"

#include <string.h>

/* Each row has this many zeros on either side, which also keeps it aligned. */
#define MARGIN 16u
/* The kept rows, the zeros, the values and the spare row. */
#define READER_ROWS (PXL_MAX_TAPS + 3)

/* The loops read a little beyond a row's ends, which is then in the rows above
 * and below it. */
static gboolean
can_read_in_place (const PxlRowInput *input)
{
  const PxlImage *frame = &input->view.frame;
  guintptr odd = ((guintptr) frame->origin[0] | frame->stride_bytes[0]) & 1;

  return !input->mask && pxl_rows_are_plain (&input->view.rule) && !odd &&
      input->region.right >= PXL_WORD_PIXELS + PXL_MAX_TAPS;
}

static gboolean
open_plain_rows (PxlQ8Source *source, const PxlCpuTask *task, GError **error)
{
  const PxlFilter *filter = task->parent.plan->q8.filter;
  const PxlRegion *region = &task->input.region;
  gsize bytes = filter
      ? pxl_plain_rows_lay_out (&(PxlPlainRows){ 0 }, filter, region, NULL)
      : 0;

  if (!pxl_scratch_resize (&source->plain_rows, bytes * task->n_bands, error))
    return FALSE;
  for (guint band = 0; filter && band < task->n_bands; band++) {
    PxlQ8Reader *reader = &source->readers[band];

    pxl_plain_rows_lay_out (&reader->plain, filter, region,
        (guint8 *) source->plain_rows.data + band * bytes);
    reader->row.weights = reader->plain.weights;
  }
  return TRUE;
}

gboolean
pxl_q8_source_open (PxlQ8Source *source, PxlCpuTask *task, GError **error)
{
  const PxlRegion *region = &task->input.region;
  gsize n_pixels = (gsize) region->row_words * PXL_WORD_PIXELS,
        stride = n_pixels + 2 * MARGIN;
  const PxlRule *rule = &task->input.view.rule;
  PxlWindow window = { .radius = task->parent.plan->q8.smooth,
    .first = region->left % PXL_WORD_PIXELS,
    .end = region->right - region->first_word * PXL_WORD_PIXELS,
    .is_wide = rule->is_plain || rule->difference == PXL_DIFFERENCE_SIGNED };
  gint32 *next;

  if (!window.is_wide)
    window.shift = MIN (16 - pxl_bit_length (rule->layout.max), PXL_Q8_BITS);
  if (!pxl_scratch_resize (&source->rows,
          sizeof *next * (stride * READER_ROWS * task->n_bands + MARGIN),
          error))
    return FALSE;
  next = memset (source->rows.data, 0, source->rows.bytes);
  next += -(guintptr) next / sizeof *next % MARGIN + MARGIN;
  for (guint band = 0; band < task->n_bands; band++) {
    PxlQ8Reader *reader = &source->readers[band];

    reader->row = (PxlQ8Row){ region->first_word * PXL_WORD_PIXELS, 0, n_pixels,
      next, NULL, next + stride, NULL };
    reader->window = window;
    reader->zeros = next + 2 * stride;
    for (guint i = 0; i < PXL_MAX_TAPS; i++) {
      reader->kept[i] = next + (3 + i) * stride;
      reader->kept_y[i] = G_MAXUINT;
    }
    next += READER_ROWS * stride;
  }
  source->input = task->input;
  source->reads_in_place = can_read_in_place (&task->input);
  source->background = NULL;
  task->q8 = source;
  return open_plain_rows (source, task, error);
}

void
pxl_q8_source_clear (gpointer source)
{
  pxl_scratch_clear (&((PxlQ8Source *) source)->rows);
  pxl_scratch_clear (&((PxlQ8Source *) source)->plain_rows);
}

/* @values is of 16 or 32 bits. */
#define FILL_MASKED(input, y, value, values)                              \
  for (guint w = 0; w < (input)->region.row_words;                        \
       w = pxl_next_border_word (input, 0, y, w)) {                       \
    gsize first = (gsize) w * PXL_WORD_PIXELS;                            \
    guint32 masked = ~pxl_unmasked_bits (&(input)->region, (input)->mask, \
        ((input)->region.first_word + w) * PXL_WORD_PIXELS, y);           \
                                                                          \
    if (masked == ~0u)                                                    \
      for (gsize i = 0; i < PXL_WORD_PIXELS; i++)                         \
        (values)[first + i] = value;                                      \
    else                                                                  \
      for (; masked; masked &= masked - 1)                                \
        (values)[first + pxl_lowest_bit (masked)] = value;                \
  }

void
pxl_q8_fill_masked (
    const PxlRowInput *input, guint y, gint32 value, gint32 *values)
{
  FILL_MASKED (input, y, value, values)
}

static gconstpointer
get_frame_row (const PxlCpuTask *task, PxlQ8Reader *reader, guint y)
{
  const PxlRowInput *input = &task->q8->input;
  guint index = y % (2 * reader->window.radius + 1);
  gpointer row = reader->kept[index];

  if (y < input->region.top || y >= input->region.bottom)
    return reader->zeros;
  if (task->q8->reads_in_place && y > input->region.top &&
      y + 1 < input->region.bottom)
    return pxl_address (
        &input->view.rule, &input->view.frame, 0, reader->row.left, y);
  if (reader->kept_y[index] == y)
    return row;
  reader->kept_y[index] = y;
  if (reader->window.is_wide) {
    task->loops->rows->read_signed (input, y, row);
    pxl_q8_fill_masked (input, y, 0, row);
  } else {
    task->loops->rows->read_unsigned (input, y, reader->window.shift, row);
    FILL_MASKED (input, y, 0, (guint16 *) row)
  }
  return row;
}

const PxlWindow *
pxl_q8_read_window (const PxlCpuTask *task, guint band, guint y)
{
  PxlQ8Reader *reader = &task->q8->readers[band];
  PxlWindow *window = &reader->window;

  for (guint i = 0; i <= 2 * window->radius; i++)
    window->rows[i] = get_frame_row (task, reader, y + i - window->radius);
  return window;
}

/* The filter has taken masked pixels as 0. This makes up for that, in the few
 * unmasked pixels that have one in their window. */
PXL_INLINE void
mend_partial_windows (guint radius, const PxlRowInput *input, PxlQ8Row *row)
{
  const PxlRegion region = input->region;
  guint y = row->y;

  for (guint w = 0; w < input->region.row_words;
       w = pxl_next_border_word (input, radius, y, w)) {
    guint x = row->left + w * PXL_WORD_PIXELS;

    for (guint32 bits = pxl_partial_windows (input, radius, x, y); bits;
         bits &= bits - 1) {
      guint at = x + pxl_lowest_bit (bits);
      gint32 *value = &row->values[at - row->left];

      *value =
          pxl_allow_for_border (*value, &region, input->mask, radius, at, y);
    }
  }
}

PxlQ8Row *
pxl_q8_smooth_row (const PxlCpuTask *task, guint band, guint y)
{
  const PxlRowInput *input = &task->q8->input;
  PxlQ8Reader *reader = &task->q8->readers[band];
  PxlQ8Row *row = &reader->row;
  guint radius = reader->window.radius;

  row->y = y;
  if (input->view.rule.is_plain)
    pxl_plain_rows_smooth (&reader->plain, task, input, y, row->values);
  else
    task->loops->q8->smooth (pxl_q8_read_window (task, band, y), row->n_pixels,
        row->spare, row->values);
  if (radius > 0)
    PXL_WITH_RADIUS (radius, mend_partial_windows, input, row);
  if (radius > 0 || input->view.rule.is_plain)
    pxl_q8_fill_masked (input, y, 0, row->values);
  return row;
}

const PxlQ8Row *
pxl_q8_read_row (const PxlCpuTask *task, guint band, guint y, gboolean is_last)
{
  PxlQ8Row *row = pxl_q8_smooth_row (task, band, y);

  if (task->q8->background)
    task->q8->background->subtract (
        task, task->q8->background_state, row, is_last);
  return row;
}

PXL_INLINE void
smooth_pixels (guint radius, const PxlRowInput *input, PxlWindow window,
    PxlQ8Pixels pixels)
{
  const PxlRegion region = input->region;

  for (gsize i = 0; i < pixels.n; i++) {
    guint at = pixels.indices[i];
    guint32 weight = pxl_window_weight (
        &region, input->mask, radius, pixels.left + at, pixels.y);

    pixels.values[i] = weight == 1u << pxl_window_bits (radius)
        ? pxl_filter_pixel (radius, &window, at, TRUE)
        : pxl_allow_for_window (pxl_filter_pixel (radius, &window, at, FALSE),
              radius, MAX (weight, 1));
  }
}

void
pxl_q8_read_pixels (
    const PxlCpuTask *task, const PxlWindow *window, PxlQ8Pixels *pixels)
{
  PXL_WITH_RADIUS (
      window->radius, smooth_pixels, &task->q8->input, *window, *pixels);
  if (task->q8->background)
    task->q8->background->subtract_from_pixels (
        task, task->q8->background_state, pixels);
}
