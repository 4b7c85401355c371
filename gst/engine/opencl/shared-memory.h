/* Memory that a device reaches without the driver copying it first: pinned host
 * memory, or another API's memory on the device. Any thread may use it. */
#pragma once

#include "core/frame.h"
#include "device.h"
#include "fence.h"

/* For the whole process. Past it, frames still work, by a copy. */
#define PXL_MAX_PINNED_BYTES ((gsize) 1 << 30)

struct PxlSharedMemory
{
  PxlDevice *device;
  /* NULL if it could not be pinned, and is ordinary memory. */
  cl_mem mem;
  /* NULL for memory on the device. */
  guint8 *data;
  gsize bytes;

  /*< private >*/
  gboolean is_foreign;
  GMutex lock;
  PxlFence *reader;
};

/* Allocates pinned memory if the bound and the driver allow it, and ordinary
 * memory if not. It fails only when there is none of that either. */
PxlSharedMemory *pxl_shared_memory_new (
    PxlDevice *device, gsize bytes, GError **error);

/* Pins someone else's memory. Free the result before that memory is freed.
 * Returns NULL if it cannot be pinned, or overlaps another pin. */
PxlSharedMemory *pxl_shared_memory_pin (
    PxlDevice *device, const guint8 *data, gsize bytes);

/* Imports device memory from a descriptor that CUDA exported, which stays the
 * caller's. Returns NULL if the device cannot take it. */
PxlSharedMemory *pxl_shared_memory_import (
    PxlDevice *device, gint fd, gsize bytes);

/* Notes the command that now uses the memory, after waiting for the one
 * before. */
void pxl_shared_memory_set_reader (PxlSharedMemory *memory, PxlFence *fence);

/* Returns when no command uses the memory, so that it may be written to. */
void pxl_shared_memory_wait (PxlSharedMemory *memory);

void pxl_shared_memory_free (PxlSharedMemory *memory);
