#include "task.h"

#include "core/error.h"

guint
pxl_cpu_task_band_top (const PxlCpuTask *task, guint band)
{
  const PxlRegion *region = &task->input.region;

  return region->top + (region->bottom - region->top) * band / task->n_bands;
}

gsize
pxl_cpu_task_band_word (const PxlCpuTask *task, guint band)
{
  const PxlRegion *region = &task->input.region;

  return (gsize) (pxl_cpu_task_band_top (task, band) - region->top) *
      region->row_words;
}

void
pxl_cpu_task_set_bitmap (PxlCpuTask *task, guint32 *bitmap)
{
  task->bitmap = bitmap;
  task->parent.filled =
      (task->parent.filled | PXL_PRODUCT_BITMAP) & ~PXL_PRODUCT_POINTS;
}

void
pxl_cpu_task_add_up_totals (PxlCpuTask *task, const guint *totals)
{
  task->total = 0;
  for (guint band = 0; band < task->n_bands; band++)
    task->total += totals[band];
}

typedef struct
{
  const PxlCpuTask *task;
  PxlCollectFunc collect;
  gpointer data;
} Collection;

static void
collect_band (gpointer data, guint band)
{
  const Collection *collection = data;
  PxlPointList *kept = &collection->task->bands->lists[band];
  /* A copy, so that the threads do not all count in one cache line. */
  PxlPointList points = *kept;

  collection->collect (collection->task, collection->data, band, &points);
  *kept = points;
  pxl_band_lists_end_band (collection->task->bands, band);
}

gboolean
pxl_cpu_task_collect_points (PxlCpuTask *task, PxlCollectFunc collect,
    gpointer data, guint cap, GError **error)
{
  pxl_point_list_clear (&task->points);
  pxl_band_lists_begin (task->bands, task->n_bands, cap,
      task->parent.plan->q8.has_noise, task->spare);
  pxl_parallel_run (
      collect_band, &(Collection){ task, collect, data }, task->n_bands);
  task->points = pxl_band_lists_join (task->bands, task->n_bands);
  if (task->points.out_of_memory)
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for a list of %u points. Lower max-points.",
        MIN (task->points.total, cap));
  return TRUE;
}
