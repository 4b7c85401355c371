#include "scraps.h"

#include <math.h>

#include "spots/box-grid.h"

/* An object has at least so many times the area of a scrap. Two people side by
 * side, or a person and a child, stay apart. */
#define AREA_RATIO 6
/* A scrap lies no further from the object's box than this share of its width. */
#define WIDEST_GAP 0.1

static PxlBox
box_of (const PxlBlob *blob, gdouble margin)
{
  return (PxlBox){ blob->box_x - margin, blob->box_y - margin,
    blob->box_x + blob->box_width + margin,
    blob->box_y + blob->box_height + margin };
}

/* A box says little of where a thin or slanting object is, so the scrap's centre
 * must also lie near the ellipse of the object's moments. */
static gboolean
lies_by (const PxlBlob *scrap, const PxlBlob *object)
{
  gdouble dx = scrap->x - object->x, dy = scrap->y - object->y;
  gdouble along = dx * cos (object->angle) + dy * sin (object->angle),
          across = dy * cos (object->angle) - dx * sin (object->angle);
  gdouble short_axis = 2 * object->size / hypot (object->elongation, 1);

  return hypot (along / object->elongation, across) <= 1.6 * short_axis;
}

/* Each scrap is judged by the object as it was labelled, so a crowd of small
 * things does not join up one by one. */
void
pxl_join_scraps (PxlSpotTable *table)
{
  const PxlResult *list = table->labelled;
  guint n_blobs = table->rows->len;
  g_autoptr (PxlBoxGrid) grid = NULL;
  PxlBox *boxes;

  if (n_blobs < 2)
    return;
  boxes = g_new (PxlBox, n_blobs);
  for (guint i = 0; i < n_blobs; i++)
    boxes[i] = box_of (pxl_spot_table_blob (table, i), 0);
  grid = pxl_box_grid_new (boxes, n_blobs, list->width, list->height);
  for (guint i = 0; i < n_blobs; i++) {
    const PxlBlob object = *pxl_spot_table_blob (table, i);
    guint n = 0;
    const guint *near = object.area >= AREA_RATIO
        ? pxl_box_grid_find (
              grid, box_of (&object, WIDEST_GAP * sqrt (object.area)), &n)
        : NULL;

    for (guint k = 0; k < n; k++) {
      const PxlBlob *other = pxl_spot_table_blob (table, near[k]);

      if (other->area > 0 && other->area <= object.area / AREA_RATIO &&
          lies_by (other, &object))
        pxl_spot_table_join (table, i, near[k]);
    }
  }
}
