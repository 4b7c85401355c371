/* The loops go row by row, so their list serves every method. */
#include "select.h"

#include "cpu-q8.h"

/* The most points to list for the peaks stage, which otherwise does with the
 * bitmap: a byte for each pixel, and no more than 8 MiB. */
#define PEAK_LIST_CAP(plan) \
  ((guint) MIN (4 * pxl_plan_bitmap_words (plan), 1 << 20))

typedef struct
{
  PxlScratch bitmap;
  PxlQ8Selector q8;
} State;

static void
select_band (
    const PxlCpuTask *task, gpointer data, guint band, PxlPointList *points)
{
  const PxlPlan *plan = task->parent.plan;
  PxlRowSelection selection = {
    .range = pxl_range (plan->compare, task->threshold, plan->threshold_high),
    .points = points,
    .bitmap = task->bitmap,
    .extremes = task->extremes,
    .n_replaced_planes =
        task->region_is_kept ? plan->frame->shape.format.n_planes : 0,
  };

  task->loops->rows->select (&task->input, &selection,
      pxl_cpu_task_band_top (task, band),
      pxl_cpu_task_band_top (task, band + 1));
}

/* Whether a pass over the frame reads all of the region's pixels, in every
 * plane. */
static gboolean
reads_whole_region (const PxlCpuTask *task)
{
  const PxlPlan *plan = task->parent.plan;

  return !task->extremes && plan->rule.layout.packing == PXL_PACKING_SAMPLES &&
      plan->frame->shape.format.n_planes <= pxl_components (&plan->rule);
}

static gboolean
select_pixels (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  const PxlPlan *plan = base->plan;
  State *self = state;
  gboolean needs_bitmap = (base->written_later & PXL_PRODUCT_BITMAP) != 0;
  gboolean only_ranks_follow = !plan->has_gate && plan->close_radius == 0;
  /* method=strongest changes only a list that overflows. */
  gboolean list_may_stand = !needs_bitmap ||
      (plan->method == PXL_METHOD_STRONGEST && plan->peak_radius == 0 &&
          only_ranks_follow);
  /* Peaks are found faster in a list, if that holds all selected pixels. */
  gboolean peaks_want_list = plan->peak_radius > 0 && only_ranks_follow;
  guint cap = list_may_stand ? plan->cap
      : peaks_want_list      ? PEAK_LIST_CAP (plan)
                             : 0;

  if (!pxl_scratch_resize (&self->bitmap,
          needs_bitmap ? sizeof (guint32) * pxl_plan_bitmap_words (plan) : 0,
          error))
    return FALSE;
  if (needs_bitmap)
    pxl_cpu_task_set_bitmap (task, self->bitmap.data);
  if (plan->is_q8)
    return pxl_select_q8_pixels (&self->q8, task, error);

  /* Where the limit can be passed, counting first spares filling 2 GiB in
   * vain. */
  if (list_may_stand && plan->uncapped && plan->cap == PXL_MAX_POINTS &&
      !(pxl_cpu_task_collect_points (task, select_band, NULL, 0, error) &&
          pxl_plan_check_total (plan, task->points.total, error)))
    return FALSE;
  /* Stages that work on a bitmap still read the previous frame. */
  task->region_is_kept =
      plan->keep_frame && !needs_bitmap && reads_whole_region (task);
  if (!pxl_cpu_task_collect_points (task, select_band, NULL, cap, error))
    return FALSE;
  task->total = task->points.total;
  if (list_may_stand || peaks_want_list)
    base->filled |= PXL_PRODUCT_POINTS;
  return TRUE;
}

static void
clear_state (gpointer state)
{
  pxl_scratch_clear (&((State *) state)->bitmap);
  pxl_q8_selector_clear (&((State *) state)->q8);
}

const PxlStageCode pxl_select_cpu = { sizeof (State), select_pixels,
  clear_state };
