#include "auto-threshold.h"

#include <string.h>

#include "cpu/q8.h"

typedef struct
{
  PxlScratch histograms, extremes;
} State;

typedef struct
{
  const PxlCpuTask *task;
  /* One after the other, one for each band. Sigma needs only the moments, and
   * unless the values are Q8 it has no histograms and no bins. */
  guint32 *histograms;
  gsize n_bins;
  PxlMoments moments[PXL_MAX_THREADS];
  gint32 *extremes;
} Counting;

static void
count_q8_band (const PxlCpuTask *task, guint band, guint32 *histogram)
{
  const PxlRegion *region = &task->input.region;
  const PxlRule rule = *task->parent.rule;

  for (guint y = pxl_cpu_task_band_top (task, band);
       y < pxl_cpu_task_band_top (task, band + 1); y++) {
    const PxlQ8Row *row = pxl_q8_read_row (task, band, y, FALSE);

    for (guint x = row->left; x < region->right; x += PXL_WORD_PIXELS)
      for (guint32 bits = pxl_unmasked_bits (region, task->input.mask, x, y);
           bits; bits &= bits - 1)
        histogram[pxl_bin_of (
            &rule, row->values[x - row->left + pxl_lowest_bit (bits)])]++;
  }
}

static void
count_band (gpointer data, guint band)
{
  Counting *counting = data;
  const PxlCpuTask *task = counting->task;
  PxlRowSurvey survey = { .extremes = counting->extremes,
    .finds_smallest = task->parent.plan->compare == PXL_COMPARE_BELOW };

  if (counting->n_bins > 0) {
    survey.histogram = counting->histograms + band * counting->n_bins;
    memset (survey.histogram, 0, counting->n_bins * sizeof (guint32));
    if (task->parent.plan->is_q8) {
      count_q8_band (task, band, survey.histogram);
      return;
    }
  }
  task->loops->rows->survey (&task->input, &survey,
      pxl_cpu_task_band_top (task, band),
      pxl_cpu_task_band_top (task, band + 1));
  counting->moments[band] = survey.moments;
}

/* Adds the other bands' histograms to the first, and returns the moments of the
 * whole region. */
static PxlMoments
add_up_bands (const Counting *counting)
{
  guint32 *histogram = counting->histograms;
  gsize n_bins = counting->n_bins;
  PxlMoments all;

  for (gsize band = 1; band < counting->task->n_bands; band++)
    for (gsize bin = 0; bin < n_bins; bin++)
      histogram[bin] += histogram[band * n_bins + bin];
  all = pxl_moments (histogram, 0, (guint) n_bins);
  for (guint band = 0; band < counting->task->n_bands; band++) {
    all.count += counting->moments[band].count;
    all.sum += counting->moments[band].sum;
    all.squares += counting->moments[band].squares;
  }
  return all;
}

static gboolean
choose_threshold (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  const PxlPlan *plan = base->plan;
  State *self = state;
  gboolean is_otsu = plan->automatic == PXL_AUTO_OTSU;
  guint n_bins = is_otsu || plan->is_q8 ? pxl_bins (base->rule) : 0;
  gsize n_blocks = (gsize) pxl_row_blocks (&plan->region) *
      (plan->region.bottom - plan->region.top);
  Counting counting = { .task = task, .n_bins = n_bins };
  PxlMoments all, none = { 0 };
  PxlSplit best;

  if (!pxl_scratch_resize (&self->histograms,
          sizeof (guint32) * n_bins * task->n_bands, error) ||
      !pxl_scratch_resize (
          &self->extremes, plan->is_q8 ? 0 : sizeof (gint32) * n_blocks, error))
    return FALSE;
  counting.histograms = self->histograms.data;
  counting.extremes = self->extremes.data;
  pxl_parallel_run (count_band, &counting, task->n_bands);

  all = add_up_bands (&counting);
  best =
      pxl_best_split (counting.histograms, 0, is_otsu ? n_bins : 0, none, all);
  task->threshold = pxl_auto_threshold (
      base->rule, plan->automatic, all, best, plan->sigma, plan->threshold);
  if (plan->compare == PXL_COMPARE_ABOVE || plan->compare == PXL_COMPARE_BELOW)
    task->extremes = counting.extremes;
  base->filled |= PXL_PRODUCT_THRESHOLD;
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
