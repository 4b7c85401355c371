/* An OpenCL context and its programs, shared by every stream in the process
 * that uses the same device. Any thread. */
#pragma once

#include "status.h"

typedef struct
{
  cl_device_id id;
  cl_context context;
  /* For mapping pinned blocks: never has a frame's work in it. */
  cl_command_queue queue;
  gchar *name;
  gboolean imports_fds;
  cl_uint compute_units;
  gsize max_group_size;
  /* Of a sub-buffer. */
  gsize alignment_bytes;

  /*< private >*/
  gint refs;
  gboolean own_context;
  GMutex lock;
  GHashTable *programs;
} PxlDevice;

/* A reference to the device @id in the application's @context, or with NULL in
 * a context of our own. */
PxlDevice *pxl_device_open (
    cl_device_id id, cl_context context, GError **error);
PxlDevice *pxl_device_ref (PxlDevice *device);
void pxl_device_unref (PxlDevice *device);

/* Passes @failure on to @error, and takes it over. If the device itself failed,
 * the next pxl_device_open() starts afresh, even while old results keep this one
 * alive. An error of one stream's own making leaves the others sharing it. */
void pxl_device_propagate_failure (
    PxlDevice *device, GError **error, GError *failure);

/* The kernels built with @options, once. Borrowed from @device. A build holds
 * up only those who want the same program. */
cl_program pxl_device_get_program (
    PxlDevice *device, const gchar *options, GError **error);

/* A buffer on the device, and its size. */
typedef struct
{
  cl_mem mem;
  gsize bytes;
} PxlBuffer;

/* Keeps a buffer that is big enough and not far too big; else replaces it. */
gboolean pxl_buffer_fit (
    PxlBuffer *buffer, PxlDevice *device, gsize bytes, GError **error);
void pxl_buffer_clear (PxlBuffer *buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlDevice, pxl_device_unref)
