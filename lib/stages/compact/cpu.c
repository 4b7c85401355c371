#include "compact.h"

#include "cpu/bitmap.h"

static void
compact_band (
    const PxlCpuRun *run, gpointer data, guint band, PxlPointList *points)
{
  gsize end = pxl_cpu_run_band_word (run, band + 1);
  gsize row_pixels = pxl_plan_fine_row_pixels (run->parent.plan);

  PXL_FOR_EACH_WORD (i, run->bitmap, pxl_cpu_run_band_word (run, band), end) {
    PxlPoint origin = pxl_bitmap_word_origin (&run->input.region, i);
    PxlPoint *to = pxl_point_list_claim (points, pxl_popcount (run->bitmap[i]));

    for (guint32 bits = run->bitmap[i]; to && bits; bits &= bits - 1, to++) {
      *to = pxl_bitmap_first_point (&run->input.view, origin, bits);
      if (points->has_noise)
        points->noise[to - points->data] =
            run->noise[to->y * row_pixels + to->x];
    }
  }
}

static gboolean
compact (PxlRun *base, gpointer history, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;

  base->filled |= PXL_SLOT_POINTS;
  return pxl_plan_check_total (base->plan, run->total, error) &&
      pxl_cpu_run_collect_points (
          run, compact_band, NULL, base->plan->cap, history, error);
}

const PxlStageCode pxl_compact_cpu = { sizeof (PxlBandHistory), compact, NULL };
