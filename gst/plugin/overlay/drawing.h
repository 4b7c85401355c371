/* Pixel lists as a picture to lay over their frame. */
#pragma once

#include <gst/pixellist/pixellist.h>
#include <gst/video/video.h>

#include "trails.h"

typedef struct
{
  gboolean points, blobs, tracks, text;
  guint trail_length;
} PxlDrawing;

/* Draws the lists on @buffer, or only that of @source, for a visible frame of
 * @area's size and position. NULL without an error if there are none. It adds
 * the frame's tracks to @trails. */
GstVideoOverlayComposition *pxl_drawing_make (const PxlDrawing *drawing,
    PxlTrails *trails, GstBuffer *buffer, const gchar *source,
    const GstVideoRectangle *area, GError **error);
