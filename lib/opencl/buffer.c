#include "buffer.h"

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
