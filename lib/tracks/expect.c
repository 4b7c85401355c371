/* Where and how surely the linker expects each track in a new frame. */
#include "linker-private.h"

/* The timestamps are overruled by this much more evidence. */
#define CLEAR_EVIDENCE 2
/* Times that differ by less than this many frames are not told apart. */
#define SAME_TIME 0.05f
/* With a max-distance and nothing learnt, that is so many deviations. */
#define DEVIATIONS_IN_LIMIT 3
/* Where more than a few spots are new in each frame, that is mostly because
 * blobs merge and divide. Such a spot is born beside a track, within about so
 * many times the volume of its errors, and must not pass for a long step. */
#define FEW_BIRTHS 2
#define ERROR_VOLUMES_OF_REBIRTH 16
#define BLOCK 32

static inline guint32
add_or_saturate (guint32 a, guint32 b)
{
  return (guint32) MIN ((guint64) a + b, G_MAXUINT32);
}

static gboolean
ensure_grid (PxlLinker *self)
{
  return self->has_grid = self->has_grid ||
      pxl_spot_grid_fill (
          &self->matcher.grid, self->frame.spots, self->frame.n_spots);
}

/* The evidence that the tracks of the last frame have moved on for this
 * @time. */
static gfloat
weigh_time (PxlLinker *self, gfloat time)
{
  PxlPopulation spots = { &self->matcher.grid, self->frame.n_axes,
    self->outlook.volume > 0 ? self->outlook.volume : self->frame.volume };
  PxlSample sample;

  sample.n = 0;
  for (guint i = 0; i < self->n_tracks && sample.n < PXL_QUICK_SAMPLE_SIZE;
       i++) {
    PxlLiveTrack track = self->tracks.at[i];
    gfloat variance = pxl_live_track_get_variance (&track, &self->habits);

    if (track.n_absences > 0)
      continue;
    pxl_live_track_set_steadiness (
        &track, &self->habits, variance, self->settings.motion);
    track.motion.unseen_time += time;
    track.motion.carried += self->outlook.flow * time;
    sample.places[sample.n] = pxl_motion_get_expected (&track.motion);
    sample.variances[sample.n++] =
        MAX (variance, pxl_live_track_get_least_variance (&track));
  }
  return pxl_census_weigh (&spots, &sample);
}

/* A camera that stalls and catches up, or delivers in bursts, stamps its frames
 * with times at which they were not taken. The spots show that: they have moved
 * on by just one frame. Spots at rest fit any time, so they speak only against a
 * gap that would end their tracks. */
static gboolean
timestamp_is_wrong (PxlLinker *self)
{
  const PxlFrameStep *step = &self->frame.step;
  gfloat stamped = step->elapsed * step->unit_factor, as_usual;
  gboolean ends_tracks = step->n_frames - 1 > self->settings.max_missed;

  if (step->usual == 0 || fabsf (stamped - step->usual) < SAME_TIME ||
      self->frame.n_spots == 0 ||
      (ends_tracks && self->settings.max_missed_is_given) ||
      !ensure_grid (self))
    return FALSE;
  as_usual = weigh_time (self, step->usual);
  return as_usual > 0 &&
      as_usual > weigh_time (self, stamped) +
          (ends_tracks ? -CLEAR_EVIDENCE : CLEAR_EVIDENCE);
}

static void
settle_time (PxlLinker *self)
{
  PxlFrameStep *step = &self->frame.step;

  if (timestamp_is_wrong (self))
    *step = (PxlFrameStep){ 1, step->usual, step->usual, 1 };
  self->outlook.flow *=
      self->settings.motion == PXL_MOTION_NONE ? 0 : step->unit_factor;
  self->n_long_gaps =
      self->n_tracks > 0 && step->n_frames - 1 > self->settings.max_missed
      ? self->n_long_gaps + 1
      : 0;
}

/* Brings a track to the new frame, as if that missed it. */
static inline void
advance (const PxlFrameStep *step, PxlVector flow, PxlLiveTrack *track)
{
  if (step->unit_factor != 1)
    pxl_motion_change_unit (&track->motion, step->unit_factor);
  track->age = add_or_saturate (track->age, step->n_frames);
  track->missed = add_or_saturate (track->missed, step->n_frames);
  track->motion.unseen_time += step->elapsed;
  track->motion.carried += flow * step->elapsed;
}

static inline void
set_variance (const PxlLinker *self, PxlLiveTrack *track, PxlClaim *claim)
{
  gfloat variance = pxl_live_track_get_variance (track, &self->habits);
  gfloat least = pxl_live_track_get_least_variance (track) *
      MAX (track->motion.unseen_time, 1);

  pxl_live_track_set_steadiness (
      track, &self->habits, variance, self->settings.motion);
  claim->variance =
      MAX (variance * pxl_motion_get_widening (&track->motion), least) +
      track->motion.doubt / (gfloat) self->frame.n_axes;
}

/* For the tracks from @first to before @end. Each loop has long divisions that the
 * next one waits for, and the processor overlaps them only within a short loop. */
static void
claim_places (PxlLinker *self, guint first, guint end)
{
  for (guint i = first; i < end; i++)
    set_variance (self, &self->tracks.at[i], &self->claims.at[i]);
  for (guint i = first; i < end; i++)
    self->claims.at[i].expected =
        pxl_motion_get_expected (&self->tracks.at[i].motion);
}

/* Ends the tracks that a gap before this frame has kept unseen for too long. */
static void
end_overdue_tracks (PxlLinker *self)
{
  guint n_frames = self->frame.step.n_frames, limit = self->settings.max_missed;
  guint n_kept = 0;

  if (add_or_saturate (self->most_missed, n_frames) - 1 <= limit)
    return;
  self->n_with_id = 0;
  for (guint i = 0; i < self->n_tracks; i++) {
    PxlLiveTrack *track = &self->tracks.at[i];

    if (add_or_saturate (track->missed, n_frames) - 1 > limit) {
      pxl_linker_end_track (self, track);
      continue;
    }
    self->n_with_id += track->id != 0;
    if (n_kept++ != i)
      self->tracks.at[n_kept - 1] = *track;
  }
  self->n_tracks = n_kept;
}

/* Many tracks do not fit the processor's cache, so one pass does all this, a few
 * at a time. */
static void
advance_and_claim (PxlLinker *self, guint first, guint end)
{
  /* Copies, which the stores below cannot be taken to change. */
  const PxlFrameStep step = self->frame.step;
  PxlVector flow = self->outlook.flow;
  gboolean moves = self->settings.motion != PXL_MOTION_NONE;
  guint max_missed = self->settings.max_missed;
  PxlLiveTrack *tracks = self->tracks.at;
  PxlClaim *claims = self->claims.at;

  for (guint start = first; start < end; start += BLOCK) {
    for (guint i = start; i < MIN (start + BLOCK, end); i++) {
      PxlLiveTrack *track = &tracks[i];
      PxlClaim *claim = &claims[i];

      advance (&step, flow, track);
      claim->area = track->area;
      claim->stage = (guint8) pxl_live_track_get_stage (track);
      claim->n_absences = track->n_absences;
      claim->is_merged = FALSE;
      claim->can_wait =
          moves & (track->id != 0) & (track->missed <= max_missed);
    }
    claim_places (self, start, MIN (start + BLOCK, end));
  }
}

/* The spots' order does not depend on the tracks, so it counts as a block
 * before them. */
static void
sort_spots_or_claim (gpointer linker, guint first, guint end)
{
  PxlLinker *self = linker;

  if (first > 0)
    advance_and_claim (self, first - PXL_BLOCK_TRACKS, end - PXL_BLOCK_TRACKS);
  else if (!self->has_grid)
    self->has_grid = pxl_spot_grid_sort (
        &self->matcher.grid, self->frame.spots, self->frame.n_spots);
}

static gboolean
fill_grid_and_claim (PxlLinker *self)
{
  gboolean had_grid = self->has_grid;

  pxl_team_share (self->frame.team, sort_spots_or_claim, self,
      PXL_BLOCK_TRACKS + self->n_tracks, PXL_BLOCK_TRACKS);
  if (self->has_grid && !had_grid)
    pxl_team_share (self->frame.team, pxl_spot_grid_copy_spots,
        &self->matcher.grid, self->frame.n_spots, PXL_BLOCK_SPOTS);
  return self->has_grid;
}

/* The usual distance between the frame's spots. */
static gfloat
get_spacing (const PxlLinker *self)
{
  return powf (self->outlook.volume / (gfloat) MAX (self->frame.n_spots, 1),
      1 / (gfloat) self->frame.n_axes);
}

/* What has left the frame must not take a spot that is just coming in. */
static inline gboolean
has_left (const PxlLinkFrame *frame, const PxlClaim *claim)
{
  const PxlPlace *at = &claim->expected;

  return claim->n_absences > 0 && frame->width > 0 &&
      (at->x < -1 || at->y < -1 || at->x > frame->width ||
          at->y > frame->height);
}

/* Where new spots are expected: so many in each unit of volume, and so many
 * beside any track. */
typedef struct
{
  gfloat density, beside_track;
} Births;

static Births
expect_births (const PxlLinker *self, gfloat n_new)
{
  return (Births){ n_new / self->outlook.volume,
    MAX (self->habits.later_births_per_frame - FEW_BIRTHS, 0) /
        (ERROR_VOLUMES_OF_REBIRTH * (gfloat) MAX (self->frame.n_spots, 1)) };
}

/* How many are expected in the volume of a track's errors. */
static inline gfloat
count_births_within (Births births, gfloat variance, guint n_axes)
{
  return births.density * pxl_error_volume (variance, n_axes) +
      births.beside_track;
}

/* From plain arrays the compiler takes several square roots at once. */
static inline void
set_reaches (PxlClaim *claims, guint n_claims, gfloat spacing)
{
  gfloat odds[BLOCK], variances[BLOCK], reaches[BLOCK];

  for (guint i = 0; i < n_claims; i++) {
    odds[i] = claims[i].odds;
    variances[i] = claims[i].variance;
  }
  for (guint i = 0; i < n_claims; i++)
    reaches[i] = pxl_reach_of (odds[i], variances[i], spacing);
  for (guint i = 0; i < n_claims; i++)
    claims[i].reach = reaches[i];
}

void
pxl_linker_set_odds (gpointer linker, guint first, guint end)
{
  PxlLinker *self = linker;
  gfloat spacing = self->spacing;
  const PxlOutlook *outlook = &self->outlook;
  const PxlLinkFrame *frame = &self->frame;
  PxlPopulation spots = { &self->matcher.grid, frame->n_axes, outlook->volume };
  Births births = expect_births (self,
      MAX (self->habits.births_per_frame,
          outlook->new_share * (gfloat) frame->n_spots));
  /* Where so many spots are new, as many old ones have gone. */
  gfloat max_odds =
      outlook->new_share > 0 ? 1.1f / outlook->new_share - 1 : G_MAXFLOAT;
  gfloat limit = (gfloat) MIN (self->settings.max_distance, G_MAXINT) /
      DEVIATIONS_IN_LIMIT;

  for (guint i = first; i < end; i++) {
    PxlClaim *claim = &self->claims.at[i];
    PxlTrackStage stage = claim->stage;
    gfloat odds =
        self->habits.odds[stage][MIN (claim->n_absences, PXL_N_ABSENCES - 1)];
    /* Its place says nothing about which spot is its own. */
    gboolean is_blind = !outlook->is_related &&
        (stage == PXL_STAGE_NEW ||
            pxl_census_is_at_chance (&spots, claim->variance));

    claim->variance = MAX (
        claim->variance, is_blind ? limit * limit : outlook->least_variance);
    if (outlook->is_surprised || claim->n_absences > 0)
      odds = MIN (odds, max_odds);
    claim->odds =
        odds / count_births_within (births, claim->variance, frame->n_axes);
    if (limit == 0 && (is_blind || has_left (frame, claim)))
      claim->odds = 0;
  }
  for (guint i = first; i < end; i += BLOCK)
    set_reaches (self->claims.at + i, MIN (end - i, BLOCK), spacing);
}

gboolean
pxl_linker_make_claims (PxlLinker *self)
{
  const PxlLinkSettings *settings = &self->settings;
  gboolean moves = settings->motion != PXL_MOTION_NONE, has_restarted;
  gdouble limit =
      settings->max_distance > 0 ? settings->max_distance : G_MAXFLOAT;
  PxlOutlookFrame frame = { &self->matcher.grid, self->frame.n_axes,
    self->frame.volume, 0, moves ? limit : 0 };

  if ((self->has_grid = self->frame.grid != NULL))
    pxl_spot_grid_take_over (&self->matcher.grid, self->frame.grid);
  pxl_habits_conclude (&self->habits, frame.n_axes);
  settle_time (self);
  frame.elapsed = self->frame.step.elapsed;
  end_overdue_tracks (self);
  if (!fill_grid_and_claim (self))
    return FALSE;
  has_restarted = pxl_outlook_update (
      &self->outlook, &frame, self->claims.at, self->n_tracks, &self->habits);
  if (has_restarted)
    pxl_habits_conclude (&self->habits, frame.n_axes);
  if (has_restarted || pxl_vector_square (self->outlook.shift) > 0) {
    for (guint i = 0; i < self->n_tracks; i++)
      self->tracks.at[i].motion.carried += self->outlook.shift;
    claim_places (self, 0, self->n_tracks);
  }
  self->spacing = get_spacing (self);
  return TRUE;
}

PxlLearnt
pxl_linker_get_learnt (const PxlLinker *self)
{
  const PxlHabits *habits = &self->habits;
  PxlMotion kind = self->settings.motion;
  PxlClaim usual = { .variance =
                         MAX (habits->variances[1], PXL_LEAST_VARIANCE) };
  gdouble steadiness = kind == PXL_MOTION_AUTO
      ? habits->steadiness
      : (gfloat) (kind == PXL_MOTION_VELOCITY);

  if (!self->outlook.is_related)
    return PXL_NOTHING_LEARNT;
  usual.odds = habits->odds[PXL_STAGE_OLD][0] /
      count_births_within (expect_births (self, habits->births_per_frame),
          usual.variance, self->frame.n_axes);
  usual.reach = pxl_reach_of (usual.odds, usual.variance, get_spacing (self));
  return (PxlLearnt){ steadiness >= 0.5 ? "velocity" : "none",
    pxl_matcher_get_reach (&self->matcher, &usual), sqrtf (usual.variance),
    steadiness, self->outlook.flow[0], self->outlook.flow[1],
    self->outlook.n_jolts };
}
