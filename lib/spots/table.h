/* One frame's blobs on the host while they are joined, divided and measured. */
#pragma once

#include "core/result.h"

typedef struct
{
  /* One with an area of 0 has been dropped. */
  PxlBlob blob;
  /* The index of the labelled blob that has its peak. */
  guint origin;
} PxlSpotRow;

typedef struct
{
  /* The labelled blobs. It is borrowed. */
  const PxlResult *labelled;
  GArray *rows;
  /* NULL, or once the blobs have been measured a PxlMeasurement for each row. */
  GArray *measurements;
} PxlSpotTable;

/* The blobs of @labelled are on the host. */
PxlSpotTable pxl_spot_table_make (const PxlResult *labelled);
void pxl_spot_table_clear (PxlSpotTable *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlSpotTable, pxl_spot_table_clear)

static inline PxlBlob *
pxl_spot_table_blob (const PxlSpotTable *table, guint row)
{
  return &g_array_index (table->rows, PxlSpotRow, row).blob;
}

/* A blob's sum, in the scale of the list or in the units of a real image. */
gdouble pxl_spot_table_get_sum (const PxlSpotTable *table, guint row);
void pxl_spot_table_set_sum (PxlSpotTable *table, guint row, gdouble sum);

/* Adds a row that takes @share of the sum and the area of @row, and is otherwise
 * the same. Both are flagged as blended. Returns the new row. */
guint pxl_spot_table_share_out (PxlSpotTable *table, guint row, gdouble share);

/* Adds the blob of @other_row to that of @row, which keeps its peak, and drops
 * it. */
void pxl_spot_table_join (PxlSpotTable *table, guint row, guint other_row);

/* Takes the dropped rows out, before there are any measurements. */
void pxl_spot_table_compact (PxlSpotTable *table);

/* Makes the first @cap rows by falling sum the blobs of @result. */
void pxl_spot_table_store (
    const PxlSpotTable *table, guint cap, PxlResult *result);
