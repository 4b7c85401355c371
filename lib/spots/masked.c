#include "masked.h"

#include <math.h>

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
        pxl_spot_table_join (table, i, near[k]);
    }
  }
}
