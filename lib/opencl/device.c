#include "device.h"

#include <string.h>

#include "arguments.h"
#include "core/log.h"
#include "discover.h"
#include "requirements.h"

#define NVIDIA_VENDOR_ID 0x10de

typedef struct
{
  GMutex lock;
  cl_program program;
} Program;

/* The open devices. The last reference to one is dropped under the lock, so
 * that no thread finds a device that is being freed. */
static GMutex registry_lock;
static GSList *registry;

static void
free_program (gpointer data)
{
  Program *entry = data;

  CL_CLEAR (entry->program, clReleaseProgram);
  g_mutex_clear (&entry->lock);
  g_free (entry);
}

static void
free_device (PxlDevice *device)
{
  g_hash_table_unref (device->programs);
  if (device->queue)
    CL_CALL (NULL, clFinish, device->queue);
  CL_CLEAR (device->queue, clReleaseCommandQueue);
  CL_CLEAR (device->context, clReleaseContext);
  g_mutex_clear (&device->lock);
  g_free (device->name);
  g_free (device);
}

#define GET_INFO(what, field)                                                  \
  CL_CALL (error, clGetDeviceInfo, device->id, what, sizeof (field), &(field), \
      NULL)

static gboolean
find_external_memory_calls (PxlDevice *device, cl_platform_id platform)
{
  device->acquire_external =
      (PxlHandOver) pxl_cl.clGetExtensionFunctionAddressForPlatform (
          platform, "clEnqueueAcquireExternalMemObjectsKHR");
  device->release_external =
      (PxlHandOver) pxl_cl.clGetExtensionFunctionAddressForPlatform (
          platform, "clEnqueueReleaseExternalMemObjectsKHR");
  return device->acquire_external && device->release_external;
}

static gboolean
query_device (PxlDevice *device, GError **error)
{
  g_autofree gchar *extensions = NULL;
  cl_uint alignment_bits, vendor;
  cl_platform_id platform;
  cl_device_type type;
  cl_bool is_unified;

  if (!(device->name =
              pxl_discover_string (device->id, CL_DEVICE_NAME, error)) ||
      !(extensions =
              pxl_discover_string (device->id, CL_DEVICE_EXTENSIONS, error)) ||
      !GET_INFO (CL_DEVICE_TYPE, type) ||
      !GET_INFO (CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units) ||
      !GET_INFO (CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_group_size) ||
      !GET_INFO (CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_bytes) ||
      !GET_INFO (CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits) ||
      !GET_INFO (CL_DEVICE_HOST_UNIFIED_MEMORY, is_unified) ||
      !GET_INFO (CL_DEVICE_VENDOR_ID, vendor) ||
      !CL_CALL (error, clGetDeviceInfo, device->id, CL_DEVICE_PLATFORM,
          sizeof (cl_platform_id), &platform, NULL))
    return FALSE;
  device->alignment_bytes = MAX (alignment_bits / 8, PXL_HEADER_ROOM_BYTES);
  device->is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  device->is_unified = is_unified != CL_FALSE;
  /* OpenCL does not promise it, and no other driver is known to. */
  device->pins_wrapped_memory = vendor == NVIDIA_VENDOR_ID && !is_unified;
  device->imports_fds =
      strstr (extensions, "cl_khr_external_memory_opaque_fd") &&
      find_external_memory_calls (device, platform);
  device->has_wide_atomics =
      strstr (extensions, "cl_khr_int64_base_atomics") != NULL;
  return TRUE;
}

static PxlDevice *
make_device (cl_device_id id, cl_context context, GError **error)
{
  PxlDevice *device = g_new0 (PxlDevice, 1);

  g_atomic_ref_count_init (&device->refs);
  device->id = id;
  device->own_context = context == NULL;
  device->programs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_program);
  g_mutex_init (&device->lock);

  if (!context)
    CL_MAKE (error, device->context, clCreateContext, NULL, 1, &id, NULL, NULL);
  else if (CL_CALL (error, clRetainContext, context))
    device->context = context;
  if (device->context && query_device (device, error) &&
      CL_MAKE (
          error, device->queue, clCreateCommandQueue, device->context, id, 0))
    return device;
  free_device (device);
  return NULL;
}

PxlDevice *
pxl_device_open (cl_device_id id, cl_context context, GError **error)
{
  PxlDevice *device = NULL;

  g_mutex_lock (&registry_lock);
  for (GSList *item = registry; item && !device; item = item->next) {
    PxlDevice *known = item->data;

    if (known->id == id &&
        (context ? known->context == context : known->own_context))
      device = known;
  }
  if (device) {
    PXL_LOG ("sharing the open device %s", device->name);
    pxl_device_ref (device);
  } else if (pxl_requirements_check (id, error) &&
      (device = make_device (id, context, error))) {
    PXL_LOG ("opened the device %s in %s context: "
             "%u compute units, groups of up to %" G_GSIZE_FORMAT,
        device->name, context ? "the application's" : "its own",
        device->compute_units, device->max_group_size);
    registry = g_slist_prepend (registry, device);
  }
  g_mutex_unlock (&registry_lock);
  return device;
}

PxlDevice *
pxl_device_ref (PxlDevice *device)
{
  g_atomic_ref_count_inc (&device->refs);
  return device;
}

void
pxl_device_unref (PxlDevice *device)
{
  gboolean last;

  g_mutex_lock (&registry_lock);
  last = g_atomic_ref_count_dec (&device->refs);
  if (last)
    registry = g_slist_remove (registry, device);
  g_mutex_unlock (&registry_lock);
  if (last)
    free_device (device);
}

void
pxl_device_propagate_failure (
    PxlDevice *device, GError **error, GError *failure)
{
  if (g_error_matches (failure, PXL_ERROR, PXL_ERROR_DEVICE)) {
    PXL_LOG ("%s has failed, so new streams open it afresh", device->name);
    g_mutex_lock (&registry_lock);
    registry = g_slist_remove (registry, device);
    g_mutex_unlock (&registry_lock);
  }
  g_propagate_error (error, failure);
}

static gchar *
get_build_log (PxlDevice *device, cl_program program)
{
  g_autofree gchar *log = NULL;
  size_t size = 0;

  CL_CALL (NULL, clGetProgramBuildInfo, program, device->id,
      CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  log = g_malloc0 (size + 1);
  CL_CALL (NULL, clGetProgramBuildInfo, program, device->id,
      CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_utf8_make_valid (log, -1);
}

static cl_program
build_program (PxlDevice *device, const gchar *source, const gchar *options,
    GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree gchar *log = NULL;
  cl_program program;

  if (!CL_MAKE (error, program, clCreateProgramWithSource, device->context, 1,
          &source, NULL))
    return NULL;
  if (CL_CALL (&failure, clBuildProgram, program, 1, &device->id, options, NULL,
          NULL))
    return program;
  log = get_build_log (device, program);
  g_set_error (error, PXL_ERROR, PXL_ERROR_BUILD,
      "The kernels did not build on %s: %s Build log:\n%s", device->name,
      failure->message, log);
  CL_CLEAR (program, clReleaseProgram);
  return NULL;
}

cl_program
pxl_device_get_program (PxlDevice *device, const gchar *name, const gchar *text,
    const gchar *options, GError **error)
{
  g_autofree gchar *key = g_strjoin (" ", name, options, NULL);
  Program *entry;
  cl_program program;

  g_mutex_lock (&device->lock);
  if (!(entry = g_hash_table_lookup (device->programs, key))) {
    entry = g_new0 (Program, 1);
    g_mutex_init (&entry->lock);
    g_hash_table_insert (device->programs, g_strdup (key), entry);
  }
  g_mutex_unlock (&device->lock);

  g_mutex_lock (&entry->lock);
  if (!entry->program) {
    gint64 start_us = g_get_monotonic_time ();

    entry->program = build_program (device, text, options, error);
    PXL_LOG ("%s the program %s in %d ms with %s",
        entry->program ? "built" : "failed to build", name,
        (gint) ((g_get_monotonic_time () - start_us) / 1000), options);
  }
  program = entry->program;
  g_mutex_unlock (&entry->lock);
  return program;
}
