#include "cpu-fine.h"

#include <string.h>

#include "cpu/bitmap.h"
#include "cpu/fine.h"
#include "noise.h"

typedef struct
{
  const PxlCpuRun *run;
  gint32 *values;
  /* NULL without auto-threshold=noise. */
  guint32 *noise;
  gsize row_pixels;
  guint totals[PXL_MAX_THREADS];
} Selection;

/* Sets the bits of all pixels that are selected. With noise it sets more, which
 * are then tested one by one. */
static void
find_candidates (const PxlCpuRun *run, const PxlFineRow *row, guint32 *words)
{
  const PxlPlan *plan = run->parent.plan;
  const PxlFinePlan *fine = &plan->fine;
  gsize n_words = plan->region.row_words;

  if (!fine->has_noise || plan->compare == PXL_COMPARE_NOTHING)
    run->loops->fine->test_range (row->values,
        pxl_range (plan->compare, run->threshold, plan->threshold_high),
        n_words, words);
  else if (plan->compare == PXL_COMPARE_INSIDE)
    memset (words, 255, n_words * sizeof *words);
  else
    run->loops->fine->test_noise (row->values, row->least_noise,
        (PxlNoiseTest){ plan->compare, fine->noise_sigma,
            pxl_noise_threshold (fine->noise_sigma, plan->threshold,
                (guint32) fine->noise_floor) },
        n_words, words);
}

/* Whether the candidate at @x is selected. If so, it is kept in the plane. */
static inline gboolean
keep_candidate (const Selection *selection, const PxlFineRow *row, guint x)
{
  const PxlCpuRun *run = selection->run;
  const PxlPlan *plan = run->parent.plan;
  gsize index = row->y * selection->row_pixels + x;
  gint32 value = row->values[x - row->left];

  if (selection->noise) {
    guint32 noise = run->fine->background->noise_at (
        run, run->fine->background_state, row, x);

    if (!pxl_passes_noise_test (plan->compare, value,
            pxl_noise_threshold (
                plan->fine.noise_sigma, plan->threshold, noise)))
      return FALSE;
    selection->noise[index] = noise;
  }
  selection->values[index] = value;
  return TRUE;
}

static void
select_band (gpointer data, guint band)
{
  Selection *selection = data;
  const PxlCpuRun *run = selection->run;
  const PxlRegion *region = &run->input.region;
  guint32 *words = run->bitmap + pxl_cpu_run_band_word (run, band);
  guint total = 0;

  for (guint y = pxl_cpu_run_band_top (run, band);
       y < pxl_cpu_run_band_top (run, band + 1);
       y++, words += region->row_words) {
    const PxlFineRow *row = pxl_fine_read_row (run, band, y, TRUE);

    find_candidates (run, row, words);
    PXL_FOR_EACH_WORD (w, words, 0, region->row_words) {
      guint x = row->left + (guint) w * PXL_WORD_PIXELS;

      words[w] &= pxl_unmasked_bits (region, run->input.mask, x, y);
      for (guint32 bits = words[w]; bits; bits &= bits - 1)
        if (keep_candidate (selection, row, x + pxl_lowest_bit (bits)))
          total++;
        else
          words[w] ^= 1u << pxl_lowest_bit (bits);
    }
  }
  selection->totals[band] = total;
}

gboolean
pxl_select_fine_pixels (PxlCpuRun *run, PxlScratch *plane, GError **error)
{
  const PxlPlan *plan = run->parent.plan;
  gsize n_pixels = pxl_plan_fine_pixels (plan);
  Selection selection = { .run = run,
    .row_pixels = pxl_plan_fine_row_pixels (plan) };

  if (!pxl_scratch_resize (plane,
          n_pixels * PXL_FINE_BYTES * (plan->fine.has_noise ? 2 : 1), error))
    return FALSE;
  selection.values = plane->data;
  selection.noise =
      plan->fine.has_noise ? (guint32 *) plane->data + n_pixels : NULL;
  pxl_parallel_run (select_band, &selection, run->n_bands);

  pxl_cpu_run_add_up_totals (run, selection.totals);
  run->noise = selection.noise;
  run->input.view = (PxlView){ plan->fine.rule,
    .frame = { { plane->data },
        { (guint32) selection.row_pixels * PXL_FINE_BYTES } } };
  return TRUE;
}
