/* What the linker has learnt of all its spots from its own links: how far they
 * stray from where they are expected, how steadily they move, how often they are
 * missed, and how many are new. An expert would set the search distance and the
 * kind of motion by the same facts. */
#pragma once

#include "claim.h"

/* The chance of a sighting is learnt for so many lengths of absence. The last
 * stands for all longer ones. */
#define PXL_N_ABSENCES 16
/* No place is known better than this, as a variance in square pixels. */
#define PXL_LEAST_VARIANCE 0.0625f

typedef enum
{
  /* It has been seen once, and so has no velocity. */
  PXL_STAGE_NEW,
  PXL_STAGE_YOUNG,
  PXL_STAGE_OLD,
  PXL_N_STAGES,
} PxlTrackStage;

/* A weighted mean whose older terms count for less. */
typedef struct
{
  gfloat sum, weight;
} PxlRunningMean;

static inline void
pxl_running_mean_add (PxlRunningMean *mean, gfloat value, gfloat weight)
{
  mean->sum += value * weight;
  mean->weight += weight;
}

/* Starts as zeros. */
typedef struct
{
  /* The linker adds each link and each miss to these. The variance of the error
   * for one frame, of tracks without a velocity and with one: */
  PxlRunningMean errors[2];
  PxlRunningMean steadiness_seen, squared_speeds;
  PxlRunningMean sightings[PXL_N_STAGES][PXL_N_ABSENCES];
  /* New spots in a frame. The second leaves out the first frames, in which a
   * spot that has only been hidden is new too. */
  PxlRunningMean births, later_births;
  guint n_frames;

  /* What pxl_habits_conclude() makes of them. */
  gfloat variances[2], steadiness;
  /* Of being seen rather than missed. */
  gfloat odds[PXL_N_STAGES][PXL_N_ABSENCES];
  gfloat births_per_frame, later_births_per_frame;
  /* Most sightings come after so many absences. It is 0 unless the spots
   * blink. */
  guint usual_absences;
} PxlHabits;

/* Starts anew from a first guess: this @share of @n_spots have come back after
 * so many absences, by steps of this @variance for each frame. */
void pxl_habits_start (PxlHabits *habits, gfloat variance, gfloat share,
    guint n_absences, guint n_spots);

/* For links that are taken apart from the others: habits with empty sums and
 * the conclusions that a link needs, and the way back for what those sums have got. */
PxlHabits pxl_habits_without_terms (const PxlHabits *habits);
void pxl_habits_add_terms (PxlHabits *habits, const PxlHabits *other);

void pxl_habits_add_births (PxlHabits *habits, gfloat n_new);

/* Call this before each frame. */
void pxl_habits_conclude (PxlHabits *habits, guint n_axes);
