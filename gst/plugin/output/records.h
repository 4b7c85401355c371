/* Results as JSON Lines and CSV, the same in every locale. docs/formats.md
 * gives the fields; they may be added to, never changed. */
#pragma once

#include <gst/pixellist/pixellist.h>

typedef enum
{
  PXL_ROWS_POINTS,
  PXL_ROWS_BLOBS,
  PXL_ROWS_FRAMES,
} PxlRowKind;

typedef struct
{
  guint64 frame;
  GstClockTime pts;
  GstPixelListResult *result;
} PxlRecord;

void pxl_records_append_json (
    GString *text, const PxlRecord *record, gboolean with_points);

const gchar *pxl_records_csv_header (PxlRowKind rows);
void pxl_records_append_csv (
    GString *text, const PxlRecord *record, PxlRowKind rows);
