/* Reading a list on the device, with a kernel of your own. The handles are
 * declared as OpenCL declares them, so this header includes none of its. */
#ifndef GST_PIXEL_LIST_OPENCL_H
#define GST_PIXEL_LIST_OPENCL_H

#include <gst/pixellist/pixellist-result.h>

G_BEGIN_DECLS

/**
 * GstPixelListOpenCL:
 * @context: the `cl_context` that the list lives in
 * @device: the `cl_device_id` that made it
 * @points: a `cl_mem` of `struct { ushort x, y; int value; }`
 * @header: a `cl_mem` that starts with `uint total, stored`
 * @ready: the `cl_event` that completes both; put it in your wait list
 *
 * All are borrowed from the result, and the buffers are for reading only.
 */
typedef struct
{
  struct _cl_context *context;
  struct _cl_device_id *device;
  struct _cl_mem *points;
  struct _cl_mem *header;
  struct _cl_event *ready;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstPixelListOpenCL;

/* The GstContext that pixellist asks for when it starts. */
#define GST_PIXEL_LIST_OPENCL_CONTEXT_TYPE "gst.pixellist.opencl"

GST_PIXEL_LIST_API
gboolean gst_pixel_list_result_get_opencl (
    GstPixelListResult *result, GstPixelListOpenCL *opencl);

GST_PIXEL_LIST_API
gboolean gst_pixel_list_result_add_opencl_reader (
    GstPixelListResult *result, struct _cl_event *event, GError **error);

GST_PIXEL_LIST_API
GstContext *gst_pixel_list_opencl_context_new (
    struct _cl_context *context, struct _cl_device_id *device);

G_END_DECLS

#endif
