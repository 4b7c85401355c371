#ifndef GST_PIXEL_LIST_RESULT_H
#define GST_PIXEL_LIST_RESULT_H

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_PIXEL_LIST_API extern __attribute__ ((visibility ("default")))

/**
 * GstPixelListPoint:
 * @x: the column; (0, 0) is the centre of the top-left pixel
 * @y: the row
 * @value: the value that was tested, in the format's own code values
 */
typedef struct
{
  guint16 x, y;
  gint32 value;
} GstPixelListPoint;

/**
 * GstPixelListBlobFlags:
 * @GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE: has a pixel on the frame's edge
 * @GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED: may lack pixels, because the list
 *   of points overflowed
 */
typedef enum
{
  GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE = 1 << 0,
  GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED = 1 << 1,
} GstPixelListBlobFlags;

/**
 * GstPixelListBlob:
 * @x: the centroid, weighted as the weight property of pixellistblobs says
 * @y: the same for rows
 * @angle: of the long axis, in radians from +x towards +y, within -pi/2..pi/2
 * @elongation: the long axis over the short one; 1 for a round spot
 * @sum: of |value|; in a dark list, of threshold - value
 * @area: in pixels
 * @peak: the value of largest magnitude; in a dark list, the smallest value
 * @box_x: the bounding box's first column
 * @box_y: its first row
 * @box_width: its width
 * @box_height: its height
 * @flags: #GstPixelListBlobFlags
 *
 * A list is dark if it came from compare=below with a threshold above 0.
 */
typedef struct
{
  gdouble x, y, angle, elongation;
  guint64 sum;
  guint32 area;
  gint32 peak;
  guint16 box_x, box_y, box_width, box_height;
  guint32 flags;

  /*< private >*/
  guint32 _reserved[5];
} GstPixelListBlob;

/**
 * GstPixelListFlags:
 * @GST_PIXEL_LIST_FLAG_OVERFLOW: more points were selected than stored
 * @GST_PIXEL_LIST_FLAG_COUNT_ONLY: max-points was 0
 * @GST_PIXEL_LIST_FLAG_NO_REFERENCE: nothing was selected, because there was no
 *   previous frame to subtract
 * @GST_PIXEL_LIST_FLAG_HAS_BLOBS: pixellistblobs has worked on the list
 * @GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW: more blobs were found than stored
 * @GST_PIXEL_LIST_FLAG_FAILED: the device failed, and the list reads as empty;
 *   gst_pixel_list_result_wait() says why
 */
typedef enum
{
  GST_PIXEL_LIST_FLAG_OVERFLOW = 1 << 0,
  GST_PIXEL_LIST_FLAG_COUNT_ONLY = 1 << 1,
  GST_PIXEL_LIST_FLAG_NO_REFERENCE = 1 << 2,
  GST_PIXEL_LIST_FLAG_HAS_BLOBS = 1 << 3,
  GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW = 1 << 4,
  GST_PIXEL_LIST_FLAG_FAILED = 1 << 5,
} GstPixelListFlags;

/**
 * GstPixelListResult:
 *
 * One frame's list. It is immutable, may be read from any thread, and stays
 * valid after its buffer, element and pipeline are gone.
 *
 * A GPU may still be working on it when you get it. The first call that needs
 * the threshold, a count, the flags or the points waits for that, once.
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
guint gst_pixel_list_result_get_blobs_total (GstPixelListResult *result);

GST_PIXEL_LIST_API
const GstPixelListBlob *gst_pixel_list_result_get_blobs (
    GstPixelListResult *result, guint *n_blobs);

GST_PIXEL_LIST_API
GBytes *gst_pixel_list_result_get_blob_bytes (GstPixelListResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPixelListResult, gst_pixel_list_result_unref)

G_END_DECLS

#endif
