#include "fine.h"

#include <string.h>

/* Each row has this many zeros on either side, which also keeps it aligned. */
#define MARGIN 16u
/* The kept rows, the zeros, the values and the spare row. */
#define READER_ROWS (PXL_MAX_TAPS + 3)

gboolean
pxl_fine_source_open (PxlFineSource *source, PxlCpuRun *run, GError **error)
{
  const PxlRegion *region = &run->input.region;
  gsize n_pixels = (gsize) region->row_words * PXL_WORD_PIXELS,
        stride = n_pixels + 2 * MARGIN;
  gint32 *next;

  if (!pxl_scratch_resize (&source->rows,
          sizeof *next * (stride * READER_ROWS * run->n_bands + MARGIN), error))
    return FALSE;
  next = memset (source->rows.data, 0, source->rows.bytes);
  next += -(guintptr) next / sizeof *next % MARGIN + MARGIN;
  for (guint band = 0; band < run->n_bands; band++) {
    PxlFineReader *reader = &source->readers[band];

    reader->row = (PxlFineRow){ region->first_word * PXL_WORD_PIXELS, 0,
      n_pixels, next, NULL, next + stride };
    reader->zeros = next + 2 * stride;
    for (guint i = 0; i < PXL_MAX_TAPS; i++) {
      reader->kept[i] = next + (3 + i) * stride;
      reader->kept_y[i] = G_MAXUINT;
    }
    next += READER_ROWS * stride;
  }
  source->input = run->input;
  source->background = NULL;
  run->fine = source;
  return TRUE;
}

void
pxl_fine_source_clear (gpointer source)
{
  pxl_scratch_clear (&((PxlFineSource *) source)->rows);
}

void
pxl_fine_fill_closed (
    const PxlRowInput *input, guint y, gint32 value, gint32 *values)
{
  const PxlRegion *region = &input->region;
  /* Without a mask only the first and the last word can have such pixels. */
  gsize step = input->mask ? 1 : MAX (region->row_words - 1, 1);

  for (gsize w = 0; w < region->row_words; w += step) {
    gint32 *word = values + w * PXL_WORD_PIXELS;
    guint32 closed = ~pxl_unmasked_bits (region, input->mask,
        (guint32) (region->first_word + w) * PXL_WORD_PIXELS, y);

    if (closed == ~0u)
      for (gsize i = 0; i < PXL_WORD_PIXELS; i++)
        word[i] = value;
    else
      for (; closed; closed &= closed - 1)
        word[pxl_lowest_bit (closed)] = value;
  }
}

/* Row @y of the frame's values, with 0 where a pixel is not open. */
static const gint32 *
get_frame_row (const PxlCpuRun *run, PxlFineReader *reader, guint y)
{
  const PxlRowInput *input = &run->fine->input;
  guint index = y % PXL_MAX_TAPS;

  if (y < input->region.top || y >= input->region.bottom)
    return reader->zeros;
  if (reader->kept_y[index] != y) {
    run->loops->rows->read_values (input, y, reader->kept[index]);
    pxl_fine_fill_closed (input, y, 0, reader->kept[index]);
    reader->kept_y[index] = y;
  }
  return reader->kept[index];
}

/* Of the word at (x, y), the pixels whose column is open for @radius rows up and
 * down. */
static guint32
open_columns (const PxlRowInput *input, guint radius, guint x, guint y)
{
  const PxlRegion *region = &input->region;
  guint32 bits = ~0u;

  if (y < region->top + radius || y + radius >= region->bottom ||
      x >= region->right || x < region->first_word * PXL_WORD_PIXELS)
    return 0;
  for (guint v = y - radius; v <= y + radius; v++)
    bits &= pxl_unmasked_bits (region, input->mask, x, v);
  return bits;
}

/* The filter has taken closed pixels as 0. This makes up for that, in the few
 * open pixels that have one in their window. */
static void
mend_partial_windows (const PxlRowInput *input, guint radius, PxlFineRow *row)
{
  const PxlRegion *region = &input->region;
  guint y = row->y;
  gboolean only_at_sides =
      !input->mask && y >= region->top + radius && y + radius < region->bottom;

  for (guint x = row->left; x < region->right; x += PXL_WORD_PIXELS) {
    guint32 before, here, after, whole;

    if (only_at_sides && x >= region->left + radius &&
        x + PXL_WORD_PIXELS + radius <= region->right)
      continue;
    before = open_columns (input, radius, x - PXL_WORD_PIXELS, y);
    whole = here = open_columns (input, radius, x, y);
    after = open_columns (input, radius, x + PXL_WORD_PIXELS, y);
    for (guint i = 1; i <= radius; i++)
      whole &=
          (here << i | before >> (32 - i)) & (here >> i | after << (32 - i));
    for (guint32 bits = pxl_unmasked_bits (region, input->mask, x, y) & ~whole;
         bits; bits &= bits - 1) {
      guint at = x + pxl_lowest_bit (bits);
      gint32 *value = &row->values[at - row->left];

      *value = pxl_allow_for_window (*value, radius,
          pxl_window_weight (region, input->mask, radius, at, y));
    }
  }
}

PxlFineRow *
pxl_fine_smooth_row (const PxlCpuRun *run, guint band, guint y)
{
  const PxlRowInput *input = &run->fine->input;
  PxlFineReader *reader = &run->fine->readers[band];
  PxlFineRow *row = &reader->row;
  guint radius = run->parent.plan->fine.smooth;
  const gint32 *window[PXL_MAX_TAPS];

  for (guint i = 0; i <= 2 * radius; i++)
    window[i] = get_frame_row (run, reader, y + i - radius);
  row->y = y;
  run->loops->fine->smooth (
      window, radius, row->n_pixels, row->spare, row->values);
  if (radius > 0) {
    mend_partial_windows (input, radius, row);
    pxl_fine_fill_closed (input, y, 0, row->values);
  }
  return row;
}

const PxlFineRow *
pxl_fine_read_row (const PxlCpuRun *run, guint band, guint y, gboolean is_last)
{
  PxlFineRow *row = pxl_fine_smooth_row (run, band, y);

  if (run->fine->background)
    run->fine->background->subtract (
        run, run->fine->background_state, row, is_last);
  return row;
}
