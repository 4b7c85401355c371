/* The OpenCL back end. */
#pragma once

#include "device.h"
#include "selector.h"

/* @group_size is as for pxl_passes_new(). */
PxlSelector *pxl_opencl_selector_new (
    PxlDevice *device, guint group_size, GError **error);
