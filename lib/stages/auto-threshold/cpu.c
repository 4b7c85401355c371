#include "auto-threshold.h"

#include <string.h>

#include "cpu/fine.h"

typedef struct
{
  PxlScratch histograms, extremes;
} State;

typedef struct
{
  const PxlCpuRun *run;
  /* One after the other, one for each band. Sigma needs only the moments, and
   * unless the values are fine it has no histograms and no levels. */
  guint32 *histograms;
  gsize n_levels;
  PxlMoments moments[PXL_MAX_THREADS];
  gint32 *extremes;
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
  Counting *counting = data;
  const PxlCpuRun *run = counting->run;
  PxlRowSurvey survey = { .extremes = counting->extremes,
    .finds_smallest = run->parent.plan->compare == PXL_COMPARE_BELOW };

  if (counting->n_levels > 0) {
    survey.histogram = counting->histograms + band * counting->n_levels;
    memset (survey.histogram, 0, counting->n_levels * sizeof (guint32));
    if (run->parent.plan->is_fine) {
      count_fine_band (run, band, survey.histogram);
      return;
    }
  }
  run->loops->rows->survey (&run->input, &survey,
      pxl_cpu_run_band_top (run, band), pxl_cpu_run_band_top (run, band + 1));
  counting->moments[band] = survey.moments;
}

/* Adds the other bands' histograms to the first, and returns the moments of the
 * whole region. */
static PxlMoments
add_up_bands (const Counting *counting)
{
  guint32 *histogram = counting->histograms;
  gsize n_levels = counting->n_levels;
  PxlMoments all;

  for (gsize band = 1; band < counting->run->n_bands; band++)
    for (gsize level = 0; level < n_levels; level++)
      histogram[level] += histogram[band * n_levels + level];
  all = pxl_moments (histogram, 0, (guint) n_levels);
  for (guint band = 0; band < counting->run->n_bands; band++) {
    all.count += counting->moments[band].count;
    all.sum += counting->moments[band].sum;
    all.squares += counting->moments[band].squares;
  }
  return all;
}

static gboolean
choose_threshold (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  const PxlPlan *plan = base->plan;
  State *self = state;
  gboolean is_otsu = plan->automatic == PXL_AUTO_OTSU;
  guint n_levels = is_otsu || plan->is_fine ? pxl_levels (base->rule) : 0;
  gsize n_blocks = (gsize) pxl_row_blocks (&plan->region) *
      (plan->region.bottom - plan->region.top);
  Counting counting = { .run = run, .n_levels = n_levels };
  PxlMoments all, none = { 0 };
  PxlSplit best;

  if (!pxl_scratch_resize (&self->histograms,
          sizeof (guint32) * n_levels * run->n_bands, error) ||
      !pxl_scratch_resize (&self->extremes,
          plan->is_fine ? 0 : sizeof (gint32) * n_blocks, error))
    return FALSE;
  counting.histograms = self->histograms.data;
  counting.extremes = self->extremes.data;
  pxl_parallel_run (count_band, &counting, run->n_bands);

  all = add_up_bands (&counting);
  best = pxl_best_split (
      counting.histograms, 0, is_otsu ? n_levels : 0, none, all);
  run->threshold = pxl_auto_threshold (
      base->rule, plan->automatic, all, best, plan->sigma, plan->threshold);
  if (plan->compare == PXL_COMPARE_ABOVE || plan->compare == PXL_COMPARE_BELOW)
    run->extremes = counting.extremes;
  base->filled |= PXL_SLOT_THRESHOLD;
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->histograms);
  pxl_scratch_clear (&((State *) state)->extremes);
}

const PxlStageCode pxl_auto_threshold_cpu = { sizeof (State), choose_threshold,
  clear_state };
