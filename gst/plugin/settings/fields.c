#include "fields.h"

#define FIELD(type) G_STRUCT_MEMBER (type, object, id)

void
pxl_fields_set (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  switch (G_TYPE_FUNDAMENTAL (spec->value_type)) {
    case G_TYPE_INT:
      FIELD (gint) = g_value_get_int (value);
      break;
    case G_TYPE_UINT:
      FIELD (guint) = g_value_get_uint (value);
      break;
    case G_TYPE_BOOLEAN:
      FIELD (gboolean) = g_value_get_boolean (value);
      break;
    case G_TYPE_ENUM:
      FIELD (gint) = g_value_get_enum (value);
      break;
    case G_TYPE_DOUBLE:
      FIELD (gdouble) = g_value_get_double (value);
      break;
    default:
      g_free (FIELD (gchar *));
      FIELD (gchar *) = g_value_dup_string (value);
  }
  GST_OBJECT_UNLOCK (object);
}

void
pxl_fields_get (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  switch (G_TYPE_FUNDAMENTAL (spec->value_type)) {
    case G_TYPE_INT:
      g_value_set_int (value, FIELD (gint));
      break;
    case G_TYPE_UINT:
      g_value_set_uint (value, FIELD (guint));
      break;
    case G_TYPE_BOOLEAN:
      g_value_set_boolean (value, FIELD (gboolean));
      break;
    case G_TYPE_ENUM:
      g_value_set_enum (value, FIELD (gint));
      break;
    case G_TYPE_DOUBLE:
      g_value_set_double (value, FIELD (gdouble));
      break;
    default:
      g_value_set_string (value, FIELD (gchar *));
  }
  GST_OBJECT_UNLOCK (object);
}
