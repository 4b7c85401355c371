#define _GNU_SOURCE
#include "shared-memory.h"

#include <dlfcn.h>
#include <unistd.h>

#include "core/log.h"

/* From OpenCL 3.0 and cl_khr_external_memory_opaque_fd. */
#define HANDLE_OPAQUE_FD 0x2060
typedef cl_mem (*CreateWithProperties) (
    cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *);

static GMutex pins_lock;
static gsize pinned_bytes;
/* The pins on memory that is not ours. OpenCL leaves it undefined what happens
 * if two buffers use the same host memory, so these must not overlap. */
static GSList *foreign_pins;

static PxlSharedMemory *
make_memory (PxlDevice *device, gsize bytes)
{
  PxlSharedMemory *memory = g_new0 (PxlSharedMemory, 1);

  memory->device = pxl_device_ref (device);
  memory->bytes = bytes;
  g_mutex_init (&memory->lock);
  return memory;
}

static gboolean
overlaps_a_pin (const PxlSharedMemory *memory)
{
  for (GSList *item = foreign_pins; item; item = item->next) {
    const PxlSharedMemory *other = item->data;

    if (memory->data < other->data + other->bytes &&
        other->data < memory->data + memory->bytes)
      return TRUE;
  }
  return FALSE;
}

/* Counts @memory against the process's bound, if it may be pinned. */
static gboolean
reserve_pin (PxlSharedMemory *memory)
{
  const gchar *obstacle = NULL;
  gsize all_bytes;

  g_mutex_lock (&pins_lock);
  if (memory->bytes > PXL_MAX_PINNED_BYTES - pinned_bytes)
    obstacle = "that would pass the bound";
  else if (memory->is_foreign && overlaps_a_pin (memory))
    obstacle = "they overlap memory that is pinned already";
  if (!obstacle)
    pinned_bytes += memory->bytes;
  if (!obstacle && memory->is_foreign)
    foreign_pins = g_slist_prepend (foreign_pins, memory);
  all_bytes = pinned_bytes;
  g_mutex_unlock (&pins_lock);

  if (obstacle)
    PXL_LOG (
        "not pinning %" G_GSIZE_FORMAT " bytes: %s", memory->bytes, obstacle);
  else
    PXL_LOG ("pinning %" G_GSIZE_FORMAT
             " bytes of %s memory, which makes %" G_GSIZE_FORMAT
             " in the process",
        memory->bytes, memory->is_foreign ? "upstream's" : "our own",
        all_bytes);
  return !obstacle;
}

static void
release_pin (PxlSharedMemory *memory)
{
  CL_CLEAR (memory->mem, clReleaseMemObject);
  g_mutex_lock (&pins_lock);
  pinned_bytes -= memory->bytes;
  foreign_pins = g_slist_remove (foreign_pins, memory);
  g_mutex_unlock (&pins_lock);
}

PxlSharedMemory *
pxl_shared_memory_new (PxlDevice *device, gsize bytes, GError **error)
{
  PxlSharedMemory *memory = make_memory (device, bytes);

  if (reserve_pin (memory) &&
      !(CL_MAKE (NULL, memory->mem, clCreateBuffer, device->context,
            CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL) &&
          CL_MAKE (NULL, memory->data, clEnqueueMapBuffer, device->queue,
              memory->mem, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0,
              NULL, NULL)))
    release_pin (memory);
  if (memory->mem || (memory->data = g_try_malloc (bytes)))
    return memory;
  g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
      "Out of memory for %" G_GSIZE_FORMAT " bytes. Hold fewer results, or "
      "lower max-points.",
      bytes);
  pxl_shared_memory_free (memory);
  return NULL;
}

PxlSharedMemory *
pxl_shared_memory_pin (PxlDevice *device, const guint8 *data, gsize bytes)
{
  PxlSharedMemory *memory = make_memory (device, bytes);

  memory->is_foreign = TRUE;
  memory->data = (guint8 *) data;
  /* The buffer is never used. While it exists the driver keeps the pages
   * pinned, and writes from them go straight to the device. */
  if (reserve_pin (memory) &&
      !CL_MAKE (NULL, memory->mem, clCreateBuffer, device->context,
          CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes, memory->data))
    release_pin (memory);
  if (!memory->mem)
    g_clear_pointer (&memory, pxl_shared_memory_free);
  return memory;
}

PxlSharedMemory *
pxl_shared_memory_import (PxlDevice *device, gint fd, gsize bytes)
{
  /* It is looked up at run time, so that the plugin loads with an OpenCL 1.2
   * loader too. */
  CreateWithProperties clCreateBufferWithProperties =
      (CreateWithProperties) dlsym (
          RTLD_DEFAULT, "clCreateBufferWithProperties");
  cl_ulong properties[] = { HANDLE_OPAQUE_FD, 0, 0 };
  PxlSharedMemory *memory;

  if (!device->imports_fds || !clCreateBufferWithProperties ||
      (fd = dup (fd)) < 0)
    return NULL;
  properties[1] = (cl_ulong) fd;
  memory = make_memory (device, bytes);
  /* OpenCL takes over the descriptor only if this succeeds. */
  if (CL_MAKE (NULL, memory->mem, clCreateBufferWithProperties, device->context,
          properties, CL_MEM_READ_WRITE, bytes, NULL))
    return memory;
  close (fd);
  pxl_shared_memory_free (memory);
  return NULL;
}

void
pxl_shared_memory_set_reader (PxlSharedMemory *memory, PxlFence *fence)
{
  g_mutex_lock (&memory->lock);
  /* If that command failed, its own job reports it. */
  pxl_fence_wait (memory->reader, NULL);
  pxl_fence_set (&memory->reader, fence);
  g_mutex_unlock (&memory->lock);
}

void
pxl_shared_memory_wait (PxlSharedMemory *memory)
{
  pxl_shared_memory_set_reader (memory, NULL);
}

void
pxl_shared_memory_free (PxlSharedMemory *memory)
{
  gboolean own_data = memory->data && !memory->is_foreign;

  pxl_shared_memory_wait (memory);
  if (own_data && !memory->mem)
    g_free (memory->data);
  else if (own_data) {
    CL_CALL (NULL, clEnqueueUnmapMemObject, memory->device->queue, memory->mem,
        memory->data, 0, NULL, NULL);
    CL_CALL (NULL, clFinish, memory->device->queue);
  }
  if (memory->mem && memory->data)
    release_pin (memory);
  CL_CLEAR (memory->mem, clReleaseMemObject);
  g_mutex_clear (&memory->lock);
  pxl_device_unref (memory->device);
  g_free (memory);
}
