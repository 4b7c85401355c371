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

gboolean
pxl_detections_add_analytics (GstBuffer *buffer, const GstPixelListMeta *meta,
    gint width, gint height, GError **error)
{
#ifdef HAVE_ANALYTICS
  GstAnalyticsRelationMeta *relations =
      gst_buffer_get_analytics_relation_meta (buffer);
  guint n;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (meta->result, &n);
  PxlMap map = pxl_meta_get_map (meta);
  gint box[4];

  n = MIN (n, MAX_ANALYTICS_BLOBS);
  if (!relations)
    relations = gst_buffer_add_analytics_relation_meta_full (buffer,
        &(GstAnalyticsRelationMetaInitParams){ n + 1, 128 * (gsize) (n + 1) });
  for (guint i = 0; i < n; i++) {
    GstAnalyticsODMtd detection;

    if (map_box (&map, &blobs[i], width, height, box) &&
        !gst_analytics_relation_meta_add_od_mtd (relations,
            g_quark_from_static_string (TYPE), box[0], box[1], box[2], box[3],
            1, &detection))
      return PXL_FAIL (error, PXL_ERROR_MEMORY,
          "GstAnalytics did not take blob %u. Lower max-blobs.", i);
  }
#endif
  return pxl_detections_check_analytics (error);
}
