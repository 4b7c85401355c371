/* Where a track is expected, from its sightings so far. Times are in frames.
 *
 * Velocity alone loses a target that turns while it is hidden, so acceleration
 * is followed too. But the acceleration of a straight path is only noise, and
 * its error grows with the square of the time. So it counts only as far as it
 * has been steady. */
#pragma once

#include <glib.h>

/* The share of a new measurement in the velocity. Centres are accurate and
 * targets turn, so it is high; being below 1, it damps a bad centre. */
#define PXL_VELOCITY_GAIN 0.8
/* The same for the acceleration, which is far noisier. */
#define PXL_ACCELERATION_GAIN 0.3

/* x and y, which the compiler works on together. */
typedef gdouble PxlVector __attribute__ ((vector_size (16), aligned (8)));

/* Starts as zeros, apart from @position. */
typedef struct
{
  /* At the last sighting. */
  PxlVector position, velocity;
  /* The mean velocity between the last two sightings. */
  PxlVector last_step;
  /* A running mean, and the measurements' running variance about it. */
  PxlVector acceleration;
  gfloat scatter;
  /* The share of @acceleration that is believed. */
  gfloat trust;
  /* The time between the last two sightings, or 0 until there are two. */
  guint32 last_interval;
} PxlMotionState;

static inline gdouble
pxl_vector_square (PxlVector vector)
{
  return vector[0] * vector[0] + vector[1] * vector[1];
}

static inline PxlVector
pxl_motion_velocity_after (const PxlMotionState *state, gdouble time)
{
  return state->velocity + state->acceleration * (state->trust * time);
}

static inline PxlVector
pxl_motion_position_after (const PxlMotionState *state, gdouble time)
{
  return state->position + pxl_motion_velocity_after (state, time / 2) * time;
}

/* Takes in a sighting at @position, @interval frames after the last one. */
static inline void
pxl_motion_update (PxlMotionState *state, PxlVector position, guint32 interval)
{
  gdouble time = interval;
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
  state->position = position;
  state->last_step = step;
  state->last_interval = interval;
}
