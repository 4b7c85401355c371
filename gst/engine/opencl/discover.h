/* Finds the OpenCL devices of all platforms. */
#pragma once

#include "status.h"

/* Returns the device that @wanted names, as for pxl_match_device(), where GPUs
 * are counted first. Without @wanted it is the first GPU or, unless @gpu_only,
 * the first device of any kind. If there is none, the error is
 * PXL_ERROR_NOT_FOUND. */
cl_device_id pxl_discover (
    const gchar *wanted, gboolean gpu_only, GError **error);

gchar *pxl_discover_string (
    cl_device_id id, cl_device_info what, GError **error);
