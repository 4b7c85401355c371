#include "peaks.h"

#include <string.h>

#include "cpu/bitmap.h"
#include "peak.h"

typedef struct
{
  const PxlCpuRun *run;
  /* A second bitmap, because each test reads its neighbours in the first. */
  guint32 *peaks;
  guint totals[PXL_MAX_THREADS];
} Search;

static void
find_peaks_in_band (gpointer data, guint band)
{
  Search *search = data;
  const PxlCpuRun *run = search->run;
  const PxlPlan *plan = run->parent.plan;
  gsize first = pxl_cpu_run_band_word (run, band),
        end = pxl_cpu_run_band_word (run, band + 1);
  guint total = 0;

  memset (search->peaks + first, 0, (end - first) * sizeof *search->peaks);
  PXL_FOR_EACH_WORD (i, run->bitmap, first, end) {
    GstPixelListPoint origin = pxl_bitmap_word_origin (&plan->region, i);

    search->peaks[i] = pxl_peak_bits (&run->input.view, &plan->region,
        run->bitmap, plan->compare, origin.x, origin.y, run->bitmap[i],
        plan->peak_radius);
    total += pxl_popcount (search->peaks[i]);
  }
  search->totals[band] = total;
}

static gboolean
keep_peaks (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  PxlScratch *peaks = state;
  Search search = { .run = run };

  if (!pxl_scratch_resize (
          peaks, sizeof (guint32) * pxl_plan_bitmap_words (base->plan), error))
    return FALSE;
  search.peaks = peaks->data;
  pxl_parallel_run (find_peaks_in_band, &search, run->n_bands);
  pxl_cpu_run_set_bitmap (run, search.peaks);
  pxl_cpu_run_add_up_totals (run, search.totals);
  return TRUE;
}

const PxlStageCode pxl_peaks_cpu = { sizeof (PxlScratch), keep_peaks,
  pxl_scratch_clear };
