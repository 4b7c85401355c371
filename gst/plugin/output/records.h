/* Results as JSON Lines and CSV, the same in every locale. docs/formats.md
 * gives the fields; they may be added to, never changed. */
#pragma once

#include <gst/pixellist/pixellist.h>

#include "core/result.h"
#include "row-history.h"
#include "text-stream.h"

typedef enum
{
  PXL_TEXT_JSONL,
  PXL_TEXT_CSV,
} PxlTextFormat;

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

/* The encoder's properties. */
typedef struct
{
  PxlTextFormat format;
  PxlRowKind rows;
  PxlColumnSet columns;
  gboolean points, missed;
} PxlTextForm;

typedef struct
{
  guint64 frame;
  PxlTimes times;
  GstPixelListResult *result;
  /* Those of PXL_FLAGS_THAT_ADD_COLUMNS that CSV's header was made for. */
  PxlResultFlags known;
} PxlRecord;

/* What writing in @form needs of a result on the host. */
PxlNeeds pxl_records_get_needs (const PxlTextForm *form);

gchar *pxl_records_make_csv_header (
    PxlRowKind rows, PxlColumnSet set, PxlResultFlags known);

/* Writes what depends on no other frame, which is all but summaries and early
 * rows. */
void pxl_records_write (
    PxlTextStream *stream, const PxlRecord *record, const PxlTextForm *form);

/* With rows=tracks, the rows of early sightings come before those. @frames is the
 * list's from pxl_row_history_get(), and this frame is added to it. */
void pxl_records_write_early_rows (
    PxlTextStream *stream, const PxlRecord *record, GQueue *frames);
