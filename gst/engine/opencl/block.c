#define _GNU_SOURCE
#include "block.h"

#include <dlfcn.h>
#include <unistd.h>

/* From OpenCL 3.0 and cl_khr_external_memory_opaque_fd. */
#define HANDLE_OPAQUE_FD 0x2060
typedef cl_mem (*CreateWithProperties) (
    cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *);

static GMutex pins_lock;
static gsize pinned_bytes;
/* OpenCL leaves buffers over the same host memory undefined. */
static GSList *borrowed_blocks;

static PxlBlock *
make_block (PxlDevice *device, gsize bytes)
{
  PxlBlock *block = g_new0 (PxlBlock, 1);

  block->device = pxl_device_ref (device);
  block->bytes = bytes;
  g_mutex_init (&block->lock);
  return block;
}

static gboolean
reserve (PxlBlock *block)
{
  gboolean allowed;

  g_mutex_lock (&pins_lock);
  allowed = block->bytes <= PXL_MAX_PINNED_BYTES - pinned_bytes;
  for (GSList *item = borrowed_blocks; item && block->borrowed;
       item = item->next) {
    const PxlBlock *other = item->data;

    allowed &= block->data >= other->data + other->bytes ||
        other->data >= block->data + block->bytes;
  }
  if (allowed)
    pinned_bytes += block->bytes;
  if (allowed && block->borrowed)
    borrowed_blocks = g_slist_prepend (borrowed_blocks, block);
  g_mutex_unlock (&pins_lock);
  return allowed;
}

static void
unpin (PxlBlock *block)
{
  CL_CLEAR (block->mem, clReleaseMemObject);
  g_mutex_lock (&pins_lock);
  pinned_bytes -= block->bytes;
  borrowed_blocks = g_slist_remove (borrowed_blocks, block);
  g_mutex_unlock (&pins_lock);
}

PxlBlock *
pxl_block_new (PxlDevice *device, gsize bytes, GError **error)
{
  PxlBlock *block = make_block (device, bytes);

  if (reserve (block) &&
      !(CL_MAKE (NULL, block->mem, clCreateBuffer, device->context,
            CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL) &&
          CL_MAKE (NULL, block->data, clEnqueueMapBuffer, device->queue,
              block->mem, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0,
              NULL, NULL)))
    unpin (block);
  if (block->mem || (block->data = g_try_malloc (bytes)))
    return block;
  g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
      "Out of memory for %" G_GSIZE_FORMAT " bytes. Hold fewer results, or "
      "lower max-points.",
      bytes);
  pxl_block_free (block);
  return NULL;
}

PxlBlock *
pxl_block_pin (PxlDevice *device, const guint8 *data, gsize bytes)
{
  PxlBlock *block = make_block (device, bytes);

  block->borrowed = TRUE;
  block->data = (guint8 *) data;
  /* The buffer is never used. While it exists the driver keeps the pages
   * pinned, and writes from them go straight to the device. */
  if (reserve (block) &&
      !CL_MAKE (NULL, block->mem, clCreateBuffer, device->context,
          CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes, block->data))
    unpin (block);
  if (!block->mem)
    g_clear_pointer (&block, pxl_block_free);
  return block;
}

PxlBlock *
pxl_block_import (PxlDevice *device, gint fd, gsize bytes)
{
  /* Looked up now, so that an OpenCL 1.2 loader is enough to load us. */
  CreateWithProperties clCreateBufferWithProperties =
      (CreateWithProperties) dlsym (
          RTLD_DEFAULT, "clCreateBufferWithProperties");
  cl_ulong properties[] = { HANDLE_OPAQUE_FD, 0, 0 };
  PxlBlock *block;

  if (!device->imports_fds || !clCreateBufferWithProperties ||
      (fd = dup (fd)) < 0)
    return NULL;
  properties[1] = (cl_ulong) fd;
  block = make_block (device, bytes);
  /* OpenCL takes over the descriptor only if this succeeds. */
  if (CL_MAKE (NULL, block->mem, clCreateBufferWithProperties, device->context,
          properties, CL_MEM_READ_WRITE, bytes, NULL))
    return block;
  close (fd);
  pxl_block_free (block);
  return NULL;
}

void
pxl_block_set_reader (PxlBlock *block, PxlFence *fence)
{
  g_mutex_lock (&block->lock);
  /* The job that the command belongs to reports a failure. */
  pxl_fence_wait (block->reader, NULL);
  pxl_fence_set (&block->reader, fence);
  g_mutex_unlock (&block->lock);
}

void
pxl_block_wait (PxlBlock *block)
{
  pxl_block_set_reader (block, NULL);
}

void
pxl_block_free (PxlBlock *block)
{
  gboolean own_data = block->data && !block->borrowed;

  pxl_block_wait (block);
  if (own_data && !block->mem)
    g_free (block->data);
  else if (own_data) {
    CL_CALL (NULL, clEnqueueUnmapMemObject, block->device->queue, block->mem,
        block->data, 0, NULL, NULL);
    CL_CALL (NULL, clFinish, block->device->queue);
  }
  if (block->mem && block->data)
    unpin (block);
  CL_CLEAR (block->mem, clReleaseMemObject);
  g_mutex_clear (&block->lock);
  pxl_device_unref (block->device);
  g_free (block);
}
