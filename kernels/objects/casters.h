/* Whether there is an object near a zone that could cast a shadow in it. It goes by
 * the tallies of the last frame. */
#ifndef PXL_CASTERS_H
#define PXL_CASTERS_H

#include "scene.h"

/* The object lies within so many zones, and has at least this share of the
 * shadow's size and so many cells. */
#define PXL_CASTER_REACH 2
#define PXL_SHADOW_PER_CASTER 4
#define PXL_LEAST_CASTER_CELLS 16
/* From there its shadow may run on over fewer zones than this. */
#define PXL_NO_CASTER 8
/* An object of so many cells shades all the ground around it. */
#define PXL_LARGE_OBJECT_CELLS 512

/* Where there is nothing at all, a shadow that appears is given one frame for its
 * object to follow. */
PXL_INLINE void
pxl_look_for_objects (
    const PxlSceneParams *params, const PxlScene *scene, gint32 x, gint32 y)
{
  PXL_GLOBAL PxlZone *zone = &scene->zones[y * params->zone_columns + x];
  guint32 n_shaded = 0, n_solid = 0;
  gint32 to_caster = PXL_NO_CASTER;

  for (gint32 row = PXL_MAX (y - PXL_CASTER_REACH, 0);
       row <= PXL_MIN (y + PXL_CASTER_REACH, params->zone_rows - 1); row++) {
    for (gint32 column = PXL_MAX (x - PXL_CASTER_REACH, 0);
         column <= PXL_MIN (x + PXL_CASTER_REACH, params->zone_columns - 1);
         column++) {
      gint32 other = row * params->zone_columns + column;
      PxlZoneTally tally = scene->tallies[other];

      n_shaded += tally.n_shaded;
      n_solid += tally.n_solid;
      if (tally.n_shaded > 0 &&
          PXL_MAX (pxl_distance (row, y), pxl_distance (column, x)) == 1)
        to_caster = PXL_MIN (to_caster, scene->zones[other].to_caster + 1);
    }
  }
  zone->next_to_caster = n_shaded <= PXL_SHADOW_PER_CASTER * n_solid
      ? (n_solid >= PXL_LEAST_CASTER_CELLS ? 0 : PXL_NO_CASTER - 1)
      : to_caster;
  zone->is_by_large_object = n_solid >= PXL_LARGE_OBJECT_CELLS;
}

#endif
