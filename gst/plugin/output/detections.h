/* A meta's blobs as GStreamer's standard metas. Boxes are mapped to the present
 * frame of @width by @height and clipped to it; those outside are left out. */
#pragma once

#include <gst/pixellist/pixellist.h>

void pxl_detections_add_regions (
    GstBuffer *buffer, const GstPixelListMeta *meta, gint width, gint height);

/* Fails in a build without GstAnalytics. */
gboolean pxl_detections_add_analytics (GstBuffer *buffer,
    const GstPixelListMeta *meta, gint width, gint height, GError **error);
