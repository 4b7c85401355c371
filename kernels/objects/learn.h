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
/* In steps: the spread of the first mode and of later ones, and the widest. */
#define PXL_FIRST_SPREAD 8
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
 * each change. */
#define PXL_RELIGHTING_ERROR 24

PXL_INLINE PxlMode
pxl_new_mode (PxlCellColour colour, gint32 brightness_spread,
    gint32 colour_spread, gint32 n_frames)
{
  PxlMode mode = { colour, brightness_spread, colour_spread,
    n_frames * PXL_FRAME_WEIGHT };

  return mode;
}

PXL_INLINE void
pxl_start_cell (const PxlScene *scene, gint32 cell, PxlMode mode)
{
  PxlCellPast past = { mode.colour, 0, 0, 0 };

  PXL_UNROLL
  for (gint32 k = 0; k < PXL_N_MODES; k++) {
    scene->modes[k][cell] = mode;
    mode.weight = 0;
  }
  scene->pasts[cell] = past;
}

/* The frame becomes the cell's background. */
PXL_INLINE void
pxl_start_with_frame (
    const PxlSceneParams *params, const PxlScene *scene, gint32 cell)
{
  PxlCellColour colour = scene->colours[cell];

  if (params->is_deep_grey && !scene->is_masked[cell])
    colour = pxl_colour_in_window (*scene->next_window, scene->levels[cell]);
  if (params->is_deep_grey && cell == 0)
    *scene->window = *scene->next_window;
  pxl_start_cell (scene, cell,
      pxl_new_mode (colour, PXL_FIRST_SPREAD * PXL_STEP,
          PXL_FIRST_SPREAD * PXL_STEP / 2, PXL_FIRST_FRAMES));
}

/* Moves a mean of @n_frames towards a new value, to the nearest whole number. */
PXL_INLINE gint32
pxl_follow (gint32 mean, gint32 value, gint32 n_frames)
{
  gint32 shift = (gint32) pxl_bit_length ((guint32) n_frames) - 1;

  return mean + ((value - mean + (1 << shift >> 1)) >> shift);
}

PXL_INLINE void
pxl_teach_mode (
    const PxlZone *zone, PxlMode *mode, PxlCellColour colour, gint32 n_seen)
{
  gint32 n_colours = PXL_MIN (n_seen + 1,
      zone->is_by_large_object ? PXL_COLOUR_FRAMES_BY_OBJECT
                               : PXL_COLOUR_FRAMES);
  gint32 n_spreads = PXL_MIN (n_seen + PXL_GUESS_FRAMES, PXL_SPREAD_FRAMES);

  mode->brightness_spread = PXL_MIN (PXL_WIDEST_SPREAD * PXL_STEP,
      pxl_follow (mode->brightness_spread,
          pxl_distance (colour.y, mode->colour.y), n_spreads));
  mode->colour_spread = PXL_MIN (PXL_WIDEST_SPREAD * PXL_STEP,
      pxl_follow (mode->colour_spread,
          pxl_colour_distance (colour, mode->colour), n_spreads));
  mode->colour.y = pxl_follow (mode->colour.y, colour.y, n_colours);
  mode->colour.u = pxl_follow (mode->colour.u, colour.u, n_colours);
  mode->colour.v = pxl_follow (mode->colour.v, colour.v, n_colours);
  mode->weight += PXL_FRAME_WEIGHT;
}

/* The first mode that the colour fits learns it. If there is none, it replaces
 * the rarest. */
PXL_INLINE void
pxl_learn_colour (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, const PxlZone *zone, gint32 cell,
    gint32 most_misfit)
{
  PxlCellColour colour = scene->colours[cell];
  PxlMode mode;
  gint32 k = 0, n_cells = params->columns * params->rows;
  PXL_GLOBAL PxlMode *at = scene->modes[0] + cell;

  for (;; k++, at += n_cells) {
    mode = *at;
    if (mode.weight > 0 &&
        pxl_fits (params, pxl_tolerance_of (state, &mode), mode.colour, colour,
            most_misfit)) {
      pxl_teach_mode (zone, &mode, colour,
          k == 0 ? state->age + PXL_GUESS_FRAMES
                 : mode.weight / PXL_FRAME_WEIGHT);
      break;
    }
    if (k == PXL_N_MODES - 1) {
      mode = pxl_new_mode (colour,
          PXL_MAX (scene->modes[0][cell].brightness_spread,
              PXL_NEW_SPREAD * PXL_STEP),
          PXL_MAX (scene->modes[0][cell].colour_spread,
              PXL_NEW_SPREAD * PXL_STEP / 2),
          1);
      break;
    }
  }
  if (k > 0 && mode.weight > at[-n_cells].weight) {
    *at = at[-n_cells];
    at -= n_cells;
  }
  *at = mode;
}

PXL_INLINE PxlCellPast
pxl_next_past (const PxlScene *scene, gint32 cell)
{
  PxlCellPast past = scene->pasts[cell];
  PxlCellColour colour = scene->colours[cell];
  gint32 play = PXL_STILL_STEPS * PXL_STEP +
      (pxl_contrast (colour, scene->modes[0][cell].colour) >> 8) *
          PXL_STILL_SHARE;

  if (past.n_hidden == 0 || pxl_contrast (colour, past.anchor) > play) {
    past.anchor = colour;
    past.n_still = 0;
  }
  past.n_still += past.n_still < 65535;
  past.n_hidden += past.n_hidden < 255;
  past.belief = past.n_still > 1 ? scene->beliefs[cell] : 0;
  return past;
}

/* A cell that shows its background tells its own gain. The others have their
 * zone's. */
PXL_INLINE void
pxl_follow_light (const PxlScene *scene, const PxlZone *zone, gint32 cell,
    guint32 shows_background)
{
  PxlMode usual = scene->modes[0][cell];
  gint32 gain = shows_background
      ? pxl_best_gain (zone, &usual, scene->colours[cell])
      : zone->gain;

  PXL_UNROLL
  for (gint32 k = 0; k < PXL_N_MODES; k++)
    scene->modes[k][cell].colour =
        pxl_relight (scene->modes[k][cell].colour, gain);
  if (!shows_background)
    scene->modes[0][cell].brightness_spread =
        PXL_MIN (PXL_WIDEST_SPREAD * PXL_STEP,
            usual.brightness_spread +
                (pxl_distance (scene->modes[0][cell].colour.y, usual.colour.y) *
                        PXL_RELIGHTING_ERROR >>
                    8));
}

PXL_INLINE void
pxl_learn_cell (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state, const PxlZone *zone, gint32 cell)
{
  guint32 is_covered = pxl_is_covered (scene->covers[cell]);
  guint32 differs = scene->kinds[cell] != PXL_CELL_BACKGROUND;

  if (zone->least_gain < zone->most_gain)
    pxl_follow_light (scene, zone, cell, !differs && !is_covered);
  if (pxl_is_hidden (scene, cell)) {
    PxlCellPast past = pxl_next_past (scene, cell);
    PxlMode mode = scene->modes[0][cell];

    mode.colour = scene->colours[cell];
    scene->pasts[cell] = past;
    if (pxl_is_ghost (past.belief, scene->journeys[cell]) ||
        (params->patience > 0 && past.n_still >= params->patience)) {
      pxl_start_cell (scene, cell, mode);
      return;
    }
    if (past.n_hidden > PXL_LEARNT_WHILE_HIDDEN)
      return;
  } else if (scene->pasts[cell].n_hidden > 0) {
    scene->pasts[cell].n_hidden = 0;
    scene->pasts[cell].belief = 0;
  }
  pxl_learn_colour (params, scene, state, zone, cell,
      is_covered ? PXL_LIMIT : PXL_NEAR_MISFIT);
  if (scene->modes[0][cell].weight > PXL_WEIGHT_FRAMES * PXL_FRAME_WEIGHT) {
    PXL_UNROLL
    for (gint32 k = 0; k < PXL_N_MODES; k++)
      scene->modes[k][cell].weight /= 2;
  }
}

#endif
