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
  guint32 total, stored, blobs_total, blobs_stored, source_bytes, zero;
} Head;

G_STATIC_ASSERT (sizeof (Head) == 88);
G_STATIC_ASSERT (sizeof (GstPixelListPoint) == 8);
G_STATIC_ASSERT (sizeof (GstPixelListBlob) == 80);

/* Against damage, not against forgery: the fields are checked as well. */
static void
make_digest (const guint8 *data, gsize size, guint8 digest[DIGEST_BYTES])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  gsize digest_bytes = DIGEST_BYTES;

  g_checksum_update (checksum, data, (gssize) size);
  g_checksum_get_digest (checksum, digest, &digest_bytes);
}

GBytes *
pxl_serialize (GstPixelListResult *result, const PxlMap *map)
{
  const PxlListing *listing = result->methods->read (result->list, NULL);
  guint8 digest[DIGEST_BYTES];
  GString *bytes;
  Head head;

  if (!listing)
    return NULL;
  head = (Head){ *map, result->width, result->height, result->flags,
    listing->threshold, listing->total, listing->stored, result->blobs_total,
    result->blobs_stored, (guint32) strlen (result->source), 0 };
  bytes = g_string_new_len ((const gchar *) &head, sizeof head);
  g_string_append_len (bytes, (const gchar *) listing->points,
      (gssize) (head.stored * sizeof *listing->points));
  g_string_append_len (bytes, (const gchar *) result->blobs,
      (gssize) (head.blobs_stored * sizeof *result->blobs));
  g_string_append (bytes, result->source);
  make_digest ((const guint8 *) bytes->str, bytes->len, digest);
  g_string_append_len (bytes, (const gchar *) digest, sizeof digest);
  return g_string_free_to_bytes (bytes);
}

static const PxlListing *
read_listing (gpointer listing, GError **error)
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
head_is_possible (const Head *head, gsize size)
{
  for (guint i = 0; i < 6; i++)
    if (!isfinite (head->map.m[i / 3][i % 3]))
      return FALSE;
  return size ==
      sizeof *head + (guint64) head->stored * sizeof (GstPixelListPoint) +
          (guint64) head->blobs_stored * sizeof (GstPixelListBlob) +
          head->source_bytes + DIGEST_BYTES &&
      head->width >= 1 && head->width <= MAX_SIDE && head->height >= 1 &&
      head->height <= MAX_SIDE && !(head->flags & ~STORED_FLAGS) &&
      head->zero == 0 && head->total <= head->width * head->height &&
      head->stored <= head->total && head->blobs_stored <= head->blobs_total &&
      head->blobs_total <=
      (head->flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS ? head->stored : 0);
}

/* Readers index frames with these, so nothing may lie outside. */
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
  for (guint i = 0; i < result->blobs_stored; i++) {
    const GstPixelListBlob *blob = &result->blobs[i];

    if ((guint) blob->box_x + blob->box_width > result->width ||
        (guint) blob->box_y + blob->box_height > result->height ||
        !(blob->x >= 0 && blob->x < result->width) ||
        !(blob->y >= 0 && blob->y < result->height) ||
        !isfinite (blob->angle) || !isfinite (blob->elongation))
      return FALSE;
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
  Head head;

  if (version != PXL_SERIAL_VERSION || size < sizeof head)
    return NULL;
  memcpy (&head, data, sizeof head);
  if (!head_is_possible (&head, size))
    return NULL;
  points = data + sizeof head;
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
          head.width, head.height, head.flags, &methods, listing);
  result->blobs = g_memdup2 (blobs, (gsize) (source - blobs));
  result->blobs_total = head.blobs_total;
  result->blobs_stored = head.blobs_stored;
  *map = head.map;
  return contents_are_possible (result) ? g_steal_pointer (&result) : NULL;
}
