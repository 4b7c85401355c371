#include "frame-request.h"

#define NAME "pixellist-frame-request"

gboolean
pxl_frame_request_ask (GstPad *src)
{
  g_autofree gchar *name = gst_object_get_name (GST_OBJECT_PARENT (src));
  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (NAME, "source", G_TYPE_STRING, name, NULL));

  return gst_pad_peer_query (src, query);
}

gboolean
pxl_frame_request_is_outdated_by (GstEvent *event)
{
  return GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE ||
      gst_event_has_name (event, NAME);
}

const gchar *
pxl_frame_request_get_source (GstQuery *query)
{
  const GstStructure *fields = GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM
      ? gst_query_get_structure (query)
      : NULL;

  return fields && gst_structure_has_name (fields, NAME)
      ? gst_structure_get_string (fields, "source")
      : NULL;
}

void
pxl_frame_request_announce (GstPad *sink)
{
  gst_pad_push_event (sink,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_UPSTREAM, gst_structure_new_empty (NAME)));
}
