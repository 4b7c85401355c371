#include "session.h"

#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/pixellist-opencl.h>

static gboolean
get_users_device (GstElement *element, PxlUsersDevice *users)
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
          G_TYPE_POINTER, &users->context, "device", G_TYPE_POINTER, &users->id,
          NULL);
}

static void
close_importers (PxlSession *self)
{
  g_clear_pointer (&self->importers, pxl_importers_free);
  g_clear_pointer (&self->device, pxl_device_unref);
}

static void
open_importers (PxlSession *self)
{
  PxlDevice *device = pxl_context_get_device (self->context);

  close_importers (self);
  self->device = device ? pxl_device_ref (device) : NULL;
  self->importers = pxl_importers_new (self->element, device);
}

PxlSession *
pxl_session_new (GstElement *element, const PxlOptions *options,
    PxlReporter *reporter, GError **error)
{
  PxlUsersDevice users;
  gboolean has_users = pxl_context_takes_users_device (options) &&
      get_users_device (element, &users);
  PxlContext *context =
      pxl_context_new (options, has_users ? &users : NULL, reporter, error);
  PxlSession *self;

  if (!context)
    return NULL;
  self = g_new (PxlSession, 1);
  *self = (PxlSession){ .context = context, .element = element };
  open_importers (self);
  return self;
}

/* The context goes first, since its commands may still read imported memory. */
void
pxl_session_free (PxlSession *self)
{
  pxl_context_free (self->context);
  close_importers (self);
  g_free (self);
}

/* After a failure @input is as it was before. */
static PxlResult *
try_to_select (PxlSession *self, PxlInput *input, PxlOrigin origin,
    const PxlSettings *settings, GError **error)
{
  PxlFrame located = input->frame;
  PxlResult *result = NULL;

  if (located.is_gap ||
      (origin.input_path =
              pxl_importers_import (self->importers, input, error)))
    result = pxl_context_select (
        self->context, &input->frame, &origin, settings, error);
  pxl_importers_end_frame (self->importers);
  if (!result) {
    pxl_input_clear (input);
    input->frame = located;
  }
  return result;
}

static void
follow_back_end (PxlSession *self)
{
  open_importers (self);
  /* The memory that upstream was offered is for the last one. */
  gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self->element));
}

void
pxl_session_see_caps (PxlSession *self, const GstCaps *caps)
{
  if (pxl_importers_need_gpu (caps) && pxl_context_open_gpu (self->context))
    open_importers (self);
}

PxlResult *
pxl_session_select (PxlSession *self, PxlInput *input, gboolean is_bottom_field,
    const PxlSettings *settings, GError **error)
{
  g_autofree gchar *name = gst_element_get_name (self->element);
  PxlOrigin origin = { name, NULL, is_bottom_field };
  GError *failure = NULL;
  PxlResult *result;
  gint64 start_us;

  if (pxl_context_choose_back_end (
          self->context, &input->frame.shape, settings))
    follow_back_end (self);
  start_us = g_get_monotonic_time ();
  while (!(result = try_to_select (self, input, origin, settings, &failure))) {
    if (!pxl_context_fall_back (
            self->context, g_steal_pointer (&failure), error))
      return NULL;
    follow_back_end (self);
  }
  pxl_context_time_frame (self->context, &input->frame, settings, start_us, 0);
  return result;
}
