/* What a device must have to run the kernels. */
#pragma once

#include "status.h"

/* No kernel declares more local memory than this in groups of the usual size.
 * OpenCL's full profile promises 32 KiB. */
#define PXL_NEEDED_LOCAL_BYTES (20u << 10)

/* Fails with PXL_ERROR_NOT_FOUND, and says what is missing, unless the device
 * @id has it all. It makes no context, which is slow and which a broken driver
 * may not survive. */
gboolean pxl_requirements_check (cl_device_id id, GError **error);
