/* Results as JSON Lines and CSV, the same in every locale. docs/formats.md
 * gives the fields; they may be added to, never changed. */
#pragma once

#include <gst/pixellist/pixellist.h>

#include "core/result.h"
#include "row-history.h"
#include "text-stream.h"

typedef enum
{
  PXL_ROWS_POINTS,
  PXL_ROWS_BLOBS,
  PXL_ROWS_FRAMES,
  PXL_ROWS_TRACKS,
  /* summaries.h writes these, and their header. */
  PXL_ROWS_SUMMARIES,
} PxlRowKind;

typedef enum
{
  PXL_COLUMNS_STANDARD,
  PXL_COLUMNS_ALL,
  PXL_COLUMNS_MEASURED,
} PxlColumnSet;

typedef struct
{
  guint64 frame;
  PxlTimes times;
  GstPixelListResult *result;
  /* Those of PXL_FLAGS_THAT_ADD_COLUMNS that CSV's header was made for. */
  PxlResultFlags known;
} PxlRecord;

void pxl_records_write_json (
    PxlTextStream *stream, const PxlRecord *record, gboolean with_points);

gchar *pxl_records_make_csv_header (
    PxlRowKind rows, PxlColumnSet set, PxlResultFlags known);

/* For any @rows but those of tracks. */
void pxl_records_write_csv (PxlTextStream *stream, const PxlRecord *record,
    PxlRowKind rows, PxlColumnSet set);

/* Writes a row for each sighting, early ones first, and @with_missed also for
 * each track that was missed. @earlier_frames is the list's from
 * pxl_row_history_get(), and this frame is added to it. */
void pxl_records_write_track_rows (PxlTextStream *stream,
    const PxlRecord *record, GQueue *earlier_frames, gboolean with_missed);
