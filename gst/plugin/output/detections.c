#include "detections.h"

#include <gst/pixellist/meta-private.h>
#include <math.h>
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "core/error.h"

#define TYPE "blob"
/* GstAnalytics keeps a matrix of the relations between all its entries. */
#define MAX_ANALYTICS_BLOBS 1024
/* GStreamer's transforms are in single precision, so an edge that is this near
 * to a pixel's counts as lying on it. */
#define SLACK 0.01

/* FALSE if none of @blob's box is in the frame. */
static gboolean
map_box (const PxlMap *map, const GstPixelListBlob *blob, gint width,
    gint height, gint box[4])
{
  const gint limits[] = { width, height };
  gdouble from[2], to[2];

  pxl_map_point (map, blob->box_x - 0.5, blob->box_y - 0.5, &from[0], &from[1]);
  pxl_map_point (map, blob->box_x + blob->box_width - 0.5,
      blob->box_y + blob->box_height - 0.5, &to[0], &to[1]);
  for (guint axis = 0; axis < 2; axis++) {
    gdouble low = floor (fmin (from[axis], to[axis]) + 0.5 + SLACK);
    gdouble high =
        fmax (ceil (fmax (from[axis], to[axis]) + 0.5 - SLACK), low + 1);

    box[axis] = (gint) fmin (fmax (low, 0), limits[axis]);
    box[axis + 2] = (gint) fmin (fmax (high, 0), limits[axis]) - box[axis];
  }
  return box[2] > 0 && box[3] > 0;
}

void
pxl_detections_add_regions (
    GstBuffer *buffer, const GstPixelListMeta *meta, gint width, gint height)
{
  guint n;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (meta->result, &n);
  PxlMap map = pxl_meta_get_map (meta);
  gint box[4];

  for (guint i = 0; i < n; i++)
    if (map_box (&map, &blobs[i], width, height, box))
      gst_buffer_add_video_region_of_interest_meta (buffer, TYPE,
          (guint) box[0], (guint) box[1], (guint) box[2], (guint) box[3])
          ->id = (gint) i;
}

void
pxl_detections_move_lists_last (GstBuffer *buffer)
{
  guint n = gst_buffer_get_n_meta (buffer, GST_PIXEL_LIST_META_API_TYPE);
  GstMetaTransformCopy whole = { FALSE, 0, G_MAXSIZE };

  while (n-- > 0) {
    GstMeta *first = &gst_buffer_get_pixel_list_meta (buffer)->meta;

    first->info->transform_func (
        buffer, first, buffer, _gst_meta_transform_copy, &whole);
    gst_buffer_remove_meta (buffer, first);
  }
}

gboolean
pxl_detections_check_analytics (GError **error)
{
#ifdef HAVE_ANALYTICS
  return TRUE;
#else
  return PXL_FAIL (error, PXL_ERROR_SETTINGS,
      "analytics-meta needs a build with GstAnalytics (GStreamer 1.24 or "
      "later). Use roi-meta instead.");
#endif
}

#ifdef HAVE_ANALYTICS
static GstAnalyticsRelationMeta *
get_or_add_relations (GstBuffer *buffer, guint n_entries)
{
  GstAnalyticsRelationMeta *relations =
      gst_buffer_get_analytics_relation_meta (buffer);

  return relations ? relations
                   : gst_buffer_add_analytics_relation_meta_full (buffer,
                         &(GstAnalyticsRelationMetaInitParams){
                             n_entries + 1, 128 * (gsize) (n_entries + 1) });
}

static gboolean
add_detection (GstAnalyticsRelationMeta *relations, const gint box[4],
    GstAnalyticsODMtd *detection, GError **error)
{
  return gst_analytics_relation_meta_add_od_mtd (relations,
             g_quark_from_static_string (TYPE), box[0], box[1], box[2], box[3],
             1, detection) ||
      PXL_FAIL (error, PXL_ERROR_MEMORY,
          "GstAnalytics did not take a blob. Lower max-blobs.");
}

/* Frames are at most 65535 a side, and so are boxes unless they were scaled. */
static guint64
key_of_box (const gint box[4])
{
  guint64 key = 0;

  for (guint i = 0; i < 4; i++)
    key = key << 16 ^ (guint) box[i];
  return key;
}

typedef struct
{
  /* First, so that g_int64_hash() reads it. */
  guint64 key;
  GstAnalyticsODMtd detection;
} Detection;

/* A set of the Detections of type blob. A detection has nothing but its box to
 * tell which blob it stands for. */
static GHashTable *
index_detections (GstAnalyticsRelationMeta *relations)
{
  GHashTable *set =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  gpointer place = NULL;
  GstAnalyticsMtd tracking;
  const Detection *earlier;
  Detection found;
  gint box[4];

  while (gst_analytics_relation_meta_iterate (relations, &place,
      gst_analytics_od_mtd_get_mtd_type (), &found.detection)) {
    if (gst_analytics_od_mtd_get_obj_type (&found.detection) !=
            g_quark_from_static_string (TYPE) ||
        !gst_analytics_od_mtd_get_location (
            &found.detection, &box[0], &box[1], &box[2], &box[3], NULL))
      continue;
    found.key = key_of_box (box);
    /* Two lists may have one box. Each takes the first that is left. */
    earlier = g_hash_table_lookup (set, &found);
    if (!earlier ||
        gst_analytics_relation_meta_get_direct_related (relations,
            earlier->detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
            gst_analytics_tracking_mtd_get_mtd_type (), NULL, &tracking))
      g_hash_table_add (set, g_memdup2 (&found, sizeof found));
  }
  return set;
}

static gboolean
relate_track (GstAnalyticsODMtd *detection, guint32 id, GstClockTime first_seen,
    GstClockTime now, GError **error)
{
  GstAnalyticsTrackingMtd tracking;

  return (gst_analytics_relation_meta_add_tracking_mtd (
              detection->meta, id, first_seen, &tracking) &&
             gst_analytics_tracking_mtd_update_last_seen (&tracking, now) &&
             gst_analytics_relation_meta_set_relation (detection->meta,
                 GST_ANALYTICS_REL_TYPE_RELATE_TO, detection->id,
                 tracking.id)) ||
      PXL_FAIL (error, PXL_ERROR_MEMORY,
          "GstAnalytics did not take track %u. Lower max-blobs.", id);
}
#endif

gboolean
pxl_detections_add_analytics (GstBuffer *buffer, const GstPixelListMeta *meta,
    gint width, gint height, GError **error)
{
#ifdef HAVE_ANALYTICS
  guint n;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (meta->result, &n);
  PxlMap map = pxl_meta_get_map (meta);
  GstAnalyticsRelationMeta *relations;
  GstAnalyticsODMtd detection;
  gint box[4];

  n = MIN (n, MAX_ANALYTICS_BLOBS);
  relations = get_or_add_relations (buffer, n);
  for (guint i = 0; i < n; i++)
    if (map_box (&map, &blobs[i], width, height, box) &&
        !add_detection (relations, box, &detection, error))
      return FALSE;
#endif
  return pxl_detections_check_analytics (error);
}

gboolean
pxl_detections_are_on (GstBuffer *buffer)
{
#ifdef HAVE_ANALYTICS
  return gst_buffer_get_analytics_relation_meta (buffer) != NULL;
#else
  return FALSE;
#endif
}

gboolean
pxl_detections_add_tracking (GstBuffer *buffer, const GstPixelListMeta *meta,
    const PxlLinker *linker, gboolean add_detections, gint width, gint height,
    GError **error)
{
#ifdef HAVE_ANALYTICS
  guint n;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (meta->result, NULL);
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (meta->result, &n);
  PxlMap map = pxl_meta_get_map (meta);
  g_autoptr (GHashTable) detections = NULL;
  GstAnalyticsRelationMeta *relations;

  if (!add_detections && !pxl_detections_are_on (buffer))
    return TRUE;
  relations = get_or_add_relations (buffer, 2 * MIN (n, MAX_ANALYTICS_BLOBS));
  detections = index_detections (relations);
  for (guint i = 0; i < n; i++) {
    GstAnalyticsODMtd detection;
    const Detection *found;
    gint box[4];

    if (tracks[i].blob < 0 || tracks[i].blob >= MAX_ANALYTICS_BLOBS ||
        !map_box (&map, &blobs[tracks[i].blob], width, height, box))
      continue;
    if ((found = g_hash_table_lookup (
             detections, &(guint64){ key_of_box (box) })))
      detection = found->detection;
    else if (!add_detections)
      continue;
    else if (!add_detection (relations, box, &detection, error))
      return FALSE;
    if (!relate_track (&detection, tracks[i].id,
            pxl_linker_get_first_time (linker, i), GST_BUFFER_PTS (buffer),
            error))
      return FALSE;
  }
#endif
  return TRUE;
}
