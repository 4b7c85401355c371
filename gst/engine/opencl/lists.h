/* Lists on the device: a pool that recycles them, and the job that reads one
 * back. The pool lives until its last job is freed. */
#pragma once

#include "job.h"
#include "passes.h"

typedef struct PxlLists PxlLists;

PxlLists *pxl_lists_new (PxlDevice *device, GError **error);

/* Lets go of the pool. Lists that come back after this are freed. */
void pxl_lists_close (PxlLists *lists);

/* A job with an idle list, or a new one, for at least @capacity points. Never
 * waits for a reader. */
PxlJob *pxl_lists_take (
    PxlLists *lists, guint capacity, PxlOutput *output, GError **error);

/* Tells @job of the commands that fill its list. If recent lists were read on
 * the host, queues this one's read-back in @queue, right behind its kernels. */
gboolean pxl_lists_start (PxlJob *job, PxlFence *uploaded, PxlFence *done,
    cl_command_queue queue, GError **error);
