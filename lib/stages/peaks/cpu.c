#include "peaks.h"

#include <string.h>

#include "cpu-list.h"
#include "cpu/bitmap.h"
#include "peak.h"

typedef struct
{
  PxlScratch peaks;
  PxlBandHistory history;
} State;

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
    PxlPoint origin = pxl_bitmap_word_origin (&plan->region, i);

    search->peaks[i] = pxl_peak_bits (&run->input.view, &plan->region,
        run->bitmap, plan->compare, origin.x, origin.y, run->bitmap[i],
        plan->peak_radius);
    total += pxl_popcount (search->peaks[i]);
  }
  search->totals[band] = total;
}

/* Makes the list that of the peaks. If strongest follows, it gets all of them
 * in the bitmap too. */
static gboolean
thin_list (PxlCpuRun *run, State *self, GError **error)
{
  const PxlPlan *plan = run->parent.plan;
  const PxlRegion *region = &plan->region;
  gboolean needs_bitmap = (run->parent.written_later & PXL_SLOT_BITMAP) != 0;
  PxlPointList selected = run->points;
  gboolean done;

  run->points = (PxlPointList){ 0 };
  done = pxl_cpu_run_collect_points (run, pxl_list_peaks_of_band, &selected,
      needs_bitmap ? selected.stored : plan->cap, &self->history, error);
  pxl_point_list_clear (&selected);
  run->total = run->points.total;
  if (done && needs_bitmap) {
    memset (run->bitmap, 0, sizeof (guint32) * pxl_plan_bitmap_words (plan));
    for (guint i = 0; i < run->points.stored; i++) {
      PxlPoint peak = run->points.data[i];

      run->bitmap[(gsize) (peak.y - region->top) * region->row_words +
          peak.x / PXL_WORD_PIXELS - region->first_word] |= 1u
          << peak.x % PXL_WORD_PIXELS;
    }
  }
  return done;
}

static gboolean
keep_peaks (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  State *self = state;
  Search search = { .run = run };

  if ((base->filled & PXL_SLOT_POINTS) && run->points.stored == run->total)
    return thin_list (run, self, error);
  if (!pxl_scratch_resize (&self->peaks,
          sizeof (guint32) * pxl_plan_bitmap_words (base->plan), error))
    return FALSE;
  search.peaks = self->peaks.data;
  pxl_parallel_run (find_peaks_in_band, &search, run->n_bands);
  pxl_cpu_run_set_bitmap (run, search.peaks);
  pxl_cpu_run_add_up_totals (run, search.totals);
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->peaks);
}

const PxlStageCode pxl_peaks_cpu = { sizeof (State), keep_peaks, clear_state };
