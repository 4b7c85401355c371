/* A meta's blobs as GStreamer's standard metas. Boxes are mapped to the present
 * frame of @width by @height and clipped to it; those outside are left out. */
#pragma once

#include <gst/pixellist/pixellist.h>

#include "tracks/linker.h"

void pxl_detections_add_regions (
    GstBuffer *buffer, const GstPixelListMeta *meta, gint width, gint height);

/* Moves the pixel list metas behind all others, in their order. Mapping a point
 * looks at every meta that came after its list, and regions can be many. */
void pxl_detections_move_lists_last (GstBuffer *buffer);

/* Both fail in a build without GstAnalytics. */
gboolean pxl_detections_check_analytics (GError **error);
gboolean pxl_detections_add_analytics (GstBuffer *buffer,
    const GstPixelListMeta *meta, gint width, gint height, GError **error);

/* Relates tracking metadata to the GstAnalytics detection of each blob that has
 * a track. With @add_detections, a blob that has no detection gets one. @linker
 * made the tracks. In a build without GstAnalytics this does nothing. */
gboolean pxl_detections_add_tracking (GstBuffer *buffer,
    const GstPixelListMeta *meta, const PxlLinker *linker,
    gboolean add_detections, gint width, gint height, GError **error);

/* Whether @buffer has any GstAnalytics detections that tracks might be added
 * to. */
gboolean pxl_detections_are_on (GstBuffer *buffer);
