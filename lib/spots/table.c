#include "table.h"

#include <math.h>

#include "blob-shape.h"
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

/* Adds a blob's moments about (@x, @y), as its size, elongation and angle give
 * them. Those count each pixel's own variance of 1/12. */
static void
add_moments (gdouble moments[PXL_N_MOMENTS], const PxlBlob *blob,
    gdouble weight, gdouble x, gdouble y)
{
  gdouble mean = blob->size * blob->size / 2,
          squared = blob->elongation * blob->elongation;
  gdouble spread = (mean + 1.0 / 12) * (squared - 1) / (squared + 1),
          dx = blob->x - x, dy = blob->y - y;

  moments[PXL_MOMENT_X] += weight * dx;
  moments[PXL_MOMENT_Y] += weight * dy;
  moments[PXL_MOMENT_XX] +=
      weight * (mean + spread * cos (2 * blob->angle) + dx * dx);
  moments[PXL_MOMENT_YY] +=
      weight * (mean - spread * cos (2 * blob->angle) + dy * dy);
  moments[PXL_MOMENT_XY] += weight * (spread * sin (2 * blob->angle) + dx * dy);
}

void
pxl_spot_table_join (PxlSpotTable *table, guint row, guint other_row)
{
  PxlBlob *blob = pxl_spot_table_blob (table, row),
          *other = pxl_spot_table_blob (table, other_row);
  gdouble sum = pxl_spot_table_get_sum (table, row) +
      pxl_spot_table_get_sum (table, other_row);
  gdouble share = sum > 0 && isfinite (sum)
      ? pxl_spot_table_get_sum (table, row) / sum
      : 0.5;
  gint right =
      MAX (blob->box_x + blob->box_width, other->box_x + other->box_width);
  gint bottom =
      MAX (blob->box_y + blob->box_height, other->box_y + other->box_height);
  gdouble moments[PXL_N_MOMENTS] = { 0 };
  PxlBlobShape shape;

  add_moments (moments, blob, share, blob->x, blob->y);
  add_moments (moments, other, 1 - share, blob->x, blob->y);
  shape = pxl_blob_shape (1, moments);
  blob->x += shape.x;
  blob->y += shape.y;
  blob->angle = pxl_blob_angle (&shape);
  blob->elongation = shape.elongation;
  blob->size = shape.size;
  blob->box_x = MIN (blob->box_x, other->box_x);
  blob->box_y = MIN (blob->box_y, other->box_y);
  blob->box_width = (guint16) (right - blob->box_x);
  blob->box_height = (guint16) (bottom - blob->box_y);
  blob->flags |= other->flags;
  blob->area += other->area;
  other->area = 0;
  pxl_spot_table_set_sum (table, row, sum);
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
