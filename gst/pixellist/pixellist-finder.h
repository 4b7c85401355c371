/* Points, blobs and tracks of frames in your own memory, with no pipeline. */
#ifndef GST_PIXEL_LIST_FINDER_H
#define GST_PIXEL_LIST_FINDER_H

#include <gst/pixellist/pixellist-result.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * GstPixelListFinder:
 *
 * Does the work of pixellist, pixellistblobs and pixellisttrack on the caller's
 * thread, one frame a call. Any thread may use it, and calls that overlap take turns. Free
 * it with g_object_unref().
 */
typedef struct _GstPixelListFinder GstPixelListFinder;
typedef struct _GstPixelListFinderClass GstPixelListFinderClass;

/**
 * GstPixelListFinderError:
 * @GST_PIXEL_LIST_FINDER_ERROR_NAME: the finder has no property of this name,
 *   or has the element that it belongs to switched off
 * @GST_PIXEL_LIST_FINDER_ERROR_TYPE: a value is of the wrong type
 * @GST_PIXEL_LIST_FINDER_ERROR_VALUE: a value is outside its property's range,
 *   or not one of its choices
 *
 * What can be wrong with a finder's properties. Its other errors are in
 * GStreamer's domains, as those of the elements are.
 */
typedef enum
{
  GST_PIXEL_LIST_FINDER_ERROR_NAME,
  GST_PIXEL_LIST_FINDER_ERROR_TYPE,
  GST_PIXEL_LIST_FINDER_ERROR_VALUE,
} GstPixelListFinderError;

#define GST_TYPE_PIXEL_LIST_FINDER (gst_pixel_list_finder_get_type ())
#define GST_PIXEL_LIST_FINDER_ERROR (gst_pixel_list_finder_error_quark ())

GST_PIXEL_LIST_API
GType gst_pixel_list_finder_get_type (void);

GST_PIXEL_LIST_API
GQuark gst_pixel_list_finder_error_quark (void);

GST_PIXEL_LIST_API
GstPixelListFinder *gst_pixel_list_finder_new (
    const GstStructure *properties, GError **error);

GST_PIXEL_LIST_API
GstPixelListResult *gst_pixel_list_finder_find (GstPixelListFinder *finder,
    gconstpointer pixels, const GstVideoInfo *info, GError **error);

GST_PIXEL_LIST_API
GstPixelListResult *gst_pixel_list_finder_find_with_caps (
    GstPixelListFinder *finder, gconstpointer pixels, gsize size, gint stride,
    GstCaps *caps, GError **error);

GST_PIXEL_LIST_API
GstPixelListResult *gst_pixel_list_finder_find_masked (
    GstPixelListFinder *finder, gconstpointer pixels, gsize size, gint stride,
    GstCaps *caps, GstSample *mask, GError **error);

GST_PIXEL_LIST_API
void gst_pixel_list_finder_reset (GstPixelListFinder *finder);

GST_PIXEL_LIST_API
gchar *gst_pixel_list_finder_pop_warning (GstPixelListFinder *finder);

GST_PIXEL_LIST_API
GstStructure *gst_pixel_list_finder_get_stats (GstPixelListFinder *finder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPixelListFinder, g_object_unref)

G_END_DECLS

#endif
