#include "auto-threshold.h"

#include <string.h>

#include "cpu/run.h"

typedef struct
{
  const PxlCpuRun *run;
  /* One after the other, one for each band. */
  guint32 *histograms;
  gsize n_levels;
} Counting;

static void
count_band (gpointer data, guint band)
{
  const Counting *counting = data;
  const PxlCpuRun *run = counting->run;
  guint32 *histogram = counting->histograms + band * counting->n_levels;

  memset (histogram, 0, counting->n_levels * sizeof *histogram);
  run->loops->count_levels (&run->input, pxl_cpu_run_band_top (run, band),
      pxl_cpu_run_band_top (run, band + 1), histogram);
}

static gboolean
choose_threshold (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  const PxlPlan *plan = base->plan;
  PxlScratch *histograms = state;
  guint n_levels = pxl_levels (&plan->rule);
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
  run->threshold = pxl_auto_threshold (plan->automatic, all, best, plan->sigma,
      pxl_lowest_value (&plan->rule), plan->threshold);
  base->filled |= PXL_SLOT_THRESHOLD;
  return TRUE;
}

const PxlStageCode pxl_auto_threshold_cpu = { sizeof (PxlScratch),
  choose_threshold, pxl_scratch_clear };
