/* Fuzzes the serialised meta. Whatever is accepted must serialise to the same
 * bytes again, and be safe to give to each element that reads lists.
 *
 * No mutation would find the digest, nor tracks and blobs that name each other.
 * So the input is tried as it is, and also read as the plan of a sound list
 * with a few changes, which is then sealed. */
#include <gst/pixellist/result-private.h>
#include <gst/pixellist/serialize.h>
#include <math.h>
#include <string.h>

#define DIGEST_BYTES 16
#define SIDE 16

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static const gchar *const reader_lines[] = {
  "pixellistblobs roi-meta=true ! pixellisttrack min-hits=1",
  "pixellistblobs split=true weight=excess",
  "pixellistblobs split=true split-depth=1 connectivity=4 weight=value",
  "pixellistblobs max-elongation=2 min-fill=0.5 max-blobs=2",
  "pixellistblobs fit=crowded aperture=2 ! pixellisttrack min-hits=2",
  "pixellistline",
  "pixellistline axis=rows select=sum ! pixellisttrack min-hits=1 motion=none",
  "pixellisttrack min-hits=1",
  "pixellistenc",
  "pixellistenc format=csv columns=all",
  "pixellistenc format=csv columns=all rows=blobs",
  "pixellistenc format=csv rows=tracks",
#ifdef HAVE_OVERLAY
  "pixellistoverlay text=false",
#endif
};

/* The first pad of each. */
static GstPad *readers[G_N_ELEMENTS (reader_lines)];

/* What an element makes of a list must open as well. That shows its blobs to
 * lie in the frame, and all its numbers to be finite. */
static GstPadProbeReturn
check_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstPixelListMeta *meta = gst_buffer_get_pixel_list_meta (info->data);
  g_autoptr (GstPixelListResult) opened = NULL;
  g_autoptr (GBytes) bytes = NULL;
  PxlMap map = { { { 0 } } };

  if (meta) {
    bytes = pxl_serialize (meta->result, &map);
    opened = pxl_deserialize (g_bytes_get_data (bytes, NULL),
        g_bytes_get_size (bytes), pxl_serial_version (meta->result), &map);
    g_assert_nonnull (opened);
  }
  return GST_PAD_PROBE_DROP;
}

static void
start_segment (GstPad *pad)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (pad, gst_event_new_segment (&segment));
}

static GstPad *
open_reader (const gchar *line)
{
  g_autoptr (GError) error = NULL;
  GstElement *bin = gst_parse_bin_from_description (line, TRUE, &error);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, "GRAY8", "width", G_TYPE_INT, SIDE, "height", G_TYPE_INT,
      SIDE, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  GstPad *pad;

  g_assert_no_error (error);
  pad = bin->sinkpads->data;
  gst_pad_add_probe (
      bin->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, check_output, NULL, NULL);
  gst_element_set_state (bin, GST_STATE_PLAYING);
  gst_pad_send_event (pad, gst_event_new_stream_start ("fuzz"));
  g_assert_true (gst_pad_send_event (pad, gst_event_new_caps (caps)));
  return pad;
}

static const PxlListing *
read_listing (gpointer listing, PxlNeeds needed, GError **error)
{
  return listing;
}

/* No input opens as a list that has failed, or as one of 4 GiB. */
static void
check_unwritable_lists (void)
{
  static const PxlListMethods methods = { .read = read_listing,
    .free = g_free };

  for (guint is_huge = 0; is_huge < 2; is_huge++) {
    g_autoptr (PxlResult) result = pxl_result_new (g_strdup ("list"), 1, 1, 0,
        &methods, is_huge ? g_new0 (PxlListing, 1) : NULL);

    result->n_tracks = is_huge ? G_MAXUINT32 / sizeof (GstPixelListTrack) : 0;
    g_assert_null (pxl_serialize (pxl_wrap (result), &(PxlMap){ { { 0 } } }));
  }
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstPlugin) plugin = NULL;

  gst_init (NULL, NULL);
  plugin = gst_plugin_load_file (PLUGIN_FILE, &error);
  g_assert_no_error (error);
  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    readers[i] = open_reader (reader_lines[i]);
  check_unwritable_lists ();
  return 0;
}

/* The flush keeps one input from bearing on the next. The list comes twice, so
 * that tracks have something to continue. */
static void
give_to_reader (GstPixelListResult *result, const PxlMap *map, guint reader)
{
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  const gchar *line = reader_lines[reader];
  gboolean lacks_rows = (strstr (line, "rows=blobs") &&
                            !(flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)) ||
      (strstr (line, "rows=tracks") &&
          !(flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS));

  gst_pad_send_event (readers[reader], gst_event_new_flush_stop (TRUE));
  start_segment (readers[reader]);
  for (guint i = 0; i < 2; i++) {
    GstBuffer *frame = gst_buffer_new_wrapped (
        g_malloc0 ((gsize) SIDE * SIDE), (gsize) SIDE * SIDE);

    ((PxlMeta *) gst_buffer_add_pixel_list_meta (frame, result))->map = *map;
    g_assert_cmpint (gst_pad_chain (readers[reader], frame), ==,
        lacks_rows ? GST_FLOW_ERROR : GST_FLOW_OK);
  }
}

static void
check_indices (GstPixelListResult *result)
{
  guint n;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (result, &n);
  g_autoptr (GHashTable) pixels = g_hash_table_new (NULL, NULL);
  const GstPixelListTrack *tracks;

  for (guint i = 0; i < n; i++) {
    g_assert_true (points[i].x < gst_pixel_list_result_get_width (result) &&
        points[i].y < gst_pixel_list_result_get_height (result));
    /* It takes thousands of repeated points to do harm, so the readers would
     * not show that here. */
    g_assert_true (g_hash_table_add (
        pixels, GUINT_TO_POINTER ((guint) points[i].y << 16 | points[i].x)));
  }
  tracks = gst_pixel_list_result_get_tracks (result, &n);
  for (guint i = 0; i < n; i++)
    g_assert_true (tracks[i].blob == -1 ||
        gst_pixel_list_result_get_blobs (result, NULL)[tracks[i].blob].track ==
            tracks[i].id);
}

/* Returns whether they opened. */
static gboolean
try_bytes (const guint8 *data, gsize size, guint version, guint reader)
{
  PxlMap map;
  g_autoptr (GstPixelListResult) result =
      pxl_deserialize (data, size, version, &map);
  g_autoptr (GBytes) again = result ? pxl_serialize (result, &map) : NULL;
  guint own_version;

  if (!result)
    return FALSE;
  check_indices (result);
  /* A list is written in version 2 unless it needs a later one. */
  if ((own_version = pxl_serial_version (result)) != version) {
    g_assert_cmpuint (own_version, ==, 2);
    g_assert_true (try_bytes (g_bytes_get_data (again, NULL),
        g_bytes_get_size (again), own_version, reader));
    return TRUE;
  }
  g_assert_cmpmem (
      g_bytes_get_data (again, NULL), g_bytes_get_size (again), data, size);
  give_to_reader (result, &map, reader);
  return TRUE;
}

/* The input, as a row of choices. Past its end they are all 0. */
typedef struct
{
  const guint8 *next, *end;
} Plan;

static guint
choose (Plan *plan, guint n_choices)
{
  return plan->next < plan->end ? *plan->next++ % n_choices : 0;
}

/* Small, or at the edge of a field's range. */
static guint32
choose_word (Plan *plan)
{
  static const guint32 edges[] = { 0, 0, 65535, 65536, -65535, -65536,
    2 * 65535 * 256, 2 * 65535 * 256 + 1, -2 * 65535 * 256, G_MAXINT32,
    G_MAXUINT32, 0x80000000 };
  guint choice = choose (plan, G_N_ELEMENTS (edges) + 3);

  return choice < G_N_ELEMENTS (edges) ? edges[choice] : choose (plan, 256);
}

/* As docs/formats.md lays it out. Version 1 ends with the criterion's first
 * field. */
typedef struct
{
  PxlMap map;
  guint32 width, height, flags;
  gint32 threshold;
  guint32 total, stored, blobs_total, blobs_stored, source_bytes;
  PxlCriterion criterion;
  guint32 n_tracks;
  PxlEarlySightings early;
  guint32 spot_size;
} Head;

#define APPEND(bytes, item) \
  g_byte_array_append (bytes, (const guint8 *) &(item), sizeof (item))

static Head
plan_head (Plan *plan, guint version)
{
  Head head = { .source_bytes = 4 };
  guint parts = choose (plan, version == 1 ? 2 : 4);

  head.width = choose (plan, 32) == 1 ? 65535 : 1 + choose (plan, SIDE);
  head.height = choose (plan, 32) == 1 ? 65535 : 1 + choose (plan, SIDE);
  head.stored = choose (plan, MIN (head.width * head.height, 24) + 1);
  head.total = MIN (head.stored + choose (plan, 2), head.width * head.height);
  head.threshold = (gint32) (choose (plan, 4) ? 0 : choose_word (plan));
  if (parts > 0) {
    head.flags = GST_PIXEL_LIST_FLAG_HAS_BLOBS;
    head.blobs_total = head.blobs_stored =
        choose (plan, MIN (head.stored, 3) + 1);
  }
  if (parts > 1) {
    head.flags |= GST_PIXEL_LIST_FLAG_HAS_TRACKS;
    head.n_tracks = choose (plan, 4);
  }
  if (parts > 1 && version > 2) {
    head.early.n_sightings = choose (plan, 3);
    head.early.frame = choose_word (plan);
    head.early.n_open_frames = choose_word (plan);
  }
  if (version > 3) {
    guint measured = parts > 0 ? choose (plan, 5) : 0;

    if (measured > 0)
      head.flags |= GST_PIXEL_LIST_FLAG_HAS_MEASUREMENTS |
          (measured - 1) * GST_PIXEL_LIST_FLAG_HAS_FIT;
    if (measured == 0 || choose (plan, 2)) {
      head.flags |= choose (plan, 3) == 0
          ? GST_PIXEL_LIST_FLAG_OF_OBJECTS
          : GST_PIXEL_LIST_FLAG_OF_SPOTS | choose (plan, 2) << 31;
      head.spot_size = choose (plan, 2) ? 300 : choose_word (plan);
    }
  }
  if (version > 1) {
    head.criterion.compare = choose (plan, PXL_LIST_OUTSIDE + 1);
    head.criterion.values = choose (plan, PXL_VALUES_WITH_NOISE + 1);
    head.criterion.threshold_high =
        (gint32) (choose (plan, 2) ? 0 : choose_word (plan));
  }
  if (head.criterion.values == PXL_VALUES_WITH_NOISE)
    head.criterion.sigma = choose_word (plan);
  return head;
}

/* They lie close together, so that they join, and may come in any order. */
static void
plan_points (Plan *plan, const Head *head, GByteArray *bytes)
{
  guint n_pixels = head->width * head->height, pixel = 0;
  guint start = bytes->len, turn = choose (plan, 4);
  gint32 sign = head->criterion.compare == PXL_LIST_BELOW ? -1 : 1;

  for (guint i = 0; i < head->stored; i++) {
    guint step = choose (plan, 8);
    GstPixelListPoint point;

    pixel += step == 1 ? 1 : step == 2 ? MAX (head->width, 3) - 3 : 0;
    pixel = MIN (pixel, n_pixels - head->stored + i);
    point = (GstPixelListPoint){ (guint16) (pixel % head->width),
      (guint16) (pixel / head->width),
      sign * (step == 3 ? 65535 : 1 + (gint32) choose (plan, 256)) };
    APPEND (bytes, point);
    pixel++;
  }
  for (guint i = 1; turn == 1 && i < head->stored; i++) {
    GstPixelListPoint *points = (GstPixelListPoint *) (bytes->data + start);
    GstPixelListPoint *other = &points[choose (plan, i + 1)], own = points[i];

    points[i] = *other;
    *other = own;
  }
}

/* Now and then, one that no list has or that lies at a limit. */
static gdouble
choose_real (Plan *plan, gdouble usual)
{
  static const gdouble odd[] = { -0.0, -1, 65536, G_MAXDOUBLE, INFINITY, NAN };

  return choose (plan, 32) == 1 ? odd[choose (plan, G_N_ELEMENTS (odd))]
                                : usual;
}

/* The first tracks have a blob each, and any others are missed. */
static GByteArray *
plan_list (Plan *plan, guint version)
{
  Head head = plan_head (plan, version);
  gboolean has_noise = head.criterion.values == PXL_VALUES_WITH_NOISE;
  GByteArray *bytes = g_byte_array_new ();

  for (guint i = 0; i < 6; i++)
    head.map.m[i / 3][i % 3] = choose_real (plan, i % 4 == 0);
  g_byte_array_append (bytes, (const guint8 *) &head,
      version == 1 ? offsetof (Head, criterion.threshold_high) : sizeof head);
  plan_points (plan, &head, bytes);
  for (guint i = 0; i < head.blobs_stored; i++) {
    GstPixelListBlob blob = {
      .box_width = 1, .box_height = 1, .track = i < head.n_tracks ? i + 1 : 0
    };

    blob.x = choose_real (plan, choose (plan, head.width));
    blob.y = choose_real (plan, choose (plan, head.height));
    blob.angle = choose_real (plan, 0);
    blob.elongation = choose_real (plan, 1);
    blob.size = choose_real (plan, version > 1);
    blob.snr = choose_real (plan, has_noise);
    APPEND (bytes, blob);
  }
  for (guint i = 0; has_noise && i < head.stored; i++) {
    guint32 noise = 1 + choose (plan, 4);

    APPEND (bytes, noise);
  }
  for (guint i = 0; i < head.n_tracks; i++) {
    GstPixelListTrack track = { .id = i + 1,
      .missed = i >= head.blobs_stored,
      .blob = i < head.blobs_stored ? (gint32) i : -1 };

    track.x = choose_real (plan, 1);
    track.y = choose_real (plan, 1);
    track.vx = choose_real (plan, 0);
    track.vy = choose_real (plan, 0);
    APPEND (bytes, track);
  }
  for (guint i = 0; i < head.early.n_sightings; i++) {
    GstPixelListSighting sighting = { .track.id = 1,
      .blob.track = 1,
      .frame = head.early.frame - choose (plan, 2) };

    sighting.track.x = choose_real (plan, 1);
    sighting.blob.size = choose_real (plan, 1);
    APPEND (bytes, sighting);
  }
  for (gsize i = 0; head.flags & GST_PIXEL_LIST_FLAG_HAS_MEASUREMENTS &&
       i < (head.blobs_stored + head.early.n_sightings) *
               (sizeof (PxlMeasurement) / 8);
       i++) {
    gdouble number = choose_real (plan, 1);

    APPEND (bytes, number);
  }
  return g_byte_array_append (bytes, (const guint8 *) "list", 4);
}

/* Sets a word, or copies an earlier point over a later one. */
static void
change_list (Plan *plan, GByteArray *bytes)
{
  guint32 *words = (guint32 *) bytes->data;
  guint place = choose (plan, 256) % (bytes->len / 4), kind = choose (plan, 4);

  if (kind == 1 && place >= 8)
    words[place] = words[place - 2 - 2 * choose (plan, 4)];
  else
    words[place] = choose_word (plan) << (kind == 2 ? 16 : 0);
}

static void
seal (GByteArray *bytes)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  guint8 digest[DIGEST_BYTES];
  gsize digest_bytes = sizeof digest;

  g_checksum_update (checksum, bytes->data, bytes->len);
  g_checksum_get_digest (checksum, digest, &digest_bytes);
  APPEND (bytes, digest);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  /* The changes have bytes of their own, so that a mutation of either part
   * leaves the other as it was. */
  Plan changes = { data, data + MIN (size, 24) },
       plan = { changes.end, data + size };
  guint reader = choose (&changes, G_N_ELEMENTS (readers));
  guint version = 1 + (choose (&plan, 7) + 1) % 4;
  g_autoptr (GByteArray) bytes = plan_list (&plan, version);
  g_autofree guint8 *exact = NULL;

  for (guint n = choose (&changes, 5); n > 0; n--)
    change_list (&changes, bytes);
  seal (bytes);
  /* The array has room to spare, which would hide a read past its end. */
  exact = g_memdup2 (bytes->data, bytes->len);
  if (try_bytes (exact, bytes->len, version, reader)) {
    exact[(choose (&changes, 256) * bytes->len) / 256] ^= 1;
    g_assert_false (try_bytes (exact, bytes->len, version, reader));
  }
  try_bytes (data, size, size % 6, reader);
  return 0;
}
