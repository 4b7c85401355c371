/* Memory that a device reaches without the driver copying it first: host memory
 * that is pinned or that a device with unified memory reads in place, or
 * another API's memory on the device. Any thread may use it. */
#pragma once

#include "core/frame.h"
#include "device.h"
#include "fence.h"

/* For the whole process. Past it, frames still work, by a copy. */
#define PXL_MAX_PINNED_BYTES ((gsize) 1 << 30)

typedef enum
{
  /* It was allocated for the driver, on the host. */
  PXL_OWNER_DRIVER,
  /* It is someone else's host memory, which the buffer wraps. */
  PXL_OWNER_UPSTREAM,
  /* See external-memory.h. */
  PXL_OWNER_CUDA,
} PxlOwner;

struct PxlSharedMemory
{
  PxlDevice *device;
  PxlOwner owner;
  /* NULL if it could not be pinned, and is ordinary memory. */
  cl_mem mem;
  /* NULL for memory on the device, and while it is not mapped. */
  guint8 *data;
  gsize bytes;

  /*< private >*/
  /* With unified memory, the allocation that @mem wraps. */
  gpointer pages;
  GMutex lock;
  PxlFence *reader;
  guint n_maps;
  gboolean is_mapped_for_writing;
};

/* Allocates pinned memory if the bound and the driver allow it, and ordinary
 * memory if not. It fails only when there is none of that either. The memory
 * starts with one map for writing, which its user may keep to the end. */
PxlSharedMemory *pxl_shared_memory_new (
    PxlDevice *device, gsize bytes, GError **error);

/* Wraps someone else's memory in a buffer. Free the result before that memory
 * is freed. Returns NULL if the driver refuses, or if it overlaps memory that
 * is wrapped already. */
PxlSharedMemory *pxl_shared_memory_wrap (
    PxlDevice *device, const guint8 *data, gsize bytes);

/* Takes over @mem, which was imported from CUDA. */
PxlSharedMemory *pxl_shared_memory_new_external (
    PxlDevice *device, cl_mem mem, gsize bytes);

/* For memory from pxl_shared_memory_new(). Maps nest, and the first decides
 * whether the host may write. A map @for_writing first waits for the memory's
 * reader. Returns NULL on failure. */
guint8 *pxl_shared_memory_map (PxlSharedMemory *memory, gboolean for_writing);
void pxl_shared_memory_unmap (PxlSharedMemory *memory);

/* While this holds, OpenCL lets no kernel read the buffer. A transfer from
 * @data into another buffer is still allowed. */
gboolean pxl_shared_memory_is_mapped_for_writing (PxlSharedMemory *memory);

/* Notes the command that now uses the memory, after waiting for the one
 * before. */
void pxl_shared_memory_set_reader (PxlSharedMemory *memory, PxlFence *fence);

/* Returns when no command uses the memory, so that it may be written to. */
void pxl_shared_memory_wait (PxlSharedMemory *memory);

/* Waits in the same way first. */
void pxl_shared_memory_free (PxlSharedMemory *memory);
