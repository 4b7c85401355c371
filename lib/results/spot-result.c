#include "spot-result.h"

#include "objects/scraps.h"
#include "spots/masked.h"
#include "spots/pairs.h"

/* The blob source of a result that has not been read yet. */
typedef struct
{
  PxlResult *labelled;
  /* Guards the rest, and the result's blob listing. */
  GMutex lock;
  gboolean is_finished;
} Unread;

static PxlSpotTable
make_table (const PxlResult *labelled)
{
  PxlSpotTable table = pxl_spot_table_make (labelled);

  pxl_flag_masked_blobs (&table);
  if (labelled->flags & PXL_RESULT_OF_SPOTS)
    pxl_join_masked_blobs (&table);
  if (labelled->flags & PXL_RESULT_OF_OBJECTS)
    pxl_join_scraps (&table);
  return table;
}

static void
unread_prepare (PxlResult *result)
{
  PxlResult *labelled = ((Unread *) result->blob_source)->labelled;

  labelled->blob_methods->prepare (labelled);
}

static gboolean
unread_read (PxlResult *result, const PxlListing *points, gboolean with_data,
    GError **error)
{
  Unread *self = result->blob_source;

  /* That may post messages, so it comes before the lock. */
  if (!pxl_result_wait_for (self->labelled, PXL_NEED_BLOBS, error))
    return FALSE;
  g_mutex_lock (&self->lock);
  if (!self->is_finished) {
    g_auto (PxlSpotTable) table = make_table (self->labelled);

    pxl_divide_pairs (&table);
    pxl_spot_table_store (&table, G_MAXUINT32, result);
    self->is_finished = TRUE;
  }
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static void
unread_free (gpointer source)
{
  Unread *self = source;

  pxl_result_unref (self->labelled);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
finish_when_read (PxlResult *result, PxlResult *labelled)
{
  static const PxlBlobMethods methods = { unread_prepare, unread_read,
    unread_free };
  Unread *source = g_new0 (Unread, 1);

  source->labelled = pxl_result_ref (labelled);
  g_mutex_init (&source->lock);
  result->blob_methods = &methods;
  result->blob_source = source;
}

/* A cap may overflow, which must be reported even if nobody reads the result. So
 * that is finished at once too. */
PxlResult *
pxl_spot_result_new (PxlResult *labelled, guint cap,
    const PxlMeasureSettings *settings, PxlMeasurer *measurer, PxlStats *stats,
    GError **error)
{
  g_autoptr (PxlResult) result = pxl_result_new_for_blobs (labelled);
  gboolean measures = pxl_measure_settings_need_frame (settings);
  g_auto (PxlSpotTable) table = { 0 };

  if (!measures && labelled->blob_methods && cap == G_MAXUINT32) {
    finish_when_read (result, labelled);
    return g_steal_pointer (&result);
  }
  if (!pxl_result_wait_for (labelled, PXL_NEED_BLOBS, error))
    return NULL;
  table = make_table (labelled);
  /* fit=crowded judges pairs by their pixels, which is surer. */
  if (settings->fit != PXL_FIT_CROWDED)
    pxl_divide_pairs (&table);
  if (measures) {
    if (!pxl_measure_blobs (measurer, &table, settings, error))
      return NULL;
    result->flags |= PXL_RESULT_HAS_MEASUREMENTS |
        (settings->fit ? PXL_RESULT_HAS_FIT : 0) |
        (settings->aperture > 0 ? PXL_RESULT_HAS_APERTURE : 0);
    g_clear_pointer (&result->held, pxl_held_frame_unref);
  }
  pxl_spot_table_store (&table, cap, result);
  if (pxl_stats_add_total (stats, result->blobs.total, result->blobs.overflow))
    pxl_stats_report_overflow (stats, PXL_WARNING_BLOBS_OVERFLOW,
        result->blobs.total, result->blobs.stored);
  return g_steal_pointer (&result);
}
