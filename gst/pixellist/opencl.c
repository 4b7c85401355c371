#include <gst/pixellist/pixellist-opencl.h>

#include "messages.h"
#include "result-private.h"

/**
 * gst_pixel_list_result_get_opencl:
 * @result: a result
 * @opencl: (out caller-allocates): receives the handles
 *
 * Does not wait, and reads nothing to the host. Only for a list that follows
 * its points, as with `max-points=-1`, it waits for the total.
 *
 * Returns: %FALSE if the list is not on an OpenCL device
 */
gboolean
gst_pixel_list_result_get_opencl (
    GstPixelListResult *result, GstPixelListOpenCL *opencl)
{
  const PxlResult *self = pxl_unwrap (result);
  PxlHandles handles = { 0 };

  g_return_val_if_fail (result != NULL && opencl != NULL, FALSE);
  if (self->methods->get_opencl)
    handles = self->methods->get_opencl (self->list);
  *opencl = (GstPixelListOpenCL){ .context = handles.context,
    .device = handles.device,
    .points = handles.points,
    .header = handles.header,
    .ready = handles.ready };
  return opencl->context != NULL;
}

/**
 * gst_pixel_list_result_add_opencl_reader:
 * @result: a result that is on an OpenCL device
 * @event: the `cl_event` of your last command that reads the list; it is
 *   retained, and you must flush its queue
 * @error: where to put the cause of a failure
 *
 * Keeps the list from being used for another frame until @event completes, so
 * that you can let go of @result while your kernel is still running.
 *
 * Returns: %FALSE on failure; then keep @result until @event completes
 */
gboolean
gst_pixel_list_result_add_opencl_reader (
    GstPixelListResult *result, struct _cl_event *event, GError **error)
{
  const PxlResult *self = pxl_unwrap (result);
  GError *failure = NULL;

  g_return_val_if_fail (result != NULL && event != NULL, FALSE);
  g_return_val_if_fail (self->methods->add_reader != NULL, FALSE);
  self->methods->add_reader (self->list, event, &failure);
  return pxl_propagate_as_gst (error, failure);
}

/**
 * gst_pixel_list_opencl_context_new:
 * @context: your `cl_context`
 * @device: a `cl_device_id` in it
 *
 * For gst_element_set_context() on a pipeline or an element before it starts:
 * pixellist then works in @context, which it retains while it needs it. Keep
 * @context alive for as long as an element may start with it.
 *
 * Returns: (transfer full): a %GST_PIXEL_LIST_OPENCL_CONTEXT_TYPE context
 */
GstContext *
gst_pixel_list_opencl_context_new (
    struct _cl_context *context, struct _cl_device_id *device)
{
  GstContext *wrapper;

  g_return_val_if_fail (context != NULL && device != NULL, NULL);
  wrapper = gst_context_new (GST_PIXEL_LIST_OPENCL_CONTEXT_TYPE, TRUE);
  gst_structure_set (gst_context_writable_structure (wrapper), "context",
      G_TYPE_POINTER, context, "device", G_TYPE_POINTER, device, NULL);
  return wrapper;
}
