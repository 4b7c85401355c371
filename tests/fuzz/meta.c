/* Fuzzes the serialised meta. Whatever is accepted must be safe to use, and
 * must serialise to the same bytes again. */
#include <gst/pixellist/serialize.h>
#include <string.h>

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static void
try_bytes (const guint8 *data, gsize size, guint version)
{
  PxlMap map;
  g_autoptr (GstPixelListResult) result =
      pxl_deserialize (data, size, version, &map);
  g_autoptr (GBytes) again = result ? pxl_serialize (result, &map) : NULL;
  const GstPixelListPoint *points;
  const GstPixelListTrack *tracks;
  guint n;

  if (!result)
    return;
  points = gst_pixel_list_result_get_points (result, &n);
  for (guint i = 0; i < n; i++)
    g_assert_true (points[i].x < gst_pixel_list_result_get_width (result) &&
        points[i].y < gst_pixel_list_result_get_height (result));
  tracks = gst_pixel_list_result_get_tracks (result, &n);
  for (guint i = 0; i < n; i++)
    g_assert_true (tracks[i].blob == -1 ||
        gst_pixel_list_result_get_blobs (result, NULL)[tracks[i].blob].track ==
            tracks[i].id);
  /* A list that an older version can hold is written in that one. */
  if (pxl_serial_version (result) == version)
    g_assert_cmpmem (
        g_bytes_get_data (again, NULL), g_bytes_get_size (again), data, size);
}

/* Seals @size bytes of @sealed, which has room for the digest, and tries
 * them. */
static void
seal_and_try (guint8 *sealed, gsize size, guint version)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  gsize digest_bytes = 16;

  g_checksum_update (checksum, sealed, (gssize) size);
  g_checksum_get_digest (checksum, sealed + size, &digest_bytes);
  try_bytes (sealed, size + 16, version);
}

/* Tracks and blobs must name each other, which random bytes never do. So @data
 * is also read as changes to a sound list, each a place and a new byte. */
static void
try_changes_to_tracks (const guint8 *data, gsize size)
{
  struct
  {
    PxlMap map;
    guint32 fields[18];
    GstPixelListPoint point;
    GstPixelListBlob blob;
    GstPixelListTrack tracks[2];
    guint8 digest[16];
  } list = { .fields = { 4, 4,
                 GST_PIXEL_LIST_FLAG_HAS_BLOBS | GST_PIXEL_LIST_FLAG_HAS_TRACKS,
                 0, 1, 1, 1, 1, [13] = 2 },
    .blob.track = 1,
    .tracks = { { .id = 1 }, { .id = 2, .missed = 1, .blob = -1 } } };
  gsize list_bytes = sizeof list - sizeof list.digest;

  for (gsize i = 0; i + 2 < MIN (size, 9); i += 3)
    ((guint8 *) &list)[(data[i] << 8 | data[i + 1]) % list_bytes] = data[i + 2];
  seal_and_try ((guint8 *) &list, list_bytes, 2);
}

/* Also with a sound head and the right digest, which no mutation would find. */
int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autofree guint8 *sealed = g_malloc (size + 16);
  guint version = size > 0 && data[0] & 2 ? 2 : 1;
  gsize head_bytes = version == 1 ? 88 : 120;

  gst_init (NULL, NULL);
  try_bytes (data, size, version);
  memcpy (sealed, data, size);
  if (size >= head_bytes && data[0] & 1) {
    guint32 *fields = (guint32 *) (sealed + 48),
            rest = (guint32) (size - head_bytes), point_bytes = 8,
            flags = fields[2];

    fields[0] %= 70000;
    fields[1] %= 70000;
    fields[2] = flags % 32;
    if (version == 2) {
      fields[2] |= flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS;
      fields[13] %= flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS ? rest / 64 + 1 : 1;
      rest -= 64 * fields[13];
    }
    fields[7] %= rest / 80 + 1;
    if (version == 2) {
      fields[11] %= 5;
      memset (&fields[14], 0, 4 * sizeof *fields);
      /* Each point has a noise too. */
      point_bytes += fields[11] == 3 ? 4 : 0;
    }
    fields[5] %= (rest - 80 * fields[7]) / point_bytes + 1;
    fields[4] = fields[5] + fields[4] % 3;
    fields[6] = fields[7] + fields[6] % 2;
    fields[8] = rest - 80 * fields[7] - point_bytes * fields[5];
    fields[9] = version == 1 ? 0 : fields[9] % 5;
  }
  seal_and_try (sealed, size, version);
  try_changes_to_tracks (data, size);
  return 0;
}
