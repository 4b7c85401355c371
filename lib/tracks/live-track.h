/* One track while it lives: what it claims of a frame, and what it and the
 * linker's habits learn from the answer. */
#pragma once

#include "core/settings.h"
#include "habits.h"
#include "motion.h"
#include "sightings.h"

/* The habits of all tracks count as this many links of a track's own, of which
 * the last so many are remembered. */
#define PXL_WEIGHT_OF_HABITS 4
#define PXL_REMEMBERED_LINKS 20u
/* A track's own steadiness counts once its squared speeds add up to this many
 * variances. */
#define PXL_STEADY_VARIANCES 20
/* A blob's centre wanders with its outline: this share of its area is the least
 * variance. */
#define PXL_VARIANCE_FOR_AREA 0.004f

typedef struct
{
  PxlTrackMotion motion;
  /* The variance of its own errors, for one frame. */
  gfloat scatter;
  gfloat area;
  guint64 first_time;
  /* 0 until it has had min-hits sightings. */
  guint32 id;
  guint32 age, missed, hits;
  /* Its spot in the last frame, or PXL_NO_SPOT. */
  guint32 spot;
  /* Its sightings so far, until it has an id. */
  PxlSightingChain early;
  /* As in PxlClaim. */
  guint8 n_absences;
  /* It ends with this frame. */
  guint8 is_over;
} PxlLiveTrack;

static inline PxlTrackStage
pxl_live_track_get_stage (const PxlLiveTrack *self)
{
  return self->hits == 1 ? PXL_STAGE_NEW
      : self->hits < 4   ? PXL_STAGE_YOUNG
                         : PXL_STAGE_OLD;
}

/* Of its error in one frame. */
static inline gfloat
pxl_live_track_get_variance (const PxlLiveTrack *self, const PxlHabits *habits)
{
  gfloat n_links = (gfloat) MIN (self->hits - 1, PXL_REMEMBERED_LINKS);
  gfloat usual = habits->variances[pxl_motion_has_velocity (&self->motion)];

  return (PXL_WEIGHT_OF_HABITS * usual + n_links * self->scatter) /
      (PXL_WEIGHT_OF_HABITS + n_links);
}

static inline gfloat
pxl_live_track_get_least_variance (const PxlLiveTrack *self)
{
  return PXL_LEAST_VARIANCE + PXL_VARIANCE_FOR_AREA * self->area;
}

/* To 0..1, without a jump. A random walk's slope falls on either side of 0, so
 * the processor would guess wrong half the time. */
static inline gfloat
pxl_clamp_share (gfloat share)
{
  return fabsf (fabsf (share) - fabsf (share - 1) + 1) / 2;
}

/* A first step that is far longer than the usual error is likely to go on. */
static inline void
pxl_live_track_set_steadiness (PxlLiveTrack *self, const PxlHabits *habits,
    gfloat variance, PxlMotion kind)
{
  PxlTrackMotion *motion = &self->motion;
  gfloat weight = PXL_STEADY_VARIANCES *
      MAX (variance, pxl_live_track_get_least_variance (self));
  gfloat flight = self->hits == 2 ? pxl_vector_square (motion->velocity) : 0;
  gfloat slope = (motion->agreement + flight + weight * habits->steadiness) /
      (motion->squared_speed + flight + weight);

  motion->steadiness = kind == PXL_MOTION_AUTO ? pxl_clamp_share (slope)
      : kind == PXL_MOTION_VELOCITY            ? 1
                                               : 0;
}

/* The first step of a track in flight is no error of its later predictions. */
static inline gfloat
pxl_scatter_after_first_step (gfloat variance_of_step, gfloat steadiness)
{
  return variance_of_step * (1 - 0.97f * steadiness * steadiness);
}

static inline void
pxl_habits_add_step (PxlHabits *habits, const PxlTrackMotion *motion,
    const PxlPlace *to, gfloat weight)
{
  gfloat squared_speed = pxl_vector_square (motion->velocity);
  PxlVector step = pxl_step_between (&motion->place, to) - motion->carried;
  /* A few fast tracks must not speak for many slow ones. */
  gfloat say =
      weight / (squared_speed + 4 * habits->variances[1] + PXL_LEAST_VARIANCE);

  habits->steadiness_seen.sum +=
      say * (pxl_vector_dot (step, motion->velocity) / motion->unseen_time);
  habits->steadiness_seen.weight += say * squared_speed;
  pxl_running_mean_add (&habits->squared_speeds, squared_speed, weight);
}

/* Continues the track with @spot. The link teaches the @habits as far as it is
 * certain. */
static inline void
pxl_live_track_follow (PxlLiveTrack *self, const PxlClaim *claim,
    const PxlCentre *spot, guint n_axes, PxlHabits *habits)
{
  PxlTrackMotion *motion = &self->motion;
  gboolean had_velocity = pxl_motion_has_velocity (motion);
  gfloat error = claim->error, certain = claim->certainty;
  gfloat weight = claim->weight;
  gfloat variance =
      weight * error / ((gfloat) n_axes * pxl_motion_get_widening (motion));

  if (motion->unseen_time >= PXL_LEAST_INTERVAL) {
    pxl_running_mean_add (&habits->errors[had_velocity], variance, certain);
    if (had_velocity && motion->doubt == 0)
      pxl_habits_add_step (habits, motion, &spot->place, certain * weight);
  }
  if (had_velocity)
    self->scatter = PXL_FLUSHED (self->scatter +
        (variance - self->scatter) /
            (gfloat) MIN (self->hits, PXL_REMEMBERED_LINKS / 2));
  else
    self->scatter = pxl_scatter_after_first_step (variance, habits->steadiness);
  pxl_motion_follow (motion, &spot->place, error, claim->variance);
  self->area = spot->area;
  self->missed = self->n_absences = 0;
  self->hits += self->hits < G_MAXUINT32;
}
