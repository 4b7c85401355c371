/* An OpenCL context and its programs, shared by every stream in the process
 * that uses the same device. Any thread. */
#pragma once

#include "status.h"

/* The type of clEnqueueAcquireExternalMemObjectsKHR() and of its release. */
typedef cl_int (*PxlHandOver) (cl_command_queue, cl_uint, const cl_mem *,
    cl_uint, const cl_event *, cl_event *);

typedef struct
{
  cl_device_id id;
  cl_context context;
  /* Only for mapping pinned memory and for reading finished buffers, so that
   * neither waits for a frame. */
  cl_command_queue queue;
  gchar *name;
  gboolean is_gpu, has_wide_atomics;
  /* It shares the host's memory, so its kernels can read frames where they
   * lie. */
  gboolean is_unified;
  /* Its driver copies straight from host memory while a buffer wraps that. */
  gboolean pins_wrapped_memory;
  /* It imports CUDA's memory, and hands that over with these two. */
  gboolean imports_fds;
  PxlHandOver acquire_external, release_external;
  cl_uint compute_units;
  gsize max_group_size;
  cl_ulong max_buffer_bytes;
  /* What the offset of a sub-buffer must be a multiple of. */
  gsize alignment_bytes;

  /*< private >*/
  gatomicrefcount refs;
  gboolean own_context;
  GMutex lock;
  GHashTable *programs;
} PxlDevice;

/* A reference to the device @id in the application's @context, or with NULL in
 * a context of our own. It fails if the device cannot run the kernels. */
PxlDevice *pxl_device_open (
    cl_device_id id, cl_context context, GError **error);
PxlDevice *pxl_device_ref (PxlDevice *device);
void pxl_device_unref (PxlDevice *device);

/* About as many work-groups as the device runs at once. */
static inline gsize
pxl_device_get_resident_groups (const PxlDevice *device)
{
  return 8 * (gsize) MAX (device->compute_units, 1);
}

/* Passes @failure on to @error, and takes it over. If the device itself failed,
 * the next pxl_device_open() starts afresh, even while old results keep this
 * one alive. An error of one stream's own making leaves the others sharing
 * it. */
void pxl_device_propagate_failure (
    PxlDevice *device, GError **error, GError *failure);

/* The program @name, built from @text with @options the first time that it is
 * asked for. It is borrowed from @device. A build holds up only the threads
 * that want the same program. */
cl_program pxl_device_get_program (PxlDevice *device, const gchar *name,
    const gchar *text, const gchar *options, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlDevice, pxl_device_unref)
