#include "columns.h"

static gdouble
get_number (
    const PxlColumn *column, const PxlResult *result, const PxlBlob *blob)
{
  gdouble scale = pxl_criterion_scale (&result->criterion);

  if (pxl_column_is_real (column))
    return pxl_column_get_real (column, blob);
  if (column->type == PXL_COLUMN_SUM)
    return result->real ? blob->real_sum : (gdouble) blob->sum / scale;
  if (column->type == PXL_COLUMN_PEAK)
    return result->real ? blob->real_peak : blob->peak / scale;
  return PXL_FIELD_OF (guint32, column, blob);
}

void
pxl_column_read (const PxlColumn *column, const PxlResult *result,
    gboolean of_sightings, gdouble *numbers)
{
  gboolean has_exact_peaks = result->real && column->type == PXL_COLUMN_PEAK;
  const PxlMeasurement *measured =
      of_sightings ? result->early_measurements : result->blobs.measurements;

  if (column->type == PXL_COLUMN_MEASURED)
    for (guint i = 0;
         i < (of_sightings ? result->early.n_sightings : result->blobs.stored);
         i++)
      numbers[i] =
          measured ? PXL_FIELD_OF (gdouble, column, &measured[i]) : NAN;
  else if (of_sightings)
    for (guint i = 0; i < result->early.n_sightings; i++)
      numbers[i] = get_number (column, result, &result->sightings[i].blob);
  else
    for (guint i = 0; i < result->blobs.stored; i++)
      numbers[i] = has_exact_peaks
          ? result->real->peaks[i]
          : get_number (column, result, &result->blobs.data[i]);
}
