#include "external-memory.h"

#include <string.h>
#include <unistd.h>

/* From OpenCL 3.0 and cl_khr_external_memory_opaque_fd. */
#define HANDLE_OPAQUE_FD 0x2060
/* From cl_khr_device_uuid. */
#define DEVICE_UUID 0x106A

gboolean
pxl_external_memory_is_shared_with (const PxlDevice *device, gconstpointer uuid)
{
  guint8 own[PXL_UUID_BYTES];

  return device->imports_fds &&
      CL_CALL (NULL, clGetDeviceInfo, device->id, DEVICE_UUID, sizeof own, own,
          NULL) &&
      memcmp (own, uuid, sizeof own) == 0;
}

PxlSharedMemory *
pxl_external_memory_import (PxlDevice *device, gint fd, gsize bytes)
{
  cl_ulong properties[] = { HANDLE_OPAQUE_FD, 0, 0 };
  cl_mem mem;

  if (!device->imports_fds || !pxl_cl.clCreateBufferWithProperties ||
      (fd = dup (fd)) < 0)
    return NULL;
  properties[1] = (cl_ulong) fd;
  /* OpenCL takes over the descriptor only if this succeeds. */
  if (CL_MAKE (NULL, mem, clCreateBufferWithProperties, device->context,
          properties, CL_MEM_READ_WRITE, bytes, NULL))
    return pxl_shared_memory_new_external (device, mem, bytes);
  close (fd);
  return NULL;
}

/* @call is @name, which the device's extension has. @event may be NULL. */
static gboolean
hand_over (PxlSharedMemory *memory, PxlHandOver call, const gchar *name,
    cl_command_queue queue, cl_event *event, GError **error)
{
  return pxl_cl_is_usable (error) &&
      pxl_cl_ok (call (queue, 1, &memory->mem, 0, NULL, event), name, error);
}

gboolean
pxl_external_memory_acquire (
    PxlSharedMemory *memory, cl_command_queue queue, GError **error)
{
  g_mutex_lock (&memory->lock);
  if (hand_over (memory, memory->device->acquire_external,
          "clEnqueueAcquireExternalMemObjectsKHR", queue, NULL, error))
    return TRUE;
  g_mutex_unlock (&memory->lock);
  return FALSE;
}

gboolean
pxl_external_memory_release (
    PxlSharedMemory *memory, cl_command_queue queue, GError **error)
{
  const gchar *name = "clEnqueueReleaseExternalMemObjectsKHR";
  g_autoptr (PxlFence) released = NULL;
  cl_event event;
  gboolean ok = hand_over (
      memory, memory->device->release_external, name, queue, &event, error);

  if (ok) {
    released = pxl_fence_new (event, name);
    ok = pxl_fence_wait (released, error);
  }
  g_mutex_unlock (&memory->lock);
  return ok;
}
