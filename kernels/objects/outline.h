/* From the cells' cover to the selected pixels. The cover is interpolated
 * between the cells' centres, so that an outline has no steps. */
#ifndef PXL_OUTLINE_H
#define PXL_OUTLINE_H

#include "cover.h"

/* The two cells between whose centres a pixel lies, along one axis. */
typedef struct
{
  gint32 before, after;
  /* The weight of the second. Both add up to twice a cell's size. */
  gint32 share;
} PxlBetween;

/* @offset counts from the region's edge. */
PXL_INLINE PxlBetween
pxl_locate_pixel (const PxlSceneParams *params, guint32 offset, gint32 n_cells)
{
  guint32 size = (guint32) params->cell_size, halves = 2 * offset + 1 + size;
  gint32 after = (gint32) (halves / (2 * size));
  PxlBetween between = { PXL_MAX (after - 1, 0), PXL_MIN (after, n_cells - 1),
    (gint32) (halves % (2 * size)) };

  return between;
}

/* The cover in a column of cells at the height of a row of pixels. */
PXL_INLINE gint32
pxl_cover_in_row (const PxlSceneParams *params, const PxlScene *scene,
    PxlBetween row, gint32 column)
{
  return scene->covers[row.before * params->columns + column] *
      (2 * params->cell_size - row.share) +
      scene->covers[row.after * params->columns + column] * row.share;
}

/* Which of the 32 pixels from (@x, @y) on are of an object. It heeds no mask. */
PXL_INLINE guint32
pxl_outline_word (const PxlSceneParams *params, const PxlScene *scene,
    const PxlRegion *region, guint32 x, guint32 y)
{
  guint32 first = PXL_MAX (x, region->left),
          last = PXL_MIN (x + PXL_WORD_PIXELS, region->right) - 1, bits = 0;
  PxlBetween row = pxl_locate_pixel (params, y - region->top, params->rows);
  PxlBetween start =
      pxl_locate_pixel (params, first - region->left, G_MAXINT32);
  gint32 last_column =
      pxl_locate_pixel (params, last - region->left, params->columns).after;
  gint32 whole = 2 * params->cell_size, limit = PXL_OBJECT_COVER * whole;
  gint32 least = G_MAXINT32, most = 0, before, after;

  for (gint32 column = start.before; column <= last_column; column++) {
    gint32 cover = pxl_cover_in_row (params, scene, row, column);

    least = PXL_MIN (least, cover);
    most = PXL_MAX (most, cover);
  }
  if (most <= limit || least > limit)
    return least > limit ? ~0u : 0;
  before = pxl_cover_in_row (params, scene, row, start.before);
  after =
      pxl_cover_in_row (params, scene, row, PXL_MIN (start.after, last_column));
  for (guint32 i = first - x; i <= last - x; i++, start.share += 2) {
    if (start.share >= whole) {
      start.share -= whole;
      start.after++;
      before = after;
      after = pxl_cover_in_row (
          params, scene, row, PXL_MIN (start.after, last_column));
    }
    bits |= (guint32) (before * (whole - start.share) + after * start.share >
                limit * whole)
        << i;
  }
  return bits;
}

#endif
