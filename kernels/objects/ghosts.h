/* Tells an object that has stopped from a ghost: the place of something that
 * was learnt as background and has left. Both lie still and differ from the
 * background. But an object has its outline in the frame, a ghost has it in the
 * background, and a patch of light has none.
 *
 * So a still cell looks along eight rays, and compares the edges where they come
 * out. On a patterned ground some rays mislead. The cell therefore also takes on
 * the beliefs of the cells that its rays cross, and a whole patch comes to one
 * view within a few looks. */
#ifndef PXL_GHOSTS_H
#define PXL_GHOSTS_H

#include "modes.h"

/* A cell looks when it has been still for so many frames, and then in one frame
 * of every so many. */
#define PXL_FIRST_LOOK 2
#define PXL_FRAMES_PER_LOOK 4
/* In cells. A larger ghost is cleared from its rim inwards. */
#define PXL_RAY_LENGTH 48
/* A ray goes on through holes, where the object is like the ground. */
#define PXL_WIDEST_HOLE 8
/* An object's outline has at least so many 256ths of the cell's own difference
 * from its background, or else so many steps. */
#define PXL_LEAST_EDGE_SHARE 150
#define PXL_CLEAR_EDGE_STEPS 20
/* Edges of fewer steps than this say little. */
#define PXL_EDGE_NOISE_STEPS 5
/* A belief runs from minus this, for a ghost, to this for an object. */
#define PXL_SURE 127
/* A look makes so many 16ths of it, and the other cells the rest. */
#define PXL_OWN_SAY 5
/* Fewer rays than this that come out have less say. */
#define PXL_ENOUGH_RAYS 4
/* A cell is a ghost if its belief is below minus the first of these. Ghosts lie
 * where their objects began to move. So if its object had come a long way, in
 * cells, it takes the second. */
#define PXL_GHOST_BELIEF 8
#define PXL_TRAVELLED_GHOST_BELIEF 42
#define PXL_LONG_JOURNEY 64
/* What has come about where it lies must show a clear outline of its own, once it
 * has been still for so many frames. Most such things are the scene's own edges,
 * after the camera has been nudged or has changed its contrast. */
#define PXL_FRAMES_OF_GRACE 24
#define PXL_CLEAR_BELIEF 35
/* How far away a cell looks for the object that has reached it. It also looks
 * three times as far, for a fast one. */
#define PXL_JOURNEY_STEP 6

/* The rays lead to the eight neighbours in a square of nine. */
#define PXL_N_RAYS 8

PXL_INLINE gint32
pxl_ray_dx (gint32 ray)
{
  return (ray + (ray >= 4)) % 3 - 1;
}

PXL_INLINE gint32
pxl_ray_dy (gint32 ray)
{
  return (ray + (ray >= 4)) / 3 - 1;
}

PXL_INLINE gint32
pxl_ray_length (
    const PxlSceneParams *params, gint32 x, gint32 y, gint32 dx, gint32 dy)
{
  gint32 x_room = dx > 0 ? params->columns - 1 - x
      : dx < 0           ? x
                         : PXL_RAY_LENGTH;
  gint32 y_room = dy > 0 ? params->rows - 1 - y : dy < 0 ? y : PXL_RAY_LENGTH;

  return PXL_MIN (PXL_MIN (x_room, y_room), PXL_RAY_LENGTH);
}

PXL_INLINE guint32
pxl_is_inside (const PxlScene *scene, gint32 cell)
{
  return scene->kinds[cell] == PXL_CELL_OBJECT;
}

/* How many times @step leads from @cell to the last cell of its patch. Only
 * every second cell is tried. */
PXL_INLINE gint32
pxl_find_rim (const PxlScene *scene, gint32 cell, gint32 step, gint32 length)
{
  gint32 last = 0, from;

  /* The cells within a hole's width are read together, so that on a GPU none of
   * them waits for another. */
  do {
    from = last;
    PXL_UNROLL
    for (gint32 further = 2; further <= PXL_WIDEST_HOLE; further += 2) {
      gint32 n = from + further, at = cell + PXL_MIN (n, length) * step;

      last = (n <= length) & pxl_is_inside (scene, at) &
              pxl_is_covered (scene->covers[at])
          ? n
          : last;
    }
  } while (last > from);
  return last +
      (last < length && pxl_is_inside (scene, cell + (last + 1) * step));
}

PXL_INLINE PxlCellColour
pxl_ground_at (const PxlScene *scene, const PxlZone *zone, gint32 cell)
{
  return pxl_relight_mode (pxl_get_mode (scene, 0, cell), zone->gain).colour;
}

/* The belief that one ray gives. An edge is blurred, so it is measured between
 * the cells on either side of it. */
PXL_INLINE gint32
pxl_weigh_edges (const PxlScene *scene, const PxlZone *zone, gint32 inside,
    gint32 outside, gint32 least_edge)
{
  gint32 in_frame = pxl_contrast (
      pxl_get_colour (scene, inside), pxl_get_colour (scene, outside));
  gint32 in_background = PXL_MAX (least_edge,
      pxl_contrast (pxl_ground_at (scene, zone, inside),
          pxl_ground_at (scene, zone, outside)));

  return (in_frame - in_background) * PXL_SURE /
      (in_frame + in_background + PXL_EDGE_NOISE_STEPS * PXL_STEP);
}

/* Rows take turns, so that a large object that stays costs each frame alike. */
PXL_INLINE guint32
pxl_is_due_to_look (const PxlSceneParams *params, gint32 n_frames, gint32 y)
{
  return n_frames == PXL_FIRST_LOOK ||
      (n_frames > PXL_FIRST_LOOK &&
          (params->frame + (guint32) y) % PXL_FRAMES_PER_LOOK == 0);
}

/* For a cell that has just been covered: the longest journey of those near it
 * that were covered before, and the way from there. What comes in at the edge
 * has come a long way, as soon as it goes on from there. */
PXL_INLINE guint8
pxl_continue_journey (
    const PxlSceneParams *params, const PxlScene *scene, gint32 x, gint32 y)
{
  gint32 to_edge = PXL_MIN (
      PXL_MIN (x, params->columns - 1 - x), PXL_MIN (y, params->rows - 1 - y));
  gint32 longest = to_edge < PXL_JOURNEY_STEP ? PXL_LONG_JOURNEY - 1 : 0;

  PXL_UNROLL
  for (gint32 i = 0; i < 2 * PXL_N_RAYS; i++) {
    gint32 way = i < PXL_N_RAYS ? PXL_JOURNEY_STEP : 3 * PXL_JOURNEY_STEP;
    gint32 from =
        pxl_clamp (y + pxl_ray_dy (i % PXL_N_RAYS) * way, 0, params->rows - 1) *
            params->columns +
        pxl_clamp (
            x + pxl_ray_dx (i % PXL_N_RAYS) * way, 0, params->columns - 1);

    if (scene->n_hidden[from] > 0)
      longest = PXL_MAX (longest, scene->journeys[from] + PXL_JOURNEY_STEP);
  }
  return (guint8) PXL_MIN (longest, 255);
}

PXL_INLINE guint32
pxl_is_ghost (PxlCellPast past, gint32 journey)
{
  if (journey >= PXL_LONG_JOURNEY)
    return past.belief < -PXL_TRAVELLED_GHOST_BELIEF;
  return past.belief < (past.n_still < PXL_FRAMES_OF_GRACE ? -PXL_GHOST_BELIEF
                                                           : PXL_CLEAR_BELIEF);
}

PXL_INLINE gint32
pxl_get_belief (const PxlScene *scene, gint32 cell)
{
  return scene->n_hidden[cell] > 0 ? scene->pasts[cell].belief : 0;
}

/* The new belief of a cell that was hidden before too. */
PXL_INLINE gint32
pxl_look_around (const PxlSceneParams *params, const PxlScene *scene,
    const PxlZone *zone, gint32 x, gint32 y)
{
  gint32 cell = y * params->columns + x, seen = 0, n_seen = 0, heard = 0,
         least_edge, say;
  PxlCellPast past = scene->pasts[cell];

  if (!pxl_is_due_to_look (params, past.n_still, y))
    return past.belief;
  least_edge = PXL_MIN (PXL_CLEAR_EDGE_STEPS * PXL_STEP,
      (pxl_contrast (
           pxl_get_colour (scene, cell), pxl_ground_at (scene, zone, cell)) >>
          8) *
          PXL_LEAST_EDGE_SHARE);
  for (gint32 ray = 0; ray < PXL_N_RAYS; ray++) {
    gint32 dx = pxl_ray_dx (ray), dy = pxl_ray_dy (ray);
    gint32 step = dy * params->columns + dx,
           length = pxl_ray_length (params, x, y, dx, dy);
    gint32 rim = pxl_find_rim (scene, cell, step, length);

    heard += pxl_get_belief (scene, cell + (rim + 1) * 2 / 3 * step);
    if (rim + 2 > length || scene->is_masked[cell + (rim + 2) * step])
      continue;
    seen += pxl_weigh_edges (scene, zone, cell + PXL_MAX (rim - 1, 0) * step,
        cell + (rim + 2) * step, least_edge);
    n_seen++;
  }
  say = PXL_OWN_SAY * PXL_MIN (n_seen, PXL_ENOUGH_RAYS);
  return (say * seen * PXL_N_RAYS / PXL_MAX (n_seen, 1) +
             (16 * PXL_ENOUGH_RAYS - say) * heard) /
      (16 * PXL_ENOUGH_RAYS * PXL_N_RAYS);
}

/* Only a cell that differs and is covered is hidden by an object. */
PXL_INLINE guint32
pxl_is_hidden (const PxlScene *scene, gint32 cell)
{
  return pxl_is_covered (scene->covers[cell]) &&
      scene->kinds[cell] != PXL_CELL_BACKGROUND;
}

/* For a hidden cell. */
PXL_INLINE void
pxl_examine_cell (const PxlSceneParams *params, const PxlScene *scene,
    const PxlZone *zone, gint32 x, gint32 y)
{
  gint32 cell = y * params->columns + x;

  if (scene->n_hidden[cell] == 0)
    scene->journeys[cell] = pxl_continue_journey (params, scene, x, y);
  else
    scene->beliefs[cell] = (gint8) pxl_look_around (params, scene, zone, x, y);
}

#endif
