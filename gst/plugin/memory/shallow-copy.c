/* A pool discards a returning buffer whose memory is still shared. Behind a tee
 * no memory would then ever be recycled, or pinned.
 *
 * From GStreamer 1.22.8 on, a copy holds its original in a parent buffer meta,
 * and drops its memory before that meta. Earlier versions do neither. There the
 * copy comes from a pool of ours, whose only job is to drop the two in that
 * order. */
#include "shallow-copy.h"

G_DECLARE_FINAL_TYPE (PxlCopyPool, pxl_copy_pool, PXL, COPY_POOL, GstBufferPool)

struct _PxlCopyPool
{
  GstBufferPool parent;
};

G_DEFINE_TYPE (PxlCopyPool, pxl_copy_pool, GST_TYPE_BUFFER_POOL)

static GstFlowReturn
acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  *buffer = gst_buffer_new ();
  return GST_FLOW_OK;
}

static void
reset_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  gst_buffer_remove_all_memory (buffer);
}

static void
release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  gst_buffer_unref (buffer);
}

static void
pxl_copy_pool_class_init (PxlCopyPoolClass *class)
{
  GST_BUFFER_POOL_CLASS (class)->acquire_buffer = acquire_buffer;
  GST_BUFFER_POOL_CLASS (class)->reset_buffer = reset_buffer;
  GST_BUFFER_POOL_CLASS (class)->release_buffer = release_buffer;
}

static void
pxl_copy_pool_init (PxlCopyPool *self)
{
}

static gpointer
make_copy_pool (gpointer unused)
{
  GstObject *pool =
      gst_object_ref_sink (g_object_new (pxl_copy_pool_get_type (), NULL));

  GST_OBJECT_FLAG_SET (pool, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  return pool;
}

GstBuffer *
pxl_shallow_copy (GstBuffer *buffer)
{
  static GOnce pool = G_ONCE_INIT;
  g_autoptr (GstBuffer) plain = gst_buffer_copy (buffer);
  GstBuffer *copy;

  if (!plain || !buffer->pool || gst_buffer_get_parent_buffer_meta (plain) ||
      gst_buffer_n_memory (plain) == 0 ||
      gst_buffer_peek_memory (plain, 0) != gst_buffer_peek_memory (buffer, 0))
    return g_steal_pointer (&plain);

  gst_buffer_pool_acquire_buffer (
      g_once (&pool, make_copy_pool, NULL), &copy, NULL);
  gst_buffer_copy_into (copy, plain, GST_BUFFER_COPY_ALL, 0, G_MAXSIZE);
  gst_buffer_add_parent_buffer_meta (copy, buffer);
  return copy;
}
