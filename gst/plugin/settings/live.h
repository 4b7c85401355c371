/* An element's properties, kept as immutable snapshots.
 *
 * The changes of one g_object_set() call are checked together, and then they
 * either all become the next snapshot or are all refused with a warning. A
 * frame takes one snapshot, so it never sees half of a change. All functions
 * may be called from any thread. */
#pragma once

#include <gst/gst.h>

/* The first member of each element's struct of properties. */
typedef struct
{
  gsize size;
  /* Owns the strings and boxed values that the element's fields point to. */
  GPtrArray *values;
} PxlSnapshot;

PxlSnapshot *pxl_snapshot_ref (PxlSnapshot *snapshot);
void pxl_snapshot_unref (PxlSnapshot *snapshot);

/* Whether the user has set @property, even if only to its default. */
gboolean pxl_snapshot_is_set (
    const PxlSnapshot *snapshot, const gchar *property);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlSnapshot, pxl_snapshot_unref)

typedef struct
{
  /* The size of the element's struct of properties. */
  gsize size;
  /* Decides whether a started element can go from @old to @wanted. It may take
   * long, may be asked twice, and must change nothing. NULL accepts all. */
  gboolean (*check) (GstElement *element, const PxlSnapshot *old,
      const PxlSnapshot *wanted, GError **error);
  /* Called after a started element's snapshot was replaced. May be NULL. */
  void (*changed) (
      GstElement *element, const PxlSnapshot *old, const PxlSnapshot *now);
} PxlLiveMethods;

typedef struct PxlLive PxlLive;

/* For the instance's init function. @element owns the result, whose first
 * snapshot has the default of each property. */
PxlLive *pxl_live_new (GstElement *element, const PxlLiveMethods *methods);

PxlSnapshot *pxl_live_get_snapshot (PxlLive *live);

/* Changes are checked only between these two calls: a stopped element takes its
 * properties in any order. Check the snapshot that starting returns. */
PxlSnapshot *pxl_live_start (PxlLive *live);
void pxl_live_stop (PxlLive *live);

/* Sets the controlled properties for the frame at stream time @time. They are
 * in the snapshot on return, whatever other threads are setting meanwhile. */
void pxl_live_sync_values (PxlLive *live, GstClockTime time);

/* A property can change while playing, or only while the element is stopped. */
#define PXL_SETTABLE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define PXL_STOPPED (PXL_SETTABLE | GST_PARAM_MUTABLE_READY)
#define PXL_LIVE (PXL_SETTABLE | GST_PARAM_MUTABLE_PLAYING)
#define PXL_CONTROLLED (PXL_LIVE | GST_PARAM_CONTROLLABLE)

/* For class_init: routes all of the class's properties through its PxlLive. */
void pxl_live_class_init (GObjectClass *class);

/* Installs a property that is stored in @field of the snapshot struct @type.
 * The field is an int, uint, boolean, enum, double or const string. */
#define PXL_FIELD(class, type, field, spec) \
  pxl_live_install_field (class, G_STRUCT_OFFSET (type, field), spec)
void pxl_live_install_field (
    GObjectClass *class, guint offset, GParamSpec *spec);

/* The class's set_property and get_property, where a field's offset is its
 * property's id. An element calls them itself only for a field whose value it
 * converts first; that may also be of a boxed type. */
void pxl_live_set_property (
    GObject *object, guint offset, const GValue *value, GParamSpec *spec);
void pxl_live_get_property (
    GObject *object, guint offset, GValue *value, GParamSpec *spec);

/* For class_init: registers an enum type with these GEnumValues. */
#define PXL_ENUM(name, ...)                                                 \
  __extension__({                                                           \
    static const GEnumValue values_[] = { __VA_ARGS__, { 0, NULL, NULL } }; \
    GType type_ = g_enum_register_static (name, values_);                   \
    gst_type_mark_as_plugin_api (type_, 0);                                 \
    type_;                                                                  \
  })
