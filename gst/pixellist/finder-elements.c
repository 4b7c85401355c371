/* A finder has no list of properties of its own. It asks the elements for
 * theirs, so a new property of an element is at once one of the finder. */
#include "finder-elements.h"

#include <gst/pixellist/pixellist-finder.h>

#include "finder-values.h"

/* The elements in their order. Each needs the one before it. */
static const struct
{
  const gchar *factory;
  /* The finder's own property that switches this element on or off. */
  const gchar *option;
  gboolean is_on_by_default;
} steps[] = {
  { "pixellist", NULL, TRUE },
  { "pixellistblobs", "blobs", TRUE },
  { "pixellisttrack", "track", FALSE },
};

#define N_STEPS G_N_ELEMENTS (steps)

static gboolean
read_option (
    const GstStructure *properties, guint step, gboolean *is_on, GError **error)
{
  const gchar *option = steps[step].option;

  *is_on = steps[step].is_on_by_default;
  if (!option || !gst_structure_has_field (properties, option) ||
      gst_structure_get_boolean (properties, option, is_on))
    return TRUE;
  g_set_error (error, GST_PIXEL_LIST_FINDER_ERROR,
      GST_PIXEL_LIST_FINDER_ERROR_TYPE, "%s takes true or false.", option);
  return FALSE;
}

static gboolean
is_option (const gchar *name)
{
  for (guint step = 0; step < N_STEPS; step++)
    if (g_strcmp0 (name, steps[step].option) == 0)
      return TRUE;
  return FALSE;
}

/* The element has its factory's name, which becomes the results' source. */
static GstElement *
make_element (guint step)
{
  GstElement *element =
      gst_element_factory_make (steps[step].factory, steps[step].factory);

  return element ? gst_object_ref_sink (element) : NULL;
}

static gboolean
add_elements (
    GPtrArray *elements, const GstStructure *properties, GError **error)
{
  for (guint step = 0; step < N_STEPS; step++) {
    GstElement *element;
    gboolean is_on;

    if (!read_option (properties, step, &is_on, error))
      return FALSE;
    if (!is_on)
      continue;
    if (elements->len < step) {
      g_set_error (error, GST_PIXEL_LIST_FINDER_ERROR,
          GST_PIXEL_LIST_FINDER_ERROR_VALUE,
          "%s needs %s. Set both to true, or neither.", steps[step].option,
          steps[elements->len].option);
      return FALSE;
    }
    if (!(element = make_element (step))) {
      g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
          "GStreamer has no element \"%s\". Install the plugin, or add the "
          "folder of libgstpixellist.so to GST_PLUGIN_PATH.",
          steps[step].factory);
      return FALSE;
    }
    g_ptr_array_add (elements, element);
  }
  return TRUE;
}

/* Inherited properties, such as name and qos, mean nothing without a
 * pipeline. */
static gboolean
is_offered (GstElement *element, const GParamSpec *spec)
{
  return spec && spec->owner_type == G_OBJECT_TYPE (element) &&
      spec->flags & G_PARAM_WRITABLE;
}

static GParamSpec *
find_property (GstElement *element, const gchar *name)
{
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);

  return is_offered (element, spec) ? spec : NULL;
}

static void
add_property_names (GPtrArray *names, GstElement *element)
{
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n_specs);

  for (guint i = 0; i < n_specs; i++)
    if (is_offered (element, specs[i]))
      g_ptr_array_add (names, (gpointer) specs[i]->name);
}

/* @name is misspelt, or belongs to an element that is switched off. */
static void
refuse_name (const gchar *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint step = 0; step < N_STEPS; step++) {
    g_autoptr (GstElement) element = make_element (step);

    if (!element)
      continue;
    if (find_property (element, name)) {
      g_set_error (error, GST_PIXEL_LIST_FINDER_ERROR,
          GST_PIXEL_LIST_FINDER_ERROR_NAME,
          "%s is a property of %s, which is switched off. Set %s to true.",
          name, steps[step].factory, steps[step].option);
      return;
    }
    add_property_names (names, element);
    if (steps[step].option)
      g_ptr_array_add (names, (gpointer) steps[step].option);
  }
  g_set_error (error, GST_PIXEL_LIST_FINDER_ERROR,
      GST_PIXEL_LIST_FINDER_ERROR_NAME,
      "There is no property \"%s\" to set. Did you mean \"%s\"?", name,
      pxl_finder_nearest_word (name, names));
}

/* A name that several elements have, such as source, is set on all of them. */
static gboolean
set_property (const GPtrArray *elements, const gchar *name, const GValue *given,
    GError **error)
{
  gboolean is_known = is_option (name);

  for (guint i = 0; i < elements->len; i++) {
    GParamSpec *spec = find_property (elements->pdata[i], name);
    g_auto (GValue) value = G_VALUE_INIT;

    if (!spec)
      continue;
    if (!pxl_finder_convert_value (spec, given, &value, error))
      return FALSE;
    g_object_set_property (elements->pdata[i], spec->name, &value);
    is_known = TRUE;
  }
  if (!is_known)
    refuse_name (name, error);
  return is_known;
}

GPtrArray *
pxl_finder_elements_new (const GstStructure *properties, GError **error)
{
  g_autoptr (GPtrArray) elements =
      g_ptr_array_new_with_free_func (gst_object_unref);

  if (!add_elements (elements, properties, error))
    return NULL;
  for (gint i = 0; i < gst_structure_n_fields (properties); i++) {
    const gchar *name = gst_structure_nth_field_name (properties, (guint) i);

    if (!set_property (
            elements, name, gst_structure_get_value (properties, name), error))
      return NULL;
  }
  return g_steal_pointer (&elements);
}
