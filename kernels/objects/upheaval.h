/* Notices when the background no longer fits the scene at all: the lights come
 * on, an infrared filter switches, or the camera is turned. One such frame may
 * be a flash, and is passed over. A second starts the background again. */
#ifndef PXL_UPHEAVAL_H
#define PXL_UPHEAVAL_H

#include "stretch.h"

/* In percent of the cells. Objects may come to cover the first share in each
 * frame. The second, on top of that, is an upheaval. */
#define PXL_USUAL_SPREAD 5
#define PXL_SUDDEN_SPREAD 30
/* So is this share, if it lasts for so many frames. */
#define PXL_FLOOD 85
#define PXL_FLOOD_FRAMES 32
#define PXL_MAX_SCENE_AGE 1024
/* In steps: the first guess at a new background's spread, and the largest. */
#define PXL_FIRST_SPREAD 8
#define PXL_WIDEST_FIRST_SPREAD 48

typedef enum
{
  PXL_FRAME_BELIEVED,
  PXL_FRAME_PASSED_OVER,
  PXL_FRAME_STARTS_SCENE,
} PxlFrameFate;

PXL_INLINE PxlFrameFate
pxl_fate_of (const PxlSceneParams *params, const PxlSceneState *state,
    guint32 frame, guint32 n_changed)
{
  if (frame == 0 || state->n_flooded >= PXL_FLOOD_FRAMES)
    return PXL_FRAME_STARTS_SCENE;
  if (n_changed <=
      state->n_explained + params->n_in_view * PXL_SUDDEN_SPREAD / 100)
    return PXL_FRAME_BELIEVED;
  return state->was_passed_over ? PXL_FRAME_STARTS_SCENE
                                : PXL_FRAME_PASSED_OVER;
}

/* This holds once all cells have been judged. */
PXL_INLINE PxlFrameFate
pxl_get_fate (const PxlSceneParams *params, const PxlScene *scene,
    const PxlSceneState *state)
{
  return pxl_fate_of (params, state, params->frame, *scene->n_changed);
}

/* A background that did not last for two frames may have been too narrow for the
 * noise, so the next one is wider. */
PXL_INLINE gint32
pxl_first_spread (const PxlSceneState *state)
{
  return state->age > 2 ? PXL_FIRST_SPREAD
                        : pxl_clamp (2 * state->first_spread, PXL_FIRST_SPREAD,
                              PXL_WIDEST_FIRST_SPREAD);
}

/* Takes in what became of the last frame, before this one is judged. */
PXL_INLINE void
pxl_begin_frame (const PxlSceneParams *params, const PxlScene *scene)
{
  PxlSceneState state = { 0, 0, 0, 0, 0, -1 };

  if (params->frame > 0) {
    guint32 n_changed = *scene->n_changed, most;
    PxlFrameFate fate;

    state = *scene->state;
    most = state.n_explained + params->n_in_view * PXL_USUAL_SPREAD / 100;
    fate = pxl_fate_of (params, &state, params->frame - 1, n_changed);
    state.was_passed_over = fate == PXL_FRAME_PASSED_OVER;
    if (fate == PXL_FRAME_STARTS_SCENE) {
      state.first_spread = pxl_first_spread (&state);
      state.age = 1;
      state.n_explained = state.n_flooded = 0;
    } else if (fate == PXL_FRAME_BELIEVED) {
      state.age += state.age < PXL_MAX_SCENE_AGE;
      state.n_explained = PXL_MIN (n_changed, most);
      state.n_flooded = n_changed > params->n_unmasked * PXL_FLOOD / 100
          ? state.n_flooded + 1
          : 0;
    }
  }
  if (params->is_deep_grey &&
      (params->frame == 0 || state.was_passed_over ||
          state.n_flooded >= PXL_FLOOD_FRAMES))
    pxl_propose_window (params, scene);
  state.least_contrast =
      params->is_deep_grey && params->frame > 0 && params->least_contrast >= 0
      ? pxl_stretch (*scene->window, params->least_contrast)
      : params->least_contrast;
  *scene->state = state;
  *scene->n_changed = 0;
}

#endif
