#ifndef GST_PIXEL_LIST_RESULT_H
#define GST_PIXEL_LIST_RESULT_H

#include <gst/gst.h>
#include <gst/pixellist/pixellist-types.h>

G_BEGIN_DECLS

#define GST_PIXEL_LIST_API extern __attribute__ ((visibility ("default")))

/**
 * GstPixelListFlags:
 * @GST_PIXEL_LIST_FLAG_OVERFLOW: more points were selected than stored
 * @GST_PIXEL_LIST_FLAG_COUNT_ONLY: max-points was 0
 * @GST_PIXEL_LIST_FLAG_NO_REFERENCE: nothing was selected, because there was no
 *   previous frame to subtract, or the background was still being
 *   learnt
 * @GST_PIXEL_LIST_FLAG_HAS_BLOBS: pixellistblobs or pixellistline has worked on
 *   the list
 * @GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW: more blobs were found than stored
 * @GST_PIXEL_LIST_FLAG_FAILED: the device failed, and the list reads as empty;
 *   gst_pixel_list_result_wait() says why
 * @GST_PIXEL_LIST_FLAG_HAS_NOISE: the list came from auto-threshold=noise, so
 *   each point has a noise and each blob an snr
 * @GST_PIXEL_LIST_FLAG_HAS_TRACKS: pixellisttrack has worked on the blobs
 * @GST_PIXEL_LIST_FLAG_OF_SPOTS: the list came from detect=spots
 * @GST_PIXEL_LIST_FLAG_HAS_MEASUREMENTS: the blobs were looked at on the frame's own
 *   pixels, for a fit, an aperture or a saturation
 * @GST_PIXEL_LIST_FLAG_HAS_FIT: the blobs have the columns of a fit
 * @GST_PIXEL_LIST_FLAG_HAS_APERTURE: the blobs have those of an aperture
 * @GST_PIXEL_LIST_FLAG_OF_OBJECTS: the list came from detect=objects
 */
typedef enum
{
  GST_PIXEL_LIST_FLAG_OVERFLOW = 1 << 0,
  GST_PIXEL_LIST_FLAG_COUNT_ONLY = 1 << 1,
  GST_PIXEL_LIST_FLAG_NO_REFERENCE = 1 << 2,
  GST_PIXEL_LIST_FLAG_HAS_BLOBS = 1 << 3,
  GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW = 1 << 4,
  GST_PIXEL_LIST_FLAG_FAILED = 1 << 5,
  GST_PIXEL_LIST_FLAG_HAS_NOISE = 1 << 6,
  GST_PIXEL_LIST_FLAG_HAS_TRACKS = 1 << 7,
  GST_PIXEL_LIST_FLAG_OF_SPOTS = 1 << 8,
  GST_PIXEL_LIST_FLAG_HAS_MEASUREMENTS = 1 << 9,
  GST_PIXEL_LIST_FLAG_HAS_FIT = 1 << 10,
  GST_PIXEL_LIST_FLAG_HAS_APERTURE = 1 << 11,
  GST_PIXEL_LIST_FLAG_OF_OBJECTS = 1 << 12,
} GstPixelListFlags;

/**
 * GstPixelListResult:
 *
 * One frame's list. It is immutable, may be read from any thread, and stays
 * valid after its buffer, element and pipeline are gone.
 *
 * A GPU may still be working on it when you get it. The first call that needs
 * the threshold, a count or the flags waits for that, once. The points and the
 * blobs each come to the host only when they are asked for.
 */
typedef struct _GstPixelListResult GstPixelListResult;

#define GST_TYPE_PIXEL_LIST_RESULT (gst_pixel_list_result_get_type ())

GST_PIXEL_LIST_API
GType gst_pixel_list_result_get_type (void);

GST_PIXEL_LIST_API
GstPixelListResult *gst_pixel_list_result_ref (GstPixelListResult *result);

GST_PIXEL_LIST_API
void gst_pixel_list_result_unref (GstPixelListResult *result);

GST_PIXEL_LIST_API
gboolean gst_pixel_list_result_wait (
    GstPixelListResult *result, GError **error);

GST_PIXEL_LIST_API
const gchar *gst_pixel_list_result_get_source (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint gst_pixel_list_result_get_width (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint gst_pixel_list_result_get_height (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint gst_pixel_list_result_get_scale (GstPixelListResult *result);

GST_PIXEL_LIST_API
gdouble gst_pixel_list_result_get_spot_size (GstPixelListResult *result);

GST_PIXEL_LIST_API
gint gst_pixel_list_result_get_threshold (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint gst_pixel_list_result_get_total (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint gst_pixel_list_result_get_stored (GstPixelListResult *result);

GST_PIXEL_LIST_API
GstPixelListFlags gst_pixel_list_result_get_flags (GstPixelListResult *result);

GST_PIXEL_LIST_API
const GstPixelListPoint *gst_pixel_list_result_get_points (
    GstPixelListResult *result, guint *n_points);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_point_bytes (GstPixelListResult *result);

GST_PIXEL_LIST_API
const guint32 *gst_pixel_list_result_get_noise (
    GstPixelListResult *result, guint *n_points);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_noise_bytes (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint gst_pixel_list_result_get_blobs_total (GstPixelListResult *result);

GST_PIXEL_LIST_API
const GstPixelListBlob *gst_pixel_list_result_get_blobs (
    GstPixelListResult *result, guint *n_blobs);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_blob_bytes (GstPixelListResult *result);

GST_PIXEL_LIST_API
gchar **gst_pixel_list_list_blob_columns (void);

GST_PIXEL_LIST_API
gboolean gst_pixel_list_result_has_blob_column (
    GstPixelListResult *result, const gchar *name);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_blob_column (
    GstPixelListResult *result, const gchar *name);

GST_PIXEL_LIST_API
const GstPixelListTrack *gst_pixel_list_result_get_tracks (
    GstPixelListResult *result, guint *n_tracks);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_track_bytes (GstPixelListResult *result);

GST_PIXEL_LIST_API
guint32 gst_pixel_list_result_get_tracker_frame (GstPixelListResult *result);

GST_PIXEL_LIST_API
const GstPixelListSighting *gst_pixel_list_result_get_early_sightings (
    GstPixelListResult *result, guint *n_sightings);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_early_sighting_bytes (
    GstPixelListResult *result);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_early_sighting_column (
    GstPixelListResult *result, const gchar *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPixelListResult, gst_pixel_list_result_unref)

G_END_DECLS

#endif
