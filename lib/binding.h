/* What a binding needs besides array-finder.h, in forms that need no C compiler
 * to call. python/pixellist/_library.py declares the same. */
#pragma once

#include "core/columns.h"
#include "core/options.h"

/* A result's numbers, and those of its arrays that are on the host. They are
 * valid as long as the result. */
typedef struct
{
  guint32 width, height, flags, total, stored;
  guint32 blobs_total, blobs_stored, n_tracks, n_sightings, tracker_frame;
  /* As in PxlEarlySightings. */
  guint32 n_open_frames;
  /* Values, sums and peaks are whole numbers, and so is the threshold. */
  guint32 is_whole;
  /* In the frame's own units. A point's value and noise count in @unit. */
  gdouble threshold, unit, spot_size;
  const PxlPoint *points;
  /* NULL, unless these stand in for the points' values. */
  const gdouble *values;
  const guint32 *noise;
  const PxlBlob *blobs;
  const PxlTrack *tracks;
  const PxlSighting *sightings;
  const PxlBackgroundMap *background;
} PxlResultView;

/* @with_points brings the points and their noise to the host. */
gboolean pxl_binding_view_result (PxlResult *result, gboolean with_points,
    PxlResultView *view, GError **error);

/* Where a column of blobs goes in a record of the caller's. */
typedef struct
{
  const PxlColumn *column;
  guint32 offset;
  /* How many bytes to copy as they are stored: 4 or 8. With 0 it is a double in the
   * frame's own units. */
  guint32 stored_bytes;
} PxlRecordField;

/* Writes one of the @records, at any alignment, for each stored blob of @result
 * or else for each of its early sightings. The blobs must be on the host. */
void pxl_binding_write_records (const PxlResult *result, gboolean of_sightings,
    const PxlRecordField *fields, guint n_fields, guint8 *records,
    gsize record_bytes);

/* The same for the rows of a table, which start with their @frame. A flag takes a
 * byte, a whole number a gint64, a box four of those, and the rest doubles. */
void pxl_binding_write_rows (const PxlResult *result, gint64 frame,
    const PxlRecordField *fields, guint n_fields, guint8 *rows,
    gsize row_bytes);

const gchar *pxl_binding_get_version (void);

/* Both are NULL past the end of their table. */
const PxlOption *pxl_binding_get_option (guint index);
const PxlColumn *pxl_binding_get_column (gboolean of_tracks, guint index);

/* For what the library has returned. A wheel hides its GLib. */
void pxl_binding_free (gpointer memory);
void pxl_binding_free_error (GError *error);
