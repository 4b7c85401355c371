#include "shared-memory.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/log.h"

static GMutex pins_lock;
static gsize pinned_bytes;
/* The pins on memory that is not ours. OpenCL leaves it undefined what happens
 * if two buffers use the same host memory, so these must not overlap. */
static GSList *foreign_pins;

static PxlSharedMemory *
make_memory (PxlDevice *device, PxlOwner owner, gsize bytes)
{
  PxlSharedMemory *memory = g_new0 (PxlSharedMemory, 1);

  memory->device = pxl_device_ref (device);
  memory->owner = owner;
  memory->bytes = bytes;
  g_mutex_init (&memory->lock);
  return memory;
}

static gboolean
overlaps_a_pin (const PxlSharedMemory *memory)
{
  for (GSList *item = foreign_pins; item; item = item->next) {
    const PxlSharedMemory *other = item->data;

    if (memory->data < other->data + other->bytes &&
        other->data < memory->data + memory->bytes)
      return TRUE;
  }
  return FALSE;
}

/* Counts @memory against the process's bound, if it may be pinned. */
static gboolean
reserve_pin (PxlSharedMemory *memory)
{
  gboolean is_foreign = memory->owner == PXL_OWNER_UPSTREAM;
  const gchar *obstacle = NULL;
  gsize all_bytes;

  g_mutex_lock (&pins_lock);
  if (memory->bytes > PXL_MAX_PINNED_BYTES - pinned_bytes)
    obstacle = "that would pass the bound";
  else if (is_foreign && overlaps_a_pin (memory))
    obstacle = "they overlap memory that is pinned already";
  if (!obstacle)
    pinned_bytes += memory->bytes;
  if (!obstacle && is_foreign)
    foreign_pins = g_slist_prepend (foreign_pins, memory);
  all_bytes = pinned_bytes;
  g_mutex_unlock (&pins_lock);

  if (obstacle)
    PXL_LOG (
        "not pinning %" G_GSIZE_FORMAT " bytes: %s", memory->bytes, obstacle);
  else
    PXL_LOG ("pinning %" G_GSIZE_FORMAT
             " bytes of %s memory, which makes %" G_GSIZE_FORMAT
             " in the process",
        memory->bytes, is_foreign ? "upstream's" : "our own", all_bytes);
  return !obstacle;
}

static void
release_pin (PxlSharedMemory *memory)
{
  CL_CLEAR (memory->mem, clReleaseMemObject);
  g_clear_pointer (&memory->pages, free);
  g_mutex_lock (&pins_lock);
  pinned_bytes -= memory->bytes;
  foreign_pins = g_slist_remove (foreign_pins, memory);
  g_mutex_unlock (&pins_lock);
}

static gboolean
map_buffer (PxlSharedMemory *memory, cl_map_flags flags)
{
  if (!CL_MAKE (NULL, memory->data, clEnqueueMapBuffer, memory->device->queue,
          memory->mem, CL_TRUE, flags, 0, memory->bytes, 0, NULL, NULL))
    return FALSE;
  memory->is_mapped_for_writing |= flags != CL_MAP_READ;
  return TRUE;
}

/* Kernels run in other queues, so this waits until the unmap is done. Unless
 * that is certain, the memory still counts as mapped for writing. */
static void
unmap_buffer (PxlSharedMemory *memory)
{
  cl_command_queue queue = memory->device->queue;

  if (!CL_CALL (NULL, clEnqueueUnmapMemObject, queue, memory->mem, memory->data,
          0, NULL, NULL)) {
    memory->n_maps++;
    return;
  }
  memory->data = NULL;
  if (CL_CALL (NULL, clFinish, queue))
    memory->is_mapped_for_writing = FALSE;
}

/* A device with unified memory gets whole pages of ours to wrap. Mesa's rusticl
 * copies a buffer that it has allocated itself at every map. */
static gboolean
make_host_buffer (PxlSharedMemory *memory)
{
  gsize page_bytes = (gsize) sysconf (_SC_PAGESIZE), bytes = memory->bytes;
  cl_mem_flags source = CL_MEM_ALLOC_HOST_PTR;

  if (memory->device->is_unified) {
    source = CL_MEM_USE_HOST_PTR;
    bytes = (bytes + page_bytes - 1) / page_bytes * page_bytes;
    if (!(memory->pages = aligned_alloc (page_bytes, bytes)))
      return FALSE;
  }
  return CL_MAKE (NULL, memory->mem, clCreateBuffer, memory->device->context,
      CL_MEM_READ_WRITE | source, bytes, memory->pages);
}

PxlSharedMemory *
pxl_shared_memory_new (PxlDevice *device, gsize bytes, GError **error)
{
  PxlSharedMemory *memory = make_memory (device, PXL_OWNER_DRIVER, bytes);

  memory->n_maps = 1;
  if (reserve_pin (memory) &&
      !(make_host_buffer (memory) &&
          map_buffer (memory, CL_MAP_WRITE_INVALIDATE_REGION)))
    release_pin (memory);
  if (memory->mem || (memory->data = g_try_malloc (bytes)))
    return memory;
  g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
      "Out of memory for %" G_GSIZE_FORMAT " bytes. Hold fewer results, or "
      "lower max-points.",
      bytes);
  pxl_shared_memory_free (memory);
  return NULL;
}

PxlSharedMemory *
pxl_shared_memory_wrap (PxlDevice *device, const guint8 *data, gsize bytes)
{
  PxlSharedMemory *memory = make_memory (device, PXL_OWNER_UPSTREAM, bytes);

  memory->data = (guint8 *) data;
  if (reserve_pin (memory) &&
      !CL_MAKE (NULL, memory->mem, clCreateBuffer, device->context,
          CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes, memory->data))
    release_pin (memory);
  if (!memory->mem)
    g_clear_pointer (&memory, pxl_shared_memory_free);
  return memory;
}

PxlSharedMemory *
pxl_shared_memory_new_external (PxlDevice *device, cl_mem mem, gsize bytes)
{
  PxlSharedMemory *memory = make_memory (device, PXL_OWNER_CUDA, bytes);

  memory->mem = mem;
  return memory;
}

guint8 *
pxl_shared_memory_map (PxlSharedMemory *memory, gboolean for_writing)
{
  gboolean ok;
  guint8 *data;

  if (for_writing)
    pxl_shared_memory_wait (memory);
  g_mutex_lock (&memory->lock);
  if (memory->data)
    ok = !for_writing || !memory->mem || memory->is_mapped_for_writing;
  else
    ok = map_buffer (memory, CL_MAP_READ | (for_writing ? CL_MAP_WRITE : 0));
  memory->n_maps += ok ? 1 : 0;
  data = ok ? memory->data : NULL;
  g_mutex_unlock (&memory->lock);
  return data;
}

void
pxl_shared_memory_unmap (PxlSharedMemory *memory)
{
  g_mutex_lock (&memory->lock);
  if (--memory->n_maps == 0 && memory->mem)
    unmap_buffer (memory);
  g_mutex_unlock (&memory->lock);
}

gboolean
pxl_shared_memory_is_mapped_for_writing (PxlSharedMemory *memory)
{
  gboolean is_mapped;

  g_mutex_lock (&memory->lock);
  is_mapped = memory->is_mapped_for_writing;
  g_mutex_unlock (&memory->lock);
  return is_mapped;
}

void
pxl_shared_memory_set_reader (PxlSharedMemory *memory, PxlFence *fence)
{
  g_mutex_lock (&memory->lock);
  /* If that command failed, its own job reports it. */
  pxl_fence_wait (memory->reader, NULL);
  pxl_fence_set (&memory->reader, fence);
  g_mutex_unlock (&memory->lock);
}

void
pxl_shared_memory_wait (PxlSharedMemory *memory)
{
  pxl_shared_memory_set_reader (memory, NULL);
}

void
pxl_shared_memory_free (PxlSharedMemory *memory)
{
  pxl_shared_memory_wait (memory);
  if (memory->owner == PXL_OWNER_DRIVER && !memory->mem)
    g_free (memory->data);
  else if (memory->owner == PXL_OWNER_DRIVER && memory->data)
    unmap_buffer (memory);
  if (memory->mem && memory->owner != PXL_OWNER_CUDA)
    release_pin (memory);
  CL_CLEAR (memory->mem, clReleaseMemObject);
  g_mutex_clear (&memory->lock);
  pxl_device_unref (memory->device);
  g_free (memory);
}
