/* Points, blobs and tracks. This header needs only GLib. */
#ifndef GST_PIXEL_LIST_TYPES_H
#define GST_PIXEL_LIST_TYPES_H

#include <glib.h>

G_BEGIN_DECLS

/**
 * GstPixelListPoint:
 * @x: the column; (0, 0) is the centre of the top-left pixel
 * @y: the row
 * @value: the value that was tested: code values times the result's scale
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
 * @GST_PIXEL_LIST_BLOB_FLAG_SATURATED: has a saturated pixel in its box or its
 *   aperture
 * @GST_PIXEL_LIST_BLOB_FLAG_MASKED: the mask or the region leaves out a pixel in or
 *   beside its box
 * @GST_PIXEL_LIST_BLOB_FLAG_BLENDED: overlaps another spot
 * @GST_PIXEL_LIST_BLOB_FLAG_FIT_FAILED: has no fit, and so keeps its centroid
 * @GST_PIXEL_LIST_BLOB_FLAG_APERTURE_CUT: part of its aperture is masked or outside
 *   the frame
 *
 * The last five are set only with detect=spots, a fit, an aperture or a saturation.
 */
typedef enum
{
  GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE = 1 << 0,
  GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED = 1 << 1,
  GST_PIXEL_LIST_BLOB_FLAG_SATURATED = 1 << 2,
  GST_PIXEL_LIST_BLOB_FLAG_MASKED = 1 << 3,
  GST_PIXEL_LIST_BLOB_FLAG_BLENDED = 1 << 4,
  GST_PIXEL_LIST_BLOB_FLAG_FIT_FAILED = 1 << 5,
  GST_PIXEL_LIST_BLOB_FLAG_APERTURE_CUT = 1 << 6,
} GstPixelListBlobFlags;

/**
 * GstPixelListBlob:
 * @x: the centroid, weighted as the weight property of pixellistblobs says, or
 *   the fit's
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
 * @track: the id that pixellisttrack gave it, or 0 for none
 * @size: the weighted rms distance of its pixels from the centroid; NaN in a
 *   blob that was serialised in version 1
 * @snr: |peak| over the noise there; NaN if the list has no noise
 *
 * A list is dark if it came from compare=below with a threshold above 0 and no
 * background. @sum and @peak are code values times the result's scale.
 */
typedef struct
{
  gdouble x, y, angle, elongation;
  guint64 sum;
  guint32 area;
  gint32 peak;
  guint16 box_x, box_y, box_width, box_height;
  guint32 flags;
  guint32 track;
  gdouble size, snr;
} GstPixelListBlob;

/**
 * GstPixelListTrack:
 * @x: its blob's centre or, while it is missed, where it is expected, which may
 *   be outside the frame
 * @y: the same for rows
 * @vx: its velocity in pixels a frame; 0 with motion=none
 * @vy: the same for rows
 * @id: counts from 1, and is never used again by one pixellisttrack element
 * @age: the frames since its first sighting
 * @missed: the frames since its last sighting; 0 if it was seen in this one
 * @blob: the index of its blob in the same result, or -1 while it is missed
 *
 * Frames that were dropped count in @age and @missed.
 */
typedef struct
{
  gdouble x, y, vx, vy;
  guint32 id, age, missed;
  gint32 blob;

  /*< private >*/
  guint32 _reserved[4];
} GstPixelListTrack;

/**
 * GstPixelListSighting:
 * @track: the track as it was then, but with its id; its blob's index is one of
 *   that frame
 * @blob: its blob in that frame
 * @frame: what gst_pixel_list_result_get_tracker_frame() gives for that frame
 *
 * A sighting of a track from before it had an id.
 */
typedef struct
{
  GstPixelListTrack track;
  GstPixelListBlob blob;
  guint32 frame;

  /*< private >*/
  guint32 _reserved;
} GstPixelListSighting;

G_END_DECLS

#endif
