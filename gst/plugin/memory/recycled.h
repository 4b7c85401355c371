/* Pins upstream's own memory once it has come round. The pin belongs to the
 * GstMemory and ends before that is freed. */
#pragma once

#include <gst/gst.h>

#include "opencl/block.h"

/* Notes that @viewer, any pointer that stands for one stream, has met the plane
 * at @data in @map. Returns whether that memory is pinned for @device. */
gboolean pxl_recycled_visit (const GstMapInfo *map, const guint8 *data,
    PxlDevice *device, gconstpointer viewer);

/* A writable buffer that shares @buffer's memory, and that keeps @buffer out of
 * its pool until the memory is free to be used again. */
GstBuffer *pxl_recycled_shallow_copy (GstBuffer *buffer);
