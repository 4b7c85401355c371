/* Brings a range of a plane's bytes into a device buffer, by the path that is
 * fastest for the plane's kind of memory. */
#pragma once

#include "buffer.h"
#include "core/crew.h"
#include "shared-memory.h"

/* A device buffer for whole frames, with what transfers into it need. */
typedef struct
{
  PxlBuffer buffer;
  /* Pinned memory of the buffer's size, made when it is first needed. */
  PxlSharedMemory *staging;
  /* The last transfer into it. */
  PxlFence *written;
} PxlTransferTarget;

typedef struct
{
  cl_command_queue queue;
  PxlDevice *device;
  guint n_threads;
  PxlCrew *copier;
  const PxlPlane *from;
  PxlTransferTarget *to;
  /* The offset in @from counts from its pixel (0, 0). */
  gssize from_offset_bytes;
  gsize to_offset_bytes, bytes;
} PxlTransfer;

/* Makes the crew that copies lent planes behind the stream. */
PxlCrew *pxl_transfer_copier_new (void);

/* Enqueues @transfer. Sets *@must_wait if the plane's host memory must be left
 * alone until the target's fence has passed, and nothing else sees to that. */
gboolean pxl_transfer_enqueue (
    const PxlTransfer *transfer, gboolean *must_wait, GError **error);

/* No command may be using @target. Its contents are lost. */
gboolean pxl_transfer_target_ensure_size (
    PxlTransferTarget *target, PxlDevice *device, gsize bytes, GError **error);
void pxl_transfer_target_clear (PxlTransferTarget *target);
