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
  PxlPointList bands[PXL_MAX_THREADS];
} Collection;

static void
collect_band (gpointer data, guint band)
{
  Collection *collection = data;
  /* A copy, so that the threads do not all count in one cache line. */
  PxlPointList points = collection->bands[band];

  collection->collect (collection->task, collection->data, band, &points);
  collection->bands[band] = points;
}

gboolean
pxl_cpu_task_collect_points (PxlCpuTask *task, PxlCollectFunc collect,
    gpointer data, guint cap, PxlBandHistory *history, GError **error)
{
  Collection collection = { .task = task, .collect = collect, .data = data };
  PxlPointList *bands = collection.bands;

  pxl_point_list_clear (&task->points);
  /* The first band's list is the one that the others join. */
  if (cap > 0 && !task->parent.plan->q8.has_noise)
    pxl_spare_list_take (task->spare, &bands[0]);
  for (guint band = 0; band < task->n_bands; band++) {
    gsize guess = MIN (history->stored[band], cap);

    bands[band].cap = cap;
    bands[band].has_noise = task->parent.plan->q8.has_noise;
    if (guess > bands[band].allocated)
      pxl_point_list_grow (&bands[band], guess + guess / 8 + 512);
  }
  pxl_parallel_run (collect_band, &collection, task->n_bands);
  for (guint band = 1; band < task->n_bands; band++) {
    history->stored[band] = bands[band].stored;
    pxl_point_list_join (&bands[0], &bands[band]);
  }
  history->stored[0] = bands[0].stored;

  task->points = bands[0];
  if (task->points.out_of_memory)
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for a list of %u points. Lower max-points.",
        MIN (task->points.total, cap));
  return TRUE;
}
