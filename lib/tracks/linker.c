#include "linker.h"

#include "core/error.h"
#include "matcher.h"
#include "motion.h"
#include "sightings.h"

/* Blobs lie in another order than their tracks, so they are fetched this many
 * tracks ahead. */
#define PREFETCH_DISTANCE 12

typedef struct
{
  PxlMotionState motion;
  guint64 first_time;
  /* 0 until it has had min-hits sightings. */
  guint32 id;
  guint32 age, missed, hits;
  /* Its blob in the last frame, or PXL_NO_BLOB. */
  guint32 blob;
  /* Its sightings so far, until it has an id. */
  PxlSightingChain early;
} Track;

struct PxlLinker
{
  guint32 *last_id;
  GArray *events;

  /* Oldest first. A track without an id ends when it is missed, so the older of
   * two has more hits. That puts those with ids first, by rising id. */
  PXL_SCRATCH_OF (Track) tracks;
  guint n_tracks, n_with_id;

  PXL_SCRATCH_OF (PxlClaim) claims;
  PxlMatcher matcher;
  PxlSightings sightings;
  guint32 frame_number;
};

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
  pxl_scratch_clear (&self->claims);
  pxl_matcher_clear (&self->matcher);
  pxl_sightings_clear (&self->sightings);
  g_free (self);
}

static void
add_event (PxlLinker *self, const Track *track, gboolean is_lost)
{
  PxlTrackEvent event = { is_lost, track->id, track->motion.position[0],
    track->motion.position[1] };

  if (track->id)
    g_array_append_val (self->events, event);
}

static void
end_track (PxlLinker *self, Track *track)
{
  add_event (self, track, TRUE);
  pxl_sightings_forget (&self->sightings, &track->early);
}

static inline PxlTrack
describe (const Track *track)
{
  PxlVector at = pxl_motion_position_after (&track->motion, track->missed);
  PxlVector velocity =
      pxl_motion_velocity_after (&track->motion, track->missed);

  return (PxlTrack){ .x = at[0],
    .y = at[1],
    .vx = velocity[0],
    .vy = velocity[1],
    .id = track->id,
    .age = track->age,
    .missed = track->missed,
    .blob = (gint32) track->blob };
}

static inline guint32
add_or_saturate (guint32 a, guint32 b)
{
  return (guint32) MIN ((guint64) a + b, G_MAXUINT32);
}

/* Brings the tracks to the new frame, as if it missed them all, and makes their
 * claims. Those that were unseen for too long before it end. */
static void
advance (PxlLinker *self, const PxlLinkSettings *settings, guint n_steps)
{
  gboolean moves = settings->motion == PXL_MOTION_VELOCITY;
  guint n_kept = 0;

  for (guint i = 0; i < self->n_tracks; i++) {
    Track *track = &self->tracks.at[i];
    PxlClaim *claim = &self->claims.at[n_kept];
    PxlVector expected;

    track->age = add_or_saturate (track->age, n_steps);
    track->missed = add_or_saturate (track->missed, n_steps);
    if (track->missed - 1 > settings->max_missed) {
      end_track (self, track);
      continue;
    }
    if (!moves)
      track->motion = pxl_motion_at_rest (track->motion.position);
    expected = pxl_motion_position_after (&track->motion, track->missed);
    claim->x = expected[0];
    claim->y = expected[1];
    claim->has_id = track->id != 0;
    claim->can_wait =
        moves && track->id && track->missed <= settings->max_missed;
    if (n_kept != i)
      self->tracks.at[n_kept] = *track;
    n_kept++;
  }
  self->n_tracks = n_kept;
}

static inline void
follow_blob (Track *track, const PxlBlob *blob, PxlMotion motion)
{
  PxlVector centre = { blob->x, blob->y };

  if (motion == PXL_MOTION_VELOCITY)
    pxl_motion_update (&track->motion, centre, track->missed);
  else
    track->motion = pxl_motion_at_rest (centre);
  track->missed = 0;
  track->hits = add_or_saturate (track->hits, 1);
}

/* For a track that was seen in this frame. */
static inline void
label_blob (PxlLinker *self, Track *track, PxlBlob *blob, guint min_hits)
{
  if (!track->id && track->hits >= min_hits) {
    PxlTrack now;

    track->id = ++*self->last_id;
    now = describe (track);
    add_event (self, track, FALSE);
    pxl_sightings_confirm (&self->sightings, &track->early, &now);
  } else if (!track->id) {
    pxl_sightings_keep (&self->sightings, &track->early,
        &(PxlSighting){ describe (track), *blob, .frame = self->frame_number });
  }
  blob->track = track->id;
}

static void
continue_tracks (
    PxlLinker *self, const PxlLinkSettings *settings, PxlBlob *blobs)
{
  guint n_kept = 0, n_missed = 0;

  self->n_with_id = 0;
  for (guint i = 0; i < self->n_tracks; i++) {
    const PxlClaim *claim = &self->claims.at[i];
    Track *track = &self->tracks.at[i];

    if (i + PREFETCH_DISTANCE < self->n_tracks &&
        claim[PREFETCH_DISTANCE].match.blob != PXL_NO_BLOB) {
      __builtin_prefetch (&blobs[claim[PREFETCH_DISTANCE].match.blob].x);
      __builtin_prefetch (&blobs[claim[PREFETCH_DISTANCE].match.blob].track, 1);
    }
    track->blob = claim->match.blob;
    if (track->blob != PXL_NO_BLOB) {
      follow_blob (track, &blobs[track->blob], settings->motion);
      label_blob (self, track, &blobs[track->blob], settings->min_hits);
    } else if (!track->id || track->missed > settings->max_missed ||
        ++n_missed > PXL_MAX_MISSED_TRACKS) {
      end_track (self, track);
      continue;
    }
    self->n_with_id += track->id != 0;
    if (n_kept != i)
      self->tracks.at[n_kept] = *track;
    n_kept++;
  }
  self->n_tracks = n_kept;
}

static void
start_tracks (PxlLinker *self, const PxlLinkFrame *frame, guint min_hits)
{
  for (guint i = 0; i < frame->n_blobs; i++) {
    PxlBlob *blob = &frame->blobs[i];

    if (self->matcher.owners.at[i] == PXL_MERGED) {
      blob->track = 0;
    } else if (self->matcher.owners.at[i] == PXL_UNCLAIMED) {
      Track *track = &self->tracks.at[self->n_tracks++];

      *track = (Track){ .motion = pxl_motion_at_rest (
                            (PxlVector){ blob->x, blob->y }),
        .first_time = frame->time,
        .hits = 1,
        .blob = i };
      label_blob (self, track, blob, min_hits);
      self->n_with_id += track->id != 0;
    }
  }
}

gboolean
pxl_linker_link (PxlLinker *self, const PxlLinkSettings *settings,
    const PxlLinkFrame *frame, GError **error)
{
  gboolean ok;

  g_assert (frame->n_steps > 0);
  self->frame_number = frame->number;
  if (frame->n_blobs > G_MAXUINT32 - *self->last_id)
    return PXL_FAIL (error, PXL_ERROR_TOO_LARGE,
        "The track ids are used up, since none is given twice. Go on with a "
        "new pixellisttrack element, and raise min-hits to use fewer.");
  ok = PXL_RESERVE (&self->tracks.scratch, Track,
           (gsize) self->n_tracks + frame->n_blobs) &&
      PXL_RESERVE (&self->claims.scratch, PxlClaim, self->n_tracks) &&
      pxl_sightings_begin_frame (&self->sightings, frame->n_blobs);
  if (ok) {
    advance (self, settings, frame->n_steps);
    ok = pxl_matcher_run (&self->matcher, self->claims.at, self->n_tracks,
        frame->blobs, frame->n_blobs, settings->max_distance,
        settings->motion == PXL_MOTION_NONE);
  }
  if (!ok) {
    pxl_linker_end_tracks (self);
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for the tracks of %u blobs. Set max-blobs, or lower min-hits.",
        frame->n_blobs);
  }
  continue_tracks (self, settings, frame->blobs);
  start_tracks (self, frame, settings->min_hits);
  pxl_sightings_end_frame (&self->sightings);
  return TRUE;
}

void
pxl_linker_end_tracks (PxlLinker *self)
{
  for (guint i = 0; i < self->n_tracks; i++)
    end_track (self, &self->tracks.at[i]);
  self->n_tracks = self->n_with_id = 0;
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
    to[i] = describe (&self->tracks.at[i]);
}

guint64
pxl_linker_get_first_time (const PxlLinker *self, guint index)
{
  g_assert (index < self->n_with_id);
  return self->tracks.at[index].first_time;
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
  return self->frame_number + 1 -
      pxl_sightings_first_frame (
          &self->sightings, self->tracks.at[self->n_with_id].early);
}

guint64
pxl_linker_get_work (const PxlLinker *self)
{
  return self->matcher.grid.work;
}
