/* Memory on the device that belongs to CUDA, and that OpenCL has imported. The
 * two take turns: OpenCL may use it only between an acquire and a release. */
#pragma once

#include "shared-memory.h"

#define PXL_UUID_BYTES 16

/* Whether @device can import the memory of the GPU that CUDA knows by @uuid. */
gboolean pxl_external_memory_is_shared_with (
    const PxlDevice *device, gconstpointer uuid);

/* Imports device memory from a descriptor that CUDA exported, which stays the
 * caller's. Returns NULL if the device cannot take it. */
PxlSharedMemory *pxl_external_memory_import (
    PxlDevice *device, gint fd, gsize bytes);

/* Lets the next commands in @queue use @memory. Another stream that reads the
 * same memory waits here until this thread has released it. */
gboolean pxl_external_memory_acquire (
    PxlSharedMemory *memory, cl_command_queue queue, GError **error);

/* Call this after each successful acquire. It returns when the commands in
 * @queue have ended, and CUDA may write to @memory again. */
gboolean pxl_external_memory_release (
    PxlSharedMemory *memory, cl_command_queue queue, GError **error);
