/* The finder for arrays, where Python's tests cannot go: under the sanitizers,
 * and on a device that fails. */
#include <math.h>
#include <string.h>

#include "../faults/watch.h"
#include "array-finder.h"
#include "binding.h"
#include "image.h"
#include "rig.h"

#define NUMBER(name, number)           \
  {                                    \
    name, PXL_GIVEN_NUMBER, number, "" \
  }
#define TEXT(name, text)          \
  {                               \
    name, PXL_GIVEN_TEXT, 0, text \
  }
#define SWITCH_ON(name)            \
  {                                \
    name, PXL_GIVEN_BOOLEAN, 1, "" \
  }

#define N_OPTIONS 4
/* A running background gives points from its eighth image on. */
#define N_IMAGES 9

/* clang-format off */
static const PxlGiven jobs[][N_OPTIONS] = {
  { NUMBER ("smooth", 1), TEXT ("background", "local"), TEXT ("auto-threshold", "noise"), SWITCH_ON ("split") },
  { NUMBER ("smooth", 1), TEXT ("background", "running"), TEXT ("auto-threshold", "noise"), NUMBER ("sigma", 2) },
  { NUMBER ("threshold", -0.5), TEXT ("compare", "below"), SWITCH_ON ("split"), SWITCH_ON ("track") },
  { TEXT ("reference", "previous"), TEXT ("difference", "signed"), NUMBER ("threshold", 1e-3), NUMBER ("smooth", 2) },
  { TEXT ("auto-threshold", "otsu"), NUMBER ("peak-radius", 2), NUMBER ("roi-x", 1), NUMBER ("max-blobs", 5) },
};
/* clang-format on */

static PxlArrayFinder *
make_finder (
    const gchar *backend, const PxlGiven job[N_OPTIONS], GError **error)
{
  PxlGiven given[N_OPTIONS + 1] = { TEXT ("backend", backend) };

  memcpy (given + 1, job, sizeof *job * N_OPTIONS);
  return pxl_array_finder_new (given, G_N_ELEMENTS (given), error);
}

/* Adds the result's counts, its blobs and its background to @digest, and checks
 * that each blob has its numbers. */
static gboolean
find (PxlArrayFinder *finder, const PxlArray *image, GChecksum *digest,
    GError **error)
{
  g_autoptr (PxlResult) result = pxl_array_finder_find (finder, image, error);
  g_autofree PxlBackgroundMap *map = NULL;
  gsize n_pixels = (gsize) image->width * image->height;
  PxlResultView view;

  if (!result || !pxl_binding_view_result (result, TRUE, &view, error) ||
      !pxl_array_finder_read_background (finder, &map, error))
    return FALSE;
  for (const PxlBlob *blob = view.blobs;
       view.blobs && blob < view.blobs + view.blobs_stored; blob++) {
    g_assert_true (blob->x > blob->box_x - 0.001 &&
        blob->x < blob->box_x + blob->box_width);
    g_assert_true (blob->y > blob->box_y - 0.001 &&
        blob->y < blob->box_y + blob->box_height);
    g_assert_true (isfinite (blob->size) && isfinite (blob->elongation) &&
        !isnan (blob->real_sum));
    g_checksum_update (digest, (const guchar *) blob, sizeof *blob);
  }
  g_checksum_update (digest, (const guchar *) &view.total, sizeof view.total);
  if (map) {
    g_autofree gdouble *pixels = g_new (gdouble, n_pixels);

    g_assert_true (pxl_background_map_expand (map, FALSE, pixels));
    g_checksum_update (
        digest, (const guchar *) pixels, (gssize) (n_pixels * sizeof *pixels));
  }
  return TRUE;
}

/* Random bytes are floats of every size, NaN among them. Half of the images of
 * doubles are noise with a few such. */
static void
fill (guint8 *bytes, gsize n_bytes, gboolean is_noise, GRand *rand)
{
  static const gdouble extremes[] = { G_MAXDOUBLE, -G_MAXDOUBLE, 5e-324,
    INFINITY, NAN, 50 };

  for (gsize i = 0; i < n_bytes; i++)
    bytes[i] = (guint8) g_rand_int (rand);
  for (gsize i = 0; is_noise && i < n_bytes; i += sizeof (gdouble)) {
    guint32 pick = g_rand_int (rand) % 300;
    gdouble value = pick < G_N_ELEMENTS (extremes)
        ? extremes[pick]
        : g_rand_double_range (rand, -1, 1);

    memcpy (bytes + i, &value, sizeof value);
  }
}

/* The digest of a seeded sequence of images, or NULL if one fails. */
static gchar *
run_sequence (PxlArrayFinder *finder, guint seed, GError **error)
{
  static const guint8 sample_bytes[] = { 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8 };
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_MD5);
  g_autoptr (GRand) rand = seeded_rand (seed);
  gboolean is_noise = seed % 2 == 0;
  PxlArray image = { .width = g_rand_int_range (rand, 2, 70),
    .height = g_rand_int_range (rand, 1, 50),
    .type = is_noise
        ? PXL_SAMPLE_FLOAT64
        : g_rand_int_range (rand, PXL_SAMPLE_UINT32, PXL_SAMPLE_FLOAT64 + 1),
    .n_channels = seed % 3 == 2 ? 3 : 1,
    .is_big_endian = !is_noise && g_rand_boolean (rand) };
  g_autofree guint8 *bytes = NULL;

  image.stride_bytes =
      (gsize) image.width * image.n_channels * sample_bytes[image.type];
  image.data = bytes = g_malloc (image.stride_bytes * image.height);
  for (guint i = 0; i < N_IMAGES; i++) {
    fill (bytes, image.stride_bytes * image.height, is_noise, rand);
    if (!find (finder, &image, digest, error))
      return NULL;
  }
  return g_strdup (g_checksum_get_string (digest));
}

static gchar *
run_afresh (const gchar *backend, const PxlGiven job[N_OPTIONS], guint seed)
{
  g_autoptr (GError) error = NULL;
  PxlArrayFinder *finder = make_finder (backend, job, &error);
  gchar *digest = finder ? run_sequence (finder, seed, &error) : NULL;

  g_assert_no_error (error);
  pxl_array_finder_free (finder);
  return digest;
}

static void
any_bytes_give_whole_blobs_and_the_same_ones_as_on_the_cpu (
    const gchar *backend)
{
  for (guint seed = 0; seed < MAX (rounds (200), 30); seed++) {
    const PxlGiven *job = jobs[seed % G_N_ELEMENTS (jobs)];
    g_autofree gchar *ours = run_afresh (backend, job, seed),
                     *right = run_afresh ("cpu", job, seed);

    g_assert_cmpstr (ours, ==, right);
  }
}

/* Returns whether the fault fired. */
static gboolean
try_fault (PxlArrayFinder *finder, const gchar *right, const gchar *call,
    gint index, gboolean is_late)
{
  Layer *layer = reset_layer ();
  g_autoptr (GError) error = NULL;
  g_autofree gchar *digest = NULL;
  gboolean fired;

  pxl_array_finder_reset (finder);
  layer->victim = call;
  layer->countdown = index;
  layer->late = is_late;
  digest = run_sequence (finder, 0, &error);
  fired = layer->fired;
  if (digest)
    g_assert_cmpstr (digest, ==, right);
  else
    g_assert_true (fired && call && strstr (error->message, call));
  return fired;
}

/* Those are the calls that send a filter and read a background. Past the first
 * images the calls only repeat. */
static void
a_failed_call_is_named_and_the_next_sequence_is_right (const gchar *backend)
{
  static const gchar *const calls[] = { "clCreateBuffer",
    "clEnqueueWriteBuffer", "clEnqueueReadBuffer" };
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  layer->reuses_builds = TRUE;
  for (guint job = 0; job < 2; job++) {
    g_autofree gchar *right = run_afresh ("cpu", jobs[job], 0);

    for (guint i = 0; i < 2 * G_N_ELEMENTS (calls); i++) {
      gboolean is_late =
                   i % 2 == 1 && g_str_has_prefix (calls[i / 2], "clEnqueue"),
               fired = TRUE;

      for (gint index = 0; fired && index < 20; index++) {
        PxlArrayFinder *finder = make_finder (backend, jobs[job], NULL);

        fired = try_fault (finder, right, calls[i / 2], index, is_late);
        g_assert_true (fired || index > 0);
        try_fault (finder, right, NULL, 0, FALSE);
        pxl_array_finder_free (finder);
      }
    }
  }
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (any_bytes_give_whole_blobs_and_the_same_ones_as_on_the_cpu);
  ADD_OPENCL (a_failed_call_is_named_and_the_next_sequence_is_right);
  return rig_run ();
}
