#include "result-private.h"

#include "messages.h"

G_STATIC_ASSERT (sizeof (GstPixelListPoint) == sizeof (PxlPoint) &&
    sizeof (GstPixelListBlob) == sizeof (PxlBlob) &&
    sizeof (GstPixelListTrack) == sizeof (PxlTrack) &&
    sizeof (GstPixelListSighting) == sizeof (PxlSighting));

#define SAME_FLAG(name) ((gint) GST_PIXEL_LIST_FLAG_##name == PXL_RESULT_##name)
#define SAME_BLOB_FLAG(name) \
  (GST_PIXEL_LIST_BLOB_FLAG_##name == PXL_BLOB_##name)
G_STATIC_ASSERT (SAME_FLAG (OVERFLOW) && SAME_FLAG (COUNT_ONLY) &&
    SAME_FLAG (NO_REFERENCE) && SAME_FLAG (HAS_BLOBS) &&
    SAME_FLAG (BLOBS_OVERFLOW) && SAME_FLAG (FAILED) && SAME_FLAG (HAS_NOISE) &&
    SAME_FLAG (HAS_TRACKS) && SAME_FLAG (OF_SPOTS) &&
    SAME_FLAG (HAS_MEASUREMENTS) && SAME_FLAG (HAS_FIT) &&
    SAME_FLAG (HAS_APERTURE) && SAME_FLAG (OF_OBJECTS));
G_STATIC_ASSERT (SAME_BLOB_FLAG (TOUCHES_EDGE) &&
    SAME_BLOB_FLAG (LIST_OVERFLOWED) && SAME_BLOB_FLAG (SATURATED) &&
    SAME_BLOB_FLAG (MASKED) && SAME_BLOB_FLAG (BLENDED) &&
    SAME_BLOB_FLAG (FIT_FAILED) && SAME_BLOB_FLAG (APERTURE_CUT));

G_DEFINE_BOXED_TYPE (GstPixelListResult, gst_pixel_list_result,
    gst_pixel_list_result_ref, gst_pixel_list_result_unref)

/**
 * gst_pixel_list_result_ref:
 * @result: a result
 *
 * Returns: (transfer full): @result
 */
GstPixelListResult *
gst_pixel_list_result_ref (GstPixelListResult *result)
{
  return pxl_wrap (pxl_result_ref (pxl_unwrap (result)));
}

/**
 * gst_pixel_list_result_unref: (skip)
 * @result: (transfer full): a result
 */
void
gst_pixel_list_result_unref (GstPixelListResult *result)
{
  pxl_result_unref (pxl_unwrap (result));
}

/**
 * gst_pixel_list_result_wait:
 * @result: a result
 * @error: where to put the cause of a failure
 *
 * Waits until the whole list is on the host: points, noise and blobs. The
 * getters wait only for what they return, so asking for a count or for the
 * blobs does not bring the points. They can report a failure only as
 * %GST_PIXEL_LIST_FLAG_FAILED; then call this for its cause. A failure also
 * goes to the bus of the element that made the list, if that still exists.
 *
 * Returns: %FALSE if the device failed
 */
gboolean
gst_pixel_list_result_wait (GstPixelListResult *result, GError **error)
{
  GError *failure = NULL;

  g_return_val_if_fail (result != NULL, FALSE);
  pxl_result_wait_for (pxl_unwrap (result), PXL_NEED_ALL, &failure);
  return pxl_propagate_as_gst (error, failure);
}

static const PxlListing nothing;

static const PxlListing *
read_listing (GstPixelListResult *result, PxlNeeds needed)
{
  const PxlListing *listing;

  g_return_val_if_fail (result != NULL, &nothing);
  listing = pxl_result_wait_for (pxl_unwrap (result), needed, NULL);
  return listing ? listing : &nothing;
}

static const PxlBlobListing *
read_blob_listing (GstPixelListResult *result, PxlNeeds needed)
{
  static const PxlBlobListing no_blobs;

  g_return_val_if_fail (result != NULL, &no_blobs);
  return (pxl_unwrap (result)->flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS) &&
          read_listing (result, needed) != &nothing
      ? &pxl_unwrap (result)->blobs
      : &no_blobs;
}

/**
 * gst_pixel_list_result_get_source:
 * @result: a result
 *
 * Returns: the name of the pixellist element that made it
 */
const gchar *
gst_pixel_list_result_get_source (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, NULL);
  return pxl_unwrap (result)->source;
}

/**
 * gst_pixel_list_result_get_width:
 * @result: a result
 *
 * Returns: the width of the frame that pixellist saw
 */
guint
gst_pixel_list_result_get_width (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, 0);
  return pxl_unwrap (result)->width;
}

/**
 * gst_pixel_list_result_get_height:
 * @result: a result
 *
 * Returns: the height of the frame that pixellist saw
 */
guint
gst_pixel_list_result_get_height (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, 0);
  return pxl_unwrap (result)->height;
}

/**
 * gst_pixel_list_result_get_scale:
 * @result: a result
 *
 * Divide the threshold, the points' values and noise, and the blobs' sums and
 * peaks by this to get code values.
 *
 * Returns: 256 with the smooth or background property, else 1
 */
guint
gst_pixel_list_result_get_scale (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, 1);
  return pxl_criterion_scale (&pxl_unwrap (result)->criterion);
}

/**
 * gst_pixel_list_result_get_spot_size:
 * @result: a result
 *
 * Returns: the size in pixels that detect=spots worked with, whether it was set or
 *   measured; 0 if no spots have been seen yet, and for another list
 */
gdouble
gst_pixel_list_result_get_spot_size (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, 0);
  return pxl_unwrap (result)->spots.size;
}

/**
 * gst_pixel_list_result_get_threshold:
 * @result: a result
 *
 * Returns: the threshold used, also where it was automatic; with
 *   auto-threshold=noise its floor; 0 for a bit mask
 */
gint
gst_pixel_list_result_get_threshold (GstPixelListResult *result)
{
  return read_listing (result, PXL_NEED_COUNTS)->threshold;
}

/**
 * gst_pixel_list_result_get_total:
 * @result: a result
 *
 * Returns: how many pixels were selected, exact even past the cap
 */
guint
gst_pixel_list_result_get_total (GstPixelListResult *result)
{
  return read_listing (result, PXL_NEED_COUNTS)->total;
}

/**
 * gst_pixel_list_result_get_stored:
 * @result: a result
 *
 * Returns: how many points the list holds
 */
guint
gst_pixel_list_result_get_stored (GstPixelListResult *result)
{
  return read_listing (result, PXL_NEED_COUNTS)->stored;
}

/**
 * gst_pixel_list_result_get_flags:
 * @result: a result
 *
 * Returns: the flags
 */
GstPixelListFlags
gst_pixel_list_result_get_flags (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, GST_PIXEL_LIST_FLAG_FAILED);
  return (GstPixelListFlags) pxl_result_get_flags (pxl_unwrap (result));
}

/**
 * gst_pixel_list_result_get_points: (skip)
 * @result: a result
 * @n_points: (out) (optional): how many there are
 *
 * Returns: the points, valid as long as @result; may be %NULL for none
 */
const GstPixelListPoint *
gst_pixel_list_result_get_points (GstPixelListResult *result, guint *n_points)
{
  const PxlListing *listing = read_listing (result, PXL_NEED_POINTS);

  if (n_points)
    *n_points = listing->stored;
  return (const GstPixelListPoint *) listing->points;
}

static GBytes *
share (GstPixelListResult *result, gconstpointer data, gsize size)
{
  return g_bytes_new_with_free_func (data, size,
      (GDestroyNotify) gst_pixel_list_result_unref,
      gst_pixel_list_result_ref (result));
}

/**
 * gst_pixel_list_result_get_point_bytes:
 * @result: a result
 *
 * Returns: (transfer full): the array of #GstPixelListPoint, not copied
 */
GBytes *
gst_pixel_list_result_get_point_bytes (GstPixelListResult *result)
{
  const PxlListing *listing = read_listing (result, PXL_NEED_POINTS);

  return share (
      result, listing->points, listing->stored * sizeof *listing->points);
}

/**
 * gst_pixel_list_result_get_noise: (skip)
 * @result: a result
 * @n_points: (out) (optional): for how many points there is a noise: all that
 *   are stored with %GST_PIXEL_LIST_FLAG_HAS_NOISE, and else none
 *
 * Returns: the standard deviation of each point's value, in the same order and
 *   scale, valid as long as @result; may be %NULL for none
 */
const guint32 *
gst_pixel_list_result_get_noise (GstPixelListResult *result, guint *n_points)
{
  const PxlListing *listing = read_listing (result, PXL_NEED_NOISE);

  if (n_points)
    *n_points = listing->noise ? listing->stored : 0;
  return listing->noise;
}

/**
 * gst_pixel_list_result_get_noise_bytes:
 * @result: a result
 *
 * Returns: (transfer full): the array of each point's noise as #guint32, not
 *   copied; empty without %GST_PIXEL_LIST_FLAG_HAS_NOISE
 */
GBytes *
gst_pixel_list_result_get_noise_bytes (GstPixelListResult *result)
{
  guint n;
  const guint32 *noise = gst_pixel_list_result_get_noise (result, &n);

  return share (result, noise, n * sizeof *noise);
}

/**
 * gst_pixel_list_result_get_blobs_total:
 * @result: a result
 *
 * Returns: how many blobs were found, exact even past the cap
 */
guint
gst_pixel_list_result_get_blobs_total (GstPixelListResult *result)
{
  return read_blob_listing (result, PXL_NEED_COUNTS)->total;
}

/**
 * gst_pixel_list_result_get_blobs: (skip)
 * @result: a result
 * @n_blobs: (out) (optional): how many there are
 *
 * Returns: the blobs by falling sum, valid as long as @result; %NULL for none
 */
const GstPixelListBlob *
gst_pixel_list_result_get_blobs (GstPixelListResult *result, guint *n_blobs)
{
  const PxlBlobListing *blobs = read_blob_listing (result, PXL_NEED_BLOBS);

  if (n_blobs)
    *n_blobs = blobs->stored;
  return (const GstPixelListBlob *) blobs->data;
}

/**
 * gst_pixel_list_result_get_blob_bytes:
 * @result: a result
 *
 * Returns: (transfer full): the array of #GstPixelListBlob, not copied
 */
GBytes *
gst_pixel_list_result_get_blob_bytes (GstPixelListResult *result)
{
  const PxlBlobListing *blobs = read_blob_listing (result, PXL_NEED_BLOBS);

  return share (result, blobs->data, blobs->stored * sizeof *blobs->data);
}

/**
 * gst_pixel_list_result_get_tracks: (skip)
 * @result: a result
 * @n_tracks: (out) (optional): how many there are
 *
 * Returns: the tracks that have an id and have not ended, by rising id, valid
 *   as long as @result; may be %NULL for none
 */
const GstPixelListTrack *
gst_pixel_list_result_get_tracks (GstPixelListResult *result, guint *n_tracks)
{
  gboolean is_sound = read_listing (result, PXL_NEED_COUNTS) != &nothing;

  if (n_tracks)
    *n_tracks = is_sound ? pxl_unwrap (result)->n_tracks : 0;
  return is_sound ? (const GstPixelListTrack *) pxl_unwrap (result)->tracks
                  : NULL;
}

/**
 * gst_pixel_list_result_get_track_bytes:
 * @result: a result
 *
 * Returns: (transfer full): the array of #GstPixelListTrack, not copied
 */
GBytes *
gst_pixel_list_result_get_track_bytes (GstPixelListResult *result)
{
  guint n;
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (result, &n);

  return share (result, tracks, n * sizeof *tracks);
}

/**
 * gst_pixel_list_result_get_tracker_frame:
 * @result: a result
 *
 * Returns: how many frames pixellisttrack had worked on before this one, modulo
 *   2^32; 0 without tracks
 */
guint32
gst_pixel_list_result_get_tracker_frame (GstPixelListResult *result)
{
  g_return_val_if_fail (result != NULL, 0);
  return pxl_unwrap (result)->flags & PXL_RESULT_HAS_TRACKS &&
          read_listing (result, PXL_NEED_COUNTS) != &nothing
      ? pxl_unwrap (result)->early.frame
      : 0;
}

/**
 * gst_pixel_list_result_get_early_sightings: (skip)
 * @result: a result
 * @n_sightings: (out) (optional): how many there are
 *
 * A track is listed only once it has had min-hits sightings. The result that
 * first lists it also brings the sightings before.
 *
 * Returns: those of all such tracks, by frame and then by id, valid as long as
 *   @result; may be %NULL for none
 */
const GstPixelListSighting *
gst_pixel_list_result_get_early_sightings (
    GstPixelListResult *result, guint *n_sightings)
{
  gboolean is_sound = read_listing (result, PXL_NEED_COUNTS) != &nothing;

  if (n_sightings)
    *n_sightings = is_sound ? pxl_unwrap (result)->early.n_sightings : 0;
  return is_sound
      ? (const GstPixelListSighting *) pxl_unwrap (result)->sightings
      : NULL;
}

/**
 * gst_pixel_list_result_get_early_sighting_bytes:
 * @result: a result
 *
 * Returns: (transfer full): the array of #GstPixelListSighting, not copied
 */
GBytes *
gst_pixel_list_result_get_early_sighting_bytes (GstPixelListResult *result)
{
  guint n;
  const GstPixelListSighting *sightings =
      gst_pixel_list_result_get_early_sightings (result, &n);

  return share (result, sightings, n * sizeof *sightings);
}
