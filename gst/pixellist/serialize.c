#include "serialize.h"

#include <math.h>
#include <string.h>

#include "result-private.h"

#define DIGEST_BYTES 16
#define MAX_SIDE 65535
#define STORED_FLAGS                                                   \
  (GST_PIXEL_LIST_FLAG_COUNT_ONLY | GST_PIXEL_LIST_FLAG_NO_REFERENCE | \
      GST_PIXEL_LIST_FLAG_HAS_BLOBS | GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW)

/* Stored as it lies in memory: the build allows little-endian hosts only. */
typedef struct
{
  PxlMap map;
  guint32 width, height, flags;
  gint32 threshold;
  guint32 total, stored, blobs_total, blobs_stored, source_bytes;
  /* Always 0, which is compare=above, in version 1. */
  guint32 compare;

  /* Version 1 ends here. */
  gint32 threshold_high;
  /* Room for later fields, each of which will mean "none" by 0. */
  guint32 zero[7];
} Head;

G_STATIC_ASSERT (offsetof (Head, threshold_high) == 88 && sizeof (Head) == 120);
G_STATIC_ASSERT (sizeof (GstPixelListPoint) == 8);
G_STATIC_ASSERT (sizeof (GstPixelListBlob) == 80);
G_STATIC_ASSERT (offsetof (GstPixelListBlob, size) == 64);

/* The digest guards against damage and not against forgery, so the fields are
 * checked as well. */
static void
make_digest (const guint8 *data, gsize size, guint8 digest[DIGEST_BYTES])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  gsize digest_bytes = DIGEST_BYTES;

  g_checksum_update (checksum, data, (gssize) size);
  g_checksum_get_digest (checksum, digest, &digest_bytes);
}

static gsize
head_bytes (guint version)
{
  return version == 1 ? offsetof (Head, threshold_high) : sizeof (Head);
}

static guint64
all_bytes (const Head *head, guint version)
{
  return head_bytes (version) +
      (guint64) head->stored * sizeof (GstPixelListPoint) +
      (guint64) head->blobs_stored * sizeof (GstPixelListBlob) +
      head->source_bytes + DIGEST_BYTES;
}

guint8
pxl_serial_version (GstPixelListResult *result)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  for (guint i = 0; i < n; i++)
    if (!isnan (blobs[i].size))
      return 2;
  return result->compare == PXL_LIST_ABOVE ? 1 : 2;
}

static guint8 *
put_bytes (guint8 *to, gconstpointer from, gsize size)
{
  return size > 0 ? (guint8 *) memcpy (to, from, size) + size : to;
}

GBytes *
pxl_serialize (GstPixelListResult *result, const PxlMap *map)
{
  const PxlListing *listing = pxl_result_wait_for (result, PXL_NEED_ALL, NULL);
  guint version = pxl_serial_version (result);
  guint8 *data, *end;
  Head head;

  if (!listing)
    return NULL;
  head = (Head){ *map, result->width, result->height,
    gst_pixel_list_result_get_flags (result) & STORED_FLAGS, listing->threshold,
    listing->total, listing->stored, result->blobs.total, result->blobs.stored,
    (guint32) strlen (result->source), result->compare, result->threshold_high,
    { 0 } };
  if (!(data = g_try_malloc (all_bytes (&head, version))))
    return NULL;
  end = put_bytes (data, &head, head_bytes (version));
  end = put_bytes (end, listing->points, head.stored * sizeof *listing->points);
  for (guint i = 0; i < head.blobs_stored; i++) {
    GstPixelListBlob blob = result->blobs.data[i];

    if (version == 1)
      blob.size = 0;
    end = put_bytes (end, &blob, sizeof blob);
  }
  end = put_bytes (end, result->source, head.source_bytes);
  make_digest (data, (gsize) (end - data), end);
  return g_bytes_new_take (data, all_bytes (&head, version));
}

static const PxlListing *
read_listing (gpointer listing, gboolean with_points, GError **error)
{
  return listing;
}

static void
free_listing (gpointer listing)
{
  g_free ((gpointer) ((PxlListing *) listing)->points);
  g_free (listing);
}

static gboolean
head_is_possible (const Head *head, guint version, gsize size)
{
  for (gsize i = 0; i < G_N_ELEMENTS (head->zero); i++)
    if (head->zero[i] != 0)
      return FALSE;
  for (guint i = 0; i < 6; i++)
    if (!isfinite (head->map.m[i / 3][i % 3]))
      return FALSE;
  return size == all_bytes (head, version) && head->width >= 1 &&
      head->width <= MAX_SIDE && head->height >= 1 &&
      head->height <= MAX_SIDE && !(head->flags & ~STORED_FLAGS) &&
      head->compare <= (version == 1 ? PXL_LIST_ABOVE : PXL_LIST_OUTSIDE) &&
      head->total <= head->width * head->height &&
      head->stored <= head->total && head->blobs_stored <= head->blobs_total &&
      head->blobs_total <=
      (head->flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS ? head->stored : 0);
}

/* Readers index frames with points and boxes, so none may lie outside the
 * frame. */
static gboolean
contents_are_possible (GstPixelListResult *result)
{
  const PxlListing *listing = result->list;

  for (guint i = 0; i < listing->stored; i++) {
    GstPixelListPoint point = listing->points[i];

    if (point.x >= result->width || point.y >= result->height ||
        point.value < -65535 || point.value > 65535)
      return FALSE;
  }
  for (guint i = 0; i < result->blobs.stored; i++) {
    const GstPixelListBlob *blob = &result->blobs.data[i];

    if ((guint) blob->box_x + blob->box_width > result->width ||
        (guint) blob->box_y + blob->box_height > result->height ||
        !(blob->x >= 0 && blob->x < result->width) ||
        !(blob->y >= 0 && blob->y < result->height) ||
        !isfinite (blob->angle) || !isfinite (blob->elongation) ||
        isinf (blob->size) || blob->size < 0)
      return FALSE;
  }
  return TRUE;
}

/* Version 1 has zeros where the size is now. FALSE if it has anything else. */
static gboolean
mark_sizes_unknown (PxlBlobListing *blobs)
{
  for (guint i = 0; i < blobs->stored; i++) {
    if (blobs->data[i].size != 0 || signbit (blobs->data[i].size))
      return FALSE;
    blobs->data[i].size = NAN;
  }
  return TRUE;
}

GstPixelListResult *
pxl_deserialize (const guint8 *data, gsize size, guint version, PxlMap *map)
{
  static const PxlListMethods methods = { .read = read_listing,
    .free = free_listing };
  g_autoptr (GstPixelListResult) result = NULL;
  const guint8 *points, *blobs, *source;
  guint8 digest[DIGEST_BYTES];
  PxlListing *listing;
  Head head = { 0 };

  if (version < 1 || version > 2 || size < head_bytes (version))
    return NULL;
  memcpy (&head, data, head_bytes (version));
  if (!head_is_possible (&head, version, size))
    return NULL;
  points = data + head_bytes (version);
  blobs = points + head.stored * sizeof (GstPixelListPoint);
  source = blobs + head.blobs_stored * sizeof (GstPixelListBlob);
  make_digest (data, size - DIGEST_BYTES, digest);
  if (memcmp (digest, source + head.source_bytes, DIGEST_BYTES) != 0 ||
      !g_utf8_validate_len ((const gchar *) source, head.source_bytes, NULL))
    return NULL;

  listing = g_new (PxlListing, 1);
  *listing = (PxlListing){ head.total, head.stored, head.threshold,
    g_memdup2 (points, (gsize) (blobs - points)) };
  result =
      pxl_result_new (g_strndup ((const gchar *) source, head.source_bytes),
          head.width, head.height,
          head.flags & ~GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW, &methods, listing);
  result->compare = head.compare;
  result->threshold_high = head.threshold_high;
  result->blobs = (PxlBlobListing){ head.blobs_total, head.blobs_stored,
    (head.flags & GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW) != 0,
    g_memdup2 (blobs, (gsize) (source - blobs)) };
  if (version == 1 && !mark_sizes_unknown (&result->blobs))
    return NULL;
  *map = head.map;
  return contents_are_possible (result) ? g_steal_pointer (&result) : NULL;
}
