/* What pixellisttrack is made of, without GStreamer: the linker against the
 * naive reference, its cost, and the counting of frames. */
#include <math.h>

#include "image.h"
#include "naive-tracks.h"
#include "tracks/assigner.h"
#include "tracks/frame-counter.h"
#include "tracks/linker.h"

#define UNIFORM(low, high) g_rand_double_range (rand, low, high)
#define ONE_IN(n) (g_rand_int_range (rand, 0, n) == 0)

typedef struct
{
  guint32 last_id, n_frames;
  GArray *events;
  PxlLinker *linker;
} Subject;

static void
subject_init (Subject *subject)
{
  subject->last_id = subject->n_frames = 0;
  subject->events = g_array_new (FALSE, FALSE, sizeof (PxlTrackEvent));
  subject->linker = pxl_linker_new (&subject->last_id, subject->events);
}

static void
subject_clear (Subject *subject)
{
  pxl_linker_free (subject->linker);
  g_array_unref (subject->events);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Subject, subject_clear)

static void
subject_link (Subject *subject, const PxlLinkSettings *settings, PxlBlob *blobs,
    guint n, guint n_steps)
{
  g_array_set_size (subject->events, 0);
  g_assert_true (pxl_linker_link (subject->linker, settings,
      &(PxlLinkFrame){ n_steps, 0, blobs, n, subject->n_frames++ }, NULL));
}

/* Its track is one that linking must overwrite. */
static PxlBlob
blob_at (gdouble x, gdouble y, guint16 side)
{
  return (PxlBlob){ .x = x,
    .y = y,
    .box_x = (guint16) (x - side / 2.0 + 1),
    .box_y = (guint16) (y - side / 2.0 + 1),
    .box_width = side,
    .box_height = side,
    .track = 999999 };
}

static void
assert_same_tracks (const Subject *subject, const NaiveTracker *naive)
{
  guint n = pxl_linker_count_tracks (subject->linker), next = 0, n_lost = 0;
  g_autofree PxlTrack *tracks = g_new0 (PxlTrack, n + 1);

  pxl_linker_copy_tracks (subject->linker, tracks);
  for (guint i = 0; i < naive->tracks->len; i++) {
    const NaiveTrack *want = &g_array_index (naive->tracks, NaiveTrack, i);
    const PxlTrack *got = &tracks[next];

    if (!want->id)
      continue;
    g_assert_cmpuint (got->id, ==, want->id);
    g_assert_cmpuint (got->age, ==, want->age);
    g_assert_cmpuint (got->missed, ==, want->missed);
    g_assert_cmpint (got->blob, ==, want->blob);
    g_assert_cmpfloat_with_epsilon (got->x, naive_expected (want, 0), 0.01);
    g_assert_cmpfloat_with_epsilon (got->y, naive_expected (want, 1), 0.01);
    g_assert_cmpfloat_with_epsilon (got->vx, naive_velocity (want, 0), 0.001);
    g_assert_cmpfloat_with_epsilon (got->vy, naive_velocity (want, 1), 0.001);
    g_assert_true (
        want->missed || (got->x == want->at[0] && got->y == want->at[1]));
    next++;
  }
  g_assert_cmpuint (next, ==, n);
  for (guint i = 0; i < subject->events->len; i++)
    n_lost += g_array_index (subject->events, PxlTrackEvent, i).is_lost;
  g_assert_cmpuint (n_lost, ==, naive->n_lost);
  g_assert_cmpuint (subject->events->len - n_lost, ==, naive->n_appeared);
}

/* Those of the tracks that have just got their ids, frame by frame. */
static void
assert_same_early_sightings (const Subject *subject, const NaiveTracker *naive)
{
  guint n, next = 0;
  const PxlSighting *got = pxl_linker_get_early_sightings (subject->linker, &n);

  for (guint frame = 0; frame + 1 < naive->n_frames; frame++)
    for (guint i = 0; i < naive->tracks->len; i++) {
      const NaiveTrack *want = &g_array_index (naive->tracks, NaiveTrack, i);

      for (guint k = 0;
           want->id > naive->last_id - naive->n_appeared && k + 1 < want->hits;
           k++) {
        if (want->early[k].frame != frame)
          continue;
        g_assert_cmpuint (next, <, n);
        g_assert_cmpuint (got[next].frame, ==, frame);
        g_assert_cmpuint (got[next].track.id, ==, want->id);
        g_assert_cmpuint (got[next].blob.track, ==, want->id);
        g_assert_true (got[next].track.x == want->early[k].x &&
            got[next].blob.y == want->early[k].y);
        next++;
      }
    }
  g_assert_cmpuint (next, ==, n);
}

static PxlLinkSettings
random_settings (GRand *rand, gboolean may_walk)
{
  static const gdouble distances[] = { 0, 1, 3, 5, 20, 20, 100, G_MAXFLOAT };

  return (PxlLinkSettings){
    distances[g_rand_int_range (rand, 0, G_N_ELEMENTS (distances))],
    (guint) g_rand_int_range (rand, 0, 7),
    (guint) g_rand_int_range (rand, 1, 5),
    may_walk && ONE_IN (2) ? PXL_MOTION_NONE : PXL_MOTION_VELOCITY
  };
}

#define MAX_SPOTS 250

/* Spots drift and turn in up to three clouds of any shape, from a dense clump
 * to a thin line. Whole-numbered centres make ties, which are exact until a
 * track has a velocity. Returns the merges that it had. */
static guint
compare_one_clip (GRand *rand)
{
  guint n_spots = (guint) exp (UNIFORM (0, log (MAX_SPOTS))), n_merged = 0;
  gboolean is_whole = ONE_IN (3);
  /* Ties leave several best assignments, and many blobs may cut a search
   * short. */
  gboolean may_walk = !is_whole && n_spots <= PXL_MAX_SEARCHED_BLOBS;
  PxlLinkSettings settings = random_settings (rand, may_walk);
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (NaiveTrack));
  NaiveTracker naive = { .tracks = tracks };
  gdouble clouds[3][2][2], at[MAX_SPOTS][2], velocity[MAX_SPOTS][2];
  PxlBlob blobs[MAX_SPOTS], expected[MAX_SPOTS];
  g_auto (Subject) subject;

  subject_init (&subject);
  for (guint i = 0; i < 6; i++) {
    clouds[i / 2][i % 2][0] = UNIFORM (2000, 9000);
    clouds[i / 2][i % 2][1] = exp (UNIFORM (0, 6));
  }
  for (guint i = 0; i < 2 * n_spots; i++) {
    const gdouble *cloud = clouds[i / 2 % 10 ? i / 2 % 2 : 2][i % 2];

    at[i / 2][i % 2] = cloud[0] + UNIFORM (0, cloud[1]);
    velocity[i / 2][i % 2] = UNIFORM (-2, 2);
  }
  for (guint frame = 0; frame < (is_whole ? 2 : 20); frame++) {
    guint n_steps = ONE_IN (5) ? (guint) g_rand_int_range (rand, 2, 6) : 1,
          n = 0;
    gboolean is_empty = ONE_IN (20);

    if (ONE_IN (10))
      settings = random_settings (rand, may_walk);
    for (guint i = 0; i < n_spots; i++) {
      for (guint axis = 0; axis < 2; axis++) {
        velocity[i][axis] += UNIFORM (-0.2, 0.5);
        at[i][axis] += velocity[i][axis] * n_steps;
      }
      if (is_empty || ONE_IN (8))
        continue;
      expected[n] = blobs[n] = blob_at (is_whole ? round (at[i][0]) : at[i][0],
          is_whole ? round (at[i][1]) : at[i][1],
          (guint16) g_rand_int_range (rand, 1, 9));
      n++;
    }
    naive.max_distance = settings.max_distance;
    naive.max_missed = settings.max_missed;
    naive.min_hits = settings.min_hits;
    naive.moves = settings.motion == PXL_MOTION_VELOCITY;
    naive_track (&naive, expected, n, n_steps);
    subject_link (&subject, &settings, blobs, n, n_steps);
    for (guint i = 0; i < n; i++)
      g_assert_cmpuint (blobs[i].track, ==, expected[i].track);
    assert_same_tracks (&subject, &naive);
    assert_same_early_sightings (&subject, &naive);
    n_merged += naive.n_merged;
  }
  return n_merged;
}

static void
random_clips_give_the_reference_tracks (void)
{
  g_autoptr (GRand) rand = seeded_rand (1);
  guint n_merged = 0;

  for (guint i = 0; i < 30 + rounds (300); i++)
    n_merged += compare_one_clip (rand);
  g_assert_cmpuint (n_merged, >, 0);
}

/* A spot goes along row 100 for five frames, from x = 100 by 9 a frame, and
 * then to @places. At x = 0 it is hidden. */
static guint32
last_id_after (const gdouble (*places)[2], guint n)
{
  static const PxlLinkSettings settings = { 20, 15, 3, PXL_MOTION_VELOCITY };
  g_auto (Subject) subject;

  subject_init (&subject);
  for (guint frame = 0; frame < 5 + n; frame++) {
    PxlBlob blob = frame < 5
        ? blob_at (100 + 9 * frame, 100, 1)
        : blob_at (places[frame - 5][0], places[frame - 5][1], 1);

    subject_link (&subject, &settings, &blob, blob.x > 0, 1);
    g_assert_true (frame < 2 || blob.x == 0 || blob.track == 1);
  }
  return subject.last_id;
}

static void
a_track_survives_a_stray_blob_and_a_bounce (void)
{
  static const gdouble stray[][2] = { { 145, 115 }, { 0 }, { 0 }, { 0 },
    { 181, 100 }, { 0 }, { 0 }, { 208, 100 } };
  static const gdouble bounce[][2] = { { 127, 100 }, { 118, 100 }, { 109, 100 },
    { 0 }, { 0 }, { 82, 100 } };

  g_assert_cmpuint (last_id_after (stray, G_N_ELEMENTS (stray)), ==, 1);
  g_assert_cmpuint (last_id_after (bounce, G_N_ELEMENTS (bounce)), ==, 1);
}

typedef enum
{
  SPREAD,
  /* All but one blob lie as close as blobs can, so a few cells hold them
   * all. */
  CLUMP,
  /* The clump leaps, so that all tracks have the same nearest blobs. */
  LEAP,
  /* Nine blobs in ten vanish, and their tracks have far to look. */
  VANISH,
  LINE,
  /* All blobs have one centre, as concentric rings do. */
  RINGS,
  N_LAYOUTS,
} Layout;

static gdouble
work_for_each_track (Layout layout, guint n)
{
  static const PxlLinkSettings settings = { 100000, 15, 1,
    PXL_MOTION_VELOCITY };
  g_autoptr (GRand) rand = seeded_rand (2);
  g_autofree PxlBlob *blobs = g_new (PxlBlob, n);
  guint side = (guint) sqrt (n);
  g_auto (Subject) subject;

  subject_init (&subject);
  for (guint frame = 0; frame < 2; frame++) {
    for (guint i = 0; i < n; i++) {
      guint column = layout == LINE ? i : i % side,
            row = layout == LINE ? i : i / side;
      gdouble pitch = layout == SPREAD ? 40 : layout == LINE ? 1.5 : 2;

      blobs[i] = blob_at (column * pitch + UNIFORM (1, 1.5) +
              (layout == LEAP ? 3000 * frame : 0),
          row * pitch + UNIFORM (1, 1.5), 1);
    }
    for (guint i = 0; layout == RINGS && i < n; i++)
      blobs[i] = blob_at (500, 500, 1);
    if (layout == CLUMP)
      blobs[0] = blob_at (60000, 60000, 1);
    subject_link (
        &subject, &settings, blobs, layout == VANISH && frame ? n / 10 : n, 1);
  }
  return (gdouble) pxl_linker_get_work (subject.linker) / n;
}

/* Comparing all pairs would take 16 times as much for each track. */
static void
the_work_for_a_track_hardly_grows_with_their_number (void)
{
  for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
    gdouble few = work_for_each_track (layout, 2500);
    gdouble many = work_for_each_track (layout, 40000);

    g_test_message ("layout %u: %.1f and %.1f", layout, few, many);
    g_assert_cmpfloat (few, >, 1);
    g_assert_cmpfloat (many, <, 2 * few);
    g_assert_cmpfloat (many, <, layout == SPREAD ? 10 : 600);
  }
}

static void
missed_tracks_are_bounded_whatever_max_missed_is (void)
{
  static const PxlLinkSettings settings = { 0, G_MAXINT, 1, PXL_MOTION_NONE };
  guint n = PXL_MAX_MISSED_TRACKS / 2 + 1;
  g_autofree PxlBlob *blobs = g_new (PxlBlob, n);
  g_auto (Subject) subject;

  subject_init (&subject);
  for (guint frame = 0; frame < 2; frame++) {
    for (guint i = 0; i < n; i++)
      blobs[i] = blob_at (1 + (i & 1023) + frame / 2.0, 1 + (i >> 10), 1);
    subject_link (&subject, &settings, blobs, n, 1);
  }
  subject_link (&subject, &settings, NULL, 0, 1);
  g_assert_cmpuint (
      pxl_linker_count_tracks (subject.linker), ==, PXL_MAX_MISSED_TRACKS);
  g_assert_cmpuint (subject.events->len, ==, 2);
}

static void
ids_run_out_rather_than_come_again (void)
{
  static const PxlLinkSettings settings = { 20, 0, 1, PXL_MOTION_NONE };
  PxlBlob blob = blob_at (5, 5, 1);
  g_autoptr (GError) error = NULL;
  g_auto (Subject) subject;

  subject_init (&subject);
  subject.last_id = G_MAXUINT32 - 1;
  subject_link (&subject, &settings, &blob, 1, 1);
  g_assert_cmpuint (blob.track, ==, G_MAXUINT32);
  g_assert_false (pxl_linker_link (
      subject.linker, &settings, &(PxlLinkFrame){ 5, 0, &blob, 1, 0 }, &error));
  g_assert_nonnull (strstr (error->message, "used up"));
}

#define NONE (-1)

static void
timestamps_give_the_frames_between_them (void)
{
  static const struct
  {
    gint period, duration;
    gboolean is_reversed;
    gint times[6];
    guint steps[6];
  } cases[] = {
    { 100, NONE, FALSE, { 500, 600, 800, 900, 5000, 5100 },
        { 1, 1, 2, 1, 41, 1 } },
    /* Without a frame rate, from durations or from the frames so far. */
    { 0, 100, FALSE, { 0, 200, 400, 500, 800, 900 }, { 1, 2, 2, 1, 3, 1 } },
    { 0, NONE, FALSE, { 0, 100, 300, 400, 900, 1000 }, { 1, 1, 2, 1, 5, 1 } },
    /* Frames without a time of their own are not counted twice. */
    { 100, NONE, FALSE, { NONE, 0, NONE, NONE, 300, 500 },
        { 1, 1, 1, 1, 1, 2 } },
    { 0, NONE, FALSE, { 0, 0, 0, 300, 400, 600 }, { 1, 1, 1, 1, 1, 2 } },
    /* A late frame after an early one is no gap. */
    { 100, NONE, FALSE, { 0, 70, 230, 270, 430, 500 }, { 1, 1, 1, 1, 1, 1 } },
    /* Frames that come too fast hide no later gap. */
    { 100, NONE, FALSE, { 0, 10, 20, 30, 230, 330 }, { 1, 1, 1, 1, 2, 1 } },
    { 100, NONE, FALSE, { 800, 900, 0, 100, 300, 400 }, { 1, 1, 1, 1, 2, 1 } },
    { 100, NONE, TRUE, { 900, 800, 600, 500, 200, 100 }, { 1, 1, 2, 1, 3, 1 } },
  };

  for (gsize c = 0; c < G_N_ELEMENTS (cases); c++) {
    PxlFrameCounter counter = { .nominal_period = cases[c].period,
      .is_reversed = cases[c].is_reversed };

    g_test_message ("case %zu", c);
    for (guint i = 0; i < 6; i++)
      g_assert_cmpuint (
          pxl_frame_counter_step (&counter, (guint64) cases[c].times[i],
              (guint64) cases[c].duration),
          ==, cases[c].steps[i]);
  }
}

/* The camera's clock is also 1% off. Without a frame rate, the first frames
 * cannot tell a gap from the period. */
static void
jitter_is_not_taken_for_a_gap (void)
{
  g_autoptr (GRand) rand = seeded_rand (3);

  for (guint clip = 0; clip < 120; clip++) {
    gboolean has_rate = clip % 2, drops = clip / 2 % 2;
    PxlFrameCounter counter = { .nominal_period = has_rate ? 1e6 : 0 };
    gdouble jitter = has_rate ? 0.22 : 0.1;
    guint last = 0;

    for (guint frame = 1; frame < 300; frame++) {
      guint steps;

      if (drops && (frame + clip) % 3 == 0)
        continue;
      steps = pxl_frame_counter_step (&counter,
          (guint64) ((frame + UNIFORM (-jitter, jitter)) * 1.01e6),
          PXL_NO_TIME);
      if (frame > (has_rate ? 2 : 12))
        g_assert_cmpuint (steps, ==, frame - last);
      last = frame;
    }
  }
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (random_clips_give_the_reference_tracks);
  ADD (a_track_survives_a_stray_blob_and_a_bounce);
  ADD (the_work_for_a_track_hardly_grows_with_their_number);
  ADD (missed_tracks_are_bounded_whatever_max_missed_is);
  ADD (ids_run_out_rather_than_come_again);
  ADD (timestamps_give_the_frames_between_them);
  ADD (jitter_is_not_taken_for_a_gap);
  return g_test_run ();
}
