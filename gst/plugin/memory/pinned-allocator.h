/* An allocator of pinned memory, for upstream to write frames into.
 *
 * Mapping such memory for writing waits for an upload that still reads it. So a
 * frame can go downstream while the device is fetching it. */
#pragma once

#include <gst/gst.h>

#include "opencl/shared-memory.h"

GstAllocator *pxl_pinned_allocator_new (PxlDevice *device);

/* If @memory is pinned for @device by such an allocator, says so in @plane. */
gboolean pxl_pinned_memory_describe (
    GstMemory *memory, PxlDevice *device, PxlPlane *plane);
