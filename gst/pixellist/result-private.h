/* What the plugin needs to make results. Not installed, and it exports nothing:
 * the plugin and the library must come from the same build. */
#pragma once

#include <gst/pixellist/pixellist-opencl.h>

/* @points is set only once they have been asked for. */
typedef struct
{
  guint total, stored;
  gint threshold;
  const GstPixelListPoint *points;
} PxlListing;

/* The compare property that selected the points, with the same values. */
typedef enum
{
  PXL_LIST_ABOVE,
  PXL_LIST_BELOW,
  PXL_LIST_INSIDE,
  PXL_LIST_OUTSIDE,
} PxlListCompare;

/* Where a result's points come from. Any thread. */
typedef struct
{
  /* Waits until the counts are on the host, and with @with_points the points
   * too. What has been read does not change afterwards. */
  const PxlListing *(*read) (
      gpointer list, gboolean with_points, GError **error);
  /* Both NULL for a list that is not on a device. */
  void (*get_opencl) (gpointer list, GstPixelListOpenCL *opencl);
  gboolean (*add_reader) (gpointer list, gpointer event, GError **error);
  GDestroyNotify free;
} PxlListMethods;

struct _GstPixelListResult
{
  GstMiniObject parent;
  gchar *source;
  guint width, height;
  /* Only the flags that are known without waiting for the device. */
  GstPixelListFlags flags;
  /* With the threshold, these tell how far each point passed its test. */
  PxlListCompare compare;
  gint threshold_high;

  const PxlListMethods *methods;
  gpointer list;
  /* The result that owns @list, if that is not this one. */
  GstPixelListResult *owner;

  GstPixelListBlob *blobs;
  guint blobs_total, blobs_stored;
};

static inline void
pxl_result_free (GstMiniObject *object)
{
  GstPixelListResult *result = (GstPixelListResult *) object;

  if (result->owner)
    gst_pixel_list_result_unref (result->owner);
  else
    result->methods->free (result->list);
  g_free (result->blobs);
  g_free (result->source);
  g_free (result);
}

/* Takes over @source and @list. */
static inline GstPixelListResult *
pxl_result_new (gchar *source, guint width, guint height,
    GstPixelListFlags flags, const PxlListMethods *methods, gpointer list)
{
  GstPixelListResult *result = g_new0 (GstPixelListResult, 1);

  gst_mini_object_init (&result->parent, 0, GST_TYPE_PIXEL_LIST_RESULT, NULL,
      NULL, pxl_result_free);
  result->source = source;
  result->width = width;
  result->height = height;
  result->flags = flags;
  result->methods = methods;
  result->list = list;
  return result;
}

/* Waits for the counts, and for the points only if @with_points. */
static inline gboolean
pxl_result_wait_for (
    GstPixelListResult *result, gboolean with_points, GError **error)
{
  return result->methods->read (result->list, with_points, error) != NULL;
}

/* A result with the points of @base and these @blobs, which it takes over. */
static inline GstPixelListResult *
pxl_result_new_with_blobs (GstPixelListResult *base, GstPixelListBlob *blobs,
    guint total, guint stored, gboolean overflow)
{
  GstPixelListResult *result =
      pxl_result_new (g_strdup (base->source), base->width, base->height,
          (base->flags & ~GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW) |
              GST_PIXEL_LIST_FLAG_HAS_BLOBS |
              (overflow ? GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW : 0),
          base->methods, base->list);

  result->owner = gst_pixel_list_result_ref (base->owner ? base->owner : base);
  result->compare = base->compare;
  result->threshold_high = base->threshold_high;
  result->blobs = blobs;
  result->blobs_total = total;
  result->blobs_stored = stored;
  return result;
}
