/* How the background of a cell takes a frame in.
 *
 * Under an object it learns only in the first frames. So what stays is never
 * learnt however long it stays, but a branch that keeps coming and going is. */
#ifndef PXL_LEARN_H
#define PXL_LEARN_H

#include "ghosts.h"

#define PXL_LEARNT_WHILE_HIDDEN 2
/* About how many frames a mode's colour, its spreads and its weight
 * remember. */
#define PXL_COLOUR_FRAMES 16
#define PXL_SPREAD_FRAMES 64
#define PXL_WEIGHT_FRAMES 256
/* A large object darkens the ground around it too gradually to be noticed. That
 * would be learnt, and stand out when it has gone. */
#define PXL_COLOUR_FRAMES_BY_OBJECT 64
/* The weight of one frame, and how many the first one counts for. */
#define PXL_FRAME_WEIGHT 4096
#define PXL_FIRST_FRAMES 16
/* In steps: the least spread of a new mode, and the widest of any. */
#define PXL_NEW_SPREAD 4
#define PXL_WIDEST_SPREAD 24
/* A first guess at the spreads counts for so many frames. */
#define PXL_GUESS_FRAMES 4
/* Where no object is near, a colour with up to this misfit is of the mode. The
 * spreads could not grow otherwise. */
#define PXL_NEAR_MISFIT 384
/* A cell is still while it stays within so many steps, plus so many 256ths of
 * its difference from the background. */
#define PXL_STILL_STEPS 6
#define PXL_STILL_SHARE 38
/* A hidden cell's light is only a guess. Its spread grows by so many 256ths of
 * each change, but for only so many frames, or it would come to include an object
 * that stays. */
#define PXL_RELIGHTING_ERROR 24
#define PXL_PASSING_FRAMES 32

PXL_INLINE PxlMode
pxl_new_mode (PxlCellColour colour, gint32 brightness_spread,
    gint32 colour_spread, gint32 n_frames)
{
  PxlMode mode = { colour, brightness_spread, colour_spread,
    n_frames * PXL_FRAME_WEIGHT };

  return mode;
}

/* The cell forgets all but this @mode. */
PXL_INLINE void
pxl_start_cell (const PxlScene *scene, gint32 cell, PxlMode mode)
{
  PXL_UNROLL
  for (gint32 k = 0; k < PXL_N_MODES; k++) {
    pxl_set_mode (scene, k, cell, mode);
    mode.weight = 0;
  }
  scene->n_hidden[cell] = 0;
}

/* The frame becomes the cell's background. */
PXL_INLINE void
pxl_start_with_frame (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, gint32 cell)
{
  PxlCellColour colour = pxl_get_colour (scene, cell);
  gint32 spread = pxl_first_spread (state) * PXL_STEP;

  if (params->is_deep_grey && !scene->is_masked[cell])
    colour = pxl_colour_in_window (*scene->next_window, scene->levels[cell]);
  if (params->is_deep_grey && cell == 0)
    *scene->window = *scene->next_window;
  pxl_start_cell (scene, cell,
      pxl_new_mode (colour, PXL_MIN (spread, PXL_WIDEST_SPREAD * PXL_STEP),
          spread / 2, PXL_FIRST_FRAMES));
}

/* A mean moves 1 / 2^shift of the way to each new value. */
typedef struct
{
  gint32 colour_shift, spread_shift;
} PxlPace;

/* For a mode that has been seen in so many frames. A young one learns faster. */
PXL_INLINE PxlPace
pxl_pace_for (const PxlZone *zone, gint32 n_seen)
{
  gint32 most = zone->is_by_large_object ? PXL_COLOUR_FRAMES_BY_OBJECT
                                         : PXL_COLOUR_FRAMES;
  PxlPace pace = {
    (gint32) pxl_bit_length ((guint32) PXL_MIN (n_seen + 1, most)) - 1,
    (gint32) pxl_bit_length (
        (guint32) PXL_MIN (n_seen + PXL_GUESS_FRAMES, PXL_SPREAD_FRAMES)) -
        1
  };

  return pace;
}

PXL_INLINE PxlPace
pxl_pace_of_first_mode (const PxlSceneState *state, const PxlZone *zone)
{
  return pxl_pace_for (zone, state->age + PXL_GUESS_FRAMES);
}

PXL_INLINE gint32
pxl_follow (gint32 mean, gint32 value, gint32 shift)
{
  return mean + ((value - mean + (1 << shift >> 1)) >> shift);
}

PXL_INLINE gint32
pxl_follow_spread (gint32 spread, gint32 deviation, gint32 shift)
{
  gint32 next = pxl_follow (spread, deviation, shift);

  return PXL_MIN (next, PXL_WIDEST_SPREAD * PXL_STEP);
}

PXL_INLINE PxlMode
pxl_teach_mode (PxlMode mode, PxlCellColour colour, PxlPace pace)
{
  mode.brightness_spread = pxl_follow_spread (mode.brightness_spread,
      pxl_distance (colour.y, mode.colour.y), pace.spread_shift);
  mode.colour_spread = pxl_follow_spread (mode.colour_spread,
      pxl_colour_distance (colour, mode.colour), pace.spread_shift);
  mode.colour.y = pxl_follow (mode.colour.y, colour.y, pace.colour_shift);
  mode.colour.u = pxl_follow (mode.colour.u, colour.u, pace.colour_shift);
  mode.colour.v = pxl_follow (mode.colour.v, colour.v, pace.colour_shift);
  mode.weight += PXL_FRAME_WEIGHT;
  return mode;
}

/* Whether a cell with this @cover takes the @colour for one of the @mode. */
PXL_INLINE guint32
pxl_is_of_mode (const PxlSceneParams *params, const PxlSceneState *state,
    PxlMode mode, PxlCellColour colour, guint8 cover)
{
  return (mode.weight > 0) &
      pxl_fits (params, pxl_tolerance_of (state, &mode), mode.colour, colour,
          pxl_is_covered (cover) ? PXL_LIMIT : PXL_NEAR_MISFIT);
}

/* The first mode that the colour fits learns it. If there is none, it replaces
 * the rarest. */
PXL_INLINE void
pxl_learn_colour (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, const PxlZone *zone, gint32 cell)
{
  PxlCellColour colour = pxl_get_colour (scene, cell);
  PxlMode usual = pxl_get_mode (scene, 0, cell), mode = usual;
  gint32 k = 0;

  while (k < PXL_N_MODES &&
      !pxl_is_of_mode (params, state, mode, colour, scene->covers[cell]))
    if (++k < PXL_N_MODES)
      mode = pxl_get_mode (scene, k, cell);
  if (k < PXL_N_MODES) {
    mode = pxl_teach_mode (mode, colour,
        k == 0 ? pxl_pace_of_first_mode (state, zone)
               : pxl_pace_for (zone, mode.weight / PXL_FRAME_WEIGHT));
  } else {
    mode = pxl_new_mode (colour,
        PXL_MAX (usual.brightness_spread, PXL_NEW_SPREAD * PXL_STEP),
        PXL_MAX (usual.colour_spread, PXL_NEW_SPREAD * PXL_STEP / 2), 1);
    k--;
  }
  if (k > 0 && mode.weight > pxl_get_mode (scene, k - 1, cell).weight) {
    pxl_set_mode (scene, k, cell, pxl_get_mode (scene, k - 1, cell));
    k--;
  }
  pxl_set_mode (scene, k, cell, mode);
}

/* All weights are halved whenever the first has grown this large. */
PXL_INLINE guint32
pxl_is_due_to_fade (PxlMode first)
{
  return first.weight > PXL_WEIGHT_FRAMES * PXL_FRAME_WEIGHT;
}

PXL_INLINE void
pxl_fade_modes (const PxlScene *scene, gint32 cell)
{
  PXL_UNROLL
  for (gint32 k = 0; k < PXL_N_MODES; k++) {
    PxlMode mode = pxl_get_mode (scene, k, cell);

    mode.weight /= 2;
    pxl_set_mode (scene, k, cell, mode);
  }
}

PXL_INLINE PxlCellPast
pxl_next_past (const PxlScene *scene, gint32 cell)
{
  PxlCellColour colour = pxl_get_colour (scene, cell);
  gint32 play = PXL_STILL_STEPS * PXL_STEP +
      (pxl_contrast (colour, pxl_get_mode (scene, 0, cell).colour) >> 8) *
          PXL_STILL_SHARE;
  PxlCellPast past = { colour, 1, 0 };

  if (scene->n_hidden[cell] > 0 &&
      pxl_contrast (colour, scene->pasts[cell].anchor) <= play) {
    past = scene->pasts[cell];
    past.n_still += past.n_still < 65535;
    past.belief = scene->beliefs[cell];
  }
  return past;
}

/* A cell that shows its background tells its own gain. The others have their
 * zone's. */
PXL_INLINE void
pxl_follow_light (const PxlScene *scene, const PxlZone *zone, gint32 cell)
{
  guint32 shows_background = scene->kinds[cell] == PXL_CELL_BACKGROUND &&
      !pxl_is_covered (scene->covers[cell]);
  PxlMode usual = pxl_get_mode (scene, 0, cell);
  gint32 gain = shows_background
      ? pxl_best_gain (zone, &usual, pxl_get_colour (scene, cell))
      : zone->lasting_gain;

  if (zone->is_by_large_object)
    gain = pxl_clamp (gain, PXL_MIN (zone->lasting_gain, PXL_SAME_LIGHT),
        PXL_MAX (zone->lasting_gain, PXL_SAME_LIGHT));
  for (gint32 k = 0; k < PXL_N_MODES && gain != PXL_SAME_LIGHT; k++) {
    PxlMode mode = pxl_relight_mode (pxl_get_mode (scene, k, cell), gain);

    if (k == 0 && !shows_background &&
        scene->n_hidden[cell] < PXL_PASSING_FRAMES)
      mode.brightness_spread = PXL_MIN (PXL_WIDEST_SPREAD * PXL_STEP,
          usual.brightness_spread +
              (pxl_distance (mode.colour.y, usual.colour.y) *
                      PXL_RELIGHTING_ERROR >>
                  8));
    pxl_set_mode (scene, k, cell, mode);
  }
}

/* Returns whether the cell is still to learn its colour. */
PXL_INLINE guint32
pxl_stay_hidden (
    const PxlSceneParams *params, const PxlScene *scene, gint32 cell)
{
  PxlCellPast past = pxl_next_past (scene, cell);

  if (pxl_is_ghost (past, scene->journeys[cell]) ||
      (params->patience > 0 && past.n_still >= params->patience)) {
    PxlMode mode = pxl_get_mode (scene, 0, cell);

    mode.colour = pxl_get_colour (scene, cell);
    pxl_start_cell (scene, cell, mode);
    return 0;
  }
  scene->pasts[cell] = past;
  scene->n_hidden[cell] += scene->n_hidden[cell] < 255;
  return scene->n_hidden[cell] <= PXL_LEARNT_WHILE_HIDDEN;
}

PXL_INLINE void
pxl_learn_cell (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, const PxlZone *zone, gint32 cell)
{
  if (zone->least_gain < zone->most_gain)
    pxl_follow_light (scene, zone, cell);
  if (!pxl_is_hidden (scene, cell))
    scene->n_hidden[cell] = 0;
  else if (!pxl_stay_hidden (params, scene, cell))
    return;
  pxl_learn_colour (params, scene, state, zone, cell);
  if (pxl_is_due_to_fade (pxl_get_mode (scene, 0, cell)))
    pxl_fade_modes (scene, cell);
}

#endif
