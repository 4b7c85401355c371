/* A buffer on the device that is kept from frame to frame, and knows its
 * size. */
#pragma once

#include "device.h"

typedef struct
{
  cl_mem mem;
  gsize bytes;
} PxlBuffer;

/* Keeps a buffer that has at least @bytes and is not far larger. Otherwise it
 * is replaced, and its contents are lost. */
gboolean pxl_buffer_ensure_size (
    PxlBuffer *buffer, PxlDevice *device, gsize bytes, GError **error);

/* For a buffer that the kernels leave all zero. A new one starts that way. */
gboolean pxl_buffer_ensure_zeroed (
    PxlBuffer *buffer, PxlDevice *device, gsize bytes, GError **error);

/* Replaces the buffer with one that starts as a copy of @contents, unless
 * NULL. */
gboolean pxl_buffer_replace (PxlBuffer *buffer, PxlDevice *device,
    cl_mem_flags access, gconstpointer contents, gsize bytes, GError **error);

/* Waits for @queue, and returns a new copy of the buffer's first @bytes, or NULL. */
gpointer pxl_buffer_read (const PxlBuffer *buffer, cl_command_queue queue,
    gsize bytes, GError **error);

void pxl_buffer_clear (PxlBuffer *buffer);

/* For a buffer that holds several arrays: adds one of @n elements of @size to
 * the *@bytes that it has so far, and returns the array's offset. */
static inline guint32
pxl_buffer_add_array (guint64 *bytes, guint64 n, gsize size)
{
  guint64 offset = *bytes;

  *bytes += (n * size + 127) / 128 * 128;
  return (guint32) offset;
}
