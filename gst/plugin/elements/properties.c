#include "properties.h"

/* Such as GstPixelListAutoThreshold for auto-threshold. */
static gchar *
name_enum_type (const gchar *prefix, const gchar *option)
{
  GString *name = g_string_new (prefix);

  for (const gchar *c = option; *c; c++)
    if (*c != '-')
      g_string_append_c (
          name, c == option || c[-1] == '-' ? g_ascii_toupper (*c) : *c);
  return g_string_free (name, FALSE);
}

/* The type keeps its values for ever. */
static GType
register_enum (const PxlOption *option, const gchar *prefix)
{
  g_autofree gchar *name = name_enum_type (prefix, option->name);
  GArray *values = g_array_new (TRUE, TRUE, sizeof (GEnumValue));
  GType type;

  for (const PxlChoice *choice = option->choices; choice->name; choice++)
    g_array_append_vals (values,
        &(GEnumValue){ choice->value, choice->description, choice->name }, 1);
  type = g_enum_register_static (
      name, (GEnumValue *) g_array_free (values, FALSE));
  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

GParamSpec *
pxl_property_for (const PxlOption *option, const gchar *type_prefix)
{
  static const GParamFlags timings[] = {
    [PXL_WHILE_STOPPED] = GST_PARAM_MUTABLE_READY,
    [PXL_WHILE_PLAYING] = GST_PARAM_MUTABLE_PLAYING,
    [PXL_WITH_EACH_FRAME] = GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE,
  };
  GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | timings[option->timing];
  gdouble least = option->least, most = option->most,
          usual = option->default_value;

#define SPEC(kind, ...) \
  g_param_spec_##kind ( \
      option->name, option->name, option->description, __VA_ARGS__, flags)
  switch (option->type) {
    case PXL_OPTION_BOOLEAN:
      return SPEC (boolean, usual != 0);
    case PXL_OPTION_INT:
      return SPEC (int, (gint) least, (gint) most, (gint) usual);
    case PXL_OPTION_UINT:
      return SPEC (uint, (guint) least, (guint) most, (guint) usual);
    case PXL_OPTION_REAL:
      return SPEC (double, least, most, usual);
    case PXL_OPTION_THRESHOLD:
      return SPEC (int, G_MININT, G_MAXINT, (gint) usual);
    case PXL_OPTION_CHOICE:
      return SPEC (
          enum, register_enum (option, type_prefix), option->choices->value);
    case PXL_OPTION_IMAGE:
      return SPEC (boxed, GST_TYPE_SAMPLE);
    default:
      return SPEC (string, NULL);
  }
}
