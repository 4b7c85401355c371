#include "run.h"

#include "core/error.h"

guint
pxl_cpu_run_band_top (const PxlCpuRun *run, guint band)
{
  const PxlRegion *region = &run->input.region;

  return region->top + (region->bottom - region->top) * band / run->n_bands;
}

gsize
pxl_cpu_run_band_word (const PxlCpuRun *run, guint band)
{
  const PxlRegion *region = &run->input.region;

  return (gsize) (pxl_cpu_run_band_top (run, band) - region->top) *
      region->row_words;
}

void
pxl_cpu_run_set_bitmap (PxlCpuRun *run, guint32 *bitmap)
{
  run->bitmap = bitmap;
  run->parent.filled =
      (run->parent.filled | PXL_SLOT_BITMAP) & ~PXL_SLOT_POINTS;
}

void
pxl_cpu_run_add_up_totals (PxlCpuRun *run, const guint *totals)
{
  run->total = 0;
  for (guint band = 0; band < run->n_bands; band++)
    run->total += totals[band];
}

typedef struct
{
  const PxlCpuRun *run;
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

  collection->collect (collection->run, collection->data, band, &points);
  collection->bands[band] = points;
}

gboolean
pxl_cpu_run_collect_points (PxlCpuRun *run, PxlCollectFunc collect,
    gpointer data, guint cap, PxlBandHistory *history, GError **error)
{
  Collection collection = { .run = run, .collect = collect, .data = data };
  PxlPointList *bands = collection.bands;

  pxl_point_list_clear (&run->points);
  /* The first band's list is the one that the others join. */
  if (cap > 0 && !run->parent.plan->fine.has_noise)
    pxl_spare_list_take (run->spare, &bands[0]);
  for (guint band = 0; band < run->n_bands; band++) {
    gsize guess = MIN (history->stored[band], cap);

    bands[band].cap = cap;
    bands[band].has_noise = run->parent.plan->fine.has_noise;
    if (guess > bands[band].allocated)
      pxl_point_list_grow (&bands[band], guess + guess / 8 + 512);
  }
  pxl_parallel_run (collect_band, &collection, run->n_bands);
  for (guint band = 1; band < run->n_bands; band++) {
    history->stored[band] = bands[band].stored;
    pxl_point_list_join (&bands[0], &bands[band]);
  }
  history->stored[0] = bands[0].stored;

  run->points = bands[0];
  if (run->points.out_of_memory)
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for a list of %u points. Lower max-points.",
        MIN (run->points.total, cap));
  return TRUE;
}
