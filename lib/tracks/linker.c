#include "linker-private.h"

#include <string.h>

#include "core/error.h"

/* Links are judged so many at a time, so that their spots stay in the cache. */
#define JUDGED_LINKS 64
/* A spot beyond this many variances, in squared distance, has next to no
 * chance. */
#define UNMADE_LINK_VARIANCES 16
/* After this many frames in a row that could not be linked, the user is told. */
#define SUSPICIOUS_FRAMES 5
/* Fewer spots than this are often all new, and that is no cause for a
 * warning. */
#define SUSPICIOUS_SPOTS 8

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
  pxl_scratch_clear (&self->claims);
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

static inline gfloat
chance_of_link (const PxlClaim *claim, gfloat squared_distance, gfloat area)
{
  return 1 - 1 / (1 + pxl_claim_odds_at (claim, squared_distance, area));
}

/* A link that was too unlikely to be made may still be true. If that did not
 * count, new tracks that were once thought hopeless would stay so for ever. */
static gfloat
chance_of_unmade_link (PxlLinker *self, const PxlClaim *claim)
{
  PxlNeighbour nearest[3];

  pxl_spot_grid_find_several (&self->matcher.grid, &claim->expected,
      sqrtf (UNMADE_LINK_VARIANCES * claim->variance), nearest,
      G_N_ELEMENTS (nearest));
  for (gsize i = 0;
       i < G_N_ELEMENTS (nearest) && nearest[i].spot != PXL_NO_SPOT; i++)
    if (self->matcher.owners.at[nearest[i].spot] == PXL_UNCLAIMED)
      return chance_of_link (claim, (gfloat) nearest[i].squared_distance,
          self->frame.spots[nearest[i].spot].area);
  return 0;
}

/* Returns the chance that the track has truly been seen. */
static inline gfloat
take_answer (PxlLinker *self, PxlLiveTrack *track, const PxlClaim *claim)
{
  PxlRunningMean *sightings = &self->habits.sightings[pxl_live_track_get_stage (
      track)][MIN (track->n_absences, PXL_N_ABSENCES - 1)];
  gfloat certain = 0;

  track->spot = claim->match.spot;
  if (track->spot != PXL_NO_SPOT) {
    const PxlCentre *spot = &self->frame.spots[track->spot];

    certain = claim->certainty;
    pxl_live_track_follow (
        track, claim, spot, self->frame.n_axes, &self->habits);
    label_spot (self, track);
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

/* In a loop of its own, this does not hold up the tracks' long arithmetic. */
static void
judge_links (PxlLinker *self, guint first)
{
  const PxlClaim *end =
      self->claims.at + MIN (first + JUDGED_LINKS, self->n_tracks);

  for (PxlClaim *claim = self->claims.at + first; claim < end; claim++) {
    const PxlCentre *spot;

    if (claim->match.spot == PXL_NO_SPOT)
      continue;
    spot = &self->frame.spots[claim->match.spot];
    claim->error =
        (gfloat) pxl_squared_distance (&claim->expected, &spot->place);
    claim->certainty = chance_of_link (claim, claim->error, spot->area);
  }
}

/* Leaves only the tracks with ids in the list, and sets *@n_waiting others aside.
 * Returns how many of the spots are thought to have been seen before. */
static gdouble
continue_tracks (PxlLinker *self, guint *n_waiting)
{
  guint n_with_id = 0, n_missed = 0;
  gdouble n_known = 0;

  for (guint i = 0; i < self->n_tracks; i++) {
    const PxlClaim *claim = &self->claims.at[i];
    PxlLiveTrack *track = &self->tracks.at[i];

    if (i % JUDGED_LINKS == 0)
      judge_links (self, i);
    if (track->hits == 0)
      continue;
    n_known += take_answer (self, track, claim);
    if (track->missed > self->settings.max_missed ||
        (track->missed > 0 && ++n_missed > PXL_MAX_MISSED_TRACKS))
      pxl_linker_end_track (self, track);
    else if (!track->id)
      self->waiting.at[(*n_waiting)++] = *track;
    else if (n_with_id++ != i)
      self->tracks.at[n_with_id - 1] = *track;
  }
  self->n_tracks = self->n_with_id = n_with_id;
  return n_known;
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

static void
start_tracks (PxlLinker *self)
{
  for (guint i = 0; i < self->frame.n_spots; i++) {
    if (self->matcher.owners.at[i] == PXL_MERGED)
      self->frame.ids[i] = 0;
    else if (self->matcher.owners.at[i] == PXL_UNCLAIMED)
      start_track (self, &self->frame.spots[i]);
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
      pxl_sightings_begin_frame (&self->sightings, frame->n_spots) &&
      pxl_spot_grid_fill (&self->matcher.grid, frame->spots, frame->n_spots);
}

static gboolean
match (PxlLinker *self)
{
  const PxlLinkSettings *settings = &self->settings;

  pxl_linker_make_claims (self);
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
  guint n_waiting = 0;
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
  n_known = continue_tracks (self, &n_waiting);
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
  pxl_sightings_end_frame (&self->sightings);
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

void
pxl_linker_copy_tracks (const PxlLinker *self, PxlTrack *to)
{
  for (guint i = 0; i < self->n_with_id; i++)
    to[i] = pxl_linker_describe (self, &self->tracks.at[i]);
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
  return self->matcher.grid.work;
}
