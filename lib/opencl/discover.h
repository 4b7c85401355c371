/* Finds the OpenCL devices of all platforms. */
#pragma once

#include "status.h"

/* Returns the cl_device_ids to try, the best first: GPUs with memory of their
 * own, then other GPUs and then, unless @gpu_only, all other devices. With
 * @wanted it is only the device of that name or index, as for
 * pxl_match_device(), where GPUs are counted first. If there is none, the error
 * is PXL_ERROR_NOT_FOUND. */
GPtrArray *pxl_discover (
    const gchar *wanted, gboolean gpu_only, GError **error);

gchar *pxl_discover_string (
    cl_device_id id, cl_device_info what, GError **error);
