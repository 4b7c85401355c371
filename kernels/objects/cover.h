/* How surely an object covers a cell. It is the weighted vote of the 5x5 cells
 * around it, which clears specks and pinholes as a median would. */
#ifndef PXL_COVER_H
#define PXL_COVER_H

#include "scene.h"

/* Pixels are selected where the cover is above this. It is more than half, since
 * a cell on the rim is of the object even if that covers little of it. */
#define PXL_OBJECT_COVER 154
/* Above this, an object or its rim may hide the background. */
#define PXL_RIM_COVER 64
#define PXL_COVER_REACH 2

PXL_INLINE guint32
pxl_is_covered (guint8 cover)
{
  return cover > PXL_RIM_COVER;
}

/* Five neighbours along one axis. The weights add up to 16. */
PXL_INLINE gint32
pxl_weigh_votes (gint32 a, gint32 b, gint32 c, gint32 d, gint32 e)
{
  return 2 * (a + e) + 4 * (b + c + d);
}

/* The cells at the edge stand for those beyond it. */
PXL_INLINE guint8
pxl_count_votes (
    const PxlSceneParams *params, const PxlScene *scene, gint32 x, gint32 y)
{
  gint32 last = params->columns - 1;
  gint32 sums[2 * PXL_COVER_REACH + 1];

  PXL_UNROLL
  for (gint32 i = 0; i <= 2 * PXL_COVER_REACH; i++) {
    gint32 row = pxl_clamp (y + i - PXL_COVER_REACH, 0, params->rows - 1) *
        params->columns;

    sums[i] = pxl_weigh_votes (scene->votes[row + PXL_MAX (x - 2, 0)],
        scene->votes[row + PXL_MAX (x - 1, 0)], scene->votes[row + x],
        scene->votes[row + PXL_MIN (x + 1, last)],
        scene->votes[row + PXL_MIN (x + 2, last)]);
  }
  return (
      guint8) (pxl_weigh_votes (sums[0], sums[1], sums[2], sums[3], sums[4]) >>
      8);
}

#endif
