/* The columns of blobs and tracks. These two tables make JSON, CSV and numpy's
 * arrays, and docs/formats.md says what each column means.
 *
 * They stand in a header so that the compiler can unroll a loop over them:
 * writing text is then as fast as if each column had its own line of code. */
#pragma once

#include "result.h"

/* The Python module has the same numbers. */
typedef enum
{
  /* A double. NaN is none. */
  PXL_COLUMN_REAL,
  /* A double that is not stored, and that the column's function works out. */
  PXL_COLUMN_COMPUTED,
  /* A double of the blob's PxlMeasurement. NaN is none. */
  PXL_COLUMN_MEASURED,
  PXL_COLUMN_COUNT,
  /* A count of which 0 is none. */
  PXL_COLUMN_ID,
  /* A gint32 of which -1 is none. */
  PXL_COLUMN_INDEX,
  /* A blob's guint64 and gint32 in the scale of its list. */
  PXL_COLUMN_SUM,
  PXL_COLUMN_PEAK,
  /* Four guint16: x, y, width and height. */
  PXL_COLUMN_BOX,
  /* One bit of a guint32. */
  PXL_COLUMN_FLAG,
} PxlColumnType;

/* Where a column is written as text. numpy has them all. */
typedef enum
{
  /* In JSON, and among CSV's standard columns. Those never change. */
  PXL_STANDARD = 1 << 0,
  /* In JSON, and in CSV after the standard columns. */
  PXL_FURTHER = 1 << 1,
  /* A blob's column that also ends the CSV row of its track. */
  PXL_WITH_TRACK = 1 << 2,
  /* After all others, for blobs and their tracks, and only where it is known. */
  PXL_IF_KNOWN = 1 << 3,
  /* As PXL_WITH_TRACK, but after those, whose places never change. */
  PXL_LAST_WITH_TRACK = 1 << 4,
} PxlColumnUses;

typedef struct
{
  const gchar *name;
  guint32 uses;
  PxlColumnType type;
  guint32 offset, bit;
  gdouble (*compute) (gconstpointer record);
  /* With PXL_IF_KNOWN, a result has it with any of these flags. */
  PxlResultFlags known_with;
} PxlColumn;

#define PXL_BLOB_FIELD(type, field) \
  PXL_COLUMN_##type, offsetof (PxlBlob, field), 0, NULL, 0
#define PXL_BLOB_FLAG(bit) \
  PXL_COLUMN_FLAG, offsetof (PxlBlob, flags), bit, NULL, 0
#define PXL_TRACK_FIELD(type, field) \
  PXL_COLUMN_##type, offsetof (PxlTrack, field), 0, NULL, 0
#define PXL_MEASURED(field, flags)                                        \
  PXL_IF_KNOWN, PXL_COLUMN_MEASURED, offsetof (PxlMeasurement, field), 0, \
      NULL, flags
#define PXL_FLAG_IF(bit, known) \
  PXL_IF_KNOWN, PXL_COLUMN_FLAG, offsetof (PxlBlob, flags), bit, NULL, known
#define PXL_COMPUTED_BY(function) PXL_COLUMN_COMPUTED, 0, 0, function, 0

/* A new column is a row: with PXL_FURTHER and PXL_COMPUTED_BY() if it follows
 * from the blob, and with PXL_MEASURED() if it comes from the frame's
 * pixels. */
static const PxlColumn pxl_blob_columns[] = {
  { "x", PXL_STANDARD, PXL_BLOB_FIELD (REAL, x) },
  { "y", PXL_STANDARD, PXL_BLOB_FIELD (REAL, y) },
  { "area", PXL_STANDARD | PXL_WITH_TRACK, PXL_BLOB_FIELD (COUNT, area) },
  { "sum", PXL_STANDARD | PXL_WITH_TRACK, PXL_BLOB_FIELD (SUM, sum) },
  { "peak", PXL_STANDARD | PXL_WITH_TRACK, PXL_BLOB_FIELD (PEAK, peak) },
  { "box", PXL_STANDARD | PXL_LAST_WITH_TRACK, PXL_BLOB_FIELD (BOX, box_x) },
  { "angle", PXL_STANDARD, PXL_BLOB_FIELD (REAL, angle) },
  { "elongation", PXL_STANDARD, PXL_BLOB_FIELD (REAL, elongation) },
  { "touches-edge", PXL_STANDARD, PXL_BLOB_FLAG (PXL_BLOB_TOUCHES_EDGE) },
  { "list-overflowed", PXL_STANDARD, PXL_BLOB_FLAG (PXL_BLOB_LIST_OVERFLOWED) },
  { "size", PXL_FURTHER | PXL_WITH_TRACK, PXL_BLOB_FIELD (REAL, size) },
  { "snr", PXL_FURTHER | PXL_WITH_TRACK, PXL_BLOB_FIELD (REAL, snr) },
  { "track", PXL_FURTHER, PXL_BLOB_FIELD (ID, track) },
  { "flux", PXL_MEASURED (flux, PXL_RESULT_HAS_FIT) },
  { "flux-error", PXL_MEASURED (flux_error, PXL_RESULT_HAS_FIT) },
  { "x-error", PXL_MEASURED (x_error, PXL_RESULT_HAS_FIT) },
  { "y-error", PXL_MEASURED (y_error, PXL_RESULT_HAS_FIT) },
  { "fwhm", PXL_MEASURED (fwhm, PXL_RESULT_HAS_FIT) },
  { "background",
      PXL_MEASURED (background, PXL_RESULT_HAS_FIT | PXL_RESULT_HAS_APERTURE) },
  { "chi2", PXL_MEASURED (chi2, PXL_RESULT_HAS_FIT) },
  { "aperture-flux", PXL_MEASURED (aperture_flux, PXL_RESULT_HAS_APERTURE) },
  { "aperture-flux-error",
      PXL_MEASURED (aperture_flux_error, PXL_RESULT_HAS_APERTURE) },
  { "saturated",
      PXL_FLAG_IF (PXL_BLOB_SATURATED, PXL_RESULT_HAS_MEASUREMENTS) },
  { "masked",
      PXL_FLAG_IF (
          PXL_BLOB_MASKED, PXL_RESULT_HAS_MEASUREMENTS | PXL_RESULT_OF_SPOTS) },
  { "blended",
      PXL_FLAG_IF (PXL_BLOB_BLENDED,
          PXL_RESULT_HAS_MEASUREMENTS | PXL_RESULT_OF_SPOTS) },
  { "fit-failed",
      PXL_FLAG_IF (PXL_BLOB_FIT_FAILED, PXL_RESULT_HAS_MEASUREMENTS) },
  { "aperture-cut",
      PXL_FLAG_IF (PXL_BLOB_APERTURE_CUT, PXL_RESULT_HAS_MEASUREMENTS) },
};

static const PxlColumn pxl_track_columns[] = {
  { "id", PXL_STANDARD, PXL_TRACK_FIELD (COUNT, id) },
  { "x", PXL_STANDARD, PXL_TRACK_FIELD (REAL, x) },
  { "y", PXL_STANDARD, PXL_TRACK_FIELD (REAL, y) },
  { "vx", PXL_STANDARD, PXL_TRACK_FIELD (REAL, vx) },
  { "vy", PXL_STANDARD, PXL_TRACK_FIELD (REAL, vy) },
  { "age", PXL_STANDARD, PXL_TRACK_FIELD (COUNT, age) },
  { "missed", PXL_STANDARD, PXL_TRACK_FIELD (COUNT, missed) },
  { "blob", 0, PXL_TRACK_FIELD (INDEX, blob) },
};

#define PXL_N_BLOB_COLUMNS G_N_ELEMENTS (pxl_blob_columns)
#define PXL_N_TRACK_COLUMNS G_N_ELEMENTS (pxl_track_columns)

#define PXL_FIELD_OF(type, column, record) \
  (*(const type *) ((const guint8 *) (record) + (column)->offset))

static inline gboolean
pxl_column_is_real (const PxlColumn *column)
{
  return column->type <= PXL_COLUMN_COMPUTED;
}

static inline gdouble
pxl_column_get_real (const PxlColumn *column, gconstpointer record)
{
  return column->compute ? column->compute (record)
                         : PXL_FIELD_OF (gdouble, column, record);
}

static inline gboolean
pxl_column_is_known (const PxlColumn *column, PxlResultFlags flags)
{
  return !column->known_with || column->known_with & flags;
}

/* Whether pxl_column_read() takes it. */
static inline gboolean
pxl_column_is_a_number (const PxlColumn *column)
{
  return column->type < PXL_COLUMN_BOX;
}

/* Writes a blob column's @numbers, in the frame's own units, for each stored
 * blob of @result or else for each of its early sightings. The blobs must be on
 * the host. What was not measured is NaN. */
void pxl_column_read (const PxlColumn *column, const PxlResult *result,
    gboolean of_sightings, gdouble *numbers);
