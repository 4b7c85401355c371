#include "session.h"

#include <gst/pixellist/pixellist-opencl.h>

#include "cpu/cpu.h"

#include "opencl/discover.h"
#include "opencl/opencl.h"
#include "report.h"

static gboolean
get_application_context (
    GstElement *element, cl_context *context, cl_device_id *id)
{
  const gchar *type = GST_PIXEL_LIST_OPENCL_CONTEXT_TYPE;
  g_autoptr (GstContext) given = gst_element_get_context (element, type);

  if (!given) {
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), type));
    given = gst_element_get_context (element, type);
  }
  return given &&
      gst_structure_get (gst_context_get_structure (given), "context",
          G_TYPE_POINTER, context, "device", G_TYPE_POINTER, id, NULL);
}

/* Leaves the device NULL where the CPU is to be used. */
static gboolean
open_device (PxlSession *self, GstElement *element, PxlBackendChoice choice,
    const gchar *wanted, GError **error)
{
  gboolean optional = choice == PXL_CHOICE_AUTO && !wanted;
  g_autoptr (GError) failure = NULL;
  cl_context context = NULL;
  cl_device_id id;

  if (choice == PXL_CHOICE_CPU)
    return TRUE;
  /* A device named on the element outranks a context for the whole pipeline. */
  if (wanted || !get_application_context (element, &context, &id))
    id = pxl_discover (wanted, optional, &failure);
  if (id)
    return (self->device = pxl_device_open (id, context, error)) != NULL;
  if (optional)
    GST_DEBUG_OBJECT (element, "using the CPU, since no OpenCL GPU was found");
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return optional;
}

PxlSession *
pxl_session_new (GstElement *element, PxlBackendChoice choice,
    const gchar *wanted, GError **error)
{
  PxlSession *self = g_new0 (PxlSession, 1);

  if (wanted && !*wanted)
    wanted = NULL;
  if (open_device (self, element, choice, wanted, error))
    self->engine = self->device ? pxl_opencl_engine_new (self->device, 0, error)
                                : pxl_cpu_engine_new (wanted, error);
  if (!self->engine) {
    pxl_session_free (self);
    return NULL;
  }
  self->importers = pxl_importers_new (element, self->device);
  GST_INFO_OBJECT (element, "using the %s back end on %s",
      self->engine->methods->name, self->engine->device_name);
  return self;
}

void
pxl_session_free (PxlSession *self)
{
  g_clear_pointer (&self->engine, pxl_engine_free);
  g_clear_pointer (&self->importers, pxl_importers_free);
  g_clear_pointer (&self->device, pxl_device_unref);
  g_free (self);
}
