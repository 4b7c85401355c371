#include "peaks.h"

#include <string.h>

#include "cpu-list.h"
#include "cpu/bitmap.h"
#include "peak.h"

typedef struct
{
  PxlScratch peaks;
} State;

typedef struct
{
  const PxlCpuTask *task;
  /* A second bitmap, because each test reads its neighbours in the first. */
  guint32 *peaks;
  guint totals[PXL_MAX_THREADS];
} Search;

static void
find_peaks_in_band (gpointer data, guint band)
{
  Search *search = data;
  const PxlCpuTask *task = search->task;
  const PxlPlan *plan = task->parent.plan;
  gsize first = pxl_cpu_task_band_word (task, band),
        end = pxl_cpu_task_band_word (task, band + 1);
  guint total = 0;

  memset (search->peaks + first, 0, (end - first) * sizeof *search->peaks);
  PXL_FOR_EACH_WORD (i, task->bitmap, first, end) {
    PxlPoint origin = pxl_bitmap_word_origin (&plan->region, i);

    search->peaks[i] = pxl_peak_bits (&task->input.view, &plan->region,
        task->bitmap, plan->compare, origin.x, origin.y, task->bitmap[i],
        plan->peak_radius);
    total += pxl_popcount (search->peaks[i]);
  }
  search->totals[band] = total;
}

/* Makes the list that of the peaks. If strongest follows, it gets all of them
 * in the bitmap too. */
static gboolean
thin_list (PxlCpuTask *task, GError **error)
{
  const PxlPlan *plan = task->parent.plan;
  const PxlRegion *region = &plan->region;
  gboolean needs_bitmap =
      (task->parent.written_later & PXL_PRODUCT_BITMAP) != 0;
  PxlPointList selected = task->points;
  gboolean done;

  task->points = (PxlPointList){ 0 };
  done = pxl_cpu_task_collect_points (task, pxl_list_peaks_of_band, &selected,
      needs_bitmap ? selected.stored : plan->cap, error);
  pxl_point_list_clear (&selected);
  task->total = task->points.total;
  if (done && needs_bitmap) {
    memset (task->bitmap, 0, sizeof (guint32) * pxl_plan_bitmap_words (plan));
    for (guint i = 0; i < task->points.stored; i++) {
      PxlPoint peak = task->points.data[i];

      task->bitmap[(gsize) (peak.y - region->top) * region->row_words +
          peak.x / PXL_WORD_PIXELS - region->first_word] |= 1u
          << peak.x % PXL_WORD_PIXELS;
    }
  }
  return done;
}

static gboolean
keep_peaks (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  State *self = state;
  Search search = { .task = task };

  if ((base->filled & PXL_PRODUCT_POINTS) && task->points.stored == task->total)
    return thin_list (task, error);
  if (!pxl_scratch_resize (&self->peaks,
          sizeof (guint32) * pxl_plan_bitmap_words (base->plan), error))
    return FALSE;
  search.peaks = self->peaks.data;
  pxl_parallel_run (find_peaks_in_band, &search, task->n_bands);
  pxl_cpu_task_set_bitmap (task, search.peaks);
  pxl_cpu_task_add_up_totals (task, search.totals);
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->peaks);
}

const PxlStageCode pxl_peaks_cpu = { sizeof (State), keep_peaks, clear_state };
