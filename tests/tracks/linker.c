/* The linker without GStreamer: its books, its limits and its cost.
 * tests/python/test_link.py tests how good its links are. */
#include "tracks/linker.h"

#include <math.h>

#include "image.h"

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
  *subject = (Subject){ 0 };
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

static gboolean
try_to_link (Subject *subject, const PxlLinkSettings *settings, PxlBlob *blobs,
    guint n, guint n_frames, GError **error)
{
  g_autofree PxlCentre *spots = g_new (PxlCentre, n);
  g_autofree guint32 *ids = g_new (guint32, n);
  PxlLinkFrame frame = { { n_frames, (gfloat) n_frames, 0, 1 }, 0,
    subject->n_frames++, spots, n, blobs, ids, 2, 1920 * 1080, 0, 0, NULL,
    NULL };
  PxlSpotGrid ready = { 0 };
  gboolean ok;

  for (guint i = 0; i < n; i++) {
    spots[i] = pxl_centre_of_blob (blobs, i);
    ids[i] = blobs[i].track;
  }
  /* In a stream, some frames come with their grid and some do not. */
  if (frame.number % 3 == 1)
    g_assert_true (pxl_spot_grid_fill (frame.grid = &ready, spots, n));
  g_array_set_size (subject->events, 0);
  ok = pxl_linker_link (subject->linker, settings, &frame, error);
  pxl_spot_grid_clear (&ready);
  for (guint i = 0; i < n; i++)
    blobs[i].track = ids[i];
  return ok;
}

static void
subject_link (Subject *subject, const PxlLinkSettings *settings, PxlBlob *blobs,
    guint n, guint n_frames)
{
  g_assert_true (try_to_link (subject, settings, blobs, n, n_frames, NULL));
}

/* Its track is one that linking must overwrite. */
static PxlBlob
blob_at (gdouble x, gdouble y, guint16 side)
{
  return (PxlBlob){ .x = x,
    .y = y,
    .area = (guint32) side * side,
    .box_x = (guint16) (x - side / 2.0 + 1),
    .box_y = (guint16) (y - side / 2.0 + 1),
    .box_width = side,
    .box_height = side,
    .track = 999999 };
}

#define MAX_SPOTS 120
#define N_FRAMES 30

/* All that the linker has said of a clip so far. */
typedef struct
{
  PxlBlob blobs[N_FRAMES][MAX_SPOTS];
  guint times[N_FRAMES], n_open_frames;
  /* By id. */
  struct
  {
    guint n_sightings, first_time, last_time;
    gboolean has_appeared, is_lost;
  } tracks[N_FRAMES * MAX_SPOTS + 1];
} Books;

static void
enter_sighting (Books *books, const PxlTrack *track, guint frame)
{
  const PxlBlob *blob = &books->blobs[frame][track->blob];
  guint time = books->times[frame];

  g_assert_true (
      track->x == blob->x && track->y == blob->y && track->missed == 0);
  g_assert_cmpuint (blob->track, ==, track->id);
  if (books->tracks[track->id].n_sightings++ == 0)
    books->tracks[track->id].first_time = time;
  else
    g_assert_cmpuint (time, >, books->tracks[track->id].last_time);
  books->tracks[track->id].last_time = time;
  g_assert_cmpuint (track->age, ==, time - books->tracks[track->id].first_time);
}

static void
enter_early_sightings (Books *books, const Subject *subject, guint frame)
{
  guint n;
  const PxlSighting *early =
      pxl_linker_get_early_sightings (subject->linker, &n);

  for (guint i = 0; i < n; i++) {
    PxlBlob *blob = &books->blobs[early[i].frame][early[i].track.blob];

    g_assert_cmpuint (frame - early[i].frame, <=, books->n_open_frames);
    g_assert_false (books->tracks[early[i].track.id].has_appeared);
    g_assert_true (blob->track == 0 && early[i].blob.x == blob->x);
    blob->track = early[i].blob.track;
    enter_sighting (books, &early[i].track, early[i].frame);
  }
  books->n_open_frames = pxl_linker_count_open_frames (subject->linker);
}

static void
check_books (Books *books, const Subject *subject,
    const PxlLinkSettings *settings, guint n_blobs)
{
  guint frame = subject->n_frames - 1,
        n = pxl_linker_count_tracks (subject->linker);
  g_autofree PxlTrack *tracks = g_new0 (PxlTrack, n + 1);
  guint n_seen = 0, n_alive = 0;

  enter_early_sightings (books, subject, frame);
  pxl_linker_copy_tracks (subject->linker, NULL, tracks);
  for (const PxlTrack *track = tracks; track < tracks + n; track++) {
    g_assert_true (track == tracks || track->id > track[-1].id);
    g_assert_true (isfinite (track->x + track->y + track->vx + track->vy));
    if (track->blob >= 0)
      enter_sighting (books, track, frame);
    n_seen += track->blob >= 0;
    g_assert_cmpuint (track->missed, ==,
        books->times[frame] - books->tracks[track->id].last_time);
    g_assert_cmpuint (track->missed, <=, settings->max_missed);
  }
  for (guint i = 0; i < n_blobs; i++)
    n_seen -= books->blobs[frame][i].track != 0;
  g_assert_cmpuint (n_seen, ==, 0);
  for (guint i = 0; i < subject->events->len; i++) {
    const PxlTrackEvent *event =
        &g_array_index (subject->events, PxlTrackEvent, i);

    g_assert_false (books->tracks[event->id].is_lost);
    g_assert_cmpint (books->tracks[event->id].has_appeared, ==, event->is_lost);
    g_assert_true (event->is_lost ||
        books->tracks[event->id].n_sightings >= settings->min_hits);
    books->tracks[event->id].has_appeared = TRUE;
    books->tracks[event->id].is_lost = event->is_lost;
  }
  for (guint id = 1; id <= subject->last_id; id++)
    n_alive += !books->tracks[id].is_lost;
  g_assert_cmpuint (n_alive, ==, n);
}

static PxlLinkSettings
random_settings (GRand *rand)
{
  static const gdouble distances[] = { 0, 0, 0, 0, 1e-30, 1, 5, 20,
    G_MAXFLOAT };

  return (PxlLinkSettings){
    distances[g_rand_int_range (rand, 0, G_N_ELEMENTS (distances))],
    (guint) g_rand_int_range (rand, 0, 12),
    (guint) g_rand_int_range (rand, 1, 6),
    (PxlMotion) g_rand_int_range (rand, 0, 3), FALSE
  };
}

/* Spots drift and turn in a cloud of any shape, from a dense clump to a thin
 * line. Some are fast, and the camera may be jolted. Whole-numbered centres make
 * ties. Returns the ids that were given. */
static guint
check_one_clip (GRand *rand)
{
  guint n_spots = (guint) exp (UNIFORM (0, log (MAX_SPOTS))), time = 0;
  gboolean is_whole = ONE_IN (3);
  PxlLinkSettings settings = random_settings (rand);
  gdouble sides[2] = { exp (UNIFORM (0, 8)), exp (UNIFORM (0, 8)) };
  gdouble at[MAX_SPOTS][2] = { { 0 } }, velocity[MAX_SPOTS][2] = { { 0 } };
  g_autofree Books *books = g_new0 (Books, 1);
  g_auto (Subject) subject;

  subject_init (&subject);
  for (guint i = 0; i < 2 * n_spots; i++) {
    at[i / 2][i % 2] = 9000 + UNIFORM (0, sides[i % 2]);
    velocity[i / 2][i % 2] = UNIFORM (-1, 1) * (i / 2 % 8 == 7 ? 60 : 1);
  }
  for (guint frame = 0; frame < N_FRAMES; frame++) {
    guint n_frames = ONE_IN (8) ? (guint) g_rand_int_range (rand, 2, 6) : 1,
          n = 0;
    gdouble jolt = ONE_IN (10) ? UNIFORM (-30, 30) : 0;
    gboolean is_empty = ONE_IN (20);

    if (ONE_IN (15))
      settings = random_settings (rand);
    for (guint i = 0; i < n_spots; i++) {
      for (guint axis = 0; axis < 2; axis++) {
        velocity[i][axis] += UNIFORM (-0.1, 0.2);
        at[i][axis] += velocity[i][axis] * n_frames + jolt;
      }
      if (!is_empty && !ONE_IN (10))
        books->blobs[frame][n++] =
            blob_at (is_whole ? round (at[i][0]) : at[i][0],
                is_whole ? round (at[i][1]) : at[i][1],
                (guint16) g_rand_int_range (rand, 1, 9));
    }
    books->times[frame] = time += n_frames;
    subject_link (&subject, &settings, books->blobs[frame], n, n_frames);
    check_books (books, &subject, &settings, n);
  }
  return subject.last_id;
}

static void
tracks_sightings_and_events_agree_in_random_clips (void)
{
  g_autoptr (GRand) rand = seeded_rand (1);
  guint n_ids = 0;

  for (guint i = 0; i < 30 + rounds (400); i++)
    n_ids += check_one_clip (rand);
  g_assert_cmpuint (n_ids, >, 100);
}

/* A spot goes along row 100 for five frames, from x = 100 by 9 a frame, and
 * then to @places. At x = 0 it is hidden. */
static guint32
last_id_after (const gdouble (*places)[2], guint n)
{
  static const PxlLinkSettings settings = { 0, 15, 3, PXL_MOTION_AUTO, FALSE };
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
work_for_each_track (Layout layout, guint n, gdouble max_distance)
{
  const PxlLinkSettings settings = { max_distance, 15, 1, PXL_MOTION_AUTO,
    FALSE };
  g_autoptr (GRand) rand = seeded_rand (2);
  g_autofree PxlBlob *blobs = g_new (PxlBlob, n);
  guint side = (guint) sqrt (n);
  g_auto (Subject) subject;

  subject_init (&subject);
  for (guint frame = 0; frame < 3; frame++) {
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
  for (guint i = 0; i < 2 * N_LAYOUTS; i++) {
    Layout layout = i / 2;
    gdouble few = work_for_each_track (layout, 2500, i % 2 ? 100000 : 0);
    gdouble many = work_for_each_track (layout, 40000, i % 2 ? 100000 : 0);

    g_test_message ("layout %u: %.1f and %.1f", layout, few, many);
    g_assert_cmpfloat (few, >, 1);
    g_assert_cmpfloat (many, <, 2 * few);
    g_assert_cmpfloat (many, <, layout == SPREAD ? 10 : 2000);
  }
}

static void
missed_tracks_are_bounded_whatever_max_missed_is (void)
{
  static const PxlLinkSettings settings = { 0.1, G_MAXINT, 1, PXL_MOTION_NONE,
    TRUE };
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
  static const PxlLinkSettings settings = { 20, 0, 1, PXL_MOTION_NONE, TRUE };
  PxlBlob blob = blob_at (5, 5, 1);
  g_autoptr (GError) error = NULL;
  g_auto (Subject) subject;

  subject_init (&subject);
  subject.last_id = G_MAXUINT32 - 1;
  subject_link (&subject, &settings, &blob, 1, 1);
  g_assert_cmpuint (blob.track, ==, G_MAXUINT32);
  g_assert_false (try_to_link (&subject, &settings, &blob, 1, 5, &error));
  g_assert_nonnull (strstr (error->message, "used up"));
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (tracks_sightings_and_events_agree_in_random_clips);
  ADD (a_track_survives_a_stray_blob_and_a_bounce);
  ADD (the_work_for_a_track_hardly_grows_with_their_number);
  ADD (missed_tracks_are_bounded_whatever_max_missed_is);
  ADD (ids_run_out_rather_than_come_again);
  return g_test_run ();
}
