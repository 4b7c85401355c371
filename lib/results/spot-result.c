#include "spot-result.h"

#include "deferred.h"
#include "objects/scraps.h"
#include "spots/masked.h"
#include "spots/pairs.h"

typedef struct
{
  guint cap;
  PxlMeasureSettings settings;
  /* NULL if nothing is measured. */
  GAsyncQueue *idle_measurers;
} Work;

static void
work_free (gpointer data)
{
  Work *work = data;

  g_clear_pointer (&work->idle_measurers, g_async_queue_unref);
  g_free (work);
}

/* The measurer that was used last is taken first, so a stream has only as many
 * as it has needed at once. */
static gboolean
measure (const Work *work, PxlSpotTable *table, GError **error)
{
  PxlMeasurer *measurer = g_async_queue_try_pop (work->idle_measurers);
  gboolean ok;

  if (!measurer)
    measurer = pxl_measurer_new ();
  ok = pxl_measure_blobs (measurer, table, &work->settings, error);
  g_async_queue_push_front (work->idle_measurers, measurer);
  return ok;
}

static gboolean
finish (gpointer data, PxlResult *labelled, PxlResult *result, GError **error)
{
  const Work *work = data;
  g_auto (PxlSpotTable) table = pxl_spot_table_make (labelled);

  pxl_flag_masked_blobs (&table);
  if (labelled->flags & PXL_RESULT_OF_SPOTS)
    pxl_join_masked_blobs (&table);
  if (labelled->flags & PXL_RESULT_OF_OBJECTS)
    pxl_join_scraps (&table);
  /* fit=crowded judges pairs by their pixels, which is surer. */
  if (work->settings.fit != PXL_FIT_CROWDED)
    pxl_divide_pairs (&table);
  if (work->idle_measurers) {
    if (!measure (work, &table, error))
      return FALSE;
    /* It may wait in the pending results for a while yet. */
    g_clear_pointer (&labelled->held, pxl_held_frame_unref);
  }
  pxl_spot_table_store (&table, work->cap, result);
  return TRUE;
}

PxlResult *
pxl_spot_result_new (PxlResult *labelled, guint cap,
    const PxlMeasureSettings *settings, GAsyncQueue *idle_measurers,
    PxlStats *stats)
{
  static const PxlDeferredMethods methods = { finish, work_free,
    PXL_NEED_BLOBS };
  PxlResult *result = pxl_result_new_for_blobs (labelled);
  Work work = { cap, *settings, NULL };

  if (pxl_measure_settings_need_frame (settings)) {
    work.idle_measurers = g_async_queue_ref (idle_measurers);
    result->flags |= PXL_RESULT_HAS_MEASUREMENTS |
        (settings->fit ? PXL_RESULT_HAS_FIT : 0) |
        (settings->aperture > 0 ? PXL_RESULT_HAS_APERTURE : 0);
    g_clear_pointer (&result->held, pxl_held_frame_unref);
  }
  pxl_result_defer (
      result, labelled, NULL, &methods, g_memdup2 (&work, sizeof work), stats);
  return result;
}
