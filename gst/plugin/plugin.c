#include <gst/pixellist/messages.h>
#include <gst/pixellist/pixellist.h>

#include "elements/elements.h"
#include "report.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (pxl_debug, "pixellist", 0, "pixel list elements");
  pxl_forward_log ();
  /* A process that only receives serialised metas needs them registered too. */
  gst_pixel_list_meta_get_info ();
  return GST_ELEMENT_REGISTER (pixellist, plugin) &&
#ifdef HAVE_OVERLAY
      GST_ELEMENT_REGISTER (pixellistoverlay, plugin) &&
#endif
      GST_ELEMENT_REGISTER (pixellistblobs, plugin) &&
      GST_ELEMENT_REGISTER (pixellistline, plugin) &&
      GST_ELEMENT_REGISTER (pixellisttrack, plugin) &&
      GST_ELEMENT_REGISTER (pixellistenc, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, pixellist,
    "Thresholds video frames into lists of points, blobs and tracks",
    plugin_init, VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
