/* What the plugin needs to make results. Not installed, and it exports nothing:
 * the plugin and the library must come from the same build. */
#pragma once

#include <gst/pixellist/criterion-private.h>
#include <gst/pixellist/pixellist-opencl.h>

/* @points and @noise are each set only once they have been asked for. */
typedef struct
{
  guint total, stored;
  gint threshold;
  const GstPixelListPoint *points;
  const guint32 *noise;
} PxlListing;

/* What a reader needs on the host, besides all the counts. */
typedef enum
{
  PXL_NEED_COUNTS = 0,
  PXL_NEED_POINTS = 1 << 0,
  PXL_NEED_BLOBS = 1 << 1,
  /* Each point's noise, if the list has any. */
  PXL_NEED_NOISE = 1 << 2,
  PXL_NEED_ALL = PXL_NEED_POINTS | PXL_NEED_BLOBS | PXL_NEED_NOISE,
} PxlNeeds;

/* Where a result's points come from. Any thread. */
typedef struct
{
  /* Waits until the counts are on the host, and the points and the noise if
   * they are @needed. What has been read does not change afterwards. */
  const PxlListing *(*read) (gpointer list, PxlNeeds needed, GError **error);
  /* Both NULL for a list that is not on a device. */
  void (*get_opencl) (gpointer list, GstPixelListOpenCL *opencl);
  gboolean (*add_reader) (gpointer list, gpointer event, GError **error);
  GDestroyNotify free;
} PxlListMethods;

/* @data is set only once the blobs have been asked for. */
typedef struct
{
  guint total, stored;
  gboolean overflow;
  GstPixelListBlob *data;
} PxlBlobListing;

/* Where blobs come from that a device may still be working on. Any thread. */
typedef struct
{
  /* Comes before the list is read, since its counts may
   * arrive with theirs. It reports nothing: a failure of the list comes
   * first. */
  void (*prepare) (GstPixelListResult *result);

  /* Waits until @result's blob listing has its counts, and with @with_data its
   * blobs too. @points is what reading the result's list gave. */
  gboolean (*read) (GstPixelListResult *result, const PxlListing *points,
      gboolean with_data, GError **error);
  GDestroyNotify free;
} PxlBlobMethods;

/* How a result with tracks refers back to earlier frames. It is serialised as it
 * lies in memory. */
typedef struct
{
  guint32 n_sightings;
  /* The tracker's number for this frame. */
  guint32 frame;
  /* Later results may still bring sightings from this many frames, which end
   * with this one. */
  guint32 n_open_frames;
} PxlEarlySightings;

struct _GstPixelListResult
{
  GstMiniObject parent;
  gchar *source;
  guint width, height;
  /* The flags apart from the two overflows and failure. */
  GstPixelListFlags flags;
  PxlCriterion criterion;

  const PxlListMethods *methods;
  gpointer list;
  /* The result that owns @list, if that is not this one. */
  GstPixelListResult *owner;

  /* Without methods, the listing is complete from the start. */
  const PxlBlobMethods *blob_methods;
  gpointer blob_source;
  PxlBlobListing blobs;

  /* By rising id. They are always on the host. */
  GstPixelListTrack *tracks;
  guint n_tracks;
  /* Of the tracks that got their ids in this frame. */
  GstPixelListSighting *sightings;
  PxlEarlySightings early;
};

static inline void
pxl_result_free (GstMiniObject *object)
{
  GstPixelListResult *result = (GstPixelListResult *) object;

  /* The blobs' kernels read the list, so they go first. */
  if (result->blob_methods)
    result->blob_methods->free (result->blob_source);
  if (result->owner)
    gst_pixel_list_result_unref (result->owner);
  else
    result->methods->free (result->list);
  g_free (result->blobs.data);
  g_free (result->tracks);
  g_free (result->sightings);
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

/* Waits for the counts and for what else is @needed. NULL on failure. */
static inline const PxlListing *
pxl_result_wait_for (
    GstPixelListResult *result, PxlNeeds needed, GError **error)
{
  const PxlListing *listing;

  if (result->blob_methods)
    result->blob_methods->prepare (result);
  listing = result->methods->read (result->list, needed, error);
  if (listing && result->blob_methods &&
      !result->blob_methods->read (
          result, listing, (needed & PXL_NEED_BLOBS) != 0, error))
    return NULL;
  return listing;
}

/* Whether an element's source property picks @result. NULL picks every one. */
static inline gboolean
pxl_result_is_from (const GstPixelListResult *result, const gchar *source)
{
  return !source || g_str_equal (source, result->source);
}

/* A result with the points of @base, whose blobs the caller fills in. It has
 * no tracks, since those of @base belong to other blobs. */
static inline GstPixelListResult *
pxl_result_new_for_blobs (GstPixelListResult *base)
{
  GstPixelListResult *result =
      pxl_result_new (g_strdup (base->source), base->width, base->height,
          (base->flags & ~GST_PIXEL_LIST_FLAG_HAS_TRACKS) |
              GST_PIXEL_LIST_FLAG_HAS_BLOBS,
          base->methods, base->list);

  result->owner = gst_pixel_list_result_ref (base->owner ? base->owner : base);
  result->criterion = base->criterion;
  return result;
}
