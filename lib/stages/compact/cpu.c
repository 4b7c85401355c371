#include "compact.h"

#include "cpu/bitmap.h"

static void
compact_band (
    const PxlCpuTask *task, gpointer data, guint band, PxlPointList *points)
{
  gsize end = pxl_cpu_task_band_word (task, band + 1);
  gsize row_pixels = pxl_plan_q8_row_pixels (task->parent.plan);

  PXL_FOR_EACH_WORD (
      i, task->bitmap, pxl_cpu_task_band_word (task, band), end) {
    PxlPoint origin = pxl_bitmap_word_origin (&task->input.region, i);
    PxlPoint *to =
        pxl_point_list_claim (points, pxl_popcount (task->bitmap[i]));

    for (guint32 bits = task->bitmap[i]; to && bits; bits &= bits - 1, to++) {
      *to = pxl_bitmap_first_point (&task->input.view, origin, bits);
      if (points->has_noise)
        points->noise[to - points->data] =
            task->noise[to->y * row_pixels + to->x];
    }
  }
}

static gboolean
compact (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;

  base->filled |= PXL_PRODUCT_POINTS;
  return pxl_plan_check_total (base->plan, task->total, error) &&
      pxl_cpu_task_collect_points (
          task, compact_band, NULL, base->plan->cap, error);
}

const PxlStageCode pxl_compact_cpu = { 0, compact, NULL };
