/* The meta downstream: through other elements, drawn, and as bytes. */
#define _GNU_SOURCE
#include <gst/allocators/allocators.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "rig.h"
#include <gst/pixellist/serialize.h>

#define HAS_MATRIX GST_CHECK_VERSION (1, 28, 0)
#define SCALE(w, h) "videoscale ! video/x-raw,width=" #w ",height=" #h

/* Where (10, 20) of a 64x64 frame goes. */
static const struct
{
  const gchar *elements;
  gboolean kept;
  gdouble x, y;
} journeys[] = {
  { "videoconvert ! video/x-raw,format=RGB", TRUE, 10, 20 },
  { "tee name=t ! queue ! fakesink async=false t. ! queue", TRUE, 10, 20 },
  { SCALE (32, 32), TRUE, 4.75, 9.75 },
  { SCALE (128, 64), TRUE, 20.5, 20 },
  { SCALE (32, 32) " ! " SCALE (128, 128), TRUE, 20.5, 40.5 },
  { SCALE (128, 64) ",pixel-aspect-ratio=1/1", HAS_MATRIX, 42, 20 },
  { SCALE (64, 64) ",pixel-aspect-ratio=2/1", HAS_MATRIX, 20.75, 20 },
  { "videocrop left=4 top=8", HAS_MATRIX, 6, 12 },
  { "videoflip video-direction=90r", HAS_MATRIX, 43, 10 },
  { "videoflip video-direction=horiz ! videocrop left=3", HAS_MATRIX, 50, 20 },
  { "videoflip video-direction=180", HAS_MATRIX, 53, 43 },
};

static GstSample *
send_spot (const gchar *elements, const gchar *then)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=cpu ! %s ! %s", elements, then);
  GstSample *sample;

  rig_set_caps (rig,
      "video/x-raw,format=GRAY8,width=64,height=64,pixel-aspect-ratio=1/1");
  if (!(sample = rig_process (rig, gray8_frame (64, 64, 1, 10, 20, 255))))
    g_error ("%s", rig->errors->str);
  return sample;
}

static void
the_meta_is_mapped_or_dropped_and_never_stale (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (journeys); i++) {
    g_autoptr (GstSample) sample = send_spot (journeys[i].elements, "identity");
    GstPixelListMeta *meta =
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample));
    gdouble x, y;

    g_test_message ("%s", journeys[i].elements);
    g_assert_cmpint (meta != NULL, ==, journeys[i].kept);
    if (!meta)
      continue;
    assert_points (meta->result, "10,20=255");
    g_assert_cmpuint (gst_pixel_list_result_get_width (meta->result), ==, 64);
    gst_pixel_list_meta_map_point (meta, 10, 20, &x, &y);
    g_assert_cmpfloat_with_epsilon (x, journeys[i].x, 1e-4);
    g_assert_cmpfloat_with_epsilon (y, journeys[i].y, 1e-4);
  }
}

#define have_overlay() have_element ("pixellistoverlay")

static guint32
pixel_of (GstSample *sample, guint x, guint y)
{
  guint32 pixel = 0;
  GstVideoInfo info;

  g_assert_true (
      gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  gst_buffer_extract (gst_sample_get_buffer (sample),
      (gsize) y * (guint) info.stride[0] +
          (gsize) x * (guint) info.finfo->pixel_stride[0],
      &pixel, (gsize) MIN (3, info.finfo->pixel_stride[0]));
  return pixel;
}

/* A point's tint adds a quarter of the range more green than red. */
static gboolean
is_tinted (guint32 pixel)
{
  return ABS ((gint) (pixel >> 8 & 0xff) - (gint) (pixel & 0xff) - 64) <= 1;
}

static void
the_overlay_marks_the_mapped_place (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (journeys) && have_overlay (); i++) {
    g_autoptr (GstSample) sample = send_spot (journeys[i].elements,
        "videoconvert ! video/x-raw,format=RGB ! pixellistoverlay text=false");
    guint x = (guint) lround (journeys[i].x),
          y = (guint) lround (journeys[i].y);

    g_assert_cmpint (is_tinted (pixel_of (sample, x, y)), ==, journeys[i].kept);
    g_assert_false (is_tinted (pixel_of (sample, x + 2, y)));
    g_assert_cmphex (pixel_of (sample, 30, 30), ==, 0);
  }
}

static void
the_overlay_shows_on_dark_deep_frames_and_at_overflow (void)
{
  g_autoptr (Rig) rig = NULL;
  g_autoptr (Image) image = image_new (200, 64, 65535, FALSE);

  if (!have_overlay ())
    return;
  rig = rig_new (
      "pixellist name=list backend=cpu max-points=1 ! pixellistoverlay");
  rig_set_caps (rig, "video/x-raw,format=GRAY16_LE,width=200,height=64");
  for (guint overflow = 0; overflow < 2; overflow++) {
    g_autoptr (GstSample) sample = NULL;
    guint brightest_text = 0;

    image_light (image, 30 + overflow, 40, 300);
    sample = rig_process (
        rig, video_frame (image, GST_VIDEO_FORMAT_GRAY16_LE, NULL));
    g_assert_cmpuint (pixel_of (sample, 30, 40), >, 30000);
    g_assert_cmpint (pixel_of (sample, 100, 63) > 15000, ==, overflow);
    for (guint x = 6; x < 100; x++)
      brightest_text = MAX (brightest_text, pixel_of (sample, x, 6));
    g_assert_cmpuint (brightest_text, >, 40000);
  }
}

static void
a_crop_meta_added_later_moves_the_map (void)
{
  g_autoptr (GstSample) sample = send_spot ("identity", "identity");
  g_autoptr (GstBuffer) copy = gst_buffer_copy (gst_sample_get_buffer (sample));
  g_autoptr (GstBuffer) second = NULL;
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (copy);
  gdouble x, y;

  crop->x = 4;
  gst_pixel_list_meta_map_point (
      gst_buffer_get_pixel_list_meta (copy), 10, 20, &x, &y);
  g_assert_true (x == 6 && y == 20);

  second = gst_buffer_copy (copy);
  gst_buffer_remove_meta (copy, &crop->meta);
  gst_pixel_list_meta_map_point (
      gst_buffer_get_pixel_list_meta (copy), 10, 20, &x, &y);
  g_assert_true (x == 10 && y == 20);
  gst_pixel_list_meta_map_point (
      gst_buffer_get_pixel_list_meta (second), 10, 20, &x, &y);
  g_assert_true (x == 6 && y == 20);
}

static void
several_elements_leave_several_metas (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=a backend=%s threshold=200 ! pixellist name=b "
               "backend=%s roi-x=3 ! pixellistblobs source=b",
          backend, backend);
  g_autoptr (GstSample) sample = NULL;
  const GstPixelListBlob *blobs;
  GstPixelListResult *results[2];

  rig_set_gray8 (rig, 64, 64);
  sample = rig_process (rig, gray8_frame (64, 64, 2, 10, 20, 150, 11, 20, 250));
  g_clear_pointer (&rig, rig_free);
  for (guint i = 0; i < 2; i++)
    results[i] =
        gst_buffer_get_nth_pixel_list_meta (gst_sample_get_buffer (sample), i)
            ->result;
  g_assert_null (
      gst_buffer_get_nth_pixel_list_meta (gst_sample_get_buffer (sample), 2));
  g_assert_cmpstr (gst_pixel_list_result_get_source (results[0]), ==, "a");
  assert_points (results[0], "11,20=250");
  g_assert_null (gst_pixel_list_result_get_blobs (results[0], NULL));
  assert_points (results[1], "10,20=150 11,20=250");
  blobs = gst_pixel_list_result_get_blobs (results[1], NULL);
  g_assert_true (blobs[0].x == 10.625 && blobs[0].y == 20);
}

static void
blobs_become_regions_of_the_present_frame (void)
{
  g_autoptr (GstSample) sample =
      send_spot (SCALE (128, 128), "pixellistblobs roi-meta=true");
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (
          gst_sample_get_buffer (sample));

  g_assert_cmpstr (g_quark_to_string (region->roi_type), ==, "blob");
  g_assert_true (
      region->x == 20 && region->y == 40 && region->w == 2 && region->h == 2);
}

static void
blobs_become_analytics_detections (void)
{
#ifdef HAVE_ANALYTICS
  g_autoptr (GstSample) sample =
      send_spot ("identity", "pixellistblobs analytics-meta=true");
  GstAnalyticsRelationMeta *relations =
      gst_buffer_get_analytics_relation_meta (gst_sample_get_buffer (sample));
  GstAnalyticsODMtd detection;
  gint x, y, w, h;

  g_assert_cmpuint (gst_analytics_relation_get_length (relations), ==, 1);
  g_assert_true (
      gst_analytics_relation_meta_get_od_mtd (relations, 0, &detection));
  gst_analytics_od_mtd_get_location (&detection, &x, &y, &w, &h, NULL);
  g_assert_true (x == 10 && y == 20 && w == 1 && h == 1);
#else
  g_test_skip ("Built without GstAnalytics");
#endif
}

/* As release 1.0 wrote it: this must open in every later one. */
static const gchar version_1[] =
    "AAAAAAAA4D8AAAAAAAAAAAAAAAAAANC/AAAAAAAAAAAAAAAAAADgPwAAAAAAANC/"
    "QAAAAEAAAAAIAAAAfwAAAAEAAAABAAAAAQAAAAEAAAAFAAAAAAAAAAoAFAD/"
    "AAAAAAAAAAAAJEAAAAAAAAA0QAAAAAAAAAAAAAAAAAAA8D//AAAAAAAAAAEAAAD/"
    "AAAACgAUAAEAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABzdGFyc5YmRiXYfkBRKRN4ISKwMY"
    "k=";

static void
check_stored_result (GstPixelListResult *result)
{
  assert_points (result, "10,20=255");
  g_assert_cmpstr (gst_pixel_list_result_get_source (result), ==, "stars");
  g_assert_cmpint (gst_pixel_list_result_get_threshold (result), ==, 127);
  g_assert_cmpint (gst_pixel_list_result_get_flags (result), ==,
      GST_PIXEL_LIST_FLAG_HAS_BLOBS);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs (result, NULL)->sum, ==, 255);
}

static void
stored_bytes_open_and_damaged_ones_do_not (void)
{
  gsize size;
  g_autofree guint8 *bytes = g_base64_decode (version_1, &size);
  PxlMap map;
  g_autoptr (GstPixelListResult) result =
      pxl_deserialize (bytes, size, 1, &map);
  g_autoptr (GBytes) again = pxl_serialize (result, &map);
  g_autoptr (GstPixelListResult) migrated = pxl_deserialize (
      g_bytes_get_data (again, NULL), g_bytes_get_size (again), 2, &map);

  check_stored_result (result);
  check_stored_result (migrated);
  g_assert_cmpfloat (map.m[0][0], ==, 0.5);
  g_assert_true (isnan (gst_pixel_list_result_get_blobs (result, NULL)->size));
  g_assert_true (
      isnan (gst_pixel_list_result_get_blobs (migrated, NULL)->size));
  g_assert_null (pxl_deserialize (bytes, size, 2, &map));
  for (gsize i = 0; i < size; i++) {
    g_assert_null (pxl_deserialize (bytes, i, 1, &map));
    bytes[i] ^= 1;
    g_assert_null (pxl_deserialize (bytes, size, 1, &map));
    bytes[i] ^= 1;
  }
}

/* Aborts unless @result is written as @expected, which is in base 64. */
static GstPixelListResult *
write_and_open (GstPixelListResult *result, const gchar *expected)
{
  PxlMap map = { { { 1, 0, 0 }, { 0, 1, 0 } } };
  g_autoptr (GBytes) written = pxl_serialize (result, &map);
  gsize size;
  const guint8 *data = g_bytes_get_data (written, &size);
  g_autofree gchar *text = g_base64_encode (data, size);

  g_assert_cmpstr (text, ==, expected);
  return pxl_deserialize (data, size, pxl_serial_version (result), &map);
}

static GstPixelListResult *
two_pixels_as_a_blob (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=pair backend=%s method=ordered ! pixellistblobs",
          backend);

  rig_set_gray8 (rig, 4, 1);
  return rig_result (rig, gray8_frame (4, 1, 2, 1, 0, 200, 2, 0, 200));
}

/* That result, as the first writer of version 2 wrote it. */
static const gchar version_2[] =
    "AAAAAAAA8D8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwPwAAAAAAAAAABAAAAAEA"
    "AAAIAAAAfwAAAAIAAAACAAAAAQAAAAEAAAAEAAAAAAAAAP//AAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAAQAAAMgAAAACAAAAyAAAAAAAAAAAAPg/AAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAABAkAEAAAAAAAACAAAAyAAAAAEAAAACAAEAAQAAAAAAAAAAAAAAAADgPwAAAAAAAAAA"
    "cGFpchj+OjOsGEJpmQSFiK9ygrw=";

static void
a_blobs_size_is_stored_in_version_2 (const gchar *backend)
{
  g_autoptr (GstPixelListResult) made = two_pixels_as_a_blob (backend);
  g_autoptr (GstPixelListResult) opened = write_and_open (made, version_2);

  g_assert_cmpuint (pxl_serial_version (made), ==, 2);
  g_assert_cmpfloat (
      gst_pixel_list_result_get_blobs (opened, NULL)->size, ==, 0.5);
}

/* Track 1 is missed in this result, and track 2 is new. */
static GstPixelListResult *
two_tracks (void)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=spots backend=cpu ! pixellistblobs ! "
               "pixellisttrack min-hits=1 max-distance=1");

  rig_set_gray8 (rig, 8, 1);
  for (guint x = 0; x < 2; x++)
    gst_sample_unref (rig_process (rig, gray8_frame (8, 1, 1, x, 0, 200)));
  return rig_result (rig, gray8_frame (8, 1, 1, 7, 0, 200));
}

/* That result, as the first writer of tracks wrote it. */
static const gchar version_2_with_tracks[] =
    "AAAAAAAA8D8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwPwAAAAAAAAAACAAAAAEA"
    "AACIAAAAfwAAAAEAAAABAAAAAQAAAAEAAAAFAAAAAAAAAP//AAAAAAAAAAAAAAIAAAAAAAAA"
    "AAAAAAAAAAAAAAAABwAAAMgAAAAAAAAAAAAcQAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwP8gA"
    "AAAAAAAAAQAAAMgAAAAHAAAAAQABAAEAAAACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABA"
    "AAAAAAAAAAAAAAAAAADwPwAAAAAAAAAAAQAAAAIAAAABAAAA/////wAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAcQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAIAAAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAc3BvdHPJSkk+aebs0veE7aSh7xId";

static void
tracks_are_stored_in_version_2 (void)
{
  gsize size;
  g_autofree guint8 *bytes = g_base64_decode (version_2_with_tracks, &size);
  g_autoptr (GstPixelListResult) stored =
      pxl_deserialize (bytes, size, 2, &(PxlMap){ { { 0 } } });
  g_autoptr (GstPixelListResult) opened =
      write_and_open (stored, version_2_with_tracks);
  guint n;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (opened, &n);

  g_assert_cmpint (gst_pixel_list_result_get_flags (opened), ==,
      GST_PIXEL_LIST_FLAG_HAS_BLOBS | GST_PIXEL_LIST_FLAG_HAS_TRACKS);
  g_assert_true (n == 2 && tracks[0].id == 1 && tracks[0].x == 2 &&
      tracks[0].vx == 1 && tracks[0].missed == 1);
  g_assert_true (tracks[1].id == 2 && tracks[1].x == 7 && tracks[1].blob == 0);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs (opened, NULL)->track, ==, 2);
}

/* A spot at x = 0 and then 1, as the first writer of version 3 wrote it. */
static const gchar version_3[] =
    "AAAAAAAA8D8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwPwAAAAAAAAAACAAAAAEA"
    "AACIAAAAfwAAAAEAAAABAAAAAQAAAAEAAAAFAAAAAAAAAP//AAAAAAAAAAAAAAEAAAABAAAA"
    "AQAAAAAAAAAAAAAAAQAAAMgAAAAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAAAAAAAAAADwP8gA"
    "AAAAAAAAAQAAAMgAAAABAAAAAQABAAEAAAABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAPA/"
    "AAAAAAAAAAAAAAAAAADwPwAAAAAAAAAAAQAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA8D8AAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA8D++AAAAAAAAAAEA"
    "AAC+AAAAAAAAAAEAAQABAAAAAQAAAAAAAAAAAAAAAAAAAAAA+H8AAAAAAAAAAHNwb3Rzg3KM"
    "0s1C2FtXxIrfL1TWhg==";

static void
early_sightings_are_stored_in_version_3 (void)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=spots backend=cpu ! pixellistblobs ! pixellisttrack min-hits=2");
  g_autoptr (GstPixelListResult) made = NULL;
  g_autoptr (GstPixelListResult) opened = NULL;
  const GstPixelListSighting *early;
  guint n;

  rig_set_gray8 (rig, 8, 1);
  gst_sample_unref (rig_process (rig, gray8_frame (8, 1, 1, 0, 0, 190)));
  made = rig_result (rig, gray8_frame (8, 1, 1, 1, 0, 200));
  opened = write_and_open (made, version_3);
  early = gst_pixel_list_result_get_early_sightings (opened, &n);
  g_assert_cmpuint (pxl_serial_version (made), ==, 3);
  g_assert_cmpuint (gst_pixel_list_result_get_tracker_frame (opened), ==, 1);
  g_assert_true (n == 1 && early->frame == 0 && early->track.id == 1 &&
      early->track.x == 0 && early->track.vx == 1 && early->blob.sum == 190);
}

/* A fitted spot with its aperture, as the first writer of version 4 wrote it. */
static const gchar version_4[] =
    "AAAAAAAA8D8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwPwAAAAAAAAAAEAAAABAA"
    "AAAIDwCAACgAAAkAAAAJAAAAAQAAAAEAAAAFAAAAAAAAAAD//wACAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAADIAAAABgAGAAAyAAAHAAYAAEsAAAgABgAAMgAABgAHAABLAAAHAAcAgHAAAAgA"
    "BwAASwAABgAIAAAyAAAHAAgAAEsAAAgACAAAMgAA+b2CAAAAHED6wQsCAAAcQAAAAAAAAAAA"
    "AAAAAAAA8D+AZAIAAAAAAAkAAACAcAAABgAGAAMAAwAAAAAAAAAAAC8loZuj3u0/AAAAAAAA"
    "AAC48wLRiB2JQJan7aALfTxAJ5v8wzv4mT98LvjOO/iZP/kZNqY8cvg/5At+xAtWp7+ivIbC"
    "Ok3rPwAAAAAAAIlAywrFTXNqPEBzcG90cxF00oclZfYQ4GVZkGEk85U=";

static gdouble
first_of_column (GstPixelListResult *result, const gchar *name)
{
  g_autoptr (GBytes) column =
      gst_pixel_list_result_get_blob_column (result, name);

  return *(const gdouble *) g_bytes_get_data (column, NULL);
}

static void
measurements_are_stored_in_version_4 (void)
{
  gsize size;
  g_autofree guint8 *bytes = g_base64_decode (version_4, &size);
  g_autoptr (GstPixelListResult) stored =
      pxl_deserialize (bytes, size, 4, &(PxlMap){ { { 0 } } });
  g_autoptr (GstPixelListResult) opened = write_and_open (stored, version_4);

  g_assert_cmpfloat (gst_pixel_list_result_get_spot_size (opened), ==, 2);
  g_assert_cmpfloat_with_epsilon (
      first_of_column (opened, "flux"), 803.692, 0.001);
  g_assert_cmpfloat (first_of_column (opened, "aperture-flux"), ==, 800);
}

/* From the first frame on, while a running background still selects nothing. */
static void
lists_with_noise_blobs_and_tracks_open_as_they_were (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist backend=%s smooth=1 background=running "
      "auto-threshold=noise ! pixellistblobs ! pixellisttrack min-hits=1",
      backend);
  GBytes *(*const getters[]) (
      GstPixelListResult *) = { gst_pixel_list_result_get_point_bytes,
    gst_pixel_list_result_get_noise_bytes, gst_pixel_list_result_get_blob_bytes,
    gst_pixel_list_result_get_track_bytes };
  PxlMap map = { { { 1, 0, 0 }, { 0, 1, 0 } } };

  rig_set_gray8 (rig, 64, 64);
  for (guint frame = 0; frame < 12; frame++) {
    g_autoptr (GstPixelListResult) made =
        rig_result (rig, gray8_frame (64, 64, frame > 9, frame, 9, 255));
    g_autoptr (GBytes) written = pxl_serialize (made, &map);
    g_autoptr (GstPixelListResult) opened =
        pxl_deserialize (g_bytes_get_data (written, NULL),
            g_bytes_get_size (written), pxl_serial_version (made), &map);

    g_assert_nonnull (opened);
    g_assert_cmpint (gst_pixel_list_result_get_flags (opened), ==,
        gst_pixel_list_result_get_flags (made));
    for (gsize i = 0; i < G_N_ELEMENTS (getters); i++) {
      g_autoptr (GBytes) before = getters[i](made);
      g_autoptr (GBytes) after = getters[i](opened);

      g_assert_cmpint (g_bytes_get_size (before) > 0, ==, frame > 9);
      g_assert_cmpmem (g_bytes_get_data (before, NULL),
          g_bytes_get_size (before), g_bytes_get_data (after, NULL),
          g_bytes_get_size (after));
    }
  }
}

/* Their digests are right, as a faulty writer's would be. */
static void
impossible_tracks_do_not_open (void)
{
  static const GstPixelListTrack impossible[][2] = {
    { { .id = 1, .missed = 1, .blob = -1 }, { .id = 2, .blob = 1 } },
    { { .id = 1, .missed = 1, .blob = -1 }, { .id = 2, .blob = -1 } },
    { { .id = 1, .missed = 1, .blob = -1 }, { .id = 3 } },
    { { .id = 1, .missed = 1, .blob = -1 },
        { .id = 2, .missed = 1, .blob = -1 } },
    { { .id = 1, .missed = 1, .blob = 5 }, { .id = 2 } },
    { { .id = 3, .missed = 1, .blob = -1 }, { .id = 2 } },
    { { .id = 0, .missed = 1, .blob = -1 }, { .id = 2 } },
    { { .x = NAN, .id = 1, .missed = 1, .blob = -1 }, { .id = 2 } },
  };
  g_autoptr (GstPixelListResult) made = two_tracks ();
  PxlMap map = { { { 1, 0, 0 }, { 0, 1, 0 } } };

  for (gsize i = 0; i < G_N_ELEMENTS (impossible); i++) {
    g_autoptr (GBytes) written = NULL;

    memcpy ((gpointer) gst_pixel_list_result_get_tracks (made, NULL),
        impossible[i], sizeof impossible[i]);
    written = pxl_serialize (made, &map);
    g_assert_null (pxl_deserialize (g_bytes_get_data (written, NULL),
        g_bytes_get_size (written), pxl_serial_version (made), &map));
  }
}

/* The list's points are (1, 0) = 0 and (2, 0) = 100. */
static void
a_dark_list_stays_dark_as_bytes (void)
{
  g_autoptr (Rig) sender =
      rig_new ("pixellist backend=cpu compare=below threshold=128");
  g_autoptr (Rig) receiver = rig_new ("pixellistblobs");
  g_autoptr (GstPixelListResult) sent = NULL;
  g_autoptr (GstPixelListResult) opened = NULL;
  g_autoptr (GstPixelListResult) joined = NULL;
  g_autoptr (GBytes) bytes = NULL;
  GstBuffer *frame = gray8_frame (4, 1, 0);
  PxlMap map = { { { 1, 0, 0 }, { 0, 1, 0 } } };

  rig_set_gray8 (sender, 4, 1);
  rig_set_gray8 (receiver, 4, 1);
  sent = rig_result (
      sender, gray8_frame (4, 1, 3, 0, 0, 255, 2, 0, 100, 3, 0, 255));
  bytes = pxl_serialize (sent, &map);
  opened = pxl_deserialize (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 2, &map);
  gst_buffer_add_pixel_list_meta (frame, opened);
  joined = rig_result (receiver, frame);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs (joined, NULL)->sum, ==, 128 + 28);
}

static void
gstreamer_serialises_the_meta (void)
{
#if GST_CHECK_VERSION(1, 24, 0)
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=stars ! pixellistblobs ! " SCALE (32, 32));
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autoptr (GstBuffer) other = gst_buffer_new ();
  g_autoptr (GstSample) sample = NULL;
  GstPixelListMeta *meta;
  guint32 consumed;
  gdouble x, y;

  rig_set_gray8 (rig, 64, 64);
  sample = rig_process (rig, gray8_frame (64, 64, 1, 10, 20, 255));
  meta = gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample));
  g_assert_true (gst_meta_serialize_simple (&meta->meta, bytes));
  meta = (GstPixelListMeta *) gst_meta_deserialize (
      other, bytes->data, bytes->len, &consumed);
  check_stored_result (meta->result);
  gst_pixel_list_meta_map_point (meta, 10, 20, &x, &y);
  g_assert_true (x == 4.75 && y == 9.75);
#else
  g_test_skip ("Needs GStreamer 1.24");
#endif
}

#if GST_CHECK_VERSION(1, 24, 0)
static GstBuffer *
in_shared_memory (GstBuffer *plain)
{
  g_autoptr (GstAllocator) allocator = gst_fd_allocator_new ();
  g_autoptr (GstBuffer) from = plain;
  GstBuffer *buffer = gst_buffer_new ();
  gint fd = memfd_create ("frame", 0);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (from, &map, GST_MAP_READ));
  g_assert_cmpint (write (fd, map.data, map.size), ==, (gssize) map.size);
  gst_buffer_append_memory (
      buffer, gst_fd_allocator_alloc (allocator, fd, map.size, 0));
  gst_buffer_unmap (from, &map);
  return buffer;
}
#endif

static void
the_meta_crosses_unixfdsink (void)
{
#if GST_CHECK_VERSION(1, 24, 0)
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autoptr (Rig) sender =
      rig_new ("pixellist name=stars ! pixellistblobs ! tee name=t ! queue ! "
               "unixfdsink socket-path=%s/s sync=false async=false t. ! queue",
          folder);
  g_autoptr (Rig) receiver =
      rig_new ("unixfdsrc name=source socket-path=%s/s", folder);
  g_autoptr (GstSample) sample = NULL;

  rig_set_gray8 (sender, 64, 64);
  g_assert_true (rig_play (sender) && rig_play (receiver));
  /* Frames are dropped until the receiver has been accepted. */
  for (guint i = 0; !sample && i < 500; i++) {
    rig_expect (sender, in_shared_memory (gray8_frame (64, 64, 1, 10, 20, 255)),
        "10,20=255");
    sample = gst_app_sink_try_pull_sample (
        GST_APP_SINK (receiver->sink), 20 * GST_MSECOND);
  }
  check_stored_result (
      gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result);
  g_clear_pointer (&sample, gst_sample_unref);
  rig_stop (receiver);
  rig_stop (sender);
  rmdir (folder);
#else
  g_test_skip ("Needs GStreamer 1.24");
#endif
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_ONCE (the_meta_is_mapped_or_dropped_and_never_stale);
  ADD_ONCE (the_overlay_marks_the_mapped_place);
  ADD_ONCE (the_overlay_shows_on_dark_deep_frames_and_at_overflow);
  ADD_ONCE (a_crop_meta_added_later_moves_the_map);
  ADD_BOTH (several_elements_leave_several_metas);
  ADD_ONCE (blobs_become_regions_of_the_present_frame);
  ADD_ONCE (blobs_become_analytics_detections);
  ADD_ONCE (stored_bytes_open_and_damaged_ones_do_not);
  ADD_ONCE (a_dark_list_stays_dark_as_bytes);
  ADD_BOTH (a_blobs_size_is_stored_in_version_2);
  ADD_ONCE (tracks_are_stored_in_version_2);
  ADD_ONCE (early_sightings_are_stored_in_version_3);
  ADD_ONCE (measurements_are_stored_in_version_4);
  ADD_BOTH (lists_with_noise_blobs_and_tracks_open_as_they_were);
  ADD_ONCE (impossible_tracks_do_not_open);
  ADD_ONCE (gstreamer_serialises_the_meta);
  ADD_ONCE (the_meta_crosses_unixfdsink);
  return rig_run ();
}
