/* A thermal camera, 12 bits stored in 16, or an array of floats uses some unknown
 * part of its format's range. The model's limits are shares of the way from black
 * to white, so such a scene is stretched to fill most of that. The window is
 * chosen whenever the background starts, and is then held. */
#ifndef PXL_STRETCH_H
#define PXL_STRETCH_H

#include "scene.h"

/* A scene with more than this contrast keeps its format's range. */
#define PXL_FULL_CONTRAST (PXL_WHITE / 15)
/* In code values. An even scene leaves this much room for darker things. */
#define PXL_LEAST_ROOM 100

/* For a difference between two levels. */
PXL_INLINE gint32
pxl_stretch (PxlLevelWindow window, gint32 difference)
{
  gint64 stretched = (gint64) PXL_MAX (difference, 0) * window.scale >> 16;

  return (gint32) PXL_MIN (stretched, (gint64) PXL_WHITE);
}

PXL_INLINE PxlCellColour
pxl_colour_in_window (PxlLevelWindow window, gint32 level)
{
  PxlCellColour colour = { pxl_stretch (window, level - window.black), 0, 0 };

  return colour;
}

PXL_INLINE void
pxl_measure_zone_range (
    const PxlSceneParams *params, const PxlScene *scene, gint32 zone)
{
  gint32 left = zone % params->zone_columns * PXL_ZONE_CELLS,
         top = zone / params->zone_columns * PXL_ZONE_CELLS;
  gint32 darkest = PXL_WHITE, brightest = -PXL_WHITE;

  for (gint32 y = top; y < PXL_MIN (top + PXL_ZONE_CELLS, params->rows);
       y += 2) {
    for (gint32 x = left; x < PXL_MIN (left + PXL_ZONE_CELLS, params->columns);
         x += 2) {
      if (!scene->is_masked[y * params->columns + x]) {
        darkest = PXL_MIN (darkest, scene->levels[y * params->columns + x]);
        brightest = PXL_MAX (brightest, scene->levels[y * params->columns + x]);
      }
    }
  }
  scene->zones[zone].darkest = darkest;
  scene->zones[zone].brightest = brightest;
}

/* The window has room for things that are darker or brighter than all of the
 * background, and is never finer than one step for each code value. */
PXL_INLINE void
pxl_propose_window (const PxlSceneParams *params, const PxlScene *scene)
{
  gint32 darkest = PXL_WHITE, brightest = -PXL_WHITE, black = 0,
         white = PXL_WHITE;

  for (gint32 i = 0; i < params->zone_columns * params->zone_rows; i++) {
    darkest = PXL_MIN (darkest, scene->zones[i].darkest);
    brightest = PXL_MAX (brightest, scene->zones[i].brightest);
  }
  if (darkest <= brightest &&
      (params->has_any_range || brightest - darkest <= PXL_FULL_CONTRAST)) {
    gint32 room =
        PXL_MAX (brightest - darkest, PXL_LEAST_ROOM * params->code_value);

    black = darkest < 0 ? darkest - room : PXL_MAX (darkest - room, 0);
    white = PXL_MAX (brightest + room / 4, black + 255 * params->code_value);
  }
  scene->next_window->black = black;
  scene->next_window->scale =
      (gint32) (((gint64) PXL_WHITE << 16) / (white - black));
}

#endif
