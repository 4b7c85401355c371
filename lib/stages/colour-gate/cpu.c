#include "colour-gate.h"

#include "cpu/bitmap.h"

typedef struct
{
  const PxlCpuRun *run;
  PxlGate gate;
  const guint8 *planes[3];
  guint totals[PXL_MAX_THREADS];
} Gating;

/* Neighbouring words that have pixels are tested together. */
static void
gate_band (gpointer data, guint band)
{
  Gating *gating = data;
  const PxlCpuRun *run = gating->run;
  const PxlRegion *region = &run->input.region;
  gsize end = pxl_cpu_run_band_word (run, band + 1),
        i = pxl_cpu_run_band_word (run, band);
  guint total = 0;

  while ((i = pxl_bitmap_next_word (run->bitmap, i, end)) < end) {
    PxlPoint at = pxl_bitmap_word_origin (region, i);
    gsize n_words = 1, in_row = region->right - at.x;

    while (n_words < PXL_COLOUR_WORDS && n_words * PXL_WORD_PIXELS < in_row &&
        run->bitmap[i + n_words])
      n_words++;
    run->loops->colours (&gating->gate, gating->planes, at.x, at.y,
        MIN (n_words * PXL_WORD_PIXELS, in_row), run->bitmap + i);
    for (; n_words > 0; n_words--, i++)
      total += run->bitmap[i] ? pxl_popcount (run->bitmap[i]) : 0;
  }
  gating->totals[band] = total;
}

static gboolean
keep_colours (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  Gating gating = { .run = run, .gate = pxl_gate_for (base->plan) };

  for (guint c = 0; c < 3; c++)
    gating.planes[c] =
        base->plan->frame->planes[gating.gate.samples[c].plane].data;
  pxl_parallel_run (gate_band, &gating, run->n_bands);
  pxl_cpu_run_set_bitmap (run, run->bitmap);
  pxl_cpu_run_add_up_totals (run, gating.totals);
  return TRUE;
}

const PxlStageCode pxl_colour_gate_cpu = { 0, keep_colours, NULL };
