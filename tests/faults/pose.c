#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include "pose.h"

#include <string.h>

#define NVIDIA_VENDOR_ID 0x10de

static const struct _cl_icd_dispatch *next;
static const Pose *all_poses;

static cl_uint
list_devices (cl_platform_id platform, cl_device_id ids[MAX_POSES])
{
  cl_uint n = 0;

  next->clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_POSES, ids, &n);
  return MIN (n, MAX_POSES);
}

static const Pose *
find_pose (cl_device_id id)
{
  cl_device_id ids[MAX_POSES];
  cl_platform_id platform;

  next->clGetDeviceInfo (
      id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL);
  return &all_poses[list_devices (platform, ids) > 1 && ids[1] == id];
}

static cl_int
get_device_ids (cl_platform_id platform, cl_device_type type, cl_uint room,
    cl_device_id *found, cl_uint *n_found)
{
  cl_device_id ids[MAX_POSES];
  cl_uint n_devices = list_devices (platform, ids), n = 0;

  for (cl_uint i = 0; type == CL_DEVICE_TYPE_GPU && i < n_devices; i++)
    if (all_poses[i].is_gpu && n < room)
      found[n++] = ids[i];
  if (n == 0)
    return next->clGetDeviceIDs (platform, type, room, found, n_found);
  *n_found = n;
  return CL_SUCCESS;
}

static cl_int
answer (const void *data, size_t bytes, void *value, size_t *needed)
{
  if (value)
    memcpy (value, data, bytes);
  if (needed)
    *needed = bytes;
  return CL_SUCCESS;
}

#define NUMBER(type, number) \
  answer (&(type){ number }, sizeof (type), value, needed)
#define TEXT(text) answer (text, strlen (text) + 1, value, needed)

static cl_int
get_device_info (cl_device_id id, cl_device_info what, size_t size, void *value,
    size_t *needed)
{
  const Pose *pose = find_pose (id);

  if (what == CL_DEVICE_NAME && pose->name)
    return TEXT (pose->name);
  if (what == CL_DEVICE_TYPE && pose->is_gpu)
    return NUMBER (cl_device_type, CL_DEVICE_TYPE_GPU);
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && pose->memory != MEMORY_AS_IT_IS)
    return NUMBER (cl_bool, pose->memory == MEMORY_UNIFIED);
  if (what == CL_DEVICE_VENDOR_ID && pose->memory != MEMORY_AS_IT_IS)
    return NUMBER (
        cl_uint, pose->memory == MEMORY_NVIDIA ? NVIDIA_VENDOR_ID : 0);
  if (what == CL_DEVICE_VERSION && pose->version)
    return TEXT (pose->version);
  if (what == CL_DEVICE_OPENCL_C_VERSION && pose->c_version)
    return TEXT (pose->c_version);
  if (what == CL_DEVICE_PROFILE && pose->embedded_extensions)
    return TEXT ("EMBEDDED_PROFILE");
  if (what == CL_DEVICE_EXTENSIONS && pose->embedded_extensions)
    return TEXT (pose->embedded_extensions);
  if (what == CL_DEVICE_LOCAL_MEM_SIZE && pose->local_bytes)
    return NUMBER (cl_ulong, pose->local_bytes);
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG && pose->has_no_doubles)
    return NUMBER (cl_device_fp_config, 0);
  if (what == CL_DEVICE_COMPILER_AVAILABLE && pose->has_no_compiler)
    return NUMBER (cl_bool, CL_FALSE);
  return next->clGetDeviceInfo (id, what, size, value, needed);
}

static cl_context
create_context (const cl_context_properties *properties, cl_uint n,
    const cl_device_id *ids,
    void (*notify) (const char *, const void *, size_t, void *), void *data,
    cl_int *status)
{
  if (!find_pose (ids[0])->cannot_be_opened)
    return next->clCreateContext (properties, n, ids, notify, data, status);
  *status = CL_DEVICE_NOT_AVAILABLE;
  return NULL;
}

static cl_int
build_program (cl_program program, cl_uint n, const cl_device_id *ids,
    const char *options, void (*notify) (cl_program, void *), void *data)
{
  if (n > 0 && find_pose (ids[0])->cannot_build)
    return CL_BUILD_PROGRAM_FAILURE;
  return next->clBuildProgram (program, n, ids, options, notify, data);
}

const struct _cl_icd_dispatch *
pose_wrap (const struct _cl_icd_dispatch *driver, unsigned n_entries,
    const Pose *poses)
{
  static struct _cl_icd_dispatch own;

  next = driver;
  all_poses = poses;
  memcpy (&own, driver, MIN (sizeof own, n_entries * sizeof (gpointer)));
  own.clGetDeviceIDs = get_device_ids;
  own.clGetDeviceInfo = get_device_info;
  own.clCreateContext = create_context;
  own.clBuildProgram = build_program;
  return &own;
}
