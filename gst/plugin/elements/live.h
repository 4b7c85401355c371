/* An element's properties, kept as immutable snapshots.
 *
 * The changes of one g_object_set() call are checked together, and then they
 * either all become the next snapshot or are all refused with a warning. A
 * frame takes one snapshot, so it never sees half of a change. All functions
 * may be called from any thread. */
#pragma once

#include <gst/gst.h>

#include "core/options.h"

/* The first member of each element's struct of properties. */
typedef struct
{
  gsize size;
  /* Owns the strings and boxed values that the element's fields point to. */
  GPtrArray *values;
} PxlSnapshot;

/* The snapshot of an element that is one of the library's steps, or its
 * start. */
typedef struct
{
  PxlSnapshot parent;
  PxlOptions options;
} PxlOptionsSnapshot;

PxlSnapshot *pxl_snapshot_ref (PxlSnapshot *snapshot);
void pxl_snapshot_unref (PxlSnapshot *snapshot);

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

/* For class_init: routes all of the class's properties through its PxlLive. */
void pxl_live_class_init (GObjectClass *class);

/* Installs one property. If it has a field, @id is that field's offset in the
 * snapshot. @type_prefix is as for pxl_property_for(). */
void pxl_live_install_option (GObjectClass *class, guint id,
    const PxlOption *option, const gchar *type_prefix);

/* Installs the library's options of @step but its pictures, for snapshots that
 * start as a PxlOptionsSnapshot. */
void pxl_live_install_step (
    GObjectClass *class, PxlStep step, const gchar *type_prefix);

/* Installs all of an element's own @table, whose PXL_OWNER is its snapshot. */
void pxl_live_install_table (
    GObjectClass *class, const PxlOption *table, const gchar *type_prefix);

/* The class's set_property and get_property, where a field's offset is its
 * property's id. An element calls them itself only for a field whose value it
 * converts first; that may also be of a boxed type. */
void pxl_live_set_property (
    GObject *object, guint offset, const GValue *value, GParamSpec *spec);
void pxl_live_get_property (
    GObject *object, guint offset, GValue *value, GParamSpec *spec);
