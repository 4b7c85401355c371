/* Both steps first combine whole rows, which is done with vectors, and then look
 * sideways from those words that have pixels. */
#include "closing.h"

#include <string.h>

#include "cpu/bitmap.h"

/* A row of the widest frame, with the margins of the largest radius. */
#define MAX_ROW_WORDS \
  ((PXL_MAX_SIDE + 2 * PXL_MAX_CLOSE_RADIUS) / PXL_WORD_PIXELS + 3)

typedef struct
{
  const PxlCpuTask *task;
  PxlClosing closing;
  guint32 *dilated;
  guint totals[PXL_MAX_THREADS];
} Work;

static void
dilate_row (const Work *work, gint y)
{
  const PxlClosing closing = work->closing;
  gsize n = (gsize) closing.row_words,
        n_dilated = (gsize) pxl_dilated_row_words (&closing);
  guint32 *to = work->dilated + (y + closing.radius) * n_dilated,
          any[MAX_ROW_WORDS];

  memset (any, 0, n * sizeof *any);
  memset (to, 0, n_dilated * sizeof *to);
  for (gint row = MAX (y - closing.radius, 0);
       row <= MIN (y + closing.radius, closing.rows - 1); row++)
    for (gsize i = 0; i < n; i++)
      any[i] |= work->task->bitmap[row * n + i];
  PXL_FOR_EACH_WORD (i, any, 0, n)
    for (gint away = -closing.margin; away <= closing.margin; away++)
      to[i + closing.margin - away] |=
          pxl_reach_of (any[i], away, closing.radius);
}

static void
dilate_band (gpointer data, guint band)
{
  const Work *work = data;
  guint rows = (guint) pxl_dilated_rows (&work->closing),
        n_bands = work->task->n_bands;

  for (guint y = rows * band / n_bands; y < rows * (band + 1) / n_bands; y++)
    dilate_row (work, (gint) y - work->closing.radius);
}

/* @y counts from the region's top. Returns how many pixels the row then has. */
static guint
erode_row (const Work *work, guint y)
{
  const PxlClosing closing = work->closing;
  const PxlRowInput *input = &work->task->input;
  gsize n = (gsize) closing.row_words,
        n_dilated = (gsize) pxl_dilated_row_words (&closing);
  const guint32 *from = work->dilated + y * n_dilated;
  guint32 *to = work->task->bitmap + y * n, all[MAX_ROW_WORDS];
  guint total = 0;

  memcpy (all, from, n_dilated * sizeof *all);
  for (gint row = 1; row <= 2 * closing.radius; row++)
    for (gsize i = 0; i < n_dilated; i++)
      all[i] &= from[row * n_dilated + i];
  /* The other words had no pixel before either. */
  PXL_FOR_EACH_WORD (i, all + closing.margin, 0, n) {
    guint32 bits = pxl_unmasked_bits (&input->region, input->mask,
        (input->region.first_word + (guint) i) * PXL_WORD_PIXELS,
        input->region.top + y);

    for (gint away = -closing.margin; away <= closing.margin; away++)
      bits &=
          ~pxl_reach_of (~all[i + closing.margin + away], away, closing.radius);
    to[i] = bits;
    total += pxl_popcount (bits);
  }
  return total;
}

static void
erode_band (gpointer data, guint band)
{
  Work *work = data;
  guint total = 0;

  for (guint y = pxl_cpu_task_band_top (work->task, band);
       y < pxl_cpu_task_band_top (work->task, band + 1); y++)
    total += erode_row (work, y - work->task->input.region.top);
  work->totals[band] = total;
}

static gboolean
close_gaps (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  PxlScratch *dilated = state;
  Work work = { .task = task, .closing = pxl_closing_for (base->plan) };

  if (!pxl_scratch_resize (
          dilated, pxl_dilated_words (&work.closing) * sizeof (guint32), error))
    return FALSE;
  work.dilated = dilated->data;
  pxl_parallel_run (dilate_band, &work, task->n_bands);
  pxl_parallel_run (erode_band, &work, task->n_bands);
  pxl_cpu_task_set_bitmap (task, task->bitmap);
  pxl_cpu_task_add_up_totals (task, work.totals);
  return TRUE;
}

const PxlStageCode pxl_closing_cpu = { sizeof (PxlScratch), close_gaps,
  pxl_scratch_clear };
