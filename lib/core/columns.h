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
} PxlColumnUses;

typedef struct
{
  const gchar *name;
  guint32 uses;
  PxlColumnType type;
  guint32 offset, bit;
  gdouble (*compute) (gconstpointer record);
} PxlColumn;

#define PXL_BLOB_FIELD(type, field) \
  PXL_COLUMN_##type, offsetof (PxlBlob, field), 0, NULL
#define PXL_BLOB_FLAG(bit) PXL_COLUMN_FLAG, offsetof (PxlBlob, flags), bit, NULL
#define PXL_TRACK_FIELD(type, field) \
  PXL_COLUMN_##type, offsetof (PxlTrack, field), 0, NULL
#define PXL_COMPUTED_BY(function) PXL_COLUMN_COMPUTED, 0, 0, function

/* A new column is a row at the end, with PXL_FURTHER and PXL_COMPUTED_BY(). */
static const PxlColumn pxl_blob_columns[] = {
  { "x", PXL_STANDARD, PXL_BLOB_FIELD (REAL, x) },
  { "y", PXL_STANDARD, PXL_BLOB_FIELD (REAL, y) },
  { "area", PXL_STANDARD | PXL_WITH_TRACK, PXL_BLOB_FIELD (COUNT, area) },
  { "sum", PXL_STANDARD | PXL_WITH_TRACK, PXL_BLOB_FIELD (SUM, sum) },
  { "peak", PXL_STANDARD | PXL_WITH_TRACK, PXL_BLOB_FIELD (PEAK, peak) },
  { "box", PXL_STANDARD, PXL_BLOB_FIELD (BOX, box_x) },
  { "angle", PXL_STANDARD, PXL_BLOB_FIELD (REAL, angle) },
  { "elongation", PXL_STANDARD, PXL_BLOB_FIELD (REAL, elongation) },
  { "touches-edge", PXL_STANDARD, PXL_BLOB_FLAG (PXL_BLOB_TOUCHES_EDGE) },
  { "list-overflowed", PXL_STANDARD, PXL_BLOB_FLAG (PXL_BLOB_LIST_OVERFLOWED) },
  { "size", PXL_FURTHER | PXL_WITH_TRACK, PXL_BLOB_FIELD (REAL, size) },
  { "snr", PXL_FURTHER | PXL_WITH_TRACK, PXL_BLOB_FIELD (REAL, snr) },
  { "track", PXL_FURTHER, PXL_BLOB_FIELD (ID, track) },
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

/* Whether pxl_column_read() takes it. */
static inline gboolean
pxl_column_is_a_number (const PxlColumn *column)
{
  return column->type < PXL_COLUMN_BOX;
}

/* Writes a blob column's @numbers, in the frame's own units, for each stored
 * blob of @result or else for each of its early sightings. The blobs must be on
 * the host. */
void pxl_column_read (const PxlColumn *column, const PxlResult *result,
    gboolean of_sightings, gdouble *numbers);
