#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include "build-cache.h"

#include <glib.h>
#include <string.h>

static const struct _cl_icd_dispatch *next;
static const int *is_enabled;

/* These are kept for the process, which has one device. */
static GMutex lock;
static cl_context shared_context;
/* From options and source to a built program, and from any program to that. */
static GHashTable *builds, *stand_ins;

static cl_context
create_context (const cl_context_properties *properties, cl_uint n,
    const cl_device_id *ids,
    void (*notify) (const char *, const void *, size_t, void *), void *data,
    cl_int *status)
{
  if (!*is_enabled)
    return next->clCreateContext (properties, n, ids, notify, data, status);
  g_mutex_lock (&lock);
  if (!shared_context)
    shared_context =
        next->clCreateContext (properties, n, ids, notify, data, status);
  if (shared_context)
    *status = next->clRetainContext (shared_context);
  g_mutex_unlock (&lock);
  return shared_context;
}

static gchar *
describe_build (cl_program program, const char *options)
{
  g_autofree gchar *source = NULL;
  size_t size = 0;

  next->clGetProgramInfo (program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  source = g_malloc0 (size + 1);
  next->clGetProgramInfo (program, CL_PROGRAM_SOURCE, size, source, NULL);
  return g_strconcat (options, source, NULL);
}

static cl_int
build_program (cl_program program, cl_uint n, const cl_device_id *ids,
    const char *options, void (*notify) (cl_program, void *), void *data)
{
  g_autofree gchar *key = NULL;
  cl_int status = CL_SUCCESS;
  cl_program built;

  if (!*is_enabled)
    return next->clBuildProgram (program, n, ids, options, notify, data);
  key = describe_build (program, options);
  g_mutex_lock (&lock);
  if (!(built = g_hash_table_lookup (builds, key)) &&
      (status = next->clBuildProgram (
           program, n, ids, options, notify, data)) == CL_SUCCESS) {
    next->clRetainProgram (built = program);
    g_hash_table_insert (builds, g_steal_pointer (&key), built);
  }
  g_hash_table_insert (stand_ins, program, built);
  g_mutex_unlock (&lock);
  return status;
}

static cl_kernel
create_kernel (cl_program program, const char *name, cl_int *status)
{
  cl_program built;

  g_mutex_lock (&lock);
  built = *is_enabled ? g_hash_table_lookup (stand_ins, program) : NULL;
  g_mutex_unlock (&lock);
  return next->clCreateKernel (built ? built : program, name, status);
}

const struct _cl_icd_dispatch *
build_cache_wrap (const struct _cl_icd_dispatch *driver, unsigned n_entries,
    const int *enabled)
{
  static struct _cl_icd_dispatch own;

  next = driver;
  is_enabled = enabled;
  builds = g_hash_table_new (g_str_hash, g_str_equal);
  stand_ins = g_hash_table_new (NULL, NULL);
  memcpy (&own, driver, MIN (sizeof own, n_entries * sizeof (gpointer)));
  own.clCreateContext = create_context;
  own.clBuildProgram = build_program;
  own.clCreateKernel = create_kernel;
  return &own;
}
