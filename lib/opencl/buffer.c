#include "buffer.h"

#include "fence.h"

#include "core/log.h"

gboolean
pxl_buffer_replace (PxlBuffer *buffer, PxlDevice *device, cl_mem_flags access,
    gconstpointer contents, gsize bytes, GError **error)
{
  g_assert (bytes > 0);
  PXL_LOG ("a device buffer goes from %" G_GSIZE_FORMAT " to %" G_GSIZE_FORMAT
           " bytes",
      buffer->bytes, bytes);
  pxl_buffer_clear (buffer);
  if (!CL_MAKE (error, buffer->mem, clCreateBuffer, device->context,
          access | (contents ? CL_MEM_COPY_HOST_PTR : 0), bytes,
          (gpointer) contents))
    return FALSE;
  buffer->bytes = bytes;
  return TRUE;
}

gboolean
pxl_buffer_ensure_size (
    PxlBuffer *buffer, PxlDevice *device, gsize bytes, GError **error)
{
  if (buffer->bytes >= bytes && buffer->bytes / 4 <= bytes)
    return TRUE;
  return pxl_buffer_replace (
      buffer, device, CL_MEM_READ_WRITE, NULL, bytes, error);
}

gboolean
pxl_buffer_ensure_zeroed (
    PxlBuffer *buffer, PxlDevice *device, gsize bytes, GError **error)
{
  g_autofree gpointer zeros = NULL;

  if (buffer->bytes >= bytes)
    return TRUE;
  zeros = g_malloc0 (bytes);
  return pxl_buffer_replace (
      buffer, device, CL_MEM_READ_WRITE, zeros, bytes, error);
}

void
pxl_buffer_clear (PxlBuffer *buffer)
{
  CL_CLEAR (buffer->mem, clReleaseMemObject);
  buffer->bytes = 0;
}

gpointer
pxl_buffer_read (const PxlBuffer *buffer, cl_command_queue queue, gsize bytes,
    GError **error)
{
  g_autofree gpointer copy = g_try_malloc (bytes);
  g_autoptr (PxlFence) done = NULL;

  if (!copy)
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for %" G_GSIZE_FORMAT
        " bytes from the device. Use smaller frames.",
        bytes);
  return copy &&
          CL_ENQUEUE (error, &done, NULL, clEnqueueReadBuffer, queue,
              buffer->mem, CL_FALSE, 0, bytes, copy) &&
          pxl_fence_wait (done, error)
      ? g_steal_pointer (&copy)
      : NULL;
}
