/* What the matcher's answers do to the tracks: each goes on, is missed or ends,
 * and teaches the habits. */
#include <string.h>

#include "linker-private.h"

/* So many tracks ahead, their spots are fetched. */
#define TRACKS_AHEAD 8
/* A spot beyond this many variances, in squared distance, has next to no
 * chance. */
#define UNMADE_LINK_VARIANCES 16

/* A link that was too unlikely to be made may still be true. If that did not
 * count, new tracks that were once thought hopeless would stay so for ever. */
static gfloat
chance_of_unmade_link (PxlLinker *self, const PxlClaim *claim)
{
  PxlSpotGrid grid = pxl_spot_grid_begin_view (&self->matcher.grid);
  PxlNeighbour nearest[3];

  pxl_spot_grid_find_several (&grid, &claim->expected,
      sqrtf (UNMADE_LINK_VARIANCES * claim->variance), nearest,
      G_N_ELEMENTS (nearest));
  pxl_spot_grid_end_view (&grid);
  for (gsize i = 0;
       i < G_N_ELEMENTS (nearest) && nearest[i].spot != PXL_NO_SPOT; i++)
    if (self->matcher.owners.at[nearest[i].spot] == PXL_UNCLAIMED)
      return pxl_chance_of (
          pxl_claim_odds_at (claim, (gfloat) nearest[i].squared_distance,
              self->frame.spots[nearest[i].spot].area));
  return 0;
}

/* Returns the chance that the track has truly been seen. */
static inline gfloat
take_answer (PxlLinker *self, PxlLiveTrack *track, const PxlClaim *claim,
    PxlHabits *habits)
{
  PxlRunningMean *sightings = &habits->sightings[pxl_live_track_get_stage (
      track)][MIN (track->n_absences, PXL_N_ABSENCES - 1)];
  gfloat certain = 0;

  track->spot = claim->match.spot;
  if (track->spot != PXL_NO_SPOT) {
    certain = claim->certainty;
    pxl_live_track_follow (track, claim, &self->frame.spots[track->spot],
        self->frame.n_axes, habits);
  } else {
    if (track->hits == 1 && track->n_absences == 0 && claim->odds > 0)
      certain = chance_of_unmade_link (self, claim);
    pxl_motion_miss (&track->motion);
    track->n_absences += track->n_absences < G_MAXUINT8;
  }
  if (!claim->is_merged)
    pxl_running_mean_add (sightings, certain, 1);
  return certain;
}

static void
take_answers (gpointer linker, guint first, guint end)
{
  PxlLinker *self = linker;
  PxlBlockNotes notes = { .habits = pxl_habits_without_terms (&self->habits) };

  for (guint i = first; i < end; i++) {
    PxlLiveTrack *track = &self->tracks.at[i];
    guint32 ahead = self->claims.at[MIN (i + TRACKS_AHEAD, end - 1)].match.spot;

    if (ahead != PXL_NO_SPOT)
      __builtin_prefetch (&self->frame.spots[ahead]);
    if (track->hits > 0)
      notes.n_known +=
          take_answer (self, track, &self->claims.at[i], &notes.habits);
    track->is_over =
        track->hits == 0 || track->missed > self->settings.max_missed;
    notes.n_missed += track->missed > 0 && !track->is_over;
    notes.n_kept += track->id && !track->is_over;
    self->ids.at[i] = track->is_over ? 0 : track->id;
  }
  self->notes.at[first / PXL_BLOCK_TRACKS] = notes;
}

static void
end_youngest_missed (PxlLinker *self)
{
  guint n_missed = 0;

  for (guint i = 0; i < self->n_tracks; i++) {
    PxlLiveTrack *track = &self->tracks.at[i];

    if (track->missed > 0 && !track->is_over &&
        ++n_missed > PXL_MAX_MISSED_TRACKS) {
      track->is_over = TRUE;
      self->ids.at[i] = 0;
      self->notes.at[i / PXL_BLOCK_TRACKS].n_kept -= track->id != 0;
    }
  }
}

static void
give_ids_to_spots (gpointer linker, guint first, guint end)
{
  const PxlLinker *self = linker;

  for (guint i = first; i < end; i++) {
    guint32 owner = self->matcher.owners.at[i];

    self->frame.ids[i] = owner < self->n_tracks ? self->ids.at[owner] : 0;
  }
}

/* The blocks' terms are added in their order, so the sums do not depend on the
 * threads. */
gdouble
pxl_linker_take_answers (PxlLinker *self)
{
  guint n_missed = 0;
  gdouble n_known = 0;

  pxl_team_share (
      self->frame.team, take_answers, self, self->n_tracks, PXL_BLOCK_TRACKS);
  for (guint i = 0; i < self->n_tracks; i += PXL_BLOCK_TRACKS) {
    const PxlBlockNotes *notes = &self->notes.at[i / PXL_BLOCK_TRACKS];

    pxl_habits_add_terms (&self->habits, &notes->habits);
    n_known += notes->n_known;
    n_missed += notes->n_missed;
  }
  if (n_missed > PXL_MAX_MISSED_TRACKS)
    end_youngest_missed (self);
  pxl_team_share (self->frame.team, give_ids_to_spots, self,
      self->frame.n_spots, PXL_BLOCK_SPOTS);
  return n_known;
}

typedef struct
{
  const PxlLinker *linker;
  PxlLiveTrack *to;
} Move;

/* The tracks between two that are over move together. */
static void
move_kept (gpointer data, guint first, guint end)
{
  const Move *move = data;
  const PxlBlockNotes *notes =
      &move->linker->notes.at[first / PXL_BLOCK_TRACKS];
  const PxlLiveTrack *tracks = move->linker->tracks.at;
  PxlLiveTrack *to = move->to + notes->first_place;

  for (guint start = first, stop; start < end; start = stop + 1) {
    stop = notes->n_kept == end - first ? end : start;
    while (stop < end && move->linker->ids.at[stop] != 0)
      stop++;
    if (to != &tracks[start])
      memmove (to, &tracks[start], (stop - start) * sizeof *to);
    to += stop - start;
  }
}

/* Threads would overwrite each other's tracks, so they move all of them to a second
 * array. That pays only if many must move, and those that end are usually among
 * the youngest. */
static void
close_gaps (PxlLinker *self, guint first_gap)
{
  PxlScratch from = self->tracks.scratch;
  gboolean is_shared = self->frame.team &&
      first_gap < self->n_with_id / 4 * 3 &&
      pxl_scratch_resize (&self->spare.scratch, from.bytes, NULL);

  pxl_team_share (is_shared ? self->frame.team : NULL, move_kept,
      &(Move){ self, is_shared ? self->spare.at : self->tracks.at },
      self->n_with_id, PXL_BLOCK_TRACKS);
  if (is_shared) {
    self->tracks.scratch = self->spare.scratch;
    self->spare.scratch = from;
  }
}

PxlLiveTrack *
pxl_linker_drop_ended (PxlLinker *self, guint *n_waiting)
{
  PxlLiveTrack *waiting = self->tracks.at + self->n_with_id;
  guint n_kept = 0, first_gap = G_MAXUINT;

  *n_waiting = self->n_tracks - self->n_with_id;
  for (guint first = 0; first < self->n_with_id; first += PXL_BLOCK_TRACKS) {
    PxlBlockNotes *notes = &self->notes.at[first / PXL_BLOCK_TRACKS];
    guint end = MIN (first + PXL_BLOCK_TRACKS, self->n_with_id);

    notes->first_place = n_kept;
    n_kept += notes->n_kept;
    for (guint i = first; notes->n_kept < end - first && i < end; i++) {
      if (self->ids.at[i] != 0)
        continue;
      pxl_linker_end_track (self, &self->tracks.at[i]);
      first_gap = MIN (first_gap, i);
    }
  }
  if (n_kept < self->n_with_id)
    close_gaps (self, first_gap);
  self->n_tracks = self->n_with_id = n_kept;
  return waiting;
}
