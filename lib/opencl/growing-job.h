/* The job of a list that has no room for its whole cap.
 *
 * Kernels cannot allocate. So if the frame turns out to have more points than
 * the list has room for, the kernel that wrote it runs again, into a larger
 * one. Doing that if it is needed settles the job. Whoever first needs the
 * points settles it, or else the engine does during the next frame's upload.
 * So the bus does not stand idle while the host waits for a total.
 *
 * Blobs do not wait for that either: they are found in the first list, and again
 * if that was too small. */
#pragma once

#include "device-job.h"

/* Takes over the started @job of @task. It returns two references: the reader's,
 * which pxl_job_free() drops, and the engine's. */
PxlJob *pxl_growing_job_new (
    PxlJob *job, PxlJobSource *source, const PxlOpenclTask *task);

/* Settles @job and drops the engine's reference. Until then the task's kernels,
 * inputs and stages must stay as they are. It gives the points that the frame
 * stored, and the room that its first list had. */
gboolean pxl_growing_job_finish (
    PxlJob *job, guint *stored, guint *capacity, GError **error);
