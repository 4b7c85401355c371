/* How the light on the scene differs from that on its background, as a gain for
 * each zone. A cloud, a lamp or the camera's exposure changes a wide area alike.
 * So a gain is a median over far more cells than an object comes to cover in one
 * frame, and leaves out those that were covered already. */
#ifndef PXL_LIGHT_H
#define PXL_LIGHT_H

#include "casters.h"
#include "cover.h"
#include "gain.h"
#include "upheaval.h"

/* A larger change, either way, is a new scene. */
#define PXL_MAX_LIGHT_GAIN 4
/* A smaller one is left to the cells' own learning. Noise in the gain would
 * otherwise add up under an object that stays. */
#define PXL_LEAST_LIGHT_CHANGE 16
/* Light changes a colour by less than so many steps. */
#define PXL_LIGHT_TINT_STEPS 32
/* From here on the sensor may be saturated. */
#define PXL_NEARLY_WHITE (PXL_WHITE - PXL_WHITE / 50)
/* How many zones away those lie that have a say in a zone's gain. */
#define PXL_LIGHT_REACH 2
#define PXL_LIGHT_SIDE (2 * PXL_LIGHT_REACH + 1)
/* So many of them must be able to tell, or else so many of as large a sample of
 * the whole scene. Those beside an object are misled by its shadow. */
#define PXL_ZONES_FOR_LOCAL_GAIN 15
#define PXL_ZONES_FOR_SCENE_GAIN 6
/* Probes agree with a gain if they are within so many 256ths of it. */
#define PXL_GAIN_PLAY 32

/* The gain at a cell, or 0 if it cannot tell. */
PXL_INLINE guint16
pxl_gain_at_probe (const PxlScene *scene, gint32 cell)
{
  PxlCellColour colour = pxl_get_colour (scene, cell);
  PxlCellColour before = pxl_get_mode (scene, 0, cell).colour;
  gint32 gain;

  if (pxl_is_covered (scene->covers[cell]) || scene->is_masked[cell] ||
      PXL_MAX (colour.y, before.y) >= PXL_NEARLY_WHITE)
    return 0;
  gain = pxl_gain_between (before.y, colour.y);
  return gain > PXL_SAME_LIGHT / PXL_MAX_LIGHT_GAIN &&
          gain < PXL_SAME_LIGHT * PXL_MAX_LIGHT_GAIN &&
          pxl_colour_distance (colour, pxl_relight (before, gain)) <
              PXL_LIGHT_TINT_STEPS * PXL_STEP
      ? (guint16) gain
      : 0;
}

/* For a cell whose @x and @y are even. */
PXL_INLINE void
pxl_probe_light (
    const PxlSceneParams *params, const PxlScene *scene, gint32 x, gint32 y)
{
  scene->probes[pxl_zone_of (params, x, y) * PXL_ZONE_PROBES +
      y % PXL_ZONE_CELLS / 2 * PXL_PROBES_ACROSS + x % PXL_ZONE_CELLS / 2] =
      pxl_gain_at_probe (scene, y * params->columns + x);
}

/* The median of those of @n gains that are not 0, or 0 if there are fewer
 * than @least. It is found bit by bit, which needs no sorting and no branch. */
PXL_INLINE gint32
pxl_median_gain (const guint16 *gains, gint32 n, gint32 least)
{
  guint16 n_known = 0, median = 0;

  PXL_UNROLL
  for (gint32 i = 0; i < n; i++)
    n_known += gains[i] > 0;
  for (guint16 bit = PXL_SAME_LIGHT * PXL_MAX_LIGHT_GAIN / 2; bit > 0;
       bit /= 2) {
    guint16 tried = median | bit, n_above = 0;

    PXL_UNROLL
    for (gint32 i = 0; i < n; i++)
      n_above += gains[i] >= tried;
    median = 2 * n_above > n_known ? tried : median;
  }
  return n_known >= least ? median : 0;
}

/* Light keeps the ground's pattern, so most probes agree on it. Where they do
 * not, an object has come, and the zone cannot tell. */
PXL_INLINE gint32
pxl_measure_own_gain (const PxlScene *scene, gint32 zone)
{
  guint16 gains[PXL_ZONE_PROBES];
  gint32 median, play, agreement = 0;

  PXL_UNROLL
  for (gint32 i = 0; i < PXL_ZONE_PROBES; i++)
    gains[i] = scene->probes[zone * PXL_ZONE_PROBES + i];
  median = pxl_median_gain (gains, PXL_ZONE_PROBES, PXL_ZONE_PROBES / 4);
  play = median * PXL_GAIN_PLAY >> 8;
  PXL_UNROLL
  for (gint32 i = 0; i < PXL_ZONE_PROBES; i++)
    agreement += gains[i] == 0                    ? 0
        : pxl_distance (gains[i], median) <= play ? 1
                                                  : -1;
  return agreement >= 0 ? median : 0;
}

/* The first frame also clears what the later ones add to, and the probes that
 * lie beyond the last cells. */
PXL_INLINE void
pxl_survey_zone (
    const PxlSceneParams *params, const PxlScene *scene, gint32 zone)
{
  if (params->frame == 0) {
    for (gint32 i = 0; i < PXL_ZONE_PROBES; i++)
      scene->probes[zone * PXL_ZONE_PROBES + i] = 0;
    scene->tallies[zone].n_shaded = scene->tallies[zone].n_solid = 0;
  }
  scene->zones[zone].own_gain = pxl_measure_own_gain (scene, zone);
  if (params->is_deep_grey)
    pxl_measure_zone_range (params, scene, zone);
}

/* The median of a square grid of zones, from (@x, @y) on and @x_span and
 * @y_span across. */
PXL_INLINE gint32
pxl_median_of_zones (const PxlSceneParams *params, const PxlScene *scene,
    gint32 x, gint32 y, gint32 x_span, gint32 y_span, gint32 least)
{
  guint16 gains[PXL_LIGHT_SIDE * PXL_LIGHT_SIDE];

  PXL_UNROLL
  for (gint32 i = 0; i < PXL_LIGHT_SIDE * PXL_LIGHT_SIDE; i++) {
    gint32 column =
        x + (2 * (i % PXL_LIGHT_SIDE) + 1) * x_span / (2 * PXL_LIGHT_SIDE);
    gint32 row =
        y + (2 * (i / PXL_LIGHT_SIDE) + 1) * y_span / (2 * PXL_LIGHT_SIDE);

    gains[i] =
        (guint16) scene->zones[row * params->zone_columns + column].own_gain;
  }
  return pxl_median_gain (gains, PXL_LIGHT_SIDE * PXL_LIGHT_SIDE, least);
}

PXL_INLINE gint32
pxl_gain_if_clear (gint32 gain)
{
  return gain == 0 ||
          pxl_distance (gain, PXL_SAME_LIGHT) < PXL_LEAST_LIGHT_CHANGE
      ? PXL_SAME_LIGHT
      : gain;
}

/* The square of zones is moved inwards at the frame's edge, so that an object
 * that comes in there is outvoted as well as anywhere. A large object shades the
 * zones around it, so their background follows only the whole scene's gain. */
PXL_INLINE void
pxl_settle_gain (
    const PxlSceneParams *params, const PxlScene *scene, gint32 zone)
{
  gint32 x = zone % params->zone_columns, y = zone / params->zone_columns;
  gint32 x_span = PXL_MIN (PXL_LIGHT_SIDE, params->zone_columns),
         y_span = PXL_MIN (PXL_LIGHT_SIDE, params->zone_rows);
  gint32 gain = pxl_median_of_zones (params, scene,
      pxl_clamp (x - PXL_LIGHT_REACH, 0, params->zone_columns - x_span),
      pxl_clamp (y - PXL_LIGHT_REACH, 0, params->zone_rows - y_span), x_span,
      y_span, PXL_ZONES_FOR_LOCAL_GAIN);
  gint32 of_scene = pxl_median_of_zones (params, scene, 0, 0,
      params->zone_columns, params->zone_rows, PXL_ZONES_FOR_SCENE_GAIN);
  PXL_GLOBAL PxlZone *own = &scene->zones[zone];

  pxl_look_for_objects (params, scene, x, y);
  own->gain = pxl_gain_if_clear (gain > 0 ? gain : of_scene);
  own->lasting_gain =
      own->is_by_large_object ? pxl_gain_if_clear (of_scene) : own->gain;
}

/* Light changes some things and not others: the ground and not the sky, a wall
 * and not its window. So a cell may have any gain from 1 to those of the zones
 * around it. */
PXL_INLINE void
pxl_settle_range_of_gains (
    const PxlSceneParams *params, const PxlScene *scene, gint32 zone)
{
  gint32 x = zone % params->zone_columns, y = zone / params->zone_columns;
  gint32 least = PXL_MIN (scene->zones[zone].lasting_gain, PXL_SAME_LIGHT),
         most = PXL_MAX (scene->zones[zone].lasting_gain, PXL_SAME_LIGHT);

  PXL_UNROLL
  for (gint32 i = 0; i < 9; i++) {
    gint32 gain =
        scene
            ->zones[pxl_clamp (y + i / 3 - 1, 0, params->zone_rows - 1) *
                    params->zone_columns +
                pxl_clamp (x + i % 3 - 1, 0, params->zone_columns - 1)]
            .gain;

    least = PXL_MIN (least, gain);
    most = PXL_MAX (most, gain);
  }
  scene->zones[zone].to_caster = scene->zones[zone].next_to_caster;
  scene->zones[zone].least_gain = least;
  scene->zones[zone].most_gain = most;
  scene->tallies[zone].n_shaded = scene->tallies[zone].n_solid = 0;
}

#endif
