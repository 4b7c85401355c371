/* The loops go row by row, so their list serves every method. */
#include "select.h"

#include "cpu-fine.h"

typedef struct
{
  PxlScratch bitmap;
  PxlFineSelector fine;
  PxlBandHistory history;
} State;

static void
select_band (
    const PxlCpuRun *run, gpointer data, guint band, PxlPointList *points)
{
  const PxlPlan *plan = run->parent.plan;

  run->loops->rows->select (&run->input,
      pxl_range (plan->compare, run->threshold, plan->threshold_high),
      pxl_cpu_run_band_top (run, band), pxl_cpu_run_band_top (run, band + 1),
      run->bitmap, points);
}

static gboolean
select_pixels (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  const PxlPlan *plan = base->plan;
  State *self = state;
  gboolean needs_bitmap = (base->written_later & PXL_SLOT_BITMAP) != 0;
  /* method=strongest changes only a list that overflows. */
  gboolean list_may_stand = !needs_bitmap ||
      (plan->method == PXL_METHOD_STRONGEST && plan->peak_radius == 0 &&
          !plan->has_gate);

  if (!pxl_scratch_resize (&self->bitmap,
          needs_bitmap ? sizeof (guint32) * pxl_plan_bitmap_words (plan) : 0,
          error))
    return FALSE;
  if (needs_bitmap)
    pxl_cpu_run_set_bitmap (run, self->bitmap.data);
  if (plan->is_fine)
    return pxl_select_fine_pixels (&self->fine, run, error);

  /* Where the limit can be passed, counting first spares filling 2 GiB in
   * vain. */
  if (list_may_stand && plan->uncapped && plan->cap == PXL_MAX_POINTS &&
      !(pxl_cpu_run_collect_points (
            run, select_band, NULL, 0, &self->history, error) &&
          pxl_plan_check_total (plan, run->points.total, error)))
    return FALSE;
  if (!pxl_cpu_run_collect_points (run, select_band, NULL,
          list_may_stand ? plan->cap : 0, &self->history, error))
    return FALSE;
  run->total = run->points.total;
  if (list_may_stand)
    base->filled |= PXL_SLOT_POINTS;
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->bitmap);
  pxl_fine_selector_clear (&((State *) state)->fine);
}

const PxlStageCode pxl_select_cpu = { sizeof (State), select_pixels,
  clear_state };
