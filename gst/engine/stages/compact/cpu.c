#include "compact.h"

#include "core/error.h"
#include "cpu/bitmap.h"

static void
compact_band (const PxlCpuRun *run, guint band, PxlPointList *points)
{
  gsize end = pxl_cpu_run_band_word (run, band + 1);

  PXL_FOR_EACH_WORD (i, run->bitmap, pxl_cpu_run_band_word (run, band), end) {
    GstPixelListPoint origin = pxl_bitmap_word_origin (&run->input.region, i);
    GstPixelListPoint *to =
        pxl_point_list_claim (points, pxl_popcount (run->bitmap[i]));

    for (guint32 bits = run->bitmap[i]; to && bits; bits &= bits - 1)
      *to++ = pxl_bitmap_first_point (&run->input.view, origin, bits);
  }
}

static gboolean
gather_noise (PxlCpuRun *run, GError **error)
{
  const PxlPointList *points = &run->points;
  gsize row_pixels = pxl_plan_fine_row_pixels (run->parent.plan);

  if (!(run->point_noise = g_try_new (guint32, points->stored)) &&
      points->stored > 0)
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for the noise of %u points. Lower max-points.",
        points->stored);
  for (guint i = 0; i < points->stored; i++)
    run->point_noise[i] =
        run->noise[points->data[i].y * row_pixels + points->data[i].x];
  return TRUE;
}

static gboolean
compact (PxlRun *base, gpointer history, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;

  base->filled |= PXL_SLOT_POINTS;
  return pxl_plan_check_total (base->plan, run->total, error) &&
      pxl_cpu_run_collect_points (
          run, compact_band, base->plan->cap, history, error) &&
      (!run->noise || gather_noise (run, error));
}

const PxlStageCode pxl_compact_cpu = { sizeof (PxlBandHistory), compact, NULL };
