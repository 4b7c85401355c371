#include "serialize.h"

#include <math.h>
#include <string.h>

#include "core/settings.h"
#include "core/sort.h"
#include "result-private.h"

#define DIGEST_BYTES 16
#define MAX_SIDE 65535
#define MAX_POINTS (1 << 28)
#define MAX_BLOBS (1 << 24)
/* GStreamer counts a serialised meta's bytes, with its own head, in 32 bits. */
#define MAX_BYTES (G_MAXUINT32 - 1023)
#define MAX_CODE_VALUE 65535
/* A signed difference of two frames, less its background. */
#define MAX_Q8_VALUE (2 * MAX_CODE_VALUE * PXL_LIST_Q8_SCALE)
#define STORED_FLAGS                                                        \
  (PXL_RESULT_COUNT_ONLY | PXL_RESULT_NO_REFERENCE | PXL_RESULT_HAS_BLOBS | \
      PXL_RESULT_BLOBS_OVERFLOW | PXL_RESULT_HAS_TRACKS)

/* This one stands for PxlSpotShape's field. */
#define SPOTS_ARE_ALIKE (1u << 31)
#define FLAGS_THAT_NEED_VERSION_4 \
  (PXL_FLAGS_THAT_ADD_COLUMNS | PXL_RESULT_OF_OBJECTS)
#define VERSION_4_FLAGS (FLAGS_THAT_NEED_VERSION_4 | SPOTS_ARE_ALIKE)

/* Stored as it lies in memory: the build allows little-endian hosts only. */
typedef struct
{
  PxlMap map;
  guint32 width, height, flags;
  gint32 threshold;
  guint32 total, stored, blobs_total, blobs_stored, source_bytes;
  /* Version 1 ends after its first field, which is always compare=above. */
  PxlCriterion criterion;
  guint32 n_tracks;
  /* All zero before version 3. */
  PxlEarlySightings early;
  /* Of the spots or of the smallest object, in hundredths of a pixel. It is 0
   * before version 4. */
  guint32 size;
} Head;

#define VERSION_1_HEAD_BYTES offsetof (Head, criterion.threshold_high)

G_STATIC_ASSERT (VERSION_1_HEAD_BYTES == 88 && sizeof (Head) == 120);
G_STATIC_ASSERT (sizeof (PxlPoint) == 8);
G_STATIC_ASSERT (sizeof (PxlBlob) == 80);
G_STATIC_ASSERT (offsetof (PxlBlob, size) == 64);
G_STATIC_ASSERT (offsetof (PxlBlob, track) == 60);
G_STATIC_ASSERT (sizeof (PxlTrack) == 64);
G_STATIC_ASSERT (sizeof (PxlSighting) == 152);
G_STATIC_ASSERT (sizeof (PxlMeasurement) == 72);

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
  return version == 1 ? VERSION_1_HEAD_BYTES : sizeof (Head);
}

static guint64
noise_bytes (const Head *head)
{
  return head->criterion.values == PXL_VALUES_WITH_NOISE
      ? (guint64) head->stored * sizeof (guint32)
      : 0;
}

/* Of so many blobs or sightings. */
static guint64
measurement_bytes (const Head *head, guint64 n)
{
  return head->flags & PXL_RESULT_HAS_MEASUREMENTS ? n * sizeof (PxlMeasurement)
                                                   : 0;
}

static guint64
all_bytes (const Head *head, guint version)
{
  return head_bytes (version) + (guint64) head->stored * sizeof (PxlPoint) +
      (guint64) head->blobs_stored * sizeof (PxlBlob) + noise_bytes (head) +
      (guint64) head->n_tracks * sizeof (PxlTrack) +
      (guint64) head->early.n_sightings * sizeof (PxlSighting) +
      measurement_bytes (
          head, (guint64) head->blobs_stored + head->early.n_sightings) +
      head->source_bytes + DIGEST_BYTES;
}

static gboolean
needs_version_3 (const PxlEarlySightings *early)
{
  return early->n_sightings > 0 || early->frame > 0 || early->n_open_frames > 0;
}

guint8
pxl_serial_version (GstPixelListResult *wrapped)
{
  if (pxl_unwrap (wrapped)->flags & FLAGS_THAT_NEED_VERSION_4)
    return 4;
  return needs_version_3 (&pxl_unwrap (wrapped)->early) ? 3 : 2;
}

static guint8 *
put_bytes (guint8 *to, gconstpointer from, gsize size)
{
  return size > 0 ? (guint8 *) memcpy (to, from, size) + size : to;
}

GBytes *
pxl_serialize (GstPixelListResult *wrapped, const PxlMap *map)
{
  PxlResult *result = pxl_unwrap (wrapped);
  const PxlListing *listing = pxl_result_wait_for (result, PXL_NEED_ALL, NULL);
  guint version = pxl_serial_version (wrapped);
  guint8 *data, *end;
  Head head;

  if (!listing)
    return NULL;
  head = (Head){ *map, result->width, result->height,
    (pxl_result_get_flags (result) & (STORED_FLAGS | VERSION_4_FLAGS)) |
        (result->spots.are_alike ? SPOTS_ARE_ALIKE : 0),
    listing->threshold, listing->total, listing->stored, result->blobs.total,
    result->blobs.stored, (guint32) strlen (result->source), result->criterion,
    result->n_tracks, result->early,
    (guint32) lround (100 * MAX (result->spots.size, result->object_size)) };
  if (all_bytes (&head, version) > MAX_BYTES ||
      !(data = g_try_malloc (all_bytes (&head, version))))
    return NULL;
  end = put_bytes (data, &head, sizeof head);
  end = put_bytes (end, listing->points, head.stored * sizeof *listing->points);
  for (guint i = 0; i < head.blobs_stored; i++) {
    PxlBlob blob = result->blobs.data[i];

    if (head.criterion.values != PXL_VALUES_WITH_NOISE)
      blob.snr = 0;
    end = put_bytes (end, &blob, sizeof blob);
  }
  end = put_bytes (end, listing->noise, (gsize) noise_bytes (&head));
  end = put_bytes (end, result->tracks, head.n_tracks * sizeof *result->tracks);
  end = put_bytes (end, result->sightings,
      head.early.n_sightings * sizeof *result->sightings);
  end = put_bytes (end, result->blobs.measurements,
      (gsize) measurement_bytes (&head, head.blobs_stored));
  end = put_bytes (end, result->early_measurements,
      (gsize) measurement_bytes (&head, head.early.n_sightings));
  end = put_bytes (end, result->source, head.source_bytes);
  make_digest (data, (gsize) (end - data), end);
  return g_bytes_new_take (data, all_bytes (&head, version));
}

/* A list is written in version 4 just if it is of spots or objects, or has
 * measurements. */
static gboolean
flags_are_possible (const Head *head, guint version)
{
  guint32 flags = head->flags;

  if (flags & ~(STORED_FLAGS | VERSION_4_FLAGS) ||
      (version == 4) != ((flags & FLAGS_THAT_NEED_VERSION_4) != 0))
    return FALSE;
  if (flags & PXL_RESULT_OF_SPOTS ? head->size > 100 * PXL_MAX_SPOT_SIZE ||
              flags & PXL_RESULT_OF_OBJECTS
                                  : head->size >
                  (flags & PXL_RESULT_OF_OBJECTS ? 100 * PXL_MAX_OBJECT_SIZE
                                                 : 0) ||
              flags & SPOTS_ARE_ALIKE)
    return FALSE;
  return !(flags & PXL_FLAGS_OF_MEASURING) ||
      (flags & PXL_RESULT_HAS_MEASUREMENTS && flags & PXL_RESULT_HAS_BLOBS);
}

static gboolean
head_is_possible (const Head *head, guint version, gsize size)
{
  if (!flags_are_possible (head, version) ||
      (version < 3 && needs_version_3 (&head->early)))
    return FALSE;
  for (guint i = 0; i < 6; i++)
    if (!isfinite (head->map.m[i / 3][i % 3]))
      return FALSE;
  if (head->flags & PXL_RESULT_HAS_TRACKS
          ? version == 1 || !(head->flags & PXL_RESULT_HAS_BLOBS)
          : head->n_tracks > 0 || needs_version_3 (&head->early))
    return FALSE;
  return head->stored <= MAX_POINTS && head->blobs_stored <= MAX_BLOBS &&
      size == all_bytes (head, version) && head->width >= 1 &&
      head->width <= MAX_SIDE && head->height >= 1 &&
      head->height <= MAX_SIDE &&
      head->criterion.compare <=
      (version == 1 ? PXL_LIST_ABOVE : PXL_LIST_OUTSIDE) &&
      head->criterion.values <= PXL_VALUES_WITH_NOISE &&
      head->total <= head->width * head->height &&
      head->stored <= head->total && head->blobs_stored <= head->blobs_total &&
      head->blobs_total <= (!(head->flags & PXL_RESULT_HAS_BLOBS) ? 0
                                   : version == 4                 ? G_MAXUINT32
                                                  : head->stored);
}

static inline guint32
position_of (PxlPoint point)
{
  return (guint32) point.y << 16 | point.x;
}

/* The labeller's memory and time are bounded only where no pixel is listed
 * twice. Also FALSE without the memory to find that out. */
static gboolean
points_are_distinct (const PxlPoint *points, guint n)
{
  g_autofree PxlRank *ranks = NULL;
  const PxlRank *sorted;
  guint n_rising = 1;

  while (n_rising < n &&
      position_of (points[n_rising]) > position_of (points[n_rising - 1]))
    n_rising++;
  if (n_rising >= n)
    return TRUE;
  if (!(ranks = g_try_new (PxlRank, 2 * (gsize) n)))
    return FALSE;
  for (guint i = 0; i < n; i++)
    ranks[i] = (PxlRank){ .first = position_of (points[i]) };
  sorted = pxl_ranks_sort_by_first (ranks, n);
  for (guint i = 1; i < n; i++)
    if (sorted[i].first == sorted[i - 1].first)
      return FALSE;
  return TRUE;
}

/* A fit may lie in the outer half of a pixel on the edge. */
static gboolean
blob_is_possible (const PxlResult *result, const PxlBlob *blob)
{
  return (guint) blob->box_x + blob->box_width <= result->width &&
      (guint) blob->box_y + blob->box_height <= result->height &&
      blob->x >= -0.5 && blob->x < result->width && blob->y >= -0.5 &&
      blob->y < result->height && isfinite (blob->angle) &&
      isfinite (blob->elongation) && !isinf (blob->size) && !(blob->size < 0) &&
      !isinf (blob->snr) && !(blob->snr < 0);
}

/* Readers index frames with points and boxes, so none may lie outside the
 * frame. */
static gboolean
contents_are_possible (PxlResult *result)
{
  const PxlListing *listing = result->list;
  gint32 largest = result->criterion.values == PXL_VALUES_CODE ? MAX_CODE_VALUE
                                                               : MAX_Q8_VALUE;

  for (guint i = 0; i < listing->stored; i++) {
    PxlPoint point = listing->points[i];

    if (point.x >= result->width || point.y >= result->height ||
        point.value < -largest || point.value > largest ||
        (listing->noise && listing->noise[i] == 0))
      return FALSE;
  }
  for (guint i = 0; i < result->blobs.stored; i++)
    if (!blob_is_possible (result, &result->blobs.data[i]))
      return FALSE;
  return points_are_distinct (listing->points, listing->stored);
}

static gboolean
track_is_possible (const PxlTrack *track)
{
  static const guint32 zeros[G_N_ELEMENTS (track->zeros)];

  return track->id > 0 && isfinite (track->x) && isfinite (track->y) &&
      isfinite (track->vx) && isfinite (track->vy) &&
      memcmp (track->zeros, zeros, sizeof zeros) == 0;
}

static gboolean
sightings_are_possible (const PxlResult *result)
{
  for (guint i = 0; i < result->early.n_sightings; i++) {
    const PxlSighting *sighting = &result->sightings[i];

    if (!track_is_possible (&sighting->track) ||
        !blob_is_possible (result, &sighting->blob) ||
        sighting->track.missed > 0 || sighting->track.blob < 0 ||
        sighting->blob.track != sighting->track.id || sighting->zero != 0)
      return FALSE;
  }
  return TRUE;
}

/* Readers index the blobs with a track, and look tracks up by their order. So
 * the ids must rise, and tracks and blobs must name each other. */
static gboolean
tracks_are_possible (PxlResult *result)
{
  guint n_seen = 0, n_tracked_blobs = 0;

  for (guint i = 0; i < result->n_tracks; i++) {
    const PxlTrack *track = &result->tracks[i];

    if (!track_is_possible (track) || (i > 0 && track->id <= track[-1].id))
      return FALSE;
    if (track->missed > 0 ? track->blob != -1
                          : (guint) track->blob >= result->blobs.stored ||
                result->blobs.data[track->blob].track != track->id)
      return FALSE;
    n_seen += track->missed == 0;
  }
  for (guint i = 0; i < result->blobs.stored; i++)
    n_tracked_blobs += result->blobs.data[i].track != 0;
  return n_seen == n_tracked_blobs;
}

/* A field that a blob does not have is stored as zeros, and reads as NaN. FALSE
 * if it was stored as anything else. */
static gboolean
mark_unknown (gdouble *field)
{
  gboolean was_zero = *field == 0 && !signbit (*field);

  *field = NAN;
  return was_zero;
}

static gboolean
mark_unknown_fields (PxlResult *result, guint version)
{
  for (guint i = 0; i < result->blobs.stored; i++) {
    PxlBlob *blob = &result->blobs.data[i];

    if ((version == 1 && !mark_unknown (&blob->size)) ||
        (result->criterion.values != PXL_VALUES_WITH_NOISE &&
            !mark_unknown (&blob->snr)))
      return FALSE;
  }
  return TRUE;
}

GstPixelListResult *
pxl_deserialize (const guint8 *data, gsize size, guint version, PxlMap *map)
{
  g_autoptr (PxlResult) result = NULL;
  const guint8 *points, *blobs, *noise, *tracks, *sightings, *measurements,
      *early_measurements, *source;
  guint8 digest[DIGEST_BYTES];
  PxlListing listing;
  Head head = { 0 };

  if (version < 1 || version > 4 || size < head_bytes (version))
    return NULL;
  memcpy (&head, data, head_bytes (version));
  if (!head_is_possible (&head, version, size))
    return NULL;
  points = data + head_bytes (version);
  blobs = points + head.stored * sizeof (PxlPoint);
  noise = blobs + head.blobs_stored * sizeof (PxlBlob);
  tracks = noise + noise_bytes (&head);
  sightings = tracks + head.n_tracks * sizeof (PxlTrack);
  measurements = sightings + head.early.n_sightings * sizeof (PxlSighting);
  early_measurements =
      measurements + measurement_bytes (&head, head.blobs_stored);
  source =
      early_measurements + measurement_bytes (&head, head.early.n_sightings);
  make_digest (data, size - DIGEST_BYTES, digest);
  if (memcmp (digest, source + head.source_bytes, DIGEST_BYTES) != 0 ||
      !g_utf8_validate_len ((const gchar *) source, head.source_bytes, NULL))
    return NULL;

  listing = (PxlListing){ head.total, head.stored, head.threshold,
    g_memdup2 (points, (gsize) (blobs - points)),
    g_memdup2 (noise, (gsize) (tracks - noise)) };
  result = pxl_result_new_on_host (
      g_strndup ((const gchar *) source, head.source_bytes), head.width,
      head.height, head.flags & ~(PXL_RESULT_BLOBS_OVERFLOW | SPOTS_ARE_ALIKE),
      &listing);
  result->criterion = head.criterion;
  /* That version does not say which side of the threshold was selected. */
  if (version == 1)
    result->criterion =
        (PxlCriterion){ PXL_LIST_OUTSIDE, head.threshold, PXL_VALUES_CODE, 0 };
  result->blobs = (PxlBlobListing){ head.blobs_total, head.blobs_stored,
    (head.flags & PXL_RESULT_BLOBS_OVERFLOW) != 0,
    g_memdup2 (blobs, (gsize) (noise - blobs)),
    g_memdup2 (measurements, (gsize) (early_measurements - measurements)) };
  if (head.flags & PXL_RESULT_OF_OBJECTS)
    result->object_size = head.size / 100.0;
  else
    result->spots = (PxlSpotShape){ head.size / 100.0,
      (head.flags & SPOTS_ARE_ALIKE) != 0, FALSE };
  result->tracks = g_memdup2 (tracks, (gsize) (sightings - tracks));
  result->n_tracks = head.n_tracks;
  result->sightings = g_memdup2 (sightings, (gsize) (measurements - sightings));
  result->early_measurements =
      g_memdup2 (early_measurements, (gsize) (source - early_measurements));
  result->early = head.early;
  if (!mark_unknown_fields (result, version) || !tracks_are_possible (result) ||
      !sightings_are_possible (result))
    return NULL;
  *map = head.map;
  return contents_are_possible (result) ? pxl_wrap (g_steal_pointer (&result))
                                        : NULL;
}
