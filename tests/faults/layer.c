#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "layer.h"

#include <CL/cl_layer.h>
#include <string.h>

#include "build-cache.h"
#include "pose.h"

#define FAULT CL_OUT_OF_RESOURCES

Layer layer;
static const struct _cl_icd_dispatch *next;
static struct _cl_icd_dispatch own;
static cl_event failed_event;
/* The cl_mems that are mapped for writing, under the layer's lock. */
static GHashTable *write_maps;

/* Notes a call, and returns whether it is the one to fail in this way. */
static gboolean
enter (const gchar *name, gboolean late)
{
  gboolean fail;

  g_mutex_lock (&layer.lock);
  if (!late)
    g_ptr_array_add (layer.calls, (gpointer) name);
  fail = layer.late == late && g_strcmp0 (layer.victim, name) == 0 &&
      layer.countdown-- == 0;
  if (fail)
    layer.fired = TRUE;
  g_mutex_unlock (&layer.lock);
  return fail;
}

static cl_int
count_object (cl_int status, gint change)
{
  if (status == CL_SUCCESS)
    g_atomic_int_add (&layer.n_objects, change);
  return status;
}

/* Leaves a marker in place of a command. Its event is kept until the next one, or
 * else another event could get its address, and seem to have failed. */
static cl_int
fail_late (cl_command_queue queue, cl_event *event)
{
  cl_int status = next->clEnqueueMarkerWithWaitList (queue, 0, NULL, event);
  cl_event earlier = g_atomic_pointer_get (&failed_event);

  next->clRetainEvent (*event);
  g_atomic_pointer_set (&failed_event, *event);
  if (earlier)
    next->clReleaseEvent (earlier);
  return count_object (status, 1);
}

#define PLAIN(name, parameters, ...)                                \
  static cl_int own_##name parameters                               \
  {                                                                 \
    return enter (#name, FALSE) ? FAULT : next->name (__VA_ARGS__); \
  }

#define MAKE(type, name, parameters, ...)                                \
  static type own_##name parameters                                      \
  {                                                                      \
    cl_int result = FAULT;                                               \
    type made =                                                          \
        enter (#name, FALSE) ? NULL : next->name (__VA_ARGS__, &result); \
    if (status)                                                          \
      *status = result;                                                  \
    count_object (result, 1);                                            \
    return made;                                                         \
  }

#define RETAIN(name, type)                                               \
  static cl_int own_##name (type object)                                 \
  {                                                                      \
    return enter (#name, FALSE) ? FAULT                                  \
                                : count_object (next->name (object), 1); \
  }

/* A release that fails still releases, or a leak could not be told from it. */
#define RELEASE(name, type)                                 \
  static cl_int own_##name (type object)                    \
  {                                                         \
    gboolean fail = enter (#name, FALSE);                   \
    cl_int status = count_object (next->name (object), -1); \
    return fail ? FAULT : status;                           \
  }

#define WAIT_LIST cl_uint n_waits, const cl_event *waits, cl_event *event
#define COMMAND(name, tally, parameters, ...)                   \
  static cl_int own_##name parameters                           \
  {                                                             \
    if (enter (#name, FALSE))                                   \
      return FAULT;                                             \
    if (event && enter (#name, TRUE))                           \
      return fail_late (queue, event);                          \
    tally;                                                      \
    return count_object (                                       \
        next->name (queue, __VA_ARGS__, n_waits, waits, event), \
        event != NULL);                                         \
  }

/* A barrier holds up all that follows it in an in-order queue. */
static void
pass_gate (cl_command_queue queue, gpointer *slot)
{
  cl_event gate = g_atomic_pointer_get (slot);

  if (gate &&
      g_atomic_pointer_compare_and_exchange (slot, (gpointer) gate, NULL))
    next->clEnqueueBarrierWithWaitList (queue, 1, &gate, NULL);
}

static void
note_write_map (cl_mem mem, gboolean is_mapped)
{
  g_mutex_lock (&layer.lock);
  if (is_mapped)
    g_hash_table_add (write_maps, mem);
  else
    g_hash_table_remove (write_maps, mem);
  g_mutex_unlock (&layer.lock);
}

static void
note_use (cl_mem mem)
{
  g_mutex_lock (&layer.lock);
  layer.n_uses_while_mapped += g_hash_table_contains (write_maps, mem) ? 1 : 0;
  g_mutex_unlock (&layer.lock);
}

static cl_int
own_clSetKernelArg (cl_kernel kernel, cl_uint i, size_t size, const void *value)
{
  if (size == sizeof (cl_mem))
    note_use (*(const cl_mem *) value);
  return enter ("clSetKernelArg", FALSE)
      ? FAULT
      : next->clSetKernelArg (kernel, i, size, value);
}

static cl_int
own_clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id id, cl_uint what,
    size_t size, void *value, size_t *needed)
{
  cl_ulong bytes = 0;

  next->clGetKernelWorkGroupInfo (
      kernel, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  layer.most_local_bytes = MAX (layer.most_local_bytes, bytes);
  return enter ("clGetKernelWorkGroupInfo", FALSE)
      ? FAULT
      : next->clGetKernelWorkGroupInfo (kernel, id, what, size, value, needed);
}

/* Size 0 is refused with the same status as one that is too large. */
static size_t
limit_size (size_t size)
{
  return layer.max_buffer_bytes && size > layer.max_buffer_bytes ? 0 : size;
}

/* clang-format off */
#define INFO size_t size, void *value, size_t *needed
#define CALLS \
  X (PLAIN, clGetDeviceIDs, (cl_platform_id p, cl_device_type t, cl_uint n, cl_device_id *ids, cl_uint *found), p, t, n, ids, found) \
  X (PLAIN, clGetDeviceInfo, (cl_device_id d, cl_device_info what, INFO), d, what, size, value, needed) \
  X (PLAIN, clFlush, (cl_command_queue queue), queue) \
  X (PLAIN, clFinish, (cl_command_queue queue), queue) \
  X (RETAIN, clRetainContext, cl_context) \
  X (RETAIN, clRetainEvent, cl_event) \
  X (RELEASE, clReleaseContext, cl_context) \
  X (RELEASE, clReleaseCommandQueue, cl_command_queue) \
  X (RELEASE, clReleaseMemObject, cl_mem) \
  X (RELEASE, clReleaseProgram, cl_program) \
  X (RELEASE, clReleaseKernel, cl_kernel) \
  X (RELEASE, clReleaseEvent, cl_event)
#define X(kind, ...) kind (__VA_ARGS__)
CALLS
#undef X

MAKE (cl_context, clCreateContext, (const cl_context_properties *p, cl_uint n, const cl_device_id *ids,
    void (*notify) (const char *, const void *, size_t, void *), void *data, cl_int *status), p, n, ids, notify, data)
MAKE (cl_command_queue, clCreateCommandQueue, (cl_context c, cl_device_id d, cl_command_queue_properties p, cl_int *status), c, d, p)
MAKE (cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t size, void *host, cl_int *status),
    c, f, limit_size (size), host)
MAKE (cl_mem, clCreateSubBuffer, (cl_mem m, cl_mem_flags f, cl_buffer_create_type t, const void *region, cl_int *status), m, f, t, region)
MAKE (cl_program, clCreateProgramWithSource, (cl_context c, cl_uint n, const char **texts, const size_t *sizes, cl_int *status), c, n, texts, sizes)
MAKE (cl_event, clCreateUserEvent, (cl_context c, cl_int *status), c)
MAKE (cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *status), p, name)
COMMAND (clEnqueueReadBuffer, layer.bytes_read += size,
    (cl_command_queue queue, cl_mem m, cl_bool block, size_t at, size_t size, void *to, WAIT_LIST), m, block, at, size, to)
COMMAND (clEnqueueWriteBuffer, (layer.bytes_written += size, pass_gate (queue, &layer.write_gate)),
    (cl_command_queue queue, cl_mem m, cl_bool block, size_t at, size_t size, const void *from, WAIT_LIST), m, block, at, size, from)
COMMAND (clEnqueueCopyBuffer, (layer.bytes_copied += size, note_use (from)),
    (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at, size_t to_at, size_t size, WAIT_LIST), from, to, from_at, to_at, size)
COMMAND (clEnqueueUnmapMemObject, note_write_map (m, FALSE), (cl_command_queue queue, cl_mem m, void *data, WAIT_LIST), m, data)
COMMAND (clEnqueueNDRangeKernel, pass_gate (queue, &layer.kernel_gate), (cl_command_queue queue, cl_kernel k, cl_uint n, const size_t *at,
    const size_t *global_size, const size_t *local_size, WAIT_LIST), k, n, at, global_size, local_size)
/* clang-format on */

static void *
own_clEnqueueMapBuffer (cl_command_queue queue, cl_mem mem, cl_bool block,
    cl_map_flags flags, size_t at, size_t size, WAIT_LIST, cl_int *status)
{
  *status = FAULT;
  if (enter ("clEnqueueMapBuffer", FALSE))
    return NULL;
  note_write_map (mem, flags != CL_MAP_READ);
  return next->clEnqueueMapBuffer (
      queue, mem, block, flags, at, size, n_waits, waits, event, status);
}

static cl_int
own_clBuildProgram (cl_program program, cl_uint n, const cl_device_id *ids,
    const char *options, void (*notify) (cl_program, void *), void *data)
{
  g_autofree gchar *all = g_strconcat (
      options, layer.break_builds ? " -DGROUP_SIZE=sabotage" : "", NULL);

  return enter ("clBuildProgram", FALSE)
      ? FAULT
      : next->clBuildProgram (program, n, ids, all, notify, data);
}

static cl_int
own_clWaitForEvents (cl_uint n, const cl_event *events)
{
  cl_int status = enter ("clWaitForEvents", FALSE)
      ? FAULT
      : next->clWaitForEvents (n, events);

  return layer.fired && layer.late &&
          events[0] == g_atomic_pointer_get (&failed_event)
      ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
      : status;
}

static cl_int
own_clGetEventInfo (cl_event event, cl_event_info what, INFO)
{
  cl_int status = enter ("clGetEventInfo", FALSE)
      ? FAULT
      : next->clGetEventInfo (event, what, size, value, needed);

  if (layer.fired && layer.late &&
      event == g_atomic_pointer_get (&failed_event))
    *(cl_int *) value = FAULT;
  return status;
}

cl_int
clGetLayerInfo (cl_layer_info what, INFO)
{
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

  if (what != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  if (value)
    memcpy (value, &version, sizeof version);
  if (needed)
    *needed = sizeof version;
  return CL_SUCCESS;
}

cl_int
clInitLayer (cl_uint n_entries, const struct _cl_icd_dispatch *target,
    cl_uint *n_own, const struct _cl_icd_dispatch **table)
{
  next = pose_wrap (build_cache_wrap (target, n_entries, &layer.reuses_builds),
      n_entries, layer.poses);
  layer.poses[0] = layer.poses[1] = USUAL_POSE;
  write_maps = g_hash_table_new (NULL, NULL);
  layer.calls = g_ptr_array_new ();
#define HOOK(name) own.name = own_##name;
#define X(kind, name, ...) HOOK (name)
  CALLS
  HOOK (clCreateContext);
  HOOK (clCreateCommandQueue);
  HOOK (clCreateBuffer);
  HOOK (clCreateSubBuffer);
  HOOK (clCreateProgramWithSource);
  HOOK (clCreateKernel);
  HOOK (clCreateUserEvent);
  HOOK (clBuildProgram);
  HOOK (clEnqueueReadBuffer);
  HOOK (clEnqueueWriteBuffer);
  HOOK (clEnqueueCopyBuffer);
  HOOK (clSetKernelArg);
  HOOK (clGetKernelWorkGroupInfo);
  HOOK (clEnqueueMapBuffer);
  HOOK (clEnqueueUnmapMemObject);
  HOOK (clEnqueueNDRangeKernel);
  HOOK (clWaitForEvents);
  HOOK (clGetEventInfo);
  *n_own = MIN (n_entries, sizeof own / sizeof (gpointer));
  *table = &own;
  return CL_SUCCESS;
}
