/* Gathers what the matcher has left over, and makes tracks of the chains among
 * it. */
#include "linker-private.h"

/* At most this many of a frame's leftovers are tried. They are its first, which
 * are the brightest blobs. */
#define MAX_TRIED 128

static gboolean
is_left_over (const PxlLinker *self, guint index)
{
  return self->tracks.at[index].hits == 1 &&
      self->claims.at[index].match.spot == PXL_NO_SPOT;
}

/* Makes room for up to @n leftovers of the frame that is so many @back. */
static gboolean
begin_list (PxlLinker *self, guint back, guint n, gfloat time)
{
  PxlLeftovers *list = &self->leftovers[back];

  list->n_spots = 0;
  list->has_grid = FALSE;
  list->time = time;
  return PXL_RESERVE (&list->spots.scratch, PxlCentre, n) &&
      PXL_RESERVE (&self->origins[back].scratch, guint32, n);
}

static void
add_to_list (PxlLinker *self, guint back, const PxlPlace *place, guint32 origin)
{
  PxlLeftovers *list = &self->leftovers[back];

  self->origins[back].at[list->n_spots] = origin;
  list->spots.at[list->n_spots] = (PxlCentre){ *place, 0, list->n_spots };
  list->n_spots++;
}

static gboolean
list_spots (PxlLinker *self)
{
  const guint32 *spots = self->matcher.free_spots.at;
  guint n = MIN (self->matcher.n_free_spots, MAX_TRIED);

  if (n == 0 || !begin_list (self, 0, n, 0))
    return FALSE;
  for (guint i = 0; i < n; i++)
    add_to_list (self, 0, &self->frame.spots[spots[i]].place, spots[i]);
  return TRUE;
}

/* Lists the leftovers of the latest frame that has any among the tracks before
 * *@end, and moves that to their start. Tracks with one sighting lie in the
 * order of their births. Their places are carried along by the common
 * motion. */
static gboolean
list_tracks (PxlLinker *self, guint back, guint *end)
{
  const PxlLiveTrack *tracks = self->tracks.at;
  guint last = *end, first;
  gfloat time;

  while (last > 0 && !is_left_over (self, last - 1))
    last--;
  if (last == 0)
    return FALSE;
  for (first = last - 1;
       first > 0 && tracks[first - 1].age == tracks[last - 1].age;)
    first--;
  time = tracks[last - 1].motion.unseen_time;
  if (time < self->leftovers[back - 1].time + PXL_LEAST_INTERVAL ||
      !begin_list (self, back, last - first, time))
    return FALSE;
  for (guint i = first; i < last; i++)
    if (is_left_over (self, i))
      add_to_list (self, back, &self->claims.at[i].expected, i);
  *end = first;
  return TRUE;
}

/* Gives the track @early the sighting of the track @late. Returns which of them
 * goes on, since ids that are out cannot be taken back. */
static PxlLiveTrack *
join (
    PxlLinker *self, PxlLiveTrack *early, PxlLiveTrack *late, gfloat steadiness)
{
  PxlLiveTrack *joined = early->id || late->id ? late : early;
  PxlTrackMotion motion = early->motion;
  PxlTrack then;

  motion.steadiness = steadiness;
  pxl_motion_believe (&motion,
      pxl_step_between (&motion.place, &late->motion.place) - motion.carried +
          late->motion.carried,
      motion.unseen_time - late->motion.unseen_time);
  motion.place = late->motion.place;
  motion.carried = late->motion.carried;
  motion.unseen_time = late->motion.unseen_time;
  joined->motion = motion;
  joined->hits += joined == early || joined->id;
  if (joined == early) {
    then = pxl_linker_describe (self, joined);
    then.age = early->age - late->age;
    pxl_sightings_move (&self->sightings, &late->early, &early->early, &then);
    late->hits = 0;
  }
  return joined;
}

static void
link_chain (PxlLinker *self, const PxlChain *chain)
{
  guint32 spot = self->origins[0].at[chain->spots[0]];
  gfloat steadiness =
      chain->flies && self->settings.motion != PXL_MOTION_NONE ? 1 : 0;
  PxlRunningMean *found = &self->habits.sightings[PXL_STAGE_NEW][0];
  PxlLiveTrack *track = NULL;
  PxlClaim *claim;

  for (guint back = 1; back < chain->length; back++)
    if (!is_left_over (self, self->origins[back].at[chain->spots[back]]))
      return;
  for (guint back = chain->length - 1; back > 0; back--) {
    PxlLiveTrack *next =
        &self->tracks.at[self->origins[back].at[chain->spots[back]]];

    track = track ? join (self, track, next, steadiness) : next;
  }
  /* Each of its earlier spots was counted as a new track that came to
   * nothing. */
  found->sum = MIN (found->sum + (gfloat) chain->length - 2, found->weight);
  self->matcher.owners.at[spot] = (guint32) (track - self->tracks.at);
  claim = &self->claims.at[track - self->tracks.at];
  claim->expected = pxl_motion_get_expected (&track->motion);
  /* The other tracks' errors say nothing about this one's. */
  track->scatter = (gfloat) pxl_squared_distance (
      &claim->expected, &self->frame.spots[spot].place);
  claim->variance = MAX (track->scatter, PXL_LEAST_VARIANCE);
  claim->odds = G_MAXFLOAT;
  claim->match.spot = spot;
  pxl_claim_judge (claim, track->scatter, self->frame.spots[spot].area);
}

void
pxl_linker_link_leftovers (PxlLinker *self)
{
  PxlChainSearch search = { self->leftovers, 1, self->frame.n_axes,
    self->outlook.volume };
  guint end = self->n_tracks;

  if (!list_spots (self))
    return;
  while (search.n_frames < PXL_MAX_CHAIN &&
      list_tracks (self, search.n_frames, &end))
    search.n_frames++;
  for (guint i = 0; search.n_frames > 2 && i < self->leftovers[0].n_spots;
       i++) {
    PxlChain chain = pxl_chain_find (&search, i);

    if (chain.length > 2)
      link_chain (self, &chain);
  }
}
