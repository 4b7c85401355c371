#include "device-job.h"

#include <string.h>

#include "core/log.h"

/* After a read on the host, that output is prefetched for this many frames.
 * After a kernel has asked for a list, nothing is prefetched for as many. */
#define PREFETCH_FRAMES 16
/* From this size on a prefetch gets a queue of its own. That lets the next
 * frame's kernels run meanwhile, but costs the host more for each frame. */
#define LARGE_PREFETCH_BYTES ((gsize) 1 << 20)

struct PxlJobSource
{
  PxlDevice *device;
  /* Lists with room for a whole frame have a pool of their own, since they may
   * take turns with smaller ones. */
  PxlListPool *pool, *whole_pool;
  /* Atomic: how many of those are in use. */
  guint n_whole_lists;
  const gchar *items_name;
  gsize item_bytes;
  /* Outputs that were not prefetched are read in a queue of their own, so that
   * they do not wait for later frames' kernels. */
  cl_command_queue queue;

  GMutex lock;
  /* For large prefetches. It is made when the first one comes. */
  cl_command_queue prefetch_queue;
  /* Each counts down from PREFETCH_FRAMES. */
  guint prefetch_header_frames, prefetch_items_frames, no_prefetch_frames;
  /* Atomic: the items to expect, going by the lists that were read. */
  guint expected_items;
};

typedef struct
{
  PxlJob parent;
  PxlJobSource *source;
  PxlListPool *pool;
  PxlList *list;
  PxlFence *uploaded, *done, *fetched;
  /* The items that @fetched brings along with the header. */
  guint n_fetched;
  gboolean have_header;
  PxlHeader header;
  guint32 *noise;
  /* A copy of the header that came with another list. It is written once, under
   * the source's lock, and @is_relayed is atomic. */
  PxlHeader relayed;
  gboolean is_relayed;
} DeviceJob;

static void
source_clear (gpointer data)
{
  PxlJobSource *source = data;

  CL_CLEAR (source->queue, clReleaseCommandQueue);
  CL_CLEAR (source->prefetch_queue, clReleaseCommandQueue);
  g_mutex_clear (&source->lock);
  pxl_device_unref (source->device);
}

PxlJobSource *
pxl_job_source_new (PxlDevice *device, const gchar *items_name,
    gsize item_bytes, GError **error)
{
  PxlJobSource *source = g_atomic_rc_box_new0 (PxlJobSource);

  source->device = pxl_device_ref (device);
  source->pool = pxl_list_pool_new (device, item_bytes);
  source->whole_pool = pxl_list_pool_new (device, item_bytes);
  source->items_name = items_name;
  source->item_bytes = item_bytes;
  g_mutex_init (&source->lock);
  if (!CL_MAKE (error, source->queue, clCreateCommandQueue, device->context,
          device->id, 0))
    g_clear_pointer (&source, pxl_job_source_close);
  return source;
}

void
pxl_job_source_close (PxlJobSource *source)
{
  pxl_list_pool_close (source->pool);
  pxl_list_pool_close (source->whole_pool);
  g_atomic_rc_box_release_full (source, source_clear);
}

static void
restart_countdown (PxlJobSource *source, guint *frames, const gchar *reason)
{
  gboolean had_lapsed;

  g_mutex_lock (&source->lock);
  had_lapsed = *frames == 0;
  *frames = PREFETCH_FRAMES;
  g_mutex_unlock (&source->lock);
  if (had_lapsed)
    PXL_LOG ("the %s %s", source->items_name, reason);
}

static gsize
list_bytes (const DeviceJob *job, gsize n_items)
{
  return job->list->layout.items_offset_bytes +
      n_items * job->source->item_bytes;
}

/* The host's copy follows the items that are read, and not the cap. Fetching
 * only a header says nothing about those, so it never shrinks the copy. */
static gboolean
ensure_host_copy (DeviceJob *job, guint n_items, GError **error)
{
  PxlList *list = job->list;
  gsize bytes = list_bytes (
      job, pxl_list_round_capacity (n_items, job->source->item_bytes));

  if (list->host &&
      (list->host->bytes < bytes ||
          (n_items > 0 && list->host->bytes / 16 > bytes)))
    g_clear_pointer (&list->host, pxl_shared_memory_free);
  return list->host ||
      (list->host = pxl_shared_memory_new (job->source->device, bytes, error));
}

/* Enqueues a read of the header and the first @n_items. It waits for @after,
 * which is NULL only in the queue of the kernels that write them. */
static gboolean
enqueue_read (DeviceJob *job, cl_command_queue queue, PxlFence *after,
    guint n_items, GError **error)
{
  PxlList *list = job->list;

  if (!ensure_host_copy (job, n_items, error) ||
      !CL_ENQUEUE (error, &job->fetched, after, clEnqueueReadBuffer, queue,
          list->buffer.mem, CL_FALSE, 0,
          n_items ? list_bytes (job, n_items) : PXL_HEADER_ROOM_BYTES,
          list->host->data))
    return FALSE;
  job->n_fetched = n_items;
  pxl_shared_memory_set_reader (list->host, job->fetched);
  return TRUE;
}

/* Starts such a read in @queue, which is not that of the kernels. */
static gboolean
fetch (DeviceJob *job, cl_command_queue queue, guint n_items, GError **error)
{
  return enqueue_read (job, queue, job->done, n_items, error) &&
      CL_CALL (error, clFlush, queue);
}

static gboolean
job_poll (PxlJob *base, gboolean start_fetching)
{
  DeviceJob *job = (DeviceJob *) base;

  if (g_atomic_int_get (&job->is_relayed))
    return pxl_fence_is_over (job->fetched);
  if (!job->fetched && !start_fetching)
    return FALSE;
  /* If this fails, the read that follows tries again and reports it. */
  if (!job->fetched && !fetch (job, job->source->queue, 0, NULL))
    return TRUE;
  return job->have_header || pxl_fence_is_over (job->fetched);
}

/* A driver need not fail the commands that follow a failed one, so each of them
 * is asked. */
static gboolean
wait_for_commands (DeviceJob *job, gboolean needs_fetch, GError **error)
{
  return (!needs_fetch || job->fetched ||
             fetch (job, job->source->queue, 0, error)) &&
      pxl_fence_wait (job->uploaded, error) &&
      pxl_fence_wait (job->done, error) && pxl_fence_wait (job->fetched, error);
}

static gboolean
wait_for_header (DeviceJob *job, GError **error)
{
  gboolean is_relayed = g_atomic_int_get (&job->is_relayed);

  if (job->have_header)
    return TRUE;
  if (!wait_for_commands (job, !is_relayed, error))
    return FALSE;
  job->header =
      is_relayed ? job->relayed : *(const PxlHeader *) job->list->host->data;
  job->have_header = TRUE;
  if (!is_relayed)
    restart_countdown (job->source, &job->source->prefetch_header_frames,
        "are counted on the host, so the counts will be prefetched");
  return TRUE;
}

gconstpointer
pxl_device_job_peek (PxlJob *base)
{
  DeviceJob *job = (DeviceJob *) base;

  return wait_for_commands (job, TRUE, NULL) ? job->list->host->data : NULL;
}

void
pxl_device_job_relay_header (PxlJob *base, const PxlHeader *header)
{
  DeviceJob *job = (DeviceJob *) base;

  g_mutex_lock (&job->source->lock);
  if (!g_atomic_int_get (&job->is_relayed)) {
    job->relayed = *header;
    g_atomic_int_set (&job->is_relayed, TRUE);
  }
  g_mutex_unlock (&job->source->lock);
}

/* Where counts go up and down, the higher ones are expected: a second read
 * costs more than a longer one. That is held to twice the last count, so that
 * one bright frame does not slow down those after it. */
static void
expect_items (PxlJobSource *source, guint stored)
{
  guint before = g_atomic_int_get (&source->expected_items);

  g_atomic_int_set (&source->expected_items,
      CLAMP (before - before / 32, stored, 2 * stored));
}

static gboolean
wait_for_items (DeviceJob *job, GError **error)
{
  PxlJobSource *source = job->source;

  if ((!job->fetched || job->header.stored > job->n_fetched) &&
      !(fetch (job, source->queue, job->header.stored, error) &&
          pxl_fence_wait (job->fetched, error)))
    return FALSE;
  expect_items (source, job->header.stored);
  restart_countdown (source, &source->prefetch_items_frames,
      "are read on the host, so they will be prefetched");
  return TRUE;
}

/* Few readers want the noise, so it is never prefetched. */
static gboolean
wait_for_noise (DeviceJob *job, GError **error)
{
  const PxlListBuffer *layout = &job->list->layout;
  gsize bytes = job->header.stored * sizeof *job->noise;
  g_autoptr (PxlFence) fetched = NULL;

  g_assert (layout->noise_offset_bytes > 0);
  if (job->noise || bytes == 0)
    return TRUE;
  if (!(job->noise = g_try_malloc (bytes)))
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for the noise of %u points. Lower max-points.",
        job->header.stored);
  return CL_ENQUEUE (error, &fetched, job->done, clEnqueueReadBuffer,
             job->source->queue, layout->mem, CL_FALSE,
             layout->noise_offset_bytes, bytes, job->noise) &&
      pxl_fence_wait (fetched, error);
}

static gboolean
job_read (PxlJob *base, PxlOutput output, gconstpointer *data, GError **error)
{
  DeviceJob *job = (DeviceJob *) base;
  GError *failure = NULL;
  gboolean ok = wait_for_header (job, &failure);

  if (ok && output == PXL_OUTPUT_HEADER)
    *data = &job->header;
  else if (ok && output == PXL_OUTPUT_NOISE)
    *data = wait_for_noise (job, &failure) ? job->noise : NULL;
  else if (ok && wait_for_items (job, &failure))
    *data = job->list->host->data + list_bytes (job, 0);
  if (failure) {
    pxl_device_propagate_failure (job->source->device, error, failure);
    return FALSE;
  }
  return TRUE;
}

static PxlJob *
job_get_device_job (PxlJob *base)
{
  return base;
}

static void
job_free (PxlJob *base)
{
  DeviceJob *job = (DeviceJob *) base;

  if (job->fetched && !job->have_header)
    g_ptr_array_add (job->list->readers, g_steal_pointer (&job->fetched));
  pxl_list_pool_give_back (job->pool, job->list);
  if (job->pool == job->source->whole_pool)
    g_atomic_int_add (&job->source->n_whole_lists, -1);
  pxl_fence_unref (job->uploaded);
  pxl_fence_unref (job->done);
  pxl_fence_unref (job->fetched);
  g_atomic_rc_box_release_full (job->source, source_clear);
  g_free (job->noise);
  g_free (job);
}

guint
pxl_job_source_count_whole_lists (PxlJobSource *source)
{
  return g_atomic_int_get (&source->n_whole_lists);
}

static PxlJob *
job_new (PxlJobSource *source, PxlListPool *pool, guint capacity,
    gboolean with_noise, PxlListBuffer *layout, GError **error)
{
  static const PxlJobMethods methods = { job_poll, job_read, job_get_device_job,
    job_get_device_job, job_free };
  PxlList *list = pxl_list_pool_take (pool, capacity, with_noise, error);
  DeviceJob *job;

  if (!list)
    return NULL;
  *layout = list->layout;
  job = g_new0 (DeviceJob, 1);
  job->parent.methods = &methods;
  job->source = g_atomic_rc_box_acquire (source);
  job->pool = pool;
  job->list = list;
  if (pool == source->whole_pool)
    g_atomic_int_inc (&source->n_whole_lists);
  return &job->parent;
}

PxlJob *
pxl_device_job_new (PxlJobSource *source, guint capacity, gboolean with_noise,
    PxlListBuffer *layout, GError **error)
{
  return job_new (source, source->pool, capacity, with_noise, layout, error);
}

PxlJob *
pxl_device_job_new_whole (PxlJobSource *source, guint n_pixels,
    gboolean with_noise, PxlListBuffer *layout, GError **error)
{
  return job_new (
      source, source->whole_pool, n_pixels, with_noise, layout, error);
}

/* Whether *@frames was still running. */
static gboolean
count_down (guint *frames)
{
  gboolean running = *frames > 0;

  *frames -= running ? 1 : 0;
  return running;
}

static gboolean
ensure_prefetch_queue (PxlJobSource *source, GError **error)
{
  gboolean ok;

  g_mutex_lock (&source->lock);
  ok = source->prefetch_queue ||
      CL_MAKE (error, source->prefetch_queue, clCreateCommandQueue,
          source->device->context, source->device->id, 0);
  g_mutex_unlock (&source->lock);
  return ok;
}

gboolean
pxl_device_job_start (PxlJob *base, PxlFence *uploaded, PxlFence *done,
    cl_command_queue queue, GError **error)
{
  DeviceJob *job = (DeviceJob *) base;
  PxlJobSource *source = job->source;
  guint expected = g_atomic_int_get (&source->expected_items);
  /* A few more than expected cost less than a second read for the rest. */
  guint n_items =
      MIN (expected + expected / 8 + 1024 / (guint) source->item_bytes,
          job->list->layout.capacity);
  gboolean header, items, nothing;

  g_assert (done);
  pxl_fence_set (&job->uploaded, uploaded);
  pxl_fence_set (&job->done, done);
  g_mutex_lock (&source->lock);
  header = count_down (&source->prefetch_header_frames);
  items = count_down (&source->prefetch_items_frames);
  nothing = count_down (&source->no_prefetch_frames);
  g_mutex_unlock (&source->lock);
  if (nothing || !(header || items))
    return TRUE;
  /* Another queue may only wait for commands that have been flushed. */
  if (items && list_bytes (job, n_items) >= LARGE_PREFETCH_BYTES)
    return ensure_prefetch_queue (source, error) &&
        CL_CALL (error, clFlush, queue) &&
        fetch (job, source->prefetch_queue, n_items, error);
  return enqueue_read (job, queue, NULL, items ? n_items : 0, error);
}

PxlDeviceList
pxl_device_job_get_list (PxlJob *base)
{
  const DeviceJob *job = (const DeviceJob *) base;

  g_assert (base->methods->read == job_read);
  return (PxlDeviceList){ base, job->source->device, job->list->layout,
    job->done, base->least_threshold };
}

PxlHandles
pxl_device_job_get_handles (PxlJob *base)
{
  DeviceJob *job = (DeviceJob *) base;
  PxlJobSource *source = job->source;

  restart_countdown (source, &source->no_prefetch_frames,
      "are read on the device, so nothing is prefetched");
  return (PxlHandles){ source->device->context, source->device->id,
    job->list->points, job->list->header, job->done->event };
}

gboolean
pxl_device_job_add_reader (PxlJob *base, cl_event event, GError **error)
{
  if (!CL_CALL (error, clRetainEvent, event))
    return FALSE;
  g_ptr_array_add (((DeviceJob *) base)->list->readers,
      pxl_fence_new (event, "A following command"));
  return TRUE;
}
