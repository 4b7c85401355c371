/* The OpenCL back end. Its jobs may still be running when they are returned. */
#pragma once

#include "core/engine.h"
#include "device.h"

/* @group_size is a power of two, or 0 for the usual one. */
PxlEngine *pxl_opencl_engine_new (
    PxlDevice *device, guint group_size, GError **error);
