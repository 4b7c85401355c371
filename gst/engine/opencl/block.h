/* Memory that a device reaches without the driver copying it first: pinned
 * host memory, or another API's device memory. Any thread. */
#pragma once

#include "device.h"
#include "fence.h"
#include "frame.h"

/* For the whole process. Past it, frames still work, by a copy. */
#define PXL_MAX_PINNED_BYTES ((gsize) 1 << 30)

struct PxlBlock
{
  PxlDevice *device;
  /* NULL for a block of ordinary memory. */
  cl_mem mem;
  /* NULL for device memory. */
  guint8 *data;
  gsize bytes;

  /*< private >*/
  gboolean borrowed;
  GMutex lock;
  PxlFence *reader;
};

/* Pinned where the bound and the driver allow, else ordinary memory. NULL only
 * when that runs out too. */
PxlBlock *pxl_block_new (PxlDevice *device, gsize bytes, GError **error);

/* Pins memory that is not ours, until the block is freed, which must come
 * before the memory goes. NULL if it cannot be, or overlaps another block. */
PxlBlock *pxl_block_pin (PxlDevice *device, const guint8 *data, gsize bytes);

/* Device memory from a descriptor that CUDA exported, which stays the caller's.
 * NULL if the device cannot take it. */
PxlBlock *pxl_block_import (PxlDevice *device, gint fd, gsize bytes);

/* Notes a command that reads the block, for pxl_block_wait(). */
void pxl_block_set_reader (PxlBlock *block, PxlFence *fence);

/* Returns when the block may be written to. */
void pxl_block_wait (PxlBlock *block);

void pxl_block_free (PxlBlock *block);
