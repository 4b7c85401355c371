#include "pixellist.h"

#include <gst/pixellist/messages.h>

#define PXL_TYPE_PICTURE (pxl_picture_get_type ())
static GType pxl_picture_get_type (void);
G_DEFINE_BOXED_TYPE (
    PxlPicture, pxl_picture, pxl_picture_ref, pxl_picture_unref)

/* The properties that are not plain fields. Those have larger ids. */
enum
{
  PROP_REFERENCE_LOCATION = 1,
  PROP_REFERENCE_SAMPLE,
  PROP_MASK_LOCATION,
  PROP_MASK_SAMPLE,
  PROP_STATS,
};

G_STATIC_ASSERT (PROP_STATS < sizeof (PxlSnapshot));

static PxlRole
role_of (guint id)
{
  return id <= PROP_REFERENCE_SAMPLE ? PXL_ROLE_REFERENCE : PXL_ROLE_MASK;
}

static guint
picture_offset (guint id)
{
  return G_STRUCT_OFFSET (PxlConfig, pictures) +
      role_of (id) * sizeof (PxlPicture *);
}

/* A picture's location and sample are two views of one field. */
static void
get_picture (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_auto (GValue) field = G_VALUE_INIT;

  pxl_live_get_property (object, picture_offset (id),
      g_value_init (&field, PXL_TYPE_PICTURE), spec);
  if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (
        value, pxl_picture_get_location (g_value_get_boxed (&field)));
  else
    g_value_set_boxed (
        value, pxl_picture_get_sample (g_value_get_boxed (&field)));
}

static void
set_picture (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  PxlPicture *picture = G_VALUE_HOLDS_STRING (value)
      ? pxl_picture_new (role_of (id), g_value_get_string (value), NULL)
      : pxl_picture_new (role_of (id), NULL, g_value_get_boxed (value));
  g_auto (GValue) field = G_VALUE_INIT;
  g_auto (GValue) old = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&field, PXL_TYPE_PICTURE), picture);
  get_picture (object, id, g_value_init (&old, spec->value_type), spec);
  /* Clearing the location leaves a sample alone, and the other way round. */
  if (picture || g_value_peek_pointer (&old))
    pxl_live_set_property (object, picture_offset (id), &field, spec);
}

static GstStructure *
get_stats (GstPixelList *self)
{
  g_autoptr (PxlPendingResults) pending = NULL;
  PxlFigures figures;

  GST_OBJECT_LOCK (self);
  pending = self->pending ? pxl_pending_results_ref (self->pending) : NULL;
  GST_OBJECT_UNLOCK (self);
  if (pending)
    pxl_pending_results_collect_all (pending);
  figures = pxl_stats_get_figures (
      pending ? pxl_pending_results_get_stats (pending) : NULL);
  return pxl_figures_to_structure (&figures);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id > PROP_STATS)
    pxl_live_set_property (object, id, value, spec);
  else
    set_picture (object, id, value, spec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id > PROP_STATS)
    pxl_live_get_property (object, id, value, spec);
  else if (id == PROP_STATS)
    g_value_take_boxed (value, get_stats (PXL_ELEMENT (object)));
  else
    get_picture (object, id, value, spec);
}

static void
install_picture (GObjectClass *class, guint id, const gchar *name)
{
  const PxlOption *option = pxl_option_table;

  while (!g_str_equal (option->name, name))
    option++;
  pxl_live_install_option (class, id, option, NULL);
}

void
pxl_element_install_properties (GObjectClass *class)
{
  pxl_live_class_init (class);
  class->set_property = set_property;
  class->get_property = get_property;
  pxl_live_install_step (class, PXL_STEP_POINTS, "GstPixelList");
  install_picture (class, PROP_REFERENCE_LOCATION, "reference-location");
  install_picture (class, PROP_REFERENCE_SAMPLE, "reference-sample");
  install_picture (class, PROP_MASK_LOCATION, "mask-location");
  install_picture (class, PROP_MASK_SAMPLE, "mask-sample");
  g_object_class_install_property (class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Since the last start: frames, overflowed-frames, largest-total, "
          "backend, device, and the last frame's input-path and spot-size",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}
