/* How pixellistblobs gets pixellist to keep each frame's values, which costs a
 * copy. pixellist asks downstream before its first frame, and again after a new
 * link or a change of properties there. */
#pragma once

#include <gst/gst.h>

/* For pixellist: whether any element downstream of @src measures its lists. */
gboolean pxl_frame_request_ask (GstPad *src);

/* Whether pixellist should ask again after this upstream event. */
gboolean pxl_frame_request_is_outdated_by (GstEvent *event);

/* For pixellistblobs: the name of the pixellist that asks, or NULL for another
 * query. It is borrowed. Succeeding in the query says yes. */
const gchar *pxl_frame_request_get_source (GstQuery *query);

/* Makes those upstream of @sink ask again. */
void pxl_frame_request_announce (GstPad *sink);
