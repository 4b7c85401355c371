#include "masked.h"

#include <math.h>

#include "blob-shape.h"
#include "box-grid.h"
#include "choices.h"

static gboolean
is_masked (const PxlResult *list, guint x, guint y)
{
  return !pxl_is_unmasked (&list->region,
      list->mask ? g_bytes_get_data (list->mask, NULL) : NULL, x, y);
}

static gboolean
touches_masked_pixel (const PxlResult *list, const PxlBlob *blob)
{
  const PxlRegion *region = &list->region;
  guint left = MAX (blob->box_x, 1u) - 1,
        right = MIN (blob->box_x + blob->box_width + 1u, list->width);
  guint top = MAX (blob->box_y, 1u) - 1,
        bottom = MIN (blob->box_y + blob->box_height + 1u, list->height);

  if (left < region->left || top < region->top || right > region->right ||
      bottom > region->bottom)
    return TRUE;
  for (guint y = top; list->mask && y < bottom; y++)
    for (guint x = left; x < right; x++)
      if (is_masked (list, x, y))
        return TRUE;
  return FALSE;
}

void
pxl_flag_masked_blobs (PxlSpotTable *table)
{
  for (guint i = 0;
       table->labelled->region.row_words > 0 && i < table->rows->len; i++)
    if (touches_masked_pixel (table->labelled, pxl_spot_table_blob (table, i)))
      pxl_spot_table_blob (table, i)->flags |= PXL_BLOB_MASKED;
}

/* The centres of a spot's two halves lie less than its size apart, besides the
 * masked gap between them. */
static gboolean
are_halves (
    const PxlResult *list, const PxlBlob *a, const PxlBlob *b, gdouble size)
{
  gdouble dx = b->x - a->x, dy = b->y - a->y, distance = hypot (dx, dy),
          gap = 0;
  guint n_steps = 4 * (guint) ceil (distance);

  for (guint i = 1; i < n_steps; i++)
    if (is_masked (list, (guint) lround (a->x + dx * i / n_steps),
            (guint) lround (a->y + dy * i / n_steps)))
      gap += distance / n_steps;
  return gap > 0 && gap <= size + 1 && distance <= 1.1 * size + gap;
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

/* The earlier row has the larger sum, and keeps its peak. */
static void
join (PxlSpotTable *table, guint row, guint other_row)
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
pxl_join_masked_blobs (PxlSpotTable *table)
{
  const PxlResult *list = table->labelled;
  gdouble size = pxl_spot_size_or_usual (list->spots);
  g_autoptr (PxlBoxGrid) grid = NULL;
  PxlBox *boxes;

  if (!list->mask)
    return;
  boxes = g_new (PxlBox, table->rows->len);
  for (guint i = 0; i < table->rows->len; i++)
    boxes[i] = pxl_box_about (pxl_spot_table_blob (table, i)->x,
        pxl_spot_table_blob (table, i)->y, 0);
  grid = pxl_box_grid_new (boxes, table->rows->len, list->width, list->height);
  for (guint i = 0; i < table->rows->len; i++) {
    const PxlBlob *blob = pxl_spot_table_blob (table, i);
    const guint *near;
    guint n;

    if (!(blob->flags & PXL_BLOB_MASKED) || blob->area == 0)
      continue;
    near = pxl_box_grid_find (
        grid, pxl_box_about (blob->x, blob->y, 2.1 * size + 1), &n);
    for (guint k = 0; k < n; k++) {
      const PxlBlob *other = pxl_spot_table_blob (table, near[k]);

      if (near[k] > i && other->flags & PXL_BLOB_MASKED && other->area > 0 &&
          are_halves (list, blob, other, size))
        join (table, i, near[k]);
    }
  }
}
