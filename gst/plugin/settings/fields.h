/* Properties that are plain fields of a struct, declared once each. */
#pragma once

#include <gst/gst.h>

/* G_PARAM_CONSTRUCT gives each field its default. */
#define PXL_SETTABLE \
  (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS)
#define PXL_STOPPED (PXL_SETTABLE | GST_PARAM_MUTABLE_READY)
#define PXL_LIVE (PXL_SETTABLE | GST_PARAM_MUTABLE_PLAYING)
#define PXL_CONTROLLED (PXL_LIVE | GST_PARAM_CONTROLLABLE)

/* The property's id is its field's place in the instance. */
#define PXL_FIELD(class, type, field, spec) \
  g_object_class_install_property (class, G_STRUCT_OFFSET (type, field), spec)

/* These serve as the class's set_property and get_property for such ids, and
 * take the object lock. Fields are int, uint, boolean, enum, double or string.
 */
void pxl_fields_set (
    GObject *object, guint id, const GValue *value, GParamSpec *spec);
void pxl_fields_get (
    GObject *object, guint id, GValue *value, GParamSpec *spec);

/* For class_init: registers an enum from its values, without the last zeros. */
#define PXL_ENUM(name, ...)                                                 \
  __extension__({                                                           \
    static const GEnumValue values_[] = { __VA_ARGS__, { 0, NULL, NULL } }; \
    GType type_ = g_enum_register_static (name, values_);                   \
    gst_type_mark_as_plugin_api (type_, 0);                                 \
    type_;                                                                  \
  })
