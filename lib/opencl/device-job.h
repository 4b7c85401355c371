/* The job of a list that is on an OpenCL device, which fetches each output to
 * the host when it is read. */
#pragma once

#include "core/job.h"
#include "core/result.h"
#include "list-pool.h"

/* Makes one stream's jobs, and learns how they are read. It lives until the
 * last of them is freed. */
typedef struct PxlJobSource PxlJobSource;

/* The lists hold items of @item_bytes each, which the log calls @items_name.
 * Every output of their jobs but the header and the noise means those items. */
PxlJobSource *pxl_job_source_new (PxlDevice *device, const gchar *items_name,
    gsize item_bytes, GError **error);
void pxl_job_source_close (PxlJobSource *source);

/* A job whose @list has room for at least @capacity items. */
PxlJob *pxl_device_job_new (PxlJobSource *source, guint capacity,
    gboolean with_noise, PxlListBuffer *list, GError **error);

/* The same with room for all @n_pixels of a frame. The source counts the jobs
 * of this kind that have not been freed. */
PxlJob *pxl_device_job_new_whole (PxlJobSource *source, guint n_pixels,
    gboolean with_noise, PxlListBuffer *list, GError **error);
guint pxl_job_source_count_whole_lists (PxlJobSource *source);

/* Tells @job of the commands that fill its list. Outputs that were read on the
 * host in recent frames are prefetched right behind those commands, which are in
 * @queue. */
gboolean pxl_device_job_start (PxlJob *job, PxlFence *uploaded, PxlFence *done,
    cl_command_queue queue, GError **error);

/* What our own following kernels need of a list, borrowed from its job. */
typedef struct
{
  PxlJob *job;
  PxlDevice *device;
  PxlListBuffer buffer;
  PxlFence *done;
  gint least_threshold;
} PxlDeviceList;

/* It reads only what never changes, so it needs no lock on @job. */
PxlDeviceList pxl_device_job_get_list (PxlJob *job);

/* Waits for the first PXL_HEADER_ROOM_BYTES of the list, which stay valid until
 * its items are read. A failure gives NULL, and is left for the next read to
 * report. */
gconstpointer pxl_device_job_peek (PxlJob *job);

/* Gives @job its header, which a following kernel has copied to its own output.
 * That spares it a read. This needs no lock on @job. */
void pxl_device_job_relay_header (PxlJob *job, const PxlHeader *header);

/* This needs no lock either. */
PxlHandles pxl_device_job_get_handles (PxlJob *job);

/* Keeps the list from being used again before @event completes. */
gboolean pxl_device_job_add_reader (
    PxlJob *job, cl_event event, GError **error);
