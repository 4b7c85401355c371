#include "linker-private.h"

#include <string.h>

#include "core/error.h"
#include "types.h"

/* After this many frames in a row that could not be linked, the user is told. */
#define SUSPICIOUS_FRAMES 5
/* Fewer spots than this are often all new, and that is no cause for a
 * warning. */
#define SUSPICIOUS_SPOTS 8
/* Tracks without ids are few and far between in a crowd, and one thread labels them
 * all. So it fetches what they need this many tracks ahead. */
#define TRACKS_AHEAD 6

PxlLinker *
pxl_linker_new (guint32 *last_id, GArray *events)
{
  PxlLinker *self = g_new0 (PxlLinker, 1);

  self->last_id = last_id;
  self->events = events;
  return self;
}

void
pxl_linker_free (PxlLinker *self)
{
  pxl_scratch_clear (&self->tracks);
  pxl_scratch_clear (&self->waiting);
  pxl_scratch_clear (&self->spare);
  pxl_scratch_clear (&self->claims);
  pxl_scratch_clear (&self->ids);
  pxl_scratch_clear (&self->notes);
  pxl_matcher_clear (&self->matcher);
  for (guint i = 0; i < PXL_MAX_CHAIN; i++) {
    pxl_leftovers_clear (&self->leftovers[i]);
    pxl_scratch_clear (&self->origins[i]);
  }
  pxl_sightings_clear (&self->sightings);
  g_free (self);
}

static void
add_event (PxlLinker *self, const PxlLiveTrack *track, gboolean is_lost)
{
  PxlTrackEvent event = { is_lost, track->id, track->motion.place.x,
    track->motion.place.y };

  if (track->id && self->events)
    g_array_append_val (self->events, event);
}

void
pxl_linker_end_track (PxlLinker *self, PxlLiveTrack *track)
{
  add_event (self, track, TRUE);
  pxl_sightings_forget (&self->sightings, &track->early);
}

PxlTrack
pxl_linker_describe (const PxlLinker *self, const PxlLiveTrack *track)
{
  const PxlTrackMotion *motion = &track->motion;
  PxlPlace at =
      track->missed ? pxl_motion_get_expected (motion) : motion->place;
  PxlVector velocity = { 0 };

  if (self->settings.motion != PXL_MOTION_NONE)
    velocity = self->outlook.flow +
        pxl_motion_velocity_at (
            motion, motion->pending_time + motion->unseen_time);
  return (PxlTrack){ .x = at.x,
    .y = at.y,
    .vx = velocity[0],
    .vy = velocity[1],
    .id = track->id,
    .age = track->age,
    .missed = track->missed,
    .blob = (gint32) track->spot };
}

/* For a track that was seen in this frame. */
static inline void
label_spot (PxlLinker *self, PxlLiveTrack *track)
{
  const PxlLinkFrame *frame = &self->frame;

  if (!track->id && track->hits >= self->settings.min_hits) {
    PxlTrack now;

    track->id = ++*self->last_id;
    now = pxl_linker_describe (self, track);
    add_event (self, track, FALSE);
    pxl_sightings_confirm (&self->sightings, &track->early, &now);
  } else if (!track->id) {
    pxl_sightings_keep (&self->sightings, &track->early,
        &(PxlSighting){ pxl_linker_describe (self, track),
            frame->blobs ? frame->blobs[track->spot] : (PxlBlob){ 0 },
            .frame = frame->number });
  }
  frame->ids[track->spot] = track->id;
}

/* Unless it is inlined, the compiler drops a function that only prefetches. */
PXL_INLINE void
prefetch_spot (const PxlLinker *self, guint32 spot)
{
  if (spot == PXL_NO_SPOT)
    return;
  __builtin_prefetch (&self->frame.spots[spot]);
  __builtin_prefetch (&self->frame.ids[spot], 1);
  if (self->frame.blobs)
    PXL_PREFETCH_RECORD (&self->frame.blobs[spot]);
}

/* Drops the tracks that are over. Those that get their ids join the list, and the
 * rest are set aside as waiting. Returns how many those are. */
static guint
sort_out_tracks (PxlLinker *self)
{
  guint n_waiting, n_left = 0;
  PxlLiveTrack *waiting = pxl_linker_drop_ended (self, &n_waiting);

  for (guint i = 0; i < n_waiting; i++) {
    PxlLiveTrack *track = &waiting[i];
    const PxlLiveTrack *ahead = &waiting[MIN (i + TRACKS_AHEAD, n_waiting - 1)];

    prefetch_spot (self, ahead->spot);
    PXL_PREFETCH_RECORD (&self->sightings.links.at[ahead->early]);
    if (track->is_over) {
      pxl_linker_end_track (self, track);
      continue;
    }
    if (track->spot != PXL_NO_SPOT)
      label_spot (self, track);
    if (track->id)
      self->tracks.at[self->n_tracks++] = *track;
    else
      self->waiting.at[n_left++] = *track;
  }
  self->n_with_id = self->n_tracks;
  return n_left;
}

static void
put_waiting_back (PxlLinker *self, guint n_waiting)
{
  memcpy (self->tracks.at + self->n_tracks, self->waiting.at,
      n_waiting * sizeof *self->waiting.at);
  self->n_tracks += n_waiting;
}

static void
start_track (PxlLinker *self, const PxlCentre *spot)
{
  PxlLiveTrack track = { .motion.place = spot->place,
    .area = spot->area,
    .first_time = self->frame.time,
    .hits = 1,
    .spot = spot->index };

  label_spot (self, &track);
  self->tracks.at[self->n_tracks++] = track;
}

/* A chain of leftovers may have taken a spot that the matcher left free. */
static void
start_tracks (PxlLinker *self)
{
  const guint32 *spots = self->matcher.free_spots.at;

  for (guint i = 0, n = self->matcher.n_free_spots; i < n; i++) {
    prefetch_spot (self, spots[MIN (i + TRACKS_AHEAD, n - 1)]);
    if (self->matcher.owners.at[spots[i]] == PXL_UNCLAIMED)
      start_track (self, &self->frame.spots[spots[i]]);
  }
}

static void
note_births (PxlLinker *self, gdouble n_known)
{
  guint n_spots = self->frame.n_spots;

  pxl_habits_add_births (&self->habits, (gfloat) (n_spots - n_known));
  if (self->outlook.is_related || n_known > n_spots / 2.0 ||
      self->settings.max_distance > 0)
    self->n_unrelated = 0;
  else if (n_spots >= SUSPICIOUS_SPOTS)
    self->n_unrelated++;
}

static gboolean
reserve (PxlLinker *self)
{
  const PxlLinkFrame *frame = &self->frame;

  return PXL_RESERVE (&self->tracks.scratch, PxlLiveTrack,
             (gsize) self->n_tracks + frame->n_spots) &&
      PXL_RESERVE (&self->waiting.scratch, PxlLiveTrack,
          self->n_tracks - self->n_with_id) &&
      PXL_RESERVE (&self->claims.scratch, PxlClaim, self->n_tracks) &&
      PXL_RESERVE (&self->ids.scratch, guint32, self->n_tracks) &&
      PXL_RESERVE (&self->notes.scratch, PxlBlockNotes,
          self->n_tracks / PXL_BLOCK_TRACKS + 1) &&
      pxl_sightings_begin_frame (&self->sightings, frame->n_spots);
}

static gboolean
match (PxlLinker *self)
{
  const PxlLinkSettings *settings = &self->settings;

  if (!pxl_linker_make_claims (self))
    return FALSE;
  self->matcher.team = self->frame.team;
  self->matcher.finish_claims = pxl_linker_set_odds;
  self->matcher.claimant = self;
  self->matcher.max_distance = settings->max_distance;
  self->matcher.uses_least_squares =
      settings->max_distance > 0 && settings->motion == PXL_MOTION_NONE;
  if (!pxl_matcher_run (
          &self->matcher, self->claims.at, self->n_tracks, self->frame.blobs))
    return FALSE;
  if (settings->max_distance == 0)
    pxl_linker_link_leftovers (self);
  return TRUE;
}

gboolean
pxl_linker_link (PxlLinker *self, const PxlLinkSettings *settings,
    const PxlLinkFrame *frame, GError **error)
{
  gboolean had_tracks;
  guint n_waiting;
  gdouble n_known;

  g_assert (frame->step.n_frames > 0);
  self->settings = *settings;
  self->frame = *frame;
  if (frame->n_spots > G_MAXUINT32 - *self->last_id)
    return PXL_FAIL (error, PXL_ERROR_TOO_LARGE,
        "The track ids are used up, since none is given twice. Go on with a "
        "new pixellisttrack element, and raise min-hits to use fewer.");
  if (!reserve (self) || !match (self)) {
    pxl_linker_end_tracks (self);
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for the tracks of %u blobs. Set max-blobs, or lower min-hits.",
        frame->n_spots);
  }
  had_tracks = self->n_tracks > 0;
  n_known = pxl_linker_take_answers (self);
  n_waiting = sort_out_tracks (self);
  self->most_missed = settings->max_missed;
  if (had_tracks)
    note_births (self, n_known);
  /* With min-hits=1 a new track has an id at once, and so goes before those that
   * still wait from a time when it was higher. */
  if (settings->min_hits == 1) {
    start_tracks (self);
    self->n_with_id = self->n_tracks;
    put_waiting_back (self, n_waiting);
  } else {
    put_waiting_back (self, n_waiting);
    start_tracks (self);
  }
  pxl_sightings_end_frame (&self->sightings, frame->number);
  return TRUE;
}

void
pxl_linker_end_tracks (PxlLinker *self)
{
  for (guint i = 0; i < self->n_tracks; i++)
    pxl_linker_end_track (self, &self->tracks.at[i]);
  self->n_tracks = self->n_with_id = self->n_unrelated = self->n_long_gaps = 0;
  self->habits = (PxlHabits){ 0 };
  self->outlook = (PxlOutlook){ 0 };
}

guint
pxl_linker_count_tracks (const PxlLinker *self)
{
  return self->n_with_id;
}

typedef struct
{
  const PxlLinker *linker;
  PxlTrack *to;
} Copy;

static void
copy_block (gpointer data, guint first, guint end)
{
  const Copy copy = *(const Copy *) data;

  for (guint i = first; i < end; i++)
    copy.to[i] = pxl_linker_describe (copy.linker, &copy.linker->tracks.at[i]);
}

void
pxl_linker_copy_tracks (const PxlLinker *self, PxlTeam *team, PxlTrack *to)
{
  pxl_team_share (
      team, copy_block, &(Copy){ self, to }, self->n_with_id, PXL_BLOCK_TRACKS);
}

guint64
pxl_linker_get_first_time (const PxlLinker *self, guint index)
{
  g_assert (index < self->n_with_id);
  return self->tracks.at[index].first_time;
}

gboolean
pxl_linker_is_empty (const PxlLinker *self)
{
  return self->n_tracks == 0;
}

const PxlSighting *
pxl_linker_get_early_sightings (const PxlLinker *self, guint *n_sightings)
{
  *n_sightings = self->sightings.n_confirmed;
  return self->sightings.confirmed.at;
}

guint32
pxl_linker_count_open_frames (const PxlLinker *self)
{
  if (self->n_with_id == self->n_tracks)
    return 0;
  return self->frame.number + 1 -
      pxl_sightings_first_frame (
          &self->sightings, self->tracks.at[self->n_with_id].early);
}

gchar *
pxl_linker_make_advice (const PxlLinker *self)
{
  if (self->n_long_gaps >= SUSPICIOUS_FRAMES)
    return g_strdup_printf (
        "The spots come %u frames apart, so with max-missed=%u every frame "
        "ends all tracks. Raise max-missed, or correct the frame rate or the frames' numbers.",
        self->frame.step.n_frames, self->settings.max_missed);
  if (self->n_unrelated >= SUSPICIOUS_FRAMES)
    return g_strdup (
        "The spots move too far between frames to be told apart, or are new in each, so "
        "most get no track. Use a higher frame rate or fewer spots, or set max-distance to link them anyway.");
  return NULL;
}

guint64
pxl_linker_get_work (const PxlLinker *self)
{
  return self->matcher.grid.work + self->matcher.grid.shared.work;
}
