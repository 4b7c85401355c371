/* Tells ThreadSanitizer of the ordering that GLib's and GStreamer's primitives
 * give. It cannot see that itself: they use futexes and are not
 * instrumented. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name)                                                      \
  __extension__({                                                       \
    static gpointer real_;                                              \
    gpointer found_ = __atomic_load_n (&real_, __ATOMIC_RELAXED);       \
    if (!found_)                                                        \
      __atomic_store_n (                                                \
          &real_, found_ = dlsym (RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    (__typeof__ (&(name))) found_;                                      \
  })

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, data);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer data = REAL (g_async_queue_pop) (queue);

  __tsan_acquire (queue);
  return data;
}

void
g_async_queue_push_front (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (queue);
  REAL (g_async_queue_push_front) (queue, item);
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  gpointer data = REAL (g_async_queue_try_pop) (queue);

  __tsan_acquire (queue);
  return data;
}

#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, result);
}

typedef struct
{
  GFunc func;
  gpointer data;
} Worker;

static void
work (gpointer item, gpointer data)
{
  __tsan_acquire (item);
  ((Worker *) data)->func (item, ((Worker *) data)->data);
}

GThreadPool *
g_thread_pool_new (GFunc func, gpointer user_data, gint max_threads,
    gboolean exclusive, GError **error)
{
  return REAL (g_thread_pool_new) (work,
      g_memdup2 (&(Worker){ func, user_data }, sizeof (Worker)), max_threads,
      exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  clear_box (box);
}

void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  __tsan_release (mem_block);
  clear_box = clear_func;
  REAL (g_atomic_rc_box_release_full) (mem_block, acquire_and_clear);
}

/* Drops any reference but the last, with atomics that the sanitizer sees. */
static gboolean
drop_unless_last (gint *count)
{
  gint seen = g_atomic_int_get (count);

  while (seen > 1 && !g_atomic_int_compare_and_exchange (count, seen, seen - 1))
    seen = g_atomic_int_get (count);
  return seen > 1;
}

void
gst_mini_object_unref (GstMiniObject *mini_object)
{
  if (!drop_unless_last (&mini_object->refcount))
    REAL (gst_mini_object_unref) (mini_object);
}

void
g_object_unref (gpointer object)
{
  if (!drop_unless_last ((gint *) &((GObject *) object)->ref_count))
    REAL (g_object_unref) (object);
}
