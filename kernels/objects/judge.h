/* Whether a cell shows its background, a shadow on that, or an object. */
#ifndef PXL_JUDGE_H
#define PXL_JUDGE_H

#include "modes.h"

/* A cell's vote rises from 0 to 255 between these misfits. */
#define PXL_DOUBTFUL_MISFIT 144
#define PXL_CERTAIN_MISFIT 304
/* A mode is background if it has so many 256ths of its cell's weight. */
#define PXL_BACKGROUND_SHARE 38
/* A shadow leaves at least this much of the light, and a deep one at most the
 * second. */
#define PXL_DARKEST_SHADOW 560
#define PXL_DEEP_SHADOW 820
/* The light that is left has another colour than that which was taken: so many
 * 256ths of the loss. */
#define PXL_SHADOW_TINT 13
/* In a shadow the gains of neighbouring cells differ by at most so many
 * 256ths. */
#define PXL_SHADOW_ROUGHNESS 24

typedef struct
{
  guint8 vote;
  /* A PxlCellKind. */
  guint8 kind;
  /* What it adds to the counts of its zone. */
  guint8 is_shaded, is_solid;
} PxlJudgement;

PXL_INLINE gint32
pxl_gain_at (const PxlScene *scene, gint32 cell)
{
  return pxl_gain_between (
      pxl_get_mode (scene, 0, cell).colour.y, pxl_get_colour (scene, cell).y);
}

/* A shadow lets the ground's pattern through, so the gain is even in it. Along
 * each axis only the more similar neighbour counts, since the other may lie
 * outside. */
PXL_INLINE guint32
pxl_gain_is_even (const PxlSceneParams *params, const PxlScene *scene, gint32 x,
    gint32 y, gint32 gain)
{
  gint32 cell = y * params->columns + x;
  gint32 left = pxl_distance (gain, pxl_gain_at (scene, cell - (x > 0)));
  gint32 right = pxl_distance (
      gain, pxl_gain_at (scene, cell + (x < params->columns - 1)));
  gint32 above = pxl_distance (
      gain, pxl_gain_at (scene, cell - (y > 0) * params->columns));
  gint32 below = pxl_distance (gain,
      pxl_gain_at (scene, cell + (y < params->rows - 1) * params->columns));

  return PXL_MIN (PXL_MIN (left, right), gain) +
      PXL_MIN (PXL_MIN (above, below), gain) <=
      gain * PXL_SHADOW_ROUGHNESS >> 8;
}

/* The share of the light that a shadow on @ground would have left, or 0 if
 * @colour is like none. */
PXL_INLINE gint32
pxl_depth_of_shadow (
    PxlCellColour ground, PxlTolerance tolerance, PxlCellColour colour)
{
  gint32 left = pxl_gain_between (ground.y, colour.y);

  return left >= PXL_DARKEST_SHADOW && left < PXL_SAME_LIGHT &&
          pxl_colour_distance (colour, pxl_relight (ground, left)) <
              tolerance.colour + ((ground.y - colour.y) * PXL_SHADOW_TINT >> 8)
      ? left
      : 0;
}

/* The least misfit of the cell's rarer modes that count as background. */
PXL_INLINE gint32
pxl_misfit_of_others (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, gint32 cell, gint32 gain, gint32 least)
{
  gint32 weight = 0;

  PXL_UNROLL
  for (gint32 k = 0; k < PXL_N_MODES; k++)
    weight += pxl_get_mode (scene, k, cell).weight;
  PXL_UNROLL
  for (gint32 k = 1; k < PXL_N_MODES; k++) {
    if (pxl_get_mode (scene, k, cell).weight >
        (weight >> 8) * PXL_BACKGROUND_SHARE) {
      PxlMode mode = pxl_relight_mode (pxl_get_mode (scene, k, cell), gain);
      gint32 misfit = pxl_misfit (params, pxl_tolerance_of (state, &mode),
          mode.colour, pxl_get_colour (scene, cell));

      least = PXL_MIN (least, misfit);
    }
  }
  return least;
}

PXL_INLINE guint32
pxl_is_on_wrong_side (
    const PxlSceneParams *params, gint32 brightness, gint32 expected)
{
  return params->compare == PXL_COMPARE_ABOVE
      ? brightness < expected
      : params->compare == PXL_COMPARE_BELOW && brightness > expected;
}

/* In grey, a dull animal on a lighter floor looks just like a shadow. So a deep
 * one is an object after all if nothing near could cast it. */
PXL_INLINE PxlJudgement
pxl_judge_cell (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, const PxlZone *zone, gint32 x, gint32 y)
{
  gint32 cell = y * params->columns + x, misfit, depth;
  PxlCellColour colour = pxl_get_colour (scene, cell), ground;
  PxlMode usual = pxl_get_mode (scene, 0, cell);
  PxlMode nearest =
      pxl_relight_mode (usual, pxl_best_gain (zone, &usual, colour));
  PxlTolerance tolerance = pxl_tolerance_of (state, &nearest);
  PxlJudgement judgement = { 0, PXL_CELL_BACKGROUND, 0, 0 };

  if (pxl_fits (
          params, tolerance, nearest.colour, colour, PXL_DOUBTFUL_MISFIT) ||
      scene->is_masked[cell])
    return judgement;
  misfit = pxl_misfit_of_others (params, scene, state, cell, zone->gain,
      pxl_misfit (params, tolerance, nearest.colour, colour));
  ground = pxl_relight_mode (usual, zone->gain).colour;
  depth = pxl_depth_of_shadow (ground, tolerance, colour);
  judgement.is_solid = !depth && misfit > PXL_LIMIT;
  if (depth &&
      !pxl_gain_is_even (params, scene, x, y, pxl_gain_at (scene, cell)))
    depth = 0;
  judgement.is_shaded =
      depth && depth < PXL_DEEP_SHADOW && misfit > PXL_CERTAIN_MISFIT;
  if ((depth && !(judgement.is_shaded && zone->to_caster == PXL_NO_CASTER)) ||
      pxl_is_on_wrong_side (params, colour.y, nearest.colour.y)) {
    judgement.kind = misfit > PXL_LIMIT ? PXL_CELL_SHADOW : PXL_CELL_BACKGROUND;
    return judgement;
  }
  judgement.kind = misfit > PXL_LIMIT ? PXL_CELL_OBJECT : PXL_CELL_BACKGROUND;
  judgement.vote =
      (guint8) ((pxl_clamp (misfit, PXL_DOUBTFUL_MISFIT, PXL_CERTAIN_MISFIT) -
                    PXL_DOUBTFUL_MISFIT) *
          255 / (PXL_CERTAIN_MISFIT - PXL_DOUBTFUL_MISFIT));
  return judgement;
}

#endif
