/* The linker's state, and the steps that it takes for each frame. */
#pragma once

#include "linker.h"
#include "live-track.h"
#include "matcher.h"
#include "outlook.h"
#include "chains.h"

struct PxlLinker
{
  guint32 *last_id;
  GArray *events;

  /* Those with ids by rising id, and then the others from the oldest. */
  PXL_SCRATCH_OF (PxlLiveTrack) tracks;
  guint n_tracks, n_with_id;
  /* Holds the others while new ids are given. */
  PXL_SCRATCH_OF (PxlLiveTrack) waiting;
  PxlSightings sightings;

  PxlHabits habits;
  PxlOutlook outlook;
  /* How many frames in a row have been unrelated, or came after a gap that ended
   * all tracks. */
  guint n_unrelated, n_long_gaps;

  /* These two are valid while a frame is linked. */
  PxlLinkSettings settings;
  PxlLinkFrame frame;

  /* One for each track. */
  PXL_SCRATCH_OF (PxlClaim) claims;
  PxlMatcher matcher;
  PxlLeftovers leftovers[PXL_MAX_CHAIN];
  /* The index of each leftover: among the spots for the present frame, and
   * among the tracks for earlier ones. */
  PXL_SCRATCH_OF (guint32) origins[PXL_MAX_CHAIN];
};

/* Decides how much time has passed, brings the tracks to the new frame as if it
 * missed them all, and makes their claims. */
void pxl_linker_make_claims (PxlLinker *linker);

/* After the matcher has run, this gives leftover spots to the tracks with which
 * they make chains. A track that another one has absorbed is left with 0
 * hits. */
void pxl_linker_link_leftovers (PxlLinker *linker);

PxlTrack pxl_linker_describe (
    const PxlLinker *linker, const PxlLiveTrack *track);

/* Reports that, but leaves the track in the list. */
void pxl_linker_end_track (PxlLinker *linker, PxlLiveTrack *track);
