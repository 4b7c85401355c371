/* Where a track is expected, from its sightings so far. Times are in frames,
 * and steps leave out the motion that all spots have in common.
 *
 * A track goes on by its velocity times its steadiness, which is 1 for flight
 * and 0 for a random walk. That is the slope of its steps against the
 * velocities that it had before them. While it has shown little, it is taken to
 * be as steady as the other tracks.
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

#include "centre.h"

/* The share of a new step in the velocity. In flight it is high, since centres
 * are accurate and targets turn. A wanderer's steps have to be averaged. */
#define PXL_WANDERING_GAIN 0.3f
#define PXL_FLYING_GAIN 0.8f
/* The same for the acceleration, which is far noisier. */
#define PXL_ACCELERATION_GAIN 0.3f
/* It is followed only in tracks that are this steady. */
#define PXL_LEAST_STEADINESS_TO_TURN 0.5f
/* The share of a new step in the sums that give the steadiness. */
#define PXL_STEADINESS_GAIN 0.1f
/* A sighting is doubted if its squared error is this many variances. */
#define PXL_DOUBT_VARIANCES 40
/* A step that took less time says nothing about the velocity by itself. */
#define PXL_LEAST_INTERVAL 0.25f

typedef struct
{
  /* The last sighting, and the common motion and the time since then. */
  PxlPlace place;
  PxlVector carried;
  gfloat unseen_time;

  /* The step to that sighting and its time, if nothing has been learnt from it
   * yet. Else they are 0. */
  gfloat pending_time;
  PxlVector pending_step;
  /* Its squared error, if it is doubted. Else 0. */
  gfloat doubt;

  /* The rest is about the sightings that are believed. The time between the
   * last two, or 0 until there are two. */
  gfloat last_interval;
  /* At the last of them, and on average between the last two. */
  PxlVector velocity, last_velocity;
  /* A running mean, and the measurements' running variance about it. */
  PxlVector acceleration;
  gfloat acceleration_scatter;
  /* The share of @acceleration that is believed. */
  gfloat trust;
  /* Running sums of step times velocity, and of the squared velocity. */
  gfloat agreement, squared_speed;
  /* From 0 to 1. The linker sets it from those sums. */
  gfloat steadiness;
} PxlTrackMotion;

static inline gboolean
pxl_motion_has_velocity (const PxlTrackMotion *self)
{
  return self->last_interval > 0;
}

/* @time counts from the last sighting that was believed. */
static inline PxlVector
pxl_motion_velocity_at (const PxlTrackMotion *self, gfloat time)
{
  return self->velocity + self->acceleration * (self->trust * time);
}

/* The step that is expected in @time from the last sighting. A track loses the
 * unsteady share of its velocity in each frame. */
static inline PxlVector
pxl_motion_predict (const PxlTrackMotion *self, gfloat time)
{
  gfloat steadiness = self->steadiness, kept = steadiness * time;

  if (time > 1)
    kept /= 1 + (1 - steadiness) * (time - 1);
  return pxl_motion_velocity_at (self, self->pending_time + time / 2) * kept;
}

static inline PxlPlace
pxl_motion_get_expected (const PxlTrackMotion *self)
{
  return pxl_place_after (&self->place,
      self->carried + pxl_motion_predict (self, self->unseen_time));
}

/* How many times the variance of one frame that of its prediction is. It grows
 * with the time for a random walk, with its square for a velocity that is not
 * known, and with its cube for one that wanders. */
static inline gfloat
pxl_motion_get_widening (const PxlTrackMotion *self)
{
  gfloat time = self->unseen_time, power;

  if (time <= 1)
    return 1;
  power = pxl_motion_has_velocity (self) ? time * time : time;
  return time * (1 + self->steadiness * self->steadiness * (power - 1));
}

/* What a track remembers fades while it rests, and would end as a subnormal
 * number, which is slow. This makes 0 of it first. */
#define PXL_FLUSHED(value) ((value) + 1e-9f - 1e-9f)

/* @mean is the velocity over the last @time, and so that of its middle. */
static inline void
pxl_motion_follow_turn (
    PxlTrackMotion *self, PxlVector mean, gfloat time, gfloat flight)
{
  gfloat apart = (time + self->last_interval) / 2, square;
  PxlVector surprise =
      (mean - self->last_velocity) * (1 / apart) - self->acceleration;

  self->acceleration = PXL_FLUSHED (
      self->acceleration + surprise * MIN (PXL_ACCELERATION_GAIN * apart, 1));
  /* The constant keeps a target at rest from dividing 0 by 0. */
  self->acceleration_scatter += PXL_ACCELERATION_GAIN *
      (pxl_vector_square (surprise) + 1e-12f - self->acceleration_scatter);
  square = pxl_vector_square (self->acceleration);
  self->trust = flight * square / (square + 2 * self->acceleration_scatter);
  self->velocity = pxl_motion_velocity_at (self, time / 2);
}

static inline void
pxl_motion_believe (PxlTrackMotion *self, PxlVector step, gfloat time)
{
  PxlVector mean = step / time;

  if (!pxl_motion_has_velocity (self)) {
    self->velocity = mean;
  } else {
    gfloat square = self->steadiness * self->steadiness,
           flight = square * square;
    PxlVector expected = pxl_motion_velocity_at (self, time / 2);

    self->agreement = PXL_FLUSHED ((1 - PXL_STEADINESS_GAIN) * self->agreement +
        pxl_vector_dot (mean, expected));
    self->squared_speed =
        PXL_FLUSHED ((1 - PXL_STEADINESS_GAIN) * self->squared_speed +
            pxl_vector_square (expected));
    self->velocity = PXL_FLUSHED (expected +
        (mean - expected) *
            (PXL_WANDERING_GAIN +
                (PXL_FLYING_GAIN - PXL_WANDERING_GAIN) * flight));
    self->trust = 0;
    if (self->steadiness > PXL_LEAST_STEADINESS_TO_TURN)
      pxl_motion_follow_turn (self, mean, time, flight);
  }
  self->last_velocity = mean;
  self->last_interval = time;
}

/* Takes in a sighting at @place, which is @error from where it was expected with
 * this @variance. The error is squared. */
static inline void
pxl_motion_follow (
    PxlTrackMotion *self, const PxlPlace *place, gfloat error, gfloat variance)
{
  PxlVector step = pxl_step_between (&self->place, place) - self->carried;
  PxlVector pending = self->pending_step;
  gfloat time = self->unseen_time, pending_time = self->pending_time;
  gboolean was_doubted = self->doubt > 0;

  self->place = *place;
  self->carried = self->pending_step = (PxlVector){ 0 };
  self->unseen_time = self->pending_time = self->doubt = 0;
  if (was_doubted && pending_time >= PXL_LEAST_INTERVAL &&
      pxl_vector_square (pending + step -
          pxl_motion_predict (self, pending_time + time)) >= error) {
    pxl_motion_believe (self, pending, pending_time);
  } else {
    step += pending;
    time += pending_time;
  }
  if (!was_doubted && pxl_motion_has_velocity (self) &&
      error > PXL_DOUBT_VARIANCES * variance)
    self->doubt = error;
  if (self->doubt > 0 || time < PXL_LEAST_INTERVAL) {
    self->pending_step = step;
    self->pending_time = time;
  } else {
    pxl_motion_believe (self, step, time);
  }
}

/* For a frame without a sighting. A target that had truly leapt would most
 * likely be seen again at once, so a doubted sighting is then taken back. */
static inline void
pxl_motion_miss (PxlTrackMotion *self)
{
  if (self->doubt == 0)
    return;
  self->carried -= self->pending_step;
  self->unseen_time += self->pending_time;
  self->pending_step = (PxlVector){ 0 };
  self->pending_time = self->doubt = 0;
}

/* From now on a frame lasts @factor times as long. */
static inline void
pxl_motion_change_unit (PxlTrackMotion *self, gfloat factor)
{
  self->unseen_time /= factor;
  self->pending_time /= factor;
  self->last_interval /= factor;
  self->velocity *= factor;
  self->last_velocity *= factor;
  self->acceleration = (PxlVector){ 0 };
}
