#include "binding.h"

gboolean
pxl_binding_view_result (PxlResult *result, gboolean with_points,
    PxlResultView *view, GError **error)
{
  const PxlListing *list = pxl_result_wait_for (
      result, with_points ? PXL_NEED_ALL : PXL_NEED_BLOBS, error);
  const PxlRealList *real = result->real;
  gdouble scale = pxl_criterion_scale (&result->criterion);

  if (!list)
    return FALSE;
  *view = (PxlResultView){
    .width = result->width,
    .height = result->height,
    .flags = pxl_result_get_flags (result),
    .total = list->total,
    .stored = list->stored,
    .blobs_total = result->blobs.total,
    .blobs_stored = result->blobs.stored,
    .n_tracks = result->n_tracks,
    .n_sightings = result->early.n_sightings,
    .tracker_frame = result->early.frame,
    .is_whole = scale == 1,
    .threshold = real ? real->threshold : list->threshold / scale,
    .unit = real ? real->unit : 1 / scale,
    .spot_size = result->spots.size,
    .points = with_points ? list->points : NULL,
    .values = real ? real->values : NULL,
    .noise = with_points ? list->noise : NULL,
    .blobs = result->blobs.data,
    .tracks = result->tracks,
    .sightings = result->sightings,
    .background = result->background,
  };
  return TRUE;
}

const PxlColumn *
pxl_binding_get_column (gboolean of_tracks, guint index)
{
  if (of_tracks)
    return index < PXL_N_TRACK_COLUMNS ? &pxl_track_columns[index] : NULL;
  return index < PXL_N_BLOB_COLUMNS ? &pxl_blob_columns[index] : NULL;
}

void
pxl_binding_free (gpointer memory)
{
  g_free (memory);
}

void
pxl_binding_free_error (GError *error)
{
  g_error_free (error);
}
