/* Finds the blobs of a list that is on an OpenCL device, there. */
#pragma once

#include "blobs.h"
#include "opencl/device-job.h"

/* Has a queue, kernels and working memory for one stream of lists. Any thread
 * may use it, and it lives until the last of its jobs is freed. */
typedef struct PxlDeviceLabeller PxlDeviceLabeller;

/* @group_size is a power of two, or 0 for the usual one. With @as_basic_device
 * the kernels do without 64-bit atomics and doubles even where there are some,
 * so that any device can test those paths. */
PxlDeviceLabeller *pxl_device_labeller_new (PxlDevice *device, guint group_size,
    gboolean as_basic_device, GError **error);
void pxl_device_labeller_close (PxlDeviceLabeller *labeller);

PxlDevice *pxl_device_labeller_get_device (const PxlDeviceLabeller *labeller);

/* The working memory follows a list's capacity, which may be that of a whole
 * frame. This lowers it to about @n_points, so that only so many are labelled.
 * A list that then stores more has to be labelled again. */
void pxl_device_list_narrow (PxlDeviceList *list, guint n_points);

/* Going by the lists that were read. @labeller may be NULL. */
guint pxl_device_labeller_get_expected_points (PxlDeviceLabeller *labeller);

/* Whether the working memory for @list is within what its device should be
 * asked for. Splitting also needs 64-bit atomics. */
gboolean pxl_device_labeller_can_take (
    const PxlDeviceList *list, const PxlBlobRules *rules);

/* Enqueues the kernels behind those that write @list, and does not wait for
 * them unless the device is several lists behind. The job's header counts the
 * blobs. The job of @list must outlive it. */
PxlJob *pxl_device_labeller_submit (PxlDeviceLabeller *labeller,
    const PxlDeviceList *list, const PxlBlobRules *rules, GError **error);

/* The labeller of such a job, which lives at least as long. */
PxlDeviceLabeller *pxl_device_labeller_of (PxlJob *job);

/* Waits for such a job, and hands the list's counts to the list's job. A failure
 * is left for the next read to report. */
void pxl_device_labeller_relay_counts (PxlJob *job);

/* Waits for such a job, and makes a new array of its stored blobs. */
gboolean pxl_device_labeller_read_blobs (
    PxlJob *job, gboolean list_overflowed, PxlBlob **blobs, GError **error);
