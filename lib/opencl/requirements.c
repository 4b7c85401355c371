#include "requirements.h"

#include <string.h>

#include "discover.h"

#define GET_INFO(what, field) \
  CL_CALL (error, clGetDeviceInfo, id, what, sizeof (field), &(field), NULL)

#define UNSUITABLE(format, ...)                                       \
  PXL_FAIL (error, PXL_ERROR_NOT_FOUND,                               \
      "The device " format ". Install another OpenCL driver for it, " \
      "set another device, or set backend=cpu.",                      \
      ##__VA_ARGS__)

/* @what is a string such as "OpenCL 1.1 Mesa" or "OpenCL C 1.2". */
static gboolean
check_version (cl_device_id id, cl_device_info what, GError **error)
{
  g_autofree gchar *text = pxl_discover_string (id, what, error);

  return text &&
      (g_ascii_strtod (text + strcspn (text, "0123456789"), NULL) >= 1.2 ||
          UNSUITABLE ("has %s, and 1.2 is needed", text));
}

gboolean
pxl_requirements_check (cl_device_id id, GError **error)
{
  g_autofree gchar *profile = NULL, *extensions = NULL;
  cl_bool is_available, has_compiler, is_little_endian;
  cl_ulong local_bytes;

  if (!check_version (id, CL_DEVICE_VERSION, error) ||
      !check_version (id, CL_DEVICE_OPENCL_C_VERSION, error) ||
      !(profile = pxl_discover_string (id, CL_DEVICE_PROFILE, error)) ||
      !(extensions = pxl_discover_string (id, CL_DEVICE_EXTENSIONS, error)) ||
      !GET_INFO (CL_DEVICE_AVAILABLE, is_available) ||
      !GET_INFO (CL_DEVICE_COMPILER_AVAILABLE, has_compiler) ||
      !GET_INFO (CL_DEVICE_ENDIAN_LITTLE, is_little_endian) ||
      !GET_INFO (CL_DEVICE_LOCAL_MEM_SIZE, local_bytes))
    return FALSE;
  if (!is_available)
    return UNSUITABLE ("is not available");
  if (!has_compiler)
    return UNSUITABLE ("has no compiler");
  if (!is_little_endian)
    return UNSUITABLE ("is big-endian");
  if (!g_str_equal (profile, "FULL_PROFILE") &&
      !strstr (extensions, "cles_khr_int64"))
    return UNSUITABLE (
        "has only the embedded profile, without 64-bit integers");
  if (local_bytes < PXL_NEEDED_LOCAL_BYTES)
    return UNSUITABLE ("has %u KiB of local memory, and %u are needed",
        (guint) (local_bytes >> 10), PXL_NEEDED_LOCAL_BYTES >> 10);
  return TRUE;
}
