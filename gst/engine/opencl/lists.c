#include "lists.h"

#include <string.h>

#define MIN_CAPACITY 4096u
#define MAX_IDLE_BYTES ((gsize) 256 << 20)
/* For how many frames one read on the host is taken as a habit. */
#define HABIT_FRAMES 16

/* The header and the points share a buffer, so that one read fetches both. */
typedef struct
{
  PxlBuffer buffer;
  guint capacity;
  cl_mem header, points;
  /* Mirrors the start of @buffer. */
  PxlBlock *host;
  /* PxlFences of commands outside the selector's queue that read the list. */
  GPtrArray *readers;
} List;

struct PxlLists
{
  PxlDevice *device;
  /* For reads that were not foreseen, so that they pass later frames. */
  cl_command_queue queue;

  GMutex lock;
  gboolean closed;
  GQueue idle;
  gsize idle_bytes;
  guint capacity;
  /* Frames until the habit of reading on the host, or on the device, lapses. */
  guint host_habit, device_habit;
  guint last_stored;
};

typedef struct
{
  PxlJob parent;
  PxlLists *lists;
  List *list;
  PxlFence *uploaded, *done, *fetched;
  /* The points that @fetched brings along with the header. */
  guint n_fetched;
  gboolean have_header;
  PxlHeader header;
} DeviceJob;

static gsize
list_bytes (const PxlLists *lists, gsize n_points)
{
  return lists->device->alignment_bytes + n_points * sizeof (PxlPoint);
}

static guint
round_capacity (guint n_points)
{
  return 1u << g_bit_storage (MAX (n_points, MIN_CAPACITY) - 1);
}

static void
free_list (gpointer data)
{
  List *list = data;

  /* OpenCL keeps a buffer until the commands that use it are over. */
  g_clear_pointer (&list->host, pxl_block_free);
  g_ptr_array_unref (list->readers);
  CL_CLEAR (list->header, clReleaseMemObject);
  CL_CLEAR (list->points, clReleaseMemObject);
  pxl_buffer_clear (&list->buffer);
  g_free (list);
}

static List *
make_list (PxlLists *lists, guint capacity, GError **error)
{
  List *list = g_new0 (List, 1);
  cl_buffer_region header = { 0, sizeof (PxlHeader) };
  cl_buffer_region points = { list_bytes (lists, 0),
    capacity * sizeof (PxlPoint) };

  list->capacity = capacity;
  list->readers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) pxl_fence_unref);
  if (pxl_buffer_fit (
          &list->buffer, lists->device, list_bytes (lists, capacity), error) &&
      CL_MAKE (error, list->header, clCreateSubBuffer, list->buffer.mem, 0,
          CL_BUFFER_CREATE_TYPE_REGION, &header) &&
      CL_MAKE (error, list->points, clCreateSubBuffer, list->buffer.mem, 0,
          CL_BUFFER_CREATE_TYPE_REGION, &points))
    return list;
  free_list (list);
  return NULL;
}

static gboolean
is_unread (List *list)
{
  while (list->readers->len > 0 && pxl_fence_is_over (list->readers->pdata[0]))
    g_ptr_array_remove_index_fast (list->readers, 0);
  return list->readers->len == 0;
}

static void
clear_lists (gpointer data)
{
  PxlLists *lists = data;

  CL_CLEAR (lists->queue, clReleaseCommandQueue);
  g_mutex_clear (&lists->lock);
  pxl_device_unref (lists->device);
}

PxlLists *
pxl_lists_new (PxlDevice *device, GError **error)
{
  PxlLists *lists = g_atomic_rc_box_new0 (PxlLists);

  lists->device = pxl_device_ref (device);
  g_mutex_init (&lists->lock);
  if (!CL_MAKE (error, lists->queue, clCreateCommandQueue, device->context,
          device->id, 0))
    g_clear_pointer (&lists, pxl_lists_close);
  return lists;
}

/* With the lock held. The caller frees the lists, without it. */
static GList *
steal_idle (PxlLists *lists)
{
  GList *idle = lists->idle.head;

  g_queue_init (&lists->idle);
  lists->idle_bytes = 0;
  return idle;
}

void
pxl_lists_close (PxlLists *lists)
{
  GList *idle;

  g_mutex_lock (&lists->lock);
  lists->closed = TRUE;
  idle = steal_idle (lists);
  g_mutex_unlock (&lists->lock);
  g_list_free_full (idle, free_list);
  g_atomic_rc_box_release_full (lists, clear_lists);
}

/* Sends the header and the first @n_points to the host, behind the kernels. */
static gboolean
fetch (DeviceJob *job, cl_command_queue queue, guint n_points, GError **error)
{
  PxlLists *lists = job->lists;
  List *list = job->list;
  gsize fitting_bytes = list_bytes (lists, round_capacity (n_points));

  /* A header alone says nothing about the size of the lists to come. */
  if (list->host &&
      (list->host->bytes < fitting_bytes ||
          (n_points > 0 && list->host->bytes / 16 > fitting_bytes)))
    g_clear_pointer (&list->host, pxl_block_free);
  if (!list->host &&
      !(list->host = pxl_block_new (lists->device, fitting_bytes, error)))
    return FALSE;
  if (!CL_ENQUEUE (error, &job->fetched,
          queue == lists->queue ? job->done : NULL, clEnqueueReadBuffer, queue,
          list->buffer.mem, CL_FALSE, 0,
          n_points ? list_bytes (lists, n_points) : sizeof (PxlHeader),
          list->host->data))
    return FALSE;
  job->n_fetched = n_points;
  pxl_block_set_reader (list->host, job->fetched);
  return queue != lists->queue || CL_CALL (error, clFlush, queue);
}

static gboolean
job_poll (PxlJob *base, gboolean start)
{
  DeviceJob *job = (DeviceJob *) base;

  /* After a failure here, read() tries again and reports it. */
  if (!job->fetched && (!start || !fetch (job, job->lists->queue, 0, NULL)))
    return start;
  return job->have_header || pxl_fence_is_over (job->fetched);
}

static gboolean
read_header (DeviceJob *job, GError **error)
{
  if (job->have_header)
    return TRUE;
  /* What follows a failed command is up to the driver, so ask each. */
  if ((!job->fetched && !fetch (job, job->lists->queue, 0, error)) ||
      !pxl_fence_wait (job->uploaded, error) ||
      !pxl_fence_wait (job->done, error) ||
      !pxl_fence_wait (job->fetched, error))
    return FALSE;
  memcpy (&job->header, job->list->host->data, sizeof job->header);
  return job->have_header = TRUE;
}

static gboolean
job_read (
    PxlJob *base, PxlHeader *header, const PxlPoint **points, GError **error)
{
  DeviceJob *job = (DeviceJob *) base;
  PxlLists *lists = job->lists;

  GError *failure = NULL;

  if (!read_header (job, &failure) ||
      (points && job->header.stored > job->n_fetched &&
          !(fetch (job, lists->queue, job->header.stored, &failure) &&
              pxl_fence_wait (job->fetched, &failure)))) {
    pxl_device_propagate_failure (lists->device, error, failure);
    return FALSE;
  }
  *header = job->header;
  if (points) {
    *points =
        (const PxlPoint *) (job->list->host->data + list_bytes (lists, 0));
    g_mutex_lock (&lists->lock);
    lists->host_habit = HABIT_FRAMES;
    lists->last_stored = header->stored;
    g_mutex_unlock (&lists->lock);
  }
  return TRUE;
}

static void
job_get_handles (PxlJob *base, PxlHandles *handles)
{
  DeviceJob *job = (DeviceJob *) base;
  PxlLists *lists = job->lists;

  *handles = (PxlHandles){ lists->device->context, lists->device->id,
    job->list->points, job->list->header, job->done->event };
  g_mutex_lock (&lists->lock);
  lists->device_habit = HABIT_FRAMES;
  g_mutex_unlock (&lists->lock);
}

static gboolean
job_add_reader (PxlJob *base, gpointer event, GError **error)
{
  if (!CL_CALL (error, clRetainEvent, event))
    return FALSE;
  g_ptr_array_add (((DeviceJob *) base)->list->readers,
      pxl_fence_new (event, "A following command"));
  return TRUE;
}

static void
job_free (PxlJob *base)
{
  DeviceJob *job = (DeviceJob *) base;
  PxlLists *lists = job->lists;
  List *list = job->list;

  if (job->fetched && !job->have_header)
    g_ptr_array_add (list->readers, g_steal_pointer (&job->fetched));
  g_mutex_lock (&lists->lock);
  if (!lists->closed && list->capacity == lists->capacity &&
      (lists->idle.length < 4 ||
          lists->idle_bytes + list->buffer.bytes <= MAX_IDLE_BYTES)) {
    lists->idle_bytes += list->buffer.bytes;
    g_queue_push_head (&lists->idle, g_steal_pointer (&list));
  }
  g_mutex_unlock (&lists->lock);

  g_clear_pointer (&list, free_list);
  pxl_fence_unref (job->uploaded);
  pxl_fence_unref (job->done);
  pxl_fence_unref (job->fetched);
  g_atomic_rc_box_release_full (lists, clear_lists);
  g_free (job);
}

PxlJob *
pxl_lists_take (
    PxlLists *lists, guint capacity, PxlOutput *output, GError **error)
{
  static const PxlJobMethods methods = { job_poll, job_read, job_get_handles,
    job_add_reader, job_free };
  GList *outgrown = NULL;
  List *list = NULL;
  DeviceJob *job;

  capacity = round_capacity (capacity);
  g_mutex_lock (&lists->lock);
  if (capacity != lists->capacity)
    outgrown = steal_idle (lists);
  lists->capacity = capacity;
  for (GList *item = lists->idle.head; item; item = item->next) {
    if (is_unread (item->data)) {
      list = item->data;
      lists->idle_bytes -= list->buffer.bytes;
      g_queue_delete_link (&lists->idle, item);
      break;
    }
  }
  g_mutex_unlock (&lists->lock);
  g_list_free_full (outgrown, free_list);
  if (!list && !(list = make_list (lists, capacity, error)))
    return NULL;

  *output = (PxlOutput){ list->buffer.mem, list_bytes (lists, 0), capacity };
  job = g_new0 (DeviceJob, 1);
  job->parent.methods = &methods;
  job->lists = g_atomic_rc_box_acquire (lists);
  job->list = list;
  return &job->parent;
}

gboolean
pxl_lists_start (PxlJob *base, PxlFence *uploaded, PxlFence *done,
    cl_command_queue queue, GError **error)
{
  DeviceJob *job = (DeviceJob *) base;
  PxlLists *lists = job->lists;
  gboolean foreseen;
  guint guess;

  pxl_fence_set (&job->uploaded, uploaded);
  pxl_fence_set (&job->done, done);
  g_mutex_lock (&lists->lock);
  foreseen = lists->host_habit > 0 && lists->device_habit == 0;
  lists->host_habit -= lists->host_habit > 0;
  lists->device_habit -= lists->device_habit > 0;
  /* A few more than last time: cheaper than a second trip for the rest. */
  guess = lists->last_stored + lists->last_stored / 8 + 128;
  g_mutex_unlock (&lists->lock);
  return !foreseen ||
      fetch (job, queue, MIN (guess, job->list->capacity), error);
}
