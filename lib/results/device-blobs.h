/* The blobs of a result whose list is labelled on its OpenCL device. They come to
 * the host when they are read. */
#pragma once

#include "blobs/opencl.h"
#include "job-result.h"

/* Narrows @list to about @n_points, and returns whether its device can then label
 * it. */
gboolean pxl_device_blobs_narrow (
    PxlDeviceList *list, guint n_points, const PxlBlobRules *rules);

/* Starts the kernels for @list, which has the points of @result. Whoever reads
 * the counts first adds them to @stats. */
gboolean pxl_device_blobs_start (PxlResult *result, PxlDeviceLabeller *labeller,
    const PxlDeviceList *list, const PxlBlobRules *rules, PxlStats *stats,
    GError **error);

/* The PxlPollFunc of such results. */
gboolean pxl_device_blobs_poll (PxlResult *result, gboolean start_fetching);
