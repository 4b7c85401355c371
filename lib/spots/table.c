#include "table.h"

#include <math.h>

#include "core/sort.h"

PxlSpotTable
pxl_spot_table_make (const PxlResult *labelled)
{
  guint n = labelled->blobs.stored;
  PxlSpotTable table = { labelled,
    g_array_sized_new (FALSE, FALSE, sizeof (PxlSpotRow), n + n / 8), NULL };

  g_array_set_size (table.rows, n);
  for (guint i = 0; i < n; i++)
    g_array_index (table.rows, PxlSpotRow, i) =
        (PxlSpotRow){ labelled->blobs.data[i], i };
  return table;
}

void
pxl_spot_table_clear (PxlSpotTable *self)
{
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->measurements, g_array_unref);
}

gdouble
pxl_spot_table_get_sum (const PxlSpotTable *self, guint row)
{
  const PxlBlob *blob = pxl_spot_table_blob (self, row);

  return self->labelled->real ? blob->real_sum : (gdouble) blob->sum;
}

void
pxl_spot_table_set_sum (PxlSpotTable *self, guint row, gdouble sum)
{
  PxlBlob *blob = pxl_spot_table_blob (self, row);

  if (self->labelled->real)
    blob->real_sum = sum;
  else
    blob->sum = (guint64) sum;
}

guint
pxl_spot_table_share_out (PxlSpotTable *self, guint row, gdouble share)
{
  PxlBlob *blob = pxl_spot_table_blob (self, row);
  gdouble sum = pxl_spot_table_get_sum (self, row),
          part = self->labelled->real ? share * sum : floor (share * sum);
  guint area = MAX ((guint) (share * blob->area), 1), added = self->rows->len;
  PxlSpotRow copy;

  blob->flags |= PXL_BLOB_BLENDED;
  copy = g_array_index (self->rows, PxlSpotRow, row);
  copy.blob.area = area;
  blob->area = MAX (blob->area - area, 1);
  g_array_append_val (self->rows, copy);
  pxl_spot_table_set_sum (self, row, isfinite (sum) ? sum - part : sum);
  pxl_spot_table_set_sum (self, added, part);
  return added;
}

void
pxl_spot_table_compact (PxlSpotTable *self)
{
  PxlSpotRow *rows = (PxlSpotRow *) self->rows->data;
  guint n = 0;

  for (guint i = 0; i < self->rows->len; i++)
    if (rows[i].blob.area > 0)
      rows[n++] = rows[i];
  g_array_set_size (self->rows, n);
}

/* The bits of a real sum rise with its value too. */
void
pxl_spot_table_store (const PxlSpotTable *self, guint cap, PxlResult *result)
{
  const PxlSpotRow *rows = (const PxlSpotRow *) self->rows->data;
  g_autofree PxlRank *ranks = g_new (PxlRank, 2 * (gsize) self->rows->len + 1);
  g_autofree gdouble *peaks =
      result->real ? g_steal_pointer (&result->real->peaks) : NULL;
  PxlBlobListing *blobs = &result->blobs;
  const PxlRank *sorted;
  guint n = 0;

  for (guint i = 0; i < self->rows->len; i++)
    if (rows[i].blob.area > 0)
      ranks[n++] = (PxlRank){ rows[i].blob.sum, i, i };
  *blobs = (PxlBlobListing){
    .total = n, .stored = MIN (n, cap), .overflow = cap > 0 && n > cap
  };
  if (blobs->stored == 0)
    return;
  sorted = pxl_ranks_sort (ranks, n);
  blobs->data = g_new (PxlBlob, blobs->stored);
  blobs->measurements =
      self->measurements ? g_new (PxlMeasurement, blobs->stored) : NULL;
  if (peaks)
    result->real->peaks = g_new (gdouble, blobs->stored);
  for (guint i = 0; i < blobs->stored; i++) {
    blobs->data[i] = rows[sorted[i].index].blob;
    if (self->measurements)
      blobs->measurements[i] =
          g_array_index (self->measurements, PxlMeasurement, sorted[i].index);
    if (peaks)
      result->real->peaks[i] = peaks[rows[sorted[i].index].origin];
  }
}
