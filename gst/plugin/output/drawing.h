/* Pixel lists as a picture to lay over their frame. */
#pragma once

#include <gst/pixellist/pixellist.h>
#include <gst/video/video.h>

typedef struct
{
  gboolean points, blobs, text;
} PxlDrawing;

/* Draws the lists on @buffer, or only that of @source, for a visible frame of
 * @area's size and position. NULL without an error if there are none. */
GstVideoOverlayComposition *pxl_drawing_make (const PxlDrawing *drawing,
    GstBuffer *buffer, const gchar *source, const GstVideoRectangle *area,
    GError **error);
