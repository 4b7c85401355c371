#include "status.h"

#include "core/log.h"

static const gchar *
suggest_cure (cl_int status)
{
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
      return "The device is out of memory or was reset. Hold fewer results, "
             "lower max-points, or set backend=cpu.";
    case CL_INVALID_BUFFER_SIZE:
      return "The frame or list is larger than the device's largest buffer. "
             "Lower max-points, or set backend=cpu.";
    default:
      return "Check the driver with clinfo, or set backend=cpu.";
  }
}

gboolean
pxl_cl_ok (cl_int status, const gchar *call, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;
  PXL_LOG ("%s failed with OpenCL status %d", call, status);
  return PXL_FAIL (error,
      status == CL_INVALID_BUFFER_SIZE ? PXL_ERROR_TOO_LARGE : PXL_ERROR_DEVICE,
      "%s failed with OpenCL status %d. %s", call, status,
      suggest_cure (status));
}
