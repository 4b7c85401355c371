/* Wraps an engine's job as a result, which many threads may read at
 * once. Whoever reads its counts first adds them to the statistics. */
#pragma once

#include "core/result.h"
#include "opencl/device-job.h"
#include "stats.h"

/* Takes over @job and @source. Unless @whole_total is 0, a list that stores so
 * many points gets a warning that every pixel is selected. */
PxlResult *pxl_job_result_new (PxlJob *job, gchar *source,
    const PxlShape *shape, guint whole_total, PxlStats *stats);

/* What a frame leaves on a device is used for the next: a running background,
 * the frame itself, counters. So a list that follows a failed one fails too.
 * This makes @result, which has no readers yet, count @earlier first. */
void pxl_job_result_follow (PxlResult *result, PxlResult *earlier);

/* Whether the counts can be read without waiting. With @start_fetching they are
 * also asked for. This never blocks, not even on another reader. */
gboolean pxl_job_result_poll (PxlResult *result, gboolean start_fetching);

/* FALSE unless the points of @result, which may be any result, are on a device.
 * @list is valid as long as @result. */
gboolean pxl_job_result_get_device_list (
    PxlResult *result, PxlDeviceList *list);

/* The same without waiting for a growing list's total. The list may then turn
 * out to store more points than its buffer has room for. */
gboolean pxl_job_result_peek_device_list (
    PxlResult *result, PxlDeviceList *list);
