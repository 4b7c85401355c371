/* Where a track is expected, from its sightings so far. Times are in frames.
 *
 * Velocity alone loses a target that turns while it is hidden, so acceleration
 * is followed too. But the acceleration of a straight path is only noise, and
 * its error grows with the square of the time. So it counts only as far as it
 * has been steady.
 *
 * A track whose spot is hidden may take a stray blob instead, and the leap to
 * it would ruin its velocity. So a sighting far from where the track was
 * expected is doubted: it moves the track, but nothing is learnt from it until
 * the next sighting shows that the target did go that way. */
#pragma once

#include <glib.h>

/* The share of a new measurement in the velocity. Centres are accurate and
 * targets turn, so it is high; being below 1, it damps a bad centre. */
#define PXL_VELOCITY_GAIN 0.8
/* The same for the acceleration, which is far noisier. */
#define PXL_ACCELERATION_GAIN 0.3
/* A sighting is doubted beyond this many pixels and, added in quadrature, this
 * many times the error that the track's scatter explains. */
#define PXL_DOUBT_PIXELS 4.0
#define PXL_DOUBT_SIGMAS 3.0

/* x and y, which the compiler works on together. */
typedef gdouble PxlVector __attribute__ ((vector_size (16), aligned (8)));

typedef struct
{
  /* The last sighting. */
  PxlVector position;
  /* If that is doubted, the time from the one before it; else 0. */
  gfloat doubted_interval;

  /* The rest is about the sightings that are believed. The time between the
   * last two, or 0 until there are two. */
  gfloat last_interval;
  /* At the last of them. */
  PxlVector believed_position, velocity;
  /* The mean velocity between the last two. */
  PxlVector last_step;
  /* A running mean, and the measurements' running variance about it. */
  PxlVector acceleration;
  gfloat scatter;
  /* The share of @acceleration that is believed. */
  gfloat trust;
} PxlMotionState;

static inline PxlMotionState
pxl_motion_at_rest (PxlVector position)
{
  PxlMotionState state = { .position = position };

  state.believed_position = position;
  return state;
}

static inline gdouble
pxl_vector_square (PxlVector vector)
{
  return vector[0] * vector[0] + vector[1] * vector[1];
}

/* In these two, @time counts from the last sighting. */
static inline PxlVector
pxl_motion_velocity_after (const PxlMotionState *state, gdouble time)
{
  return state->velocity +
      state->acceleration * (state->trust * (state->doubted_interval + time));
}

static inline PxlVector
pxl_motion_position_after (const PxlMotionState *state, gdouble time)
{
  return state->position + pxl_motion_velocity_after (state, time / 2) * time;
}

/* For a state that doubts nothing. */
static inline void
pxl_motion_believe (PxlMotionState *state, PxlVector position, gdouble time)
{
  PxlVector step = (position - state->position) / time;

  if (state->last_interval == 0) {
    state->velocity = step;
  } else {
    /* A mean velocity is that of the middle of its interval. */
    gdouble apart = (time + state->last_interval) / 2, square;
    PxlVector expected = pxl_motion_velocity_after (state, time / 2);
    PxlVector surprise =
        (step - state->last_step) / apart - state->acceleration;

    state->acceleration += surprise * MIN (PXL_ACCELERATION_GAIN * apart, 1);
    /* The constant keeps a target at rest from dividing 0 by 0. */
    state->scatter += (gfloat) (PXL_ACCELERATION_GAIN *
        (pxl_vector_square (surprise) + 1e-12 - state->scatter));
    square = pxl_vector_square (state->acceleration);
    state->trust = (gfloat) (square / (square + 2 * state->scatter));
    state->velocity = expected + (step - expected) * PXL_VELOCITY_GAIN;
    state->velocity = pxl_motion_velocity_after (state, time / 2);
  }
  state->position = state->believed_position = position;
  state->last_step = step;
  state->last_interval = (gfloat) time;
}

/* Takes in a sighting at @position, @time after the last one. */
static inline void
pxl_motion_update (PxlMotionState *state, PxlVector position, gdouble time)
{
  gdouble error =
      pxl_vector_square (position - pxl_motion_position_after (state, time));
  gdouble doubted_interval = state->doubted_interval;
  PxlVector doubted = state->position;

  if (doubted_interval > 0) {
    state->position = state->believed_position;
    state->doubted_interval = 0;
    if (pxl_vector_square (position -
            pxl_motion_position_after (state, doubted_interval + time)) < error)
      time += doubted_interval;
    else
      pxl_motion_believe (state, doubted, doubted_interval);
  } else if (state->last_interval > 0 &&
      error > PXL_DOUBT_PIXELS * PXL_DOUBT_PIXELS +
              PXL_DOUBT_SIGMAS * PXL_DOUBT_SIGMAS * state->scatter * time *
                  time) {
    state->position = position;
    state->doubted_interval = (gfloat) time;
    return;
  }
  pxl_motion_believe (state, position, time);
}
