#include "colour-gate.h"

#include "cpu/bitmap.h"

typedef struct
{
  const PxlCpuTask *task;
  PxlGate gate;
  const guint8 *planes[3];
  guint totals[PXL_MAX_THREADS];
} Gating;

/* Neighbouring words that have pixels are tested together. */
static void
gate_band (gpointer data, guint band)
{
  Gating *gating = data;
  const PxlCpuTask *task = gating->task;
  const PxlRegion *region = &task->input.region;
  gsize end = pxl_cpu_task_band_word (task, band + 1),
        i = pxl_cpu_task_band_word (task, band);
  guint total = 0;

  while ((i = pxl_bitmap_next_word (task->bitmap, i, end)) < end) {
    PxlPoint at = pxl_bitmap_word_origin (region, i);
    gsize n_words = 1, in_row = region->right - at.x;

    while (n_words < PXL_COLOUR_WORDS && n_words * PXL_WORD_PIXELS < in_row &&
        task->bitmap[i + n_words])
      n_words++;
    task->loops->colours (&gating->gate, gating->planes, at.x, at.y,
        MIN (n_words * PXL_WORD_PIXELS, in_row), task->bitmap + i);
    for (; n_words > 0; n_words--, i++)
      total += task->bitmap[i] ? pxl_popcount (task->bitmap[i]) : 0;
  }
  gating->totals[band] = total;
}

static gboolean
keep_colours (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  Gating gating = { .task = task, .gate = pxl_gate_for (base->plan) };

  for (guint c = 0; c < 3; c++)
    gating.planes[c] =
        base->plan->frame->planes[gating.gate.samples[c].plane].data;
  pxl_parallel_run (gate_band, &gating, task->n_bands);
  pxl_cpu_task_set_bitmap (task, task->bitmap);
  pxl_cpu_task_add_up_totals (task, gating.totals);
  return TRUE;
}

const PxlStageCode pxl_colour_gate_cpu = { 0, keep_colours, NULL };
