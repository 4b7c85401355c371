/* Finds the OpenCL devices of all platforms. */
#pragma once

#include "status.h"

/* With @wanted (see pxl_match_device()) that device; else the first GPU, or
 * unless @gpu_only the first of any kind. Indices count GPUs first. Fails with
 * PXL_ERROR_NOT_FOUND where there is none. */
cl_device_id pxl_discover (
    const gchar *wanted, gboolean gpu_only, GError **error);

gchar *pxl_discover_string (
    cl_device_id id, cl_device_info what, GError **error);
