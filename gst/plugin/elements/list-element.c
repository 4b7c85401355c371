#include "list-element.h"

#include "blobs/blobs.h"
#include "elements.h"
#include "output/detections.h"
#include "report.h"

G_DEFINE_ABSTRACT_TYPE (
    PxlListElement, pxl_list_element, GST_TYPE_BASE_TRANSFORM)

#define CLASS_OF(element) ((PxlListElementClass *) G_OBJECT_GET_CLASS (element))

/* The options of the other steps are all zero. */
static gboolean
check_options (const PxlSnapshot *snapshot, GError **error)
{
  const PxlOptions *options = &((const PxlOptionsSnapshot *) snapshot)->options;

  return (options->blobs.connectivity == 0 ||
             pxl_blob_settings_check (&options->blobs, error)) &&
      (!options->analytics_meta || pxl_detections_check_analytics (error));
}

static gboolean
check_change (GstElement *element, const PxlSnapshot *old,
    const PxlSnapshot *wanted, GError **error)
{
  return check_options (wanted, error);
}

static void
follow_change (
    GstElement *element, const PxlSnapshot *old, const PxlSnapshot *now)
{
  if (CLASS_OF (element)->changed)
    CLASS_OF (element)->changed ((PxlListElement *) element);
}

static gboolean
start (GstBaseTransform *base)
{
  PxlListElement *self = (PxlListElement *) base;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_start (self->live);
  g_autoptr (GError) error = NULL;

  if (!check_options (snapshot, &error)) {
    pxl_live_stop (self->live);
    pxl_report_error (self, error);
    return FALSE;
  }
  self->warned_no_meta = FALSE;
  CLASS_OF (self)->open (self);
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  PxlListElement *self = (PxlListElement *) base;

  if (CLASS_OF (self)->close)
    CLASS_OF (self)->close (self);
  pxl_live_stop (self->live);
  return TRUE;
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  PxlListElement *self = (PxlListElement *) base;
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  self->width = self->height = G_MAXINT;
  gst_structure_get_int (fields, "width", &self->width);
  gst_structure_get_int (fields, "height", &self->height);
  return TRUE;
}

GstPixelListMeta *
pxl_list_element_find_meta (
    GstBuffer *buffer, const PxlOptions *options, guint *index)
{
  GstPixelListMeta *meta;

  while ((meta = gst_buffer_get_nth_pixel_list_meta (buffer, *index)) &&
      !pxl_result_is_from (pxl_unwrap (meta->result), options->source))
    ++*index;
  return meta;
}

gboolean
pxl_list_element_replace (GstPixelListMeta *meta, PxlResult *result)
{
  if (!result)
    return FALSE;
  gst_pixel_list_result_unref (meta->result);
  meta->result = pxl_wrap (result);
  return TRUE;
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  PxlListElement *self = (PxlListElement *) base;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const PxlOptions *options = &((PxlOptionsSnapshot *) snapshot)->options;
  g_autoptr (GError) error = NULL;

  if (!pxl_list_element_find_meta (buffer, options, &(guint){ 0 }))
    pxl_report_no_meta (self, options->source, &self->warned_no_meta);
  if (CLASS_OF (self)->work (self, buffer, options, &error))
    return GST_FLOW_OK;
  if (error)
    pxl_report_error (self, error);
  return GST_FLOW_ERROR;
}

/* Only now does the object have its final class, and so its properties. */
static void
constructed (GObject *object)
{
  static const PxlLiveMethods methods = { .size = sizeof (PxlOptionsSnapshot),
    .check = check_change,
    .changed = follow_change };

  G_OBJECT_CLASS (pxl_list_element_parent_class)->constructed (object);
  ((PxlListElement *) object)->live =
      pxl_live_new (GST_ELEMENT (object), &methods);
}

void
pxl_list_element_class_set_up (PxlListElementClass *class, PxlStep step,
    const gchar *type_prefix, const gchar *long_name, const gchar *description)
{
  GstElementClass *element = GST_ELEMENT_CLASS (class);
  g_autoptr (GstCaps) any = gst_caps_new_any ();

  gst_element_class_set_static_metadata (
      element, long_name, "Filter/Analyzer/Video", description, PXL_AUTHOR);
  gst_element_class_add_pad_template (element,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, any));
  gst_element_class_add_pad_template (
      element, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, any));
  pxl_live_class_init (G_OBJECT_CLASS (class));
  pxl_live_install_step (G_OBJECT_CLASS (class), step, type_prefix);
}

static void
pxl_list_element_class_init (PxlListElementClass *class)
{
  G_OBJECT_CLASS (class)->constructed = constructed;
  class->parent.start = start;
  class->parent.stop = stop;
  class->parent.set_caps = set_caps;
  class->parent.transform_ip = transform_ip;
}

static void
pxl_list_element_init (PxlListElement *self)
{
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
