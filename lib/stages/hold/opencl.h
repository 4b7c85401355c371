/* The values of a held frame that is on an OpenCL device. */
#pragma once

#include "core/held-frame.h"
#include "opencl/buffer.h"
#include "opencl/shared-memory.h"

typedef struct
{
  PxlDevice *device;
  PxlBuffer buffer;
  /* Of the kernel that writes them. */
  PxlFence *written;
  /* For the stage that finds a local background: what it has, its working arrays
   * on the host, and the read of those. */
  PxlBackgroundHead mesh_head;
  PxlSharedMemory *mesh;
  PxlFence *mesh_read;
} PxlHeldOnDevice;

/* Waits for the values of @frame. This is a frame that has them on the host:
 * another reference to @frame, or a copy. NULL on failure. */
PxlHeldFrame *pxl_held_frame_to_host (PxlHeldFrame *frame, GError **error);
