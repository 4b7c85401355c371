/* Decides what holds for all tracks in a frame: whether its spots are those of
 * the frames before, and what step they have in common. It takes a census at the
 * start, and again whenever unusually many tracks find nothing. */
#pragma once

#include "census.h"
#include "habits.h"

/* Starts as zeros. */
typedef struct
{
  /* The spots can be told apart by their places, so the habits hold. */
  gboolean is_related;
  /* The common velocity, which the tracks' own leave out. */
  PxlVector flow;
  /* As in PxlPopulation. */
  gfloat volume;
  guint64 n_jolts;

  /* These four are for the present frame alone. Its common step beyond the
   * flow: */
  PxlVector shift;
  /* Every track has become at least so uncertain. */
  gfloat least_variance;
  /* So large a share of the spots is thought to be new, where that is
   * unusual. */
  gfloat new_share;
  /* Unusually many of the tracks that were just seen have found nothing. */
  gboolean is_surprised;

  /* While frames are unrelated: from the last one's tracks, and from an earlier
   * one's. */
  PxlEvidence evidence[2];
  PxlRunningMean share_found;
  guint n_frames, n_lookbacks, n_spots_measured;
} PxlOutlook;

typedef struct
{
  PxlSpotGrid *grid;
  guint n_axes;
  /* Of the whole frame. */
  gfloat volume;
  /* Since the last frame. */
  gfloat elapsed;
  /* The longest common step that is allowed. */
  gdouble max_shift;
} PxlOutlookFrame;

/* @claims are not yet moved by this frame's shift. When frames turn out to be
 * related it starts the @habits anew, and returns TRUE. */
gboolean pxl_outlook_update (PxlOutlook *outlook, const PxlOutlookFrame *frame,
    const PxlClaim *claims, guint n_claims, PxlHabits *habits);
