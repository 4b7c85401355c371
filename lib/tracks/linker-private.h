/* The linker's state, and the steps that it takes for each frame. */
#pragma once

#include "linker.h"
#include "live-track.h"
#include "matcher.h"
#include "outlook.h"
#include "chains.h"

/* What one block of tracks has made of its answers. */
typedef struct
{
  PxlHabits habits;
  /* How many of its spots are thought to have been seen before. */
  gdouble n_known;
  /* Its tracks that go on unseen, those with ids that go on, and the new index of
   * the first of those. */
  guint n_missed, n_kept, first_place;
} PxlBlockNotes;

struct PxlLinker
{
  guint32 *last_id;
  GArray *events;

  /* Those with ids by rising id, and then the others from the oldest. */
  PXL_SCRATCH_OF (PxlLiveTrack) tracks;
  guint n_tracks, n_with_id;
  /* Holds the others while new ids are given. */
  PXL_SCRATCH_OF (PxlLiveTrack) waiting;
  /* For a team to move the tracks to. */
  PXL_SCRATCH_OF (PxlLiveTrack) spare;
  PxlSightings sightings;
  /* No track has been missed for longer than this. */
  guint most_missed;

  PxlHabits habits;
  PxlOutlook outlook;
  /* How many frames in a row have been unrelated, or came after a gap that ended
   * all tracks. */
  guint n_unrelated, n_long_gaps;

  /* These four are valid while a frame is linked. */
  PxlLinkSettings settings;
  PxlLinkFrame frame;
  gboolean has_grid;
  /* The usual distance between the frame's spots. */
  gfloat spacing;

  /* One of each for each track, and for each block of them. */
  PXL_SCRATCH_OF (PxlClaim) claims;
  /* That of a track that is over is 0. */
  PXL_SCRATCH_OF (guint32) ids;
  PXL_SCRATCH_OF (PxlBlockNotes) notes;
  PxlMatcher matcher;
  PxlLeftovers leftovers[PXL_MAX_CHAIN];
  /* The index of each leftover: among the spots for the present frame, and
   * among the tracks for earlier ones. */
  PXL_SCRATCH_OF (guint32) origins[PXL_MAX_CHAIN];
};

/* Decides how much time has passed, brings the tracks to the new frame as if it
 * missed them all, and makes their claims. It also fills the matcher's grid, and
 * is FALSE if there is no memory for that. */
gboolean pxl_linker_make_claims (PxlLinker *linker);

/* A PxlBlockFunc that gives the claims their odds and reaches. The matcher calls
 * it, since it then has them in its cache. */
void pxl_linker_set_odds (gpointer linker, guint first, guint end);

/* After the matcher has run, this gives leftover spots to the tracks with which
 * they make chains. A track that another one has absorbed is left with 0
 * hits. */
void pxl_linker_link_leftovers (PxlLinker *linker);

/* Continues the tracks with their spots, and gives those the ids that there are.
 * Returns how many of the spots are thought to have been seen before. */
gdouble pxl_linker_take_answers (PxlLinker *linker);

/* After that, this leaves only the tracks with ids that go on in the list. It
 * returns those without ids, which may still lie behind the list's end. */
PxlLiveTrack *pxl_linker_drop_ended (PxlLinker *linker, guint *n_waiting);

PxlTrack pxl_linker_describe (
    const PxlLinker *linker, const PxlLiveTrack *track);

/* Reports that, but leaves the track in the list. */
void pxl_linker_end_track (PxlLinker *linker, PxlLiveTrack *track);
