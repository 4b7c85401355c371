#include "naive-tracks.h"

#include <math.h>
#include <string.h>

#define TRACK(i) (&g_array_index (self->tracks, NaiveTrack, i))

typedef struct
{
  gboolean lacks_id;
  gdouble square;
  guint track, blob;
} Pair;

static gint
by_precedence (gconstpointer first, gconstpointer second)
{
  const Pair *a = first, *b = second;

  if (a->lacks_id != b->lacks_id)
    return a->lacks_id - b->lacks_id;
  if (a->square != b->square)
    return a->square < b->square ? -1 : 1;
  return a->track != b->track ? (gint) (a->track - b->track)
                              : (gint) (a->blob - b->blob);
}

static gdouble
extrapolate (const NaiveMotion *motion, guint axis, gdouble time)
{
  return motion->at[axis] + motion->velocity[axis] * time +
      motion->trust * motion->acceleration[axis] * time * time / 2;
}

gdouble
naive_expected (const NaiveTrack *track, guint axis)
{
  return track->at[axis] +
      (extrapolate (&track->motion, axis, track->doubted + track->missed) -
          extrapolate (&track->motion, axis, track->doubted));
}

gdouble
naive_velocity (const NaiveTrack *track, guint axis)
{
  return track->motion.velocity[axis] +
      track->motion.trust * track->motion.acceleration[axis] *
      (track->doubted + track->missed);
}

static void
believe (NaiveMotion *motion, const gdouble at[2], guint time)
{
  gdouble apart = (time + motion->interval) / 2.0, surprise_square = 0,
          square = 0;

  for (guint axis = 0; axis < 2; axis++) {
    gdouble step = (at[axis] - motion->at[axis]) / time;
    gdouble expected =
        (extrapolate (motion, axis, time) - motion->at[axis]) / time;
    gdouble surprise =
        (step - motion->step[axis]) / apart - motion->acceleration[axis];

    motion->at[axis] = at[axis];
    motion->step[axis] = motion->velocity[axis] = step;
    if (motion->interval) {
      motion->velocity[axis] = 0.8 * step + 0.2 * expected;
      motion->acceleration[axis] += fmin (0.3 * apart, 1) * surprise;
      surprise_square += pow (surprise, 2);
      square += pow (motion->acceleration[axis], 2);
    }
  }
  motion->scatter = 0.7 * motion->scatter + 0.3 * surprise_square;
  motion->trust = square > 0 ? square / (square + 2 * motion->scatter) : 0;
  for (guint axis = 0; axis < 2; axis++)
    motion->velocity[axis] +=
        motion->trust * motion->acceleration[axis] * time / 2;
  motion->interval = time;
}

static void
learn_motion (NaiveTrack *track, const gdouble at[2])
{
  NaiveMotion *motion = &track->motion;
  guint both = track->doubted + track->missed;
  gdouble error = hypot (
      at[0] - naive_expected (track, 0), at[1] - naive_expected (track, 1));

  if (!track->doubted && motion->interval &&
      error > hypot (4, 3 * sqrt (motion->scatter) * track->missed)) {
    track->doubted = track->missed;
    return;
  }
  if (track->doubted &&
      error <= hypot (at[0] - extrapolate (motion, 0, both),
                   at[1] - extrapolate (motion, 1, both))) {
    believe (motion, track->at, track->doubted);
    believe (motion, at, track->missed);
  } else {
    believe (motion, at, both);
  }
  track->doubted = 0;
}

static void
stand_still (NaiveTrack *track, gdouble x, gdouble y)
{
  track->motion = (NaiveMotion){ .at = { x, y } };
  track->at[0] = x;
  track->at[1] = y;
  track->doubted = 0;
}

static void
end_track (NaiveTracker *self, guint i)
{
  self->n_lost += TRACK (i)->id != 0;
  g_array_remove_index (self->tracks, i);
}

static gboolean
lies_in (const NaiveTrack *track, const PxlBlob *blob)
{
  return fabs (naive_expected (track, 0) - blob->box_x -
             (blob->box_width - 1) / 2.0) <= blob->box_width / 2.0 + 1.5 &&
      fabs (naive_expected (track, 1) - blob->box_y -
          (blob->box_height - 1) / 2.0) <= blob->box_height / 2.0 + 1.5;
}

/* Each track's eight nearest blobs within reach. @inside gets the blob that a
 * track would wait in, or -1. */
static GArray *
list_pairs (NaiveTracker *self, const PxlBlob *blobs, guint n, gint *inside)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (Pair));

  for (guint t = 0; t < self->tracks->len; t++) {
    g_autoptr (GArray) own = g_array_new (FALSE, FALSE, sizeof (Pair));
    const NaiveTrack *track = TRACK (t);
    gdouble x = naive_expected (track, 0), y = naive_expected (track, 1);

    for (guint b = 0; b < n; b++) {
      Pair pair = { !track->id,
        pow (blobs[b].x - x, 2) + pow (blobs[b].y - y, 2), t, b };

      if (pair.square <= pow (self->max_distance, 2))
        g_array_append_val (own, pair);
    }
    g_array_sort (own, by_precedence);
    g_array_append_vals (pairs, own->data, MIN (own->len, 8));
    inside[t] = -1;
    if (own->len > 0 && self->moves && track->id &&
        track->missed <= self->max_missed &&
        lies_in (track, &blobs[g_array_index (own, Pair, 0).blob]))
      inside[t] = (gint) g_array_index (own, Pair, 0).blob;
  }
  g_array_sort (pairs, by_precedence);
  return pairs;
}

/* Makes the change that lowers the sum of the squared steps most: a chain of
 * links from a track without a blob to a free blob, found as by Bellman and
 * Ford. FALSE if none does. @own has each track's pair and @owners each blob's
 * track, or -1. */
static gboolean
improve_links (const NaiveTracker *self, const GArray *pairs, guint n_blobs,
    gint *own, gint *owners)
{
  const Pair *all = (const Pair *) pairs->data;
  g_autofree gdouble *costs = g_new0 (gdouble, n_blobs + 1);
  g_autofree gint *reached_by = g_new0 (gint, n_blobs + 1);
  gint best = -1;

  for (guint b = 0; b < n_blobs; b++)
    costs[b] = INFINITY;
  for (gboolean has_changed = TRUE; has_changed;) {
    has_changed = FALSE;
    for (guint i = 0; i < pairs->len; i++) {
      gint old = own[all[i].track];
      gdouble cost = all[i].square +
          (old < 0 ? 0 : costs[all[old].blob] - all[old].square);

      if (cost < costs[all[i].blob] - 1e-7) {
        costs[all[i].blob] = cost;
        reached_by[all[i].blob] = (gint) i;
        has_changed = TRUE;
      }
    }
  }
  for (guint b = 0; b < n_blobs; b++)
    if (owners[b] < 0 &&
        costs[b] <= fmin (pow (self->max_distance, 2), 0x1p34) &&
        (best < 0 || costs[b] < costs[best]))
      best = (gint) b;
  for (gint blob = best; blob >= 0;) {
    guint track = all[reached_by[blob]].track;
    gint old = own[track];

    own[track] = reached_by[blob];
    owners[blob] = (gint) track;
    blob = old < 0 ? -1 : (gint) all[old].blob;
  }
  return best >= 0;
}

static void
keep_least_squares (const NaiveTracker *self, GArray *pairs, guint n_blobs)
{
  g_autofree gint *own = g_new (gint, self->tracks->len + 1);
  g_autofree gint *owners = g_new (gint, n_blobs + 1);

  memset (own, -1, self->tracks->len * sizeof *own);
  memset (owners, -1, n_blobs * sizeof *owners);
  while (improve_links (self, pairs, n_blobs, own, owners))
    continue;
  for (guint i = pairs->len; i-- > 0;)
    if (own[g_array_index (pairs, Pair, i).track] != (gint) i)
      g_array_remove_index (pairs, i);
}

static void
join_pairs (NaiveTracker *self, const PxlBlob *blobs, guint n, gboolean *taken)
{
  g_autofree gint *inside = g_new0 (gint, self->tracks->len + 1);
  g_autofree guint *n_inside = g_new0 (guint, n + 1);
  g_autoptr (GArray) pairs = list_pairs (self, blobs, n, inside);

  if (!self->moves)
    keep_least_squares (self, pairs, n);
  for (guint t = 0; t < self->tracks->len; t++)
    if (inside[t] >= 0 && ++n_inside[inside[t]] == 2) {
      taken[inside[t]] = TRUE;
      self->n_merged++;
    }
  for (guint i = 0; i < pairs->len; i++) {
    Pair pair = g_array_index (pairs, Pair, i);
    NaiveTrack *track = TRACK (pair.track);
    gdouble at[] = { blobs[pair.blob].x, blobs[pair.blob].y };

    if (taken[pair.blob] || track->blob >= 0 ||
        (inside[pair.track] >= 0 && n_inside[inside[pair.track]] > 1))
      continue;
    taken[pair.blob] = TRUE;
    if (self->moves)
      learn_motion (track, at);
    else
      stand_still (track, at[0], at[1]);
    track->at[0] = at[0];
    track->at[1] = at[1];
    track->blob = (gint) pair.blob;
    track->missed = 0;
    track->hits++;
  }
}

void
naive_track (NaiveTracker *self, PxlBlob *blobs, guint n, guint n_steps)
{
  g_autofree gboolean *taken = g_new0 (gboolean, n + 1);

  self->n_appeared = self->n_lost = self->n_merged = 0;
  for (guint t = self->tracks->len; t-- > 0;) {
    NaiveTrack *track = TRACK (t);

    if (!self->moves)
      stand_still (track, track->at[0], track->at[1]);
    track->age += n_steps;
    track->missed += n_steps;
    track->blob = -1;
    if (track->missed > self->max_missed + 1)
      end_track (self, t);
  }
  join_pairs (self, blobs, n, taken);
  for (guint t = self->tracks->len; t-- > 0;)
    if (TRACK (t)->missed > (TRACK (t)->id ? self->max_missed : 0))
      end_track (self, t);
  for (guint b = 0; b < n; b++) {
    NaiveTrack track = { .hits = 1, .blob = (gint) b };

    stand_still (&track, blobs[b].x, blobs[b].y);
    blobs[b].track = 0;
    if (!taken[b])
      g_array_append_val (self->tracks, track);
  }
  for (guint t = 0; t < self->tracks->len; t++) {
    NaiveTrack *track = TRACK (t);

    if (!track->id) {
      g_assert (track->hits <= NAIVE_MAX_HITS);
      track->early[track->hits - 1].frame = self->n_frames;
      track->early[track->hits - 1].x = track->at[0];
      track->early[track->hits - 1].y = track->at[1];
    }
    if (!track->id && track->hits >= self->min_hits) {
      track->id = ++self->last_id;
      self->n_appeared++;
    }
    if (track->blob >= 0)
      blobs[track->blob].track = track->id;
  }
  self->n_frames++;
}
