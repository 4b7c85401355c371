#include "auto-threshold.h"

#include <string.h>

#include "cpu/fine.h"

typedef struct
{
  const PxlCpuRun *run;
  /* One after the other, one for each band. */
  guint32 *histograms;
  gsize n_levels;
} Counting;

static void
count_fine_band (const PxlCpuRun *run, guint band, guint32 *histogram)
{
  const PxlRegion *region = &run->input.region;
  const PxlRule rule = *run->parent.rule;

  for (guint y = pxl_cpu_run_band_top (run, band);
       y < pxl_cpu_run_band_top (run, band + 1); y++) {
    const PxlFineRow *row = pxl_fine_read_row (run, band, y, FALSE);

    for (guint x = row->left; x < region->right; x += PXL_WORD_PIXELS)
      for (guint32 bits = pxl_unmasked_bits (region, run->input.mask, x, y);
           bits; bits &= bits - 1)
        histogram[pxl_level_of (
            &rule, row->values[x - row->left + pxl_lowest_bit (bits)])]++;
  }
}

static void
count_band (gpointer data, guint band)
{
  const Counting *counting = data;
  const PxlCpuRun *run = counting->run;
  guint32 *histogram = counting->histograms + band * counting->n_levels;

  memset (histogram, 0, counting->n_levels * sizeof *histogram);
  if (run->parent.plan->is_fine)
    count_fine_band (run, band, histogram);
  else
    run->loops->rows->count_levels (&run->input,
        pxl_cpu_run_band_top (run, band), pxl_cpu_run_band_top (run, band + 1),
        histogram);
}

static gboolean
choose_threshold (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  const PxlPlan *plan = base->plan;
  PxlScratch *histograms = state;
  guint n_levels = pxl_levels (base->rule);
  PxlMoments all, none = { 0 };
  guint32 *histogram;
  PxlSplit best;

  if (!pxl_scratch_resize (
          histograms, sizeof (guint32) * n_levels * run->n_bands, error))
    return FALSE;
  histogram = histograms->data;
  pxl_parallel_run (
      count_band, &(Counting){ run, histogram, n_levels }, run->n_bands);
  for (gsize band = 1; band < run->n_bands; band++)
    for (guint level = 0; level < n_levels; level++)
      histogram[level] += histogram[band * n_levels + level];

  all = pxl_moments (histogram, 0, n_levels);
  best = pxl_best_split (
      histogram, 0, plan->automatic == PXL_AUTO_OTSU ? n_levels : 0, none, all);
  run->threshold = pxl_auto_threshold (
      base->rule, plan->automatic, all, best, plan->sigma, plan->threshold);
  base->filled |= PXL_SLOT_THRESHOLD;
  return TRUE;
}

const PxlStageCode pxl_auto_threshold_cpu = { sizeof (PxlScratch),
  choose_threshold, pxl_scratch_clear };
