/* detect=spots, fits and apertures in real pipelines. test_spots.py and
 * test_fit.py have the many kinds of scene. */
#include <gst/pixellist/result-private.h>
#include <gst/pixellist/result-private.h>
#include <gst/pixellist/serialize.h>
#include <math.h>

#include "rig.h"
#include "spot-frames.h"

#define SIGMA 1.3
#define FWHM (2.3548 * SIGMA)

/* One filter serves all sizes here, which spares OpenCL its builds. */
static Rig *
open_rig (const gchar *backend, const gchar *rest)
{
  Rig *rig = rig_new (
      "pixellist name=list backend=%s detect=spots smooth=1 %s", backend, rest);

  rig_set_caps (rig, SPOT_FRAME_CAPS);
  return rig;
}

static gdouble
column_at (GstPixelListResult *result, const gchar *name, guint index)
{
  g_autoptr (GBytes) bytes =
      gst_pixel_list_result_get_blob_column (result, name);

  g_assert_cmpuint (index * sizeof (gdouble), <, g_bytes_get_size (bytes));
  return ((const gdouble *) g_bytes_get_data (bytes, NULL))[index];
}

static void
check_fits (GstPixelListResult *result, guint frame)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  g_assert_cmpuint (n, ==, N_SPOTS);
  for (guint i = 0; i < n; i++) {
    TrueSpot spot = true_spot (frame, i);

    g_assert_cmpfloat_with_epsilon (
        blobs[i].x, spot.x, 4 * column_at (result, "x-error", i));
    g_assert_cmpfloat_with_epsilon (
        blobs[i].y, spot.y, 4 * column_at (result, "y-error", i));
    g_assert_cmpfloat (column_at (result, "x-error", i), <, 0.04);
    g_assert_cmpfloat_with_epsilon (
        column_at (result, "flux", i), spot.flux, 0.05 * spot.flux);
    g_assert_cmpfloat_with_epsilon (column_at (result, "fwhm", i), FWHM, 0.15);
    g_assert_cmpfloat_with_epsilon (
        column_at (result, "background", i), SPOT_SKY, 15);
    g_assert_cmpuint (
        blobs[i].flags, ==, i < 4 ? 0 : GST_PIXEL_LIST_BLOB_FLAG_BLENDED);
  }
}

static GBytes *
to_bytes (GstPixelListResult *result)
{
  return pxl_serialize (result, &(PxlMap){ { { 0 } } });
}

/* Oclgrind runs this one. */
static void
fits_are_right_and_the_same_as_the_cpus (const gchar *backend)
{
  static const gchar *const lines[] = {
    "method=ordered ! pixellistblobs fit=gaussian aperture=5",
    "method=ordered ! queue ! pixellistblobs fit=crowded gain=1 aperture=5"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (Rig) rig = open_rig (backend, lines[i]);
    g_autoptr (Rig) cpu = open_rig ("cpu", lines[i]);
    g_autoptr (GstPixelListResult) result =
        rig_result (rig, spot_frame (0, SIGMA));
    g_autoptr (GstPixelListResult) right =
        rig_result (cpu, spot_frame (0, SIGMA));

    check_fits (result, 0);
    g_assert_cmpfloat_with_epsilon (
        gst_pixel_list_result_get_spot_size (result), FWHM, 0.2);
    g_assert_cmpfloat_with_epsilon (
        column_at (result, "aperture-flux", 0), true_spot (0, 0).flux, 2000);
    for (guint k = 0; k < N_SPOTS; k++) {
      g_assert_cmpfloat_with_epsilon (
          column_at (result, "x", k), column_at (right, "x", k), 1e-6);
      g_assert_cmpfloat_with_epsilon (column_at (result, "flux-error", k),
          column_at (right, "flux-error", k), 1e-3);
      g_assert_cmpfloat (column_at (result, "aperture-flux", k) -
              column_at (right, "aperture-flux", k),
          ==, 0);
    }
    g_assert_cmpuint (rig->n_warnings, ==, 0);
  }
}

static void
frames_are_held_only_while_a_fit_needs_them (const gchar *backend)
{
  g_autoptr (Rig) rig = open_rig (backend, "! pixellistblobs name=blobs");
  g_autoptr (GstElement) blobs =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "blobs");

  for (guint frame = 0; frame < 6; frame++) {
    gboolean fits = frame == 2 || frame == 3;
    g_autoptr (GstPixelListResult) result = NULL;

    gst_util_set_object_arg (
        G_OBJECT (blobs), "fit", fits ? "gaussian" : "none");
    result = rig_result (rig, spot_frame (frame, SIGMA));
    g_assert_cmpint (
        gst_pixel_list_result_has_blob_column (result, "flux"), ==, fits);
    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs_total (result), ==, N_SPOTS);
    g_assert_null (pxl_unwrap (result)->held);
    g_assert_null (pxl_unwrap (result)->owner->held);
    if (fits)
      check_fits (result, frame);
    else
      g_assert_true (isnan (column_at (result, "flux", 0)));
  }
  g_assert_cmpuint (rig->n_warnings, ==, 0);
}

static void
each_branch_of_a_tee_can_measure (const gchar *backend)
{
  g_autoptr (Rig) rig = open_rig (backend,
      "! tee name=both ! queue ! pixellistblobs aperture=4 ! fakesink async=false both. ! queue ! pixellistblobs fit=gaussian");

  for (guint frame = 0; frame < 8; frame++) {
    g_autoptr (GstPixelListResult) result =
        rig_result (rig, spot_frame (frame, SIGMA));

    check_fits (result, frame);
  }
  g_assert_cmpuint (rig->n_warnings, ==, 0);
}

static void
blobs_without_their_frame_are_flagged (void)
{
  g_autoptr (Rig) rig = open_rig (
      "cpu", "! pixellistblobs aperture=4 ! pixellistblobs fit=gaussian");
  g_autoptr (GstPixelListResult) result =
      rig_result (rig, spot_frame (0, SIGMA));

  g_assert_true (gst_pixel_list_result_get_blobs (result, NULL)->flags &
      GST_PIXEL_LIST_BLOB_FLAG_FIT_FAILED);
  g_assert_true (isnan (column_at (result, "flux", 0)));
  g_assert_cmpfloat_with_epsilon (
      column_at (result, "x", 0), true_spot (0, 0).x, 0.1);
  g_assert_true (rig_warned (rig, "without its frame's values"));
}

static void
a_cap_comes_after_the_fit (const gchar *backend)
{
  g_autoptr (Rig) rig =
      open_rig (backend, "! pixellistblobs fit=gaussian max-blobs=5");
  g_autoptr (GstPixelListResult) result =
      rig_result (rig, spot_frame (0, SIGMA));

  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs_total (result), ==, N_SPOTS);
  g_assert_true (gst_pixel_list_result_get_flags (result) &
      GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW);
  g_assert_cmpfloat_with_epsilon (
      column_at (result, "x", 4), true_spot (0, 4).x, 0.06);
  g_assert_true (rig_warned (rig, "max-blobs"));
}

static void
the_size_waits_for_spots_and_follows_the_focus (const gchar *backend)
{
  g_autoptr (Rig) rig = open_rig (backend, "! pixellistblobs");
  gdouble held = 0;

  for (guint frame = 0; frame < 70; frame++) {
    gdouble sigma = frame < 5 ? 0 : frame < 30 ? 3 : SIGMA;
    g_autoptr (GstPixelListResult) result =
        rig_result (rig, spot_frame (frame, sigma));
    gdouble size = gst_pixel_list_result_get_spot_size (result);

    if (frame < 30 || frame >= 45)
      g_assert_cmpfloat_with_epsilon (size, 2.3548 * sigma, 0.1 * size + 1e-9);
    if (frame > 45 || (frame > 5 && frame < 30))
      g_assert_cmpfloat (size, ==, held);
    held = size;
  }
  rig_set (rig, "spot-size=4");
  gst_pixel_list_result_unref (rig_result (rig, spot_frame (0, SIGMA)));
  rig_assert_stat (rig, "spot-size", "4");
  rig_set (rig, "spot-size=1");
  g_assert_true (rig_warned (rig, "below 1.5"));
}

static void
measurements_cross_as_bytes_with_their_tracks (void)
{
  g_autoptr (Rig) rig = open_rig (
      "cpu", "! pixellistblobs fit=gaussian aperture=4 ! pixellisttrack");
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GstPixelListResult) opened = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GBytes) again = NULL;
  g_autoptr (GBytes) early = NULL;
  gdouble fluxes[3][N_SPOTS];
  PxlMap map;

  for (guint frame = 0; frame < 3; frame++) {
    g_clear_pointer (&result, gst_pixel_list_result_unref);
    result = rig_result (rig, spot_frame (frame, SIGMA));
    for (guint i = 0; i < N_SPOTS; i++)
      fluxes[frame][i] = column_at (result, "flux", i);
  }
  bytes = to_bytes (result);
  g_assert_cmpuint (pxl_serial_version (result), ==, 4);
  g_assert_null (pxl_deserialize (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 3, &map));
  opened = pxl_deserialize (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 4, &map);
  check_fits (opened, 2);
  g_assert_cmpfloat (gst_pixel_list_result_get_spot_size (opened), ==,
      gst_pixel_list_result_get_spot_size (result));
  early = gst_pixel_list_result_get_early_sighting_column (opened, "flux");
  g_assert_cmpmem (g_bytes_get_data (early, NULL), g_bytes_get_size (early),
      fluxes, 2 * sizeof *fluxes);
  again = to_bytes (opened);
  g_assert_true (g_bytes_equal (again, bytes));
}

/* The receiver's pixellistblobs must still choose its min-area by their size. */
static void
a_list_of_objects_crosses_as_bytes (void)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list backend=cpu detect=objects object-size=12.5");
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GstPixelListResult) opened = NULL;
  g_autoptr (GBytes) bytes = NULL;
  PxlMap map;

  rig_set_caps (rig, SPOT_FRAME_CAPS);
  bytes = to_bytes (result = rig_result (rig, spot_frame (0, SIGMA)));
  opened = pxl_deserialize (g_bytes_get_data (bytes, NULL),
      g_bytes_get_size (bytes), pxl_serial_version (result), &map);
  g_assert_cmpint (gst_pixel_list_result_get_flags (opened), ==,
      GST_PIXEL_LIST_FLAG_OF_OBJECTS | GST_PIXEL_LIST_FLAG_NO_REFERENCE);
  g_assert_cmpfloat (pxl_unwrap (opened)->object_size, ==, 12.5);
  g_assert_cmpfloat (gst_pixel_list_result_get_spot_size (opened), ==, 0);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (fits_are_right_and_the_same_as_the_cpus);
  ADD_BOTH (frames_are_held_only_while_a_fit_needs_them);
  ADD_BOTH (each_branch_of_a_tee_can_measure);
  ADD_ONCE (blobs_without_their_frame_are_flagged);
  ADD_BOTH (a_cap_comes_after_the_fit);
  ADD_BOTH (the_size_waits_for_spots_and_follows_the_focus);
  ADD_ONCE (measurements_cross_as_bytes_with_their_tracks);
  ADD_ONCE (a_list_of_objects_crosses_as_bytes);
  return rig_run ();
}
