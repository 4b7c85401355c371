/* The job of a list that is on an OpenCL device, which fetches each output to
 * the host when it is read. */
#pragma once

#include "core/job.h"
#include "list-pool.h"

/* Makes one stream's jobs, and learns how they are read. It lives until the
 * last of them is freed. */
typedef struct PxlJobSource PxlJobSource;

PxlJobSource *pxl_job_source_new (PxlDevice *device, GError **error);
void pxl_job_source_close (PxlJobSource *source);

/* A job whose @list has room for at least @capacity points. */
PxlJob *pxl_device_job_new (
    PxlJobSource *source, guint capacity, PxlListBuffer *list, GError **error);

/* Tells @job of the commands that fill its list. Outputs that were read on the
 * host in recent frames are prefetched, in @queue right behind those
 * commands. */
gboolean pxl_device_job_start (PxlJob *job, PxlFence *uploaded, PxlFence *done,
    cl_command_queue queue, GError **error);
