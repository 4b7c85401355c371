/* Pixel lists as a picture to lay over their frame. */
#pragma once

#include <gst/pixellist/pixellist.h>
#include <gst/video/video.h>

#include "stretch.h"
#include "trails.h"

typedef struct
{
  gboolean points, blobs, tracks, text;
  guint trail_length;
} PxlDrawing;

/* Draws the GstPixelListMetas in @lists, which must be on the host, for a
 * visible frame of @area's size and position. It adds their tracks to @trails.
 * @stretch is NULL unless the frame has been stretched. */
GstVideoOverlayComposition *pxl_drawing_make (const PxlDrawing *drawing,
    PxlTrails *trails, const GPtrArray *lists, const PxlStretch *stretch,
    const GstVideoRectangle *area, gboolean is_grey, GError **error);
