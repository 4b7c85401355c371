#include "records.h"

#include <gst/pixellist/result-private.h>

#include "cells.h"
#include "fields.h"

#define YES_OR_NO(condition) ((condition) ? "true" : "false")

/* Text is always in code values, so those of a Q8 list have decimals. */
static inline gboolean
has_q8_values (GstPixelListResult *result)
{
  return gst_pixel_list_result_get_scale (result) > 1;
}

/* @measurements may be NULL. */
static inline const PxlMeasurement *
measurement_at (const PxlMeasurement *measurements, gint64 index)
{
  return measurements && index >= 0 ? &measurements[index] : NULL;
}

static void
append_threshold (GString *text, GstPixelListResult *result)
{
  gchar number[PXL_NUMBER_BYTES];
  const gchar *end = put_value (number,
      gst_pixel_list_result_get_threshold (result), has_q8_values (result));

  g_string_append_len (text, number, end - number);
}

static void
write_json_points (PxlTextStream *stream, GstPixelListResult *result)
{
  guint n;
  const PxlPoint *points =
      (const PxlPoint *) gst_pixel_list_result_get_points (result, &n);
  gboolean is_q8 = has_q8_values (result);
  gchar *to;

  g_string_append (stream->text, ",\"points\":[");
  for (guint i = 0; i < n && (to = pxl_text_stream_claim (stream, ITEM_BYTES));
       i++) {
    to = i > 0 ? PUT_LITERAL (to, ",[") : PUT_LITERAL (to, "[");
    to = put_point (to, points[i], is_q8);
    pxl_text_stream_commit (stream, PUT_LITERAL (to, "]"));
  }
  g_string_append (stream->text, "]");
}

static void
write_json_noise (PxlTextStream *stream, GstPixelListResult *result)
{
  guint n;
  const guint32 *noise = gst_pixel_list_result_get_noise (result, &n);
  gchar *to;

  g_string_append (stream->text, ",\"noise\":[");
  for (guint i = 0; i < n && (to = pxl_text_stream_claim (stream, ITEM_BYTES));
       i++)
    pxl_text_stream_commit (
        stream, pxl_put_256ths (i > 0 ? PUT_LITERAL (to, ",") : to, noise[i]));
  g_string_append (stream->text, "]");
}

/* Prepares the real numbers of the next batch, if item @i of @n starts one. */
PXL_INLINE void
prepare_batch (RealBatch *batch, Columns columns, gconstpointer records,
    gsize record_bytes, gsize i, gsize n)
{
  if (i % BATCH_ITEMS != 0)
    return;
  for (gsize k = i; k < MIN (n, i + BATCH_ITEMS); k++)
    gather_reals (batch, columns, (const guint8 *) records + k * record_bytes);
  prepare_reals (batch);
}

/* For blobs, @of_blobs is their result. Otherwise it is NULL. */
PXL_INLINE void
write_json_objects (PxlTextStream *stream, Columns columns,
    gconstpointer records, gsize record_bytes, guint n, gboolean is_q8,
    const PxlResult *of_blobs)
{
  RealBatch batch;
  gchar *to;

  batch.n_gathered = 0;
  for (guint i = 0; i < n && (to = pxl_text_stream_claim (stream, ITEM_BYTES));
       i++) {
    gchar *start = i > 0 ? PUT_LITERAL (to, ",") : to;

    prepare_batch (&batch, columns, records, record_bytes, i, n);
    to = put_fields (start, columns,
        (const guint8 *) records + i * record_bytes, &batch, TRUE, is_q8);
    if (of_blobs && of_blobs->flags & PXL_FLAGS_THAT_ADD_COLUMNS)
      to = put_known_fields (to, of_blobs->flags, &of_blobs->blobs.data[i],
          measurement_at (of_blobs->blobs.measurements, i), TRUE);
    /* It takes the place of the first field's comma. */
    *start = '{';
    pxl_text_stream_commit (stream, PUT_LITERAL (to, "}"));
  }
}

static void
write_json_blobs (PxlTextStream *stream, GstPixelListResult *result)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  g_string_append (stream->text, ",\"blobs\":[");
  write_json_objects (stream, BLOB_COLUMNS (PXL_STANDARD | PXL_FURTHER), blobs,
      sizeof *blobs, n, has_q8_values (result), pxl_unwrap (result));
  g_string_append_printf (stream->text,
      "],\"blobs-total\":%u,\"blobs-overflow\":%s",
      gst_pixel_list_result_get_blobs_total (result),
      YES_OR_NO (gst_pixel_list_result_get_flags (result) &
          GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW));
}

static void
write_json_tracks (PxlTextStream *stream, GstPixelListResult *result)
{
  guint n;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, &n);

  g_string_append (stream->text, ",\"tracks\":[");
  write_json_objects (
      stream, TRACK_COLUMNS, tracks, sizeof *tracks, n, FALSE, NULL);
  g_string_append (stream->text, "]");
}

static void
write_json (
    PxlTextStream *stream, const PxlRecord *record, gboolean with_points)
{
  const PxlTimes *times = &record->times;
  GString *text = stream->text;
  GstPixelListResult *result = record->result;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);

  g_string_append_printf (text, "{\"frame\":%" G_GUINT64_FORMAT, record->frame);
  pxl_append_optional (text, ",\"pts\":", times->pts, "null");
  g_string_append (text, ",\"source\":");
  pxl_append_json_string (text, gst_pixel_list_result_get_source (result));
  g_string_append_printf (text, ",\"width\":%u,\"height\":%u,\"threshold\":",
      gst_pixel_list_result_get_width (result),
      gst_pixel_list_result_get_height (result));
  append_threshold (text, result);
  g_string_append_printf (text, ",\"total\":%u,\"stored\":%u,\"overflow\":%s",
      gst_pixel_list_result_get_total (result),
      gst_pixel_list_result_get_stored (result),
      YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_OVERFLOW));
  if (flags & GST_PIXEL_LIST_FLAG_NO_REFERENCE)
    g_string_append (text, ",\"no-reference\":true");
  if (with_points)
    write_json_points (stream, result);
  if (with_points && flags & GST_PIXEL_LIST_FLAG_HAS_NOISE)
    write_json_noise (stream, result);
  if (flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    write_json_blobs (stream, result);
  if (flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS)
    write_json_tracks (stream, result);

  /* Sending a piece has replaced the string. */
  text = stream->text;
  pxl_append_optional (text, ",\"time\":", times->stream_time, "null");
  pxl_append_optional (text, ",\"clock-time\":", times->clock_time, "null");
  pxl_append_optional (
      text, ",\"reference-time\":", times->reference_time, "null");
  pxl_append_optional (text, ",\"offset\":", times->offset, "null");
  if (flags & GST_PIXEL_LIST_FLAG_OF_SPOTS)
    pxl_append_real (g_string_append (text, ",\"spot-size\":"),
        gst_pixel_list_result_get_spot_size (result));
  g_string_append (text, "}\n");
}

gchar *
pxl_records_make_csv_header (
    PxlRowKind rows, PxlColumnSet set, PxlResultFlags known)
{
  GString *text = g_string_new ("frame,pts,source,total,overflow");

  g_string_append (text,
      rows == PXL_ROWS_POINTS ? ",x,y,value" : ",blobs-total,blobs-overflow");
  if (rows == PXL_ROWS_BLOBS)
    append_names (text, BLOB_COLUMNS (PXL_STANDARD), known);
  else if (rows == PXL_ROWS_TRACKS)
    append_names (text, TRACK_COLUMNS, known);
  else if (rows == PXL_ROWS_FRAMES)
    g_string_append (text, ",width,height,threshold,stored,no-reference");

  if (set == PXL_COLUMNS_ALL || rows == PXL_ROWS_TRACKS)
    g_string_append (text, ",time,clock-time,reference-time,offset");

  if (rows == PXL_ROWS_BLOBS && set != PXL_COLUMNS_STANDARD)
    append_names (text, BLOB_COLUMNS (PXL_FURTHER | PXL_IF_KNOWN), known);
  else if (rows == PXL_ROWS_POINTS && set == PXL_COLUMNS_ALL)
    g_string_append (text, ",noise");
  if (rows == PXL_ROWS_TRACKS) {
    append_names (text, BLOB_COLUMNS (PXL_WITH_TRACK), known);
    append_names (
        text, BLOB_COLUMNS (PXL_LAST_WITH_TRACK | PXL_IF_KNOWN), known);
  }
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}

/* What each of a list's rows starts with. */
static GString *
make_row_start (const PxlRecord *record, PxlRowKind rows)
{
  GstPixelListResult *result = record->result;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  GString *start = g_string_new (NULL);

  g_string_append_printf (start, "%" G_GUINT64_FORMAT, record->frame);
  pxl_append_optional (start, ",", record->times.pts, "");
  g_string_append_c (start, ',');
  pxl_append_csv_string (start, gst_pixel_list_result_get_source (result));
  g_string_append_printf (start, ",%u,%s",
      gst_pixel_list_result_get_total (result),
      YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_OVERFLOW));
  if (rows != PXL_ROWS_POINTS && flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    g_string_append_printf (start, ",%u,%s",
        gst_pixel_list_result_get_blobs_total (result),
        YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW));
  else if (rows != PXL_ROWS_POINTS)
    g_string_append (start, ",,");
  return start;
}

/* The columns of times, which are the same in each of a list's rows. */
static GString *
make_time_columns (const PxlTimes *times, PxlColumnSet set)
{
  GString *text = g_string_new (NULL);

  if (set == PXL_COLUMNS_ALL) {
    pxl_append_optional (text, ",", times->stream_time, "");
    pxl_append_optional (text, ",", times->clock_time, "");
    pxl_append_optional (text, ",", times->reference_time, "");
    pxl_append_optional (text, ",", times->offset, "");
  }
  return text;
}

static inline void
gather_track_row (RealBatch *batch, const GstPixelListTrack *track,
    const GstPixelListBlob *blob)
{
  gather_reals (batch, TRACK_COLUMNS, track);
  if (blob)
    gather_reals (batch, BLOB_COLUMNS (PXL_WITH_TRACK), blob);
}

/* A row ends with the measurements of the track's @blob, which is NULL while it
 * is missed. FALSE once downstream takes no more. */
static inline gboolean
write_track_row (PxlTextStream *stream, const PxlCommonColumns *common,
    const GstPixelListTrack *track, const GstPixelListBlob *blob,
    const PxlMeasurement *measured, PxlResultFlags known, RealBatch *batch,
    gboolean is_q8)
{
  const GString *start = common->start, *times = common->times;
  gchar *to =
      pxl_text_stream_claim (stream, start->len + ITEM_BYTES + times->len);

  if (!to)
    return FALSE;
  to = put_fields (put_text (to, start->str, start->len), TRACK_COLUMNS, track,
      batch, FALSE, is_q8);
  to = put_text (to, times->str, times->len);
  to =
      put_fields (to, BLOB_COLUMNS (PXL_WITH_TRACK), blob, batch, FALSE, is_q8);
  to = put_fields (
      to, BLOB_COLUMNS (PXL_LAST_WITH_TRACK), blob, batch, FALSE, is_q8);
  if (known)
    to = put_known_fields (to, known, (const PxlBlob *) blob, measured, FALSE);
  pxl_text_stream_commit (stream, PUT_LITERAL (to, "\n"));
  return TRUE;
}

/* The sightings and the @frames both rise by frame. A frame that never reached
 * the encoder has no rows of any kind. */
static void
write_early_rows (
    PxlTextStream *stream, const PxlRecord *record, const GQueue *frames)
{
  GstPixelListResult *result = record->result;
  guint n, i = 0;
  const GstPixelListSighting *sightings =
      gst_pixel_list_result_get_early_sightings (result, &n);
  gboolean is_q8 = has_q8_values (result);
  RealBatch batch;

  batch.n_gathered = 0;
  for (const GList *item = frames->head; item; item = item->next) {
    const PxlCommonColumns *common = item->data;

    for (; i < n && (gint32) (sightings[i].frame - common->frame) <= 0; i++) {
      const GstPixelListSighting *sighting = &sightings[i];

      if (sighting->frame != common->frame)
        continue;
      gather_track_row (&batch, &sighting->track, &sighting->blob);
      prepare_reals (&batch);
      if (!write_track_row (stream, common, &sighting->track, &sighting->blob,
              measurement_at (pxl_unwrap (result)->early_measurements, i),
              record->known, &batch, is_q8))
        return;
    }
  }
}

void
pxl_records_write_early_rows (
    PxlTextStream *stream, const PxlRecord *record, GQueue *frames)
{
  g_autoptr (GString) start = make_row_start (record, PXL_ROWS_TRACKS);
  g_autoptr (GString) times =
      make_time_columns (&record->times, PXL_COLUMNS_ALL);

  write_early_rows (stream, record, frames);
  pxl_row_history_add (frames, record->result,
      &(PxlCommonColumns){ .start = start, .times = times });
}

#define BLOB_OF(i) (tracks[i].blob >= 0 ? &blobs[tracks[i].blob] : NULL)

/* A row for each sighting, and @with_missed also for each missed track. */
static void
write_track_rows (
    PxlTextStream *stream, const PxlRecord *record, gboolean with_missed)
{
  GstPixelListResult *result = record->result;
  g_autoptr (GString) start = make_row_start (record, PXL_ROWS_TRACKS);
  g_autoptr (GString) times =
      make_time_columns (&record->times, PXL_COLUMNS_ALL);
  PxlCommonColumns common = { .start = start, .times = times };
  guint n;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, &n);
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, NULL);
  gboolean is_q8 = has_q8_values (result);
  RealBatch batch;

  batch.n_gathered = 0;
  for (guint i = 0; i < n; i++) {
    for (guint k = i; i % BATCH_ITEMS == 0 && k < MIN (n, i + BATCH_ITEMS); k++)
      if (BLOB_OF (k) || with_missed)
        gather_track_row (&batch, &tracks[k], BLOB_OF (k));
    if (i % BATCH_ITEMS == 0)
      prepare_reals (&batch);
    if ((BLOB_OF (i) || with_missed) &&
        !write_track_row (stream, &common, &tracks[i], BLOB_OF (i),
            measurement_at (
                pxl_unwrap (result)->blobs.measurements, tracks[i].blob),
            record->known, &batch, is_q8))
      return;
  }
}

/* @further is PXL_FURTHER or 0, as a constant. */
PXL_INLINE void
write_blob_rows (PxlTextStream *stream, const PxlRecord *record,
    const GString *start, const GString *times, guint further)
{
  GstPixelListResult *result = record->result;
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);
  gsize row_bytes = start->len + ITEM_BYTES + times->len;
  gboolean is_q8 = has_q8_values (result);
  RealBatch batch;
  gchar *to;

  batch.n_gathered = 0;
  for (guint i = 0; i < n && (to = pxl_text_stream_claim (stream, row_bytes));
       i++) {
    prepare_batch (&batch, BLOB_COLUMNS (PXL_STANDARD | further), blobs,
        sizeof *blobs, i, n);
    to = put_text (to, start->str, start->len);
    to = put_fields (
        to, BLOB_COLUMNS (PXL_STANDARD), &blobs[i], &batch, FALSE, is_q8);
    if (times->len > 0)
      to = put_text (to, times->str, times->len);
    to = put_fields (
        to, BLOB_COLUMNS (further), &blobs[i], &batch, FALSE, is_q8);
    if (further && record->known)
      to = put_known_fields (to, record->known, (const PxlBlob *) &blobs[i],
          measurement_at (pxl_unwrap (result)->blobs.measurements, i), FALSE);
    pxl_text_stream_commit (stream, PUT_LITERAL (to, "\n"));
  }
}

static void
write_csv (PxlTextStream *stream, const PxlRecord *record, PxlRowKind rows,
    PxlColumnSet set)
{
  GstPixelListResult *result = record->result;
  g_autoptr (GString) start = make_row_start (record, rows);
  g_autoptr (GString) times = make_time_columns (&record->times, set);
  gsize row_bytes = start->len + ITEM_BYTES + times->len;
  gboolean is_q8 = has_q8_values (result);
  gchar *to;
  guint n;

  if (rows == PXL_ROWS_POINTS) {
    const PxlPoint *points =
        (const PxlPoint *) gst_pixel_list_result_get_points (result, &n);
    const guint32 *noise = set == PXL_COLUMNS_ALL
        ? gst_pixel_list_result_get_noise (result, NULL)
        : NULL;

    for (guint i = 0; i < n && (to = pxl_text_stream_claim (stream, row_bytes));
         i++) {
      to = put_point (PUT_LITERAL (put_text (to, start->str, start->len), ","),
          points[i], is_q8);
      if (set == PXL_COLUMNS_ALL)
        to = PUT_LITERAL (put_text (to, times->str, times->len), ",");
      if (noise)
        to = pxl_put_256ths (to, noise[i]);
      pxl_text_stream_commit (stream, PUT_LITERAL (to, "\n"));
    }
  } else if (rows == PXL_ROWS_BLOBS && set == PXL_COLUMNS_STANDARD) {
    write_blob_rows (stream, record, start, times, 0);
  } else if (rows == PXL_ROWS_BLOBS) {
    write_blob_rows (stream, record, start, times, PXL_FURTHER);
  } else {
    g_string_append_printf (stream->text, "%s,%u,%u,", start->str,
        gst_pixel_list_result_get_width (result),
        gst_pixel_list_result_get_height (result));
    append_threshold (stream->text, result);
    g_string_append_printf (stream->text, ",%u,%s%s\n",
        gst_pixel_list_result_get_stored (result),
        YES_OR_NO (gst_pixel_list_result_get_flags (result) &
            GST_PIXEL_LIST_FLAG_NO_REFERENCE),
        times->str);
  }
}

void
pxl_records_write (
    PxlTextStream *stream, const PxlRecord *record, const PxlTextForm *form)
{
  if (form->format == PXL_TEXT_JSONL)
    write_json (stream, record, form->points);
  else if (form->rows == PXL_ROWS_TRACKS)
    write_track_rows (stream, record, form->missed);
  else
    write_csv (stream, record, form->rows, form->columns);
}

PxlNeeds
pxl_records_get_needs (const PxlTextForm *form)
{
  gboolean is_json = form->format == PXL_TEXT_JSONL;
  gboolean writes_points = form->points && form->rows == PXL_ROWS_POINTS;
  gboolean writes_noise =
      writes_points && (is_json || form->columns == PXL_COLUMNS_ALL);

  return (writes_points ? PXL_NEED_POINTS : 0) |
      (writes_noise ? PXL_NEED_NOISE : 0) |
      (is_json || form->rows == PXL_ROWS_BLOBS ? PXL_NEED_BLOBS : 0);
}
