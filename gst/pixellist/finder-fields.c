#include "finder-fields.h"

#include "core/option-values.h"

static gchar *
describe_value (const GValue *value)
{
  g_autoptr (GEnumClass) choices = NULL;
  const GEnumValue *chosen;

  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value))
    return g_value_dup_string (value);
  if (G_VALUE_HOLDS_BOXED (value))
    return g_strdup ("an object of this type");
  if (!G_VALUE_HOLDS_ENUM (value))
    return g_strdup_value_contents (value);
  choices = g_type_class_ref (G_VALUE_TYPE (value));
  chosen = g_enum_get_value (choices, g_value_get_enum (value));
  return g_strdup (chosen ? chosen->value_nick : "");
}

static PxlGivenKind
get_kind (const GValue *value)
{
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_BOOLEAN:
      return PXL_GIVEN_BOOLEAN;
    case G_TYPE_INT:
    case G_TYPE_UINT:
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
      return PXL_GIVEN_NUMBER;
    case G_TYPE_ENUM:
      return PXL_GIVEN_TEXT;
    case G_TYPE_STRING:
      return g_value_get_string (value) ? PXL_GIVEN_TEXT : PXL_GIVEN_NOTHING;
    default:
      if (!GST_VALUE_HOLDS_SAMPLE (value))
        return PXL_GIVEN_OTHER;
      return g_value_get_boxed (value) ? PXL_GIVEN_IMAGE : PXL_GIVEN_NOTHING;
  }
}

static gdouble
get_number (const GValue *value)
{
  g_auto (GValue) real = G_VALUE_INIT;

  if (G_VALUE_HOLDS_BOOLEAN (value))
    return g_value_get_boolean (value);
  return g_value_transform (value, g_value_init (&real, G_TYPE_DOUBLE))
      ? g_value_get_double (&real)
      : 0;
}

/* Of a role's location and sample, the one that comes last counts. */
static void
note_picture (const PxlGiven *given, const GValue *value, PxlPicture **pictures)
{
  PxlRole role = g_str_has_prefix (given->name, "mask") ? PXL_ROLE_MASK
                                                        : PXL_ROLE_REFERENCE;
  PxlPicture *picture = NULL;

  if (given->kind == PXL_GIVEN_IMAGE)
    picture = pxl_picture_new (role, NULL, g_value_get_boxed (value));
  else if (given->kind == PXL_GIVEN_TEXT &&
      g_str_has_suffix (given->name, "location"))
    picture = pxl_picture_new (role, given->text, NULL);
  if (!picture)
    return;
  g_clear_pointer (&pictures[role], pxl_picture_unref);
  pictures[role] = picture;
}

PxlOptions *
pxl_finder_read_fields (
    const GstStructure *fields, PxlPicture **pictures, GError **error)
{
  guint n = fields ? (guint) gst_structure_n_fields (fields) : 0;
  g_autofree PxlGiven *given = g_new (PxlGiven, n);
  g_auto (GStrv) texts = g_new0 (gchar *, n + 1);

  for (guint i = 0; i < n; i++) {
    const gchar *name = gst_structure_nth_field_name (fields, i);
    const GValue *value = gst_structure_get_value (fields, name);

    texts[i] = describe_value (value);
    given[i] =
        (PxlGiven){ name, get_kind (value), get_number (value), texts[i] };
    note_picture (&given[i], value, pictures);
  }
  return pxl_options_from_given (given, n, '-', error);
}
