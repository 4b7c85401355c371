/* Writes the fields of one point, blob or track, as JSON or CSV. Each function
 * that puts something returns the end of what it wrote. */
#pragma once

#include <math.h>
#include <string.h>

#include "core/columns.h"
#include "reals.h"

/* A point, blob or track is written straight into the stream's text, and takes
 * no more than this in either format. */
#define N_COLUMNS (PXL_N_BLOB_COLUMNS + PXL_N_TRACK_COLUMNS)
#define ITEM_BYTES (N_COLUMNS * 2 * PXL_NUMBER_BYTES)

static inline gchar *
put_text (gchar *to, const gchar *text, gsize length)
{
  return (gchar *) memcpy (to, text, length) + length;
}

#define PUT_LITERAL(to, text) put_text (to, text, sizeof (text) - 1)

static inline gchar *
put_flag (gchar *to, guint flag)
{
  return flag ? PUT_LITERAL (to, "true") : PUT_LITERAL (to, "false");
}

static inline gchar *
put_value (gchar *to, gint32 value, gboolean is_q8)
{
  return is_q8 ? pxl_put_256ths (to, value) : pxl_put_signed (to, value);
}

static inline gchar *
put_point (gchar *to, PxlPoint point, gboolean is_q8)
{
  to = PUT_LITERAL (pxl_put_unsigned (to, point.x), ",");
  to = PUT_LITERAL (pxl_put_unsigned (to, point.y), ",");
  return put_value (to, point.value, is_q8);
}

/* Those columns of a table that have one of these @uses. */
typedef struct
{
  const PxlColumn *table;
  gsize n;
  guint uses;
} Columns;

#define BLOB_COLUMNS(uses) \
  ((Columns){ pxl_blob_columns, PXL_N_BLOB_COLUMNS, uses })
#define TRACK_COLUMNS \
  ((Columns){ pxl_track_columns, PXL_N_TRACK_COLUMNS, PXL_STANDARD })

/* Where @columns is a constant, nothing is left of the loop or of the table. */
#define FOR_EACH_COLUMN(column, columns)                                    \
  _Pragma (                                                                 \
      "GCC unroll 64") for (gsize row_ = 0; row_ < (columns).n;             \
                            row_++) if (((column) = &(columns).table[row_]) \
                                            ->uses &                        \
      (columns).uses)

/* The real numbers of so many items are prepared together. */
#define BATCH_ITEMS 16u

typedef struct
{
  PxlReal reals[N_COLUMNS * BATCH_ITEMS];
  gsize n_gathered;
  /* The one that is to be written next. */
  const PxlReal *next;
} RealBatch;

PXL_INLINE void
gather_reals (RealBatch *batch, Columns columns, gconstpointer record)
{
  const PxlColumn *column;

  FOR_EACH_COLUMN (column, columns) {
    if (pxl_column_is_real (column))
      batch->reals[batch->n_gathered++].number =
          pxl_column_get_real (column, record);
  }
}

/* They are then written in the order that they were gathered. */
static inline void
prepare_reals (RealBatch *batch)
{
  pxl_reals_prepare (batch->reals, batch->n_gathered);
  batch->next = batch->reals;
  batch->n_gathered = 0;
}

PXL_INLINE gchar *
put_none (gchar *to, gboolean is_json)
{
  return is_json ? PUT_LITERAL (to, "null") : to;
}

PXL_INLINE gchar *
put_box (gchar *to, const guint16 *box, gboolean is_json)
{
  to = is_json ? PUT_LITERAL (to, "[") : to;
  for (gsize i = 0; i < 3; i++)
    to = PUT_LITERAL (pxl_put_unsigned (to, box[i]), ",");
  to = pxl_put_unsigned (to, box[3]);
  return is_json ? PUT_LITERAL (to, "]") : to;
}

PXL_INLINE gchar *
put_field (gchar *to, const PxlColumn *column, gconstpointer record,
    RealBatch *batch, gboolean is_json, gboolean is_q8)
{
#define FIELD(type) PXL_FIELD_OF (type, column, record)
  const PxlReal *real;

  switch (column->type) {
    case PXL_COLUMN_COUNT:
      return pxl_put_unsigned (to, FIELD (guint32));
    case PXL_COLUMN_ID:
      return FIELD (guint32) ? pxl_put_unsigned (to, FIELD (guint32))
                             : put_none (to, is_json);
    case PXL_COLUMN_INDEX:
      return pxl_put_signed (to, FIELD (gint32));
    case PXL_COLUMN_SUM:
      return is_q8
          ? pxl_put_256ths (to, (gint64) (FIELD (guint64) & G_MAXINT64))
          : pxl_put_unsigned (to, FIELD (guint64));
    case PXL_COLUMN_PEAK:
      return put_value (to, FIELD (gint32), is_q8);
    case PXL_COLUMN_BOX:
      return put_box (to, &FIELD (guint16), is_json);
    case PXL_COLUMN_FLAG:
      return put_flag (to, FIELD (guint32) & column->bit);
    default:
      real = batch->next++;
      return isnan (real->number) ? put_none (to, is_json)
                                  : pxl_put_real (to, real);
  }
#undef FIELD
}

/* A comma goes before each field, and in JSON its name too. */
PXL_INLINE gchar *
put_name (gchar *to, const PxlColumn *column, gboolean is_json)
{
  if (!is_json)
    return PUT_LITERAL (to, ",");
  return PUT_LITERAL (
      put_text (PUT_LITERAL (to, ",\""), column->name, strlen (column->name)),
      "\":");
}

/* Without a @record the fields are empty. */
PXL_INLINE gchar *
put_fields (gchar *to, Columns columns, gconstpointer record, RealBatch *batch,
    gboolean is_json, gboolean is_q8)
{
  const PxlColumn *column;

  FOR_EACH_COLUMN (column, columns) {
    to = put_name (to, column, is_json);
    if (record)
      to = put_field (to, column, record, batch, is_json, is_q8);
    else if (column->type == PXL_COLUMN_BOX)
      to = PUT_LITERAL (to, ",,,");
  }
  return to;
}

/* The columns that only some results have. @known are the flags that say which,
 * and either record may be NULL for empty fields. */
static inline gchar *
put_known_fields (gchar *to, PxlResultFlags known, const PxlBlob *blob,
    const PxlMeasurement *measured, gboolean is_json)
{
  const PxlColumn *column;

  FOR_EACH_COLUMN (column, BLOB_COLUMNS (PXL_IF_KNOWN)) {
    PxlReal real;

    if (!pxl_column_is_known (column, known))
      continue;
    to = put_name (to, column, is_json);
    if (column->type == PXL_COLUMN_FLAG) {
      to = blob ? put_flag (to, blob->flags & column->bit) : to;
      continue;
    }
    real.number = measured ? PXL_FIELD_OF (gdouble, column, measured) : NAN;
    pxl_reals_prepare (&real, 1);
    to = isfinite (real.number) ? pxl_put_real (to, &real)
                                : put_none (to, is_json);
  }
  return to;
}

/* CSV's header for @columns, as far as they are @known. */
static inline void
append_names (GString *text, Columns columns, PxlResultFlags known)
{
  for (const PxlColumn *column = columns.table;
       column < columns.table + columns.n; column++)
    if (column->uses & columns.uses && pxl_column_is_known (column, known))
      g_string_append_printf (text,
          column->type == PXL_COLUMN_BOX
              ? ",%1$s-x,%1$s-y,%1$s-width,%1$s-height"
              : ",%s",
          column->name);
}
