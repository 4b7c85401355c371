#include "list-pool.h"

#include "core/log.h"

#define MIN_ITEMS_BYTES 32768
/* Idle lists are kept up to this size in all, but always at least this many. */
#define MAX_IDLE_BYTES ((gsize) 640 << 20)
#define MIN_IDLE_LISTS 4

/* Each list that is out holds a reference. */
struct PxlListPool
{
  PxlDevice *device;
  gsize item_bytes;

  GMutex lock;
  /* What the idle lists are like. The capacity is 0 once the pool is closed. */
  guint capacity;
  gboolean with_noise;
  GQueue idle;
};

guint
pxl_list_round_capacity (guint n_items, gsize item_bytes)
{
  return 1u << g_bit_storage (MAX (n_items, MIN_ITEMS_BYTES / item_bytes) - 1);
}

static void
list_free (gpointer data)
{
  PxlList *list = data;

  /* OpenCL keeps a buffer until the commands that use it have ended. */
  g_clear_pointer (&list->host, pxl_shared_memory_free);
  g_ptr_array_unref (list->readers);
  CL_CLEAR (list->header, clReleaseMemObject);
  CL_CLEAR (list->points, clReleaseMemObject);
  pxl_buffer_clear (&list->buffer);
  g_free (list);
}

static PxlList *
list_new (const PxlListPool *pool, guint capacity, gboolean with_noise,
    GError **error)
{
  PxlDevice *device = pool->device;
  PxlList *list = g_new0 (PxlList, 1);
  cl_buffer_region header = { 0, sizeof (PxlHeader) };
  cl_buffer_region points = { device->alignment_bytes,
    capacity * pool->item_bytes };
  gsize points_end = points.origin + points.size;

  PXL_LOG ("no idle list is free, so making one for %u items of %u bytes",
      capacity, (guint) pool->item_bytes);
  list->readers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) pxl_fence_unref);
  if (!pxl_buffer_ensure_size (&list->buffer, device,
          points_end + (with_noise ? capacity * sizeof (guint32) : 0), error) ||
      !CL_MAKE (error, list->header, clCreateSubBuffer, list->buffer.mem, 0,
          CL_BUFFER_CREATE_TYPE_REGION, &header) ||
      !CL_MAKE (error, list->points, clCreateSubBuffer, list->buffer.mem, 0,
          CL_BUFFER_CREATE_TYPE_REGION, &points)) {
    list_free (list);
    return NULL;
  }
  list->layout = (PxlListBuffer){ list->buffer.mem, points.origin, capacity,
    with_noise ? points_end : 0 };
  return list;
}

static gboolean
list_has_readers (PxlList *list)
{
  while (list->readers->len > 0 && pxl_fence_is_over (list->readers->pdata[0]))
    g_ptr_array_remove_index_fast (list->readers, 0);
  return list->readers->len > 0;
}

PxlListPool *
pxl_list_pool_new (PxlDevice *device, gsize item_bytes)
{
  PxlListPool *pool = g_atomic_rc_box_new0 (PxlListPool);

  pool->device = pxl_device_ref (device);
  pool->item_bytes = item_bytes;
  g_mutex_init (&pool->lock);
  return pool;
}

static void
pool_clear (gpointer data)
{
  PxlListPool *pool = data;

  g_mutex_clear (&pool->lock);
  pxl_device_unref (pool->device);
}

/* Idle lists of another layout are freed, outside the lock. */
static void
pool_set_layout (PxlListPool *pool, guint capacity, gboolean with_noise)
{
  GQueue unwanted = G_QUEUE_INIT;

  g_mutex_lock (&pool->lock);
  if (capacity != pool->capacity || with_noise != pool->with_noise) {
    unwanted = pool->idle;
    g_queue_init (&pool->idle);
    pool->capacity = capacity;
    pool->with_noise = with_noise;
  }
  g_mutex_unlock (&pool->lock);
  g_queue_clear_full (&unwanted, list_free);
}

void
pxl_list_pool_close (PxlListPool *pool)
{
  pool_set_layout (pool, 0, FALSE);
  g_atomic_rc_box_release_full (pool, pool_clear);
}

PxlList *
pxl_list_pool_take (
    PxlListPool *pool, guint capacity, gboolean with_noise, GError **error)
{
  PxlList *list = NULL;

  capacity = pxl_list_round_capacity (capacity, pool->item_bytes);
  pool_set_layout (pool, capacity, with_noise);
  g_mutex_lock (&pool->lock);
  for (GList *item = pool->idle.head; item; item = item->next) {
    if (!list_has_readers (item->data)) {
      list = item->data;
      g_queue_delete_link (&pool->idle, item);
      break;
    }
  }
  g_mutex_unlock (&pool->lock);
  if (list || (list = list_new (pool, capacity, with_noise, error)))
    pool = g_atomic_rc_box_acquire (pool);
  return list;
}

void
pxl_list_pool_give_back (PxlListPool *pool, PxlList *list)
{
  g_mutex_lock (&pool->lock);
  if (list->layout.capacity == pool->capacity &&
      (list->layout.noise_offset_bytes > 0) == pool->with_noise &&
      (pool->idle.length < MIN_IDLE_LISTS ||
          (pool->idle.length + 1) * list->buffer.bytes <= MAX_IDLE_BYTES))
    g_queue_push_head (&pool->idle, g_steal_pointer (&list));
  g_mutex_unlock (&pool->lock);

  g_clear_pointer (&list, list_free);
  g_atomic_rc_box_release_full (pool, pool_clear);
}
