/* A downstream element that reads the meta. It needs no OpenCL.
 *
 *   gst-launch-1.0 videotestsrc pattern=ball ! pixellist ! pixellistinspect !
 * fakesink */
#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/pixellist.h>

typedef GstBaseTransform Inspect;
typedef GstBaseTransformClass InspectClass;
GType inspect_get_type (void);
G_DEFINE_TYPE (Inspect, inspect, GST_TYPE_BASE_TRANSFORM)

static GstFlowReturn
transform_ip (GstBaseTransform *self, GstBuffer *buffer)
{
  GstPixelListMeta *meta = gst_buffer_get_pixel_list_meta (buffer);
  const GstPixelListPoint *points, *best;
  gdouble x, y;
  guint n = 0;

  best = points =
      meta ? gst_pixel_list_result_get_points (meta->result, &n) : NULL;
  if (n == 0)
    return GST_FLOW_OK;
  for (guint i = 1; i < n; i++)
    if (points[i].value > best->value)
      best = &points[i];
  /* The frame may have been scaled since pixellist saw it. */
  gst_pixel_list_meta_map_point (meta, best->x, best->y, &x, &y);
  g_print (
      "%u points, the brightest %d at (%.2f, %.2f)\n", n, best->value, x, y);
  return GST_FLOW_OK;
}

static void
inspect_class_init (InspectClass *class)
{
  static GstStaticPadTemplate pads[] = {
    GST_STATIC_PAD_TEMPLATE (
        "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
    GST_STATIC_PAD_TEMPLATE (
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
  };

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (class),
      "Inspect sample", "Filter/Analyzer/Video", "Prints the brightest point",
      "gst-pixellist");
  for (guint i = 0; i < 2; i++)
    gst_element_class_add_static_pad_template (
        GST_ELEMENT_CLASS (class), &pads[i]);
  class->transform_ip = transform_ip;
}

static void
inspect_init (Inspect *self)
{
  gst_base_transform_set_passthrough (self, TRUE);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "pixellistinspect", GST_RANK_NONE, inspect_get_type ());
}

#define PACKAGE "gst-pixellist"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, pixellistinspect,
    "Sample: reading the meta", plugin_init, "1.0", "MIT/X11", PACKAGE, PACKAGE)
