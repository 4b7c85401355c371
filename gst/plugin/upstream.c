#include "upstream.h"

static const gchar *
get_choice (GstElement *element, const gchar *property)
{
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  const GEnumValue *choice;
  gint value;

  if (!spec || !G_IS_PARAM_SPEC_ENUM (spec) ||
      !(spec->flags & G_PARAM_READABLE))
    return NULL;
  g_object_get (element, property, &value, NULL);
  choice = g_enum_get_value (G_PARAM_SPEC_ENUM (spec)->enum_class, value);
  return choice ? choice->value_nick : NULL;
}

/* Internal links also lead into and out of bins. */
const gchar *
pxl_upstream_get_choice (GstElement *element, const gchar *property)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  const gchar *nick = NULL;

  while (sink && !nick) {
    g_autoptr (GstPad) source = gst_pad_get_peer (sink);
    g_autoptr (GstElement) owner =
        source ? gst_pad_get_parent_element (source) : NULL;

    nick = owner ? get_choice (owner, property) : NULL;
    gst_object_unref (sink);
    sink = source ? gst_pad_get_single_internal_link (source) : NULL;
  }
  return nick;
}
