#include "binding.h"

#include <string.h>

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
    .n_open_frames = result->early.n_open_frames,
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

void
pxl_binding_write_records (const PxlResult *result, gboolean of_sightings,
    const PxlRecordField *fields, guint n_fields, guint8 *records,
    gsize record_bytes)
{
  guint n = of_sightings ? result->early.n_sightings : result->blobs.stored;
  g_autofree gdouble *numbers = g_new (gdouble, n);

  for (const PxlRecordField *field = fields; field < fields + n_fields;
       field++) {
    guint8 *to = records + field->offset;

    if (field->stored_bytes == 0)
      pxl_column_read (field->column, result, of_sightings, numbers);
    for (guint i = 0; i < n; i++, to += record_bytes) {
      const guint8 *from = field->stored_bytes == 0
          ? (const guint8 *) &numbers[i]
          : field->column->offset +
              (const guint8 *) (of_sightings ? &result->sightings[i].blob
                                             : &result->blobs.data[i]);

      if (field->stored_bytes == 4)
        memcpy (to, from, 4);
      else
        memcpy (to, from, 8);
    }
  }
}

static void
write_cell (const PxlColumn *column, const PxlBlob *blob, guint8 *to)
{
  const guint16 *box = &PXL_FIELD_OF (guint16, column, blob);

  if (column->type == PXL_COLUMN_FLAG)
    *to = (blob->flags & column->bit) != 0;
  else if (column->type == PXL_COLUMN_BOX)
    memcpy (
        to, (gint64[]){ box[0], box[1], box[2], box[3] }, 4 * sizeof (gint64));
  else
    memcpy (
        to, &(gint64){ PXL_FIELD_OF (guint32, column, blob) }, sizeof (gint64));
}

void
pxl_binding_write_rows (const PxlResult *result, gint64 frame,
    const PxlRecordField *fields, guint n_fields, guint8 *rows, gsize row_bytes)
{
  guint n = result->blobs.stored;
  g_autofree gdouble *numbers = g_new (gdouble, n);

  for (gsize i = 0; i < n; i++)
    memcpy (rows + i * row_bytes, &frame, sizeof frame);
  for (const PxlRecordField *field = fields; field < fields + n_fields;
       field++) {
    PxlColumnType type = field->column->type;
    gboolean is_real = type <= PXL_COLUMN_MEASURED || type == PXL_COLUMN_SUM ||
        type == PXL_COLUMN_PEAK;
    guint8 *to = rows + field->offset;

    if (is_real)
      pxl_column_read (field->column, result, FALSE, numbers);
    for (guint i = 0; i < n; i++, to += row_bytes) {
      if (is_real)
        memcpy (to, &numbers[i], sizeof *numbers);
      else
        write_cell (field->column, &result->blobs.data[i], to);
    }
  }
}

const gchar *
pxl_binding_get_version (void)
{
  return PXL_VERSION;
}

const PxlOption *
pxl_binding_get_option (guint index)
{
  for (guint i = 0; pxl_option_table[i].name; i++)
    if (i == index)
      return &pxl_option_table[i];
  return NULL;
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
