#include "recycled.h"

/* Branches of a tee each meet a memory once, and a parser cuts many frames out
 * of one memory. Only the same stream at the same address shows a pool. */
typedef struct
{
  gconstpointer viewer;
  const guint8 *data;
  guint other_visits;
  gboolean tried;
  PxlBlock *pin;
} Visits;

/* After this many, the first viewer is taken to have left. */
#define MAX_OTHER_VISITS 16

static GMutex visits_lock;

static void
free_visits (gpointer data)
{
  g_clear_pointer (&((Visits *) data)->pin, pxl_block_free);
  g_free (data);
}

/* Other kinds, such as GL or DMABuf, may be at an address only while mapped. */
static gboolean
stays_in_place (GstMemory *memory)
{
  return gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM) ||
      gst_memory_is_type (memory, "V4l2Memory");
}

gboolean
pxl_recycled_visit (const GstMapInfo *map, const guint8 *data,
    PxlDevice *device, gconstpointer viewer)
{
  GQuark key = g_quark_from_static_string ("pxl-visits");
  GstMemory *root = map->memory->parent ? map->memory->parent : map->memory;
  gboolean pin_now = FALSE, pinned;
  PxlBlock *pin;
  Visits *visits;

  if (!stays_in_place (root))
    return FALSE;
  g_mutex_lock (&visits_lock);
  if (!(visits = gst_mini_object_get_qdata (GST_MINI_OBJECT (root), key))) {
    visits = g_new0 (Visits, 1);
    /* This is destroyed before the memory's own free function runs. */
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (root), key, visits, free_visits);
  }
  if (visits->viewer == viewer && visits->data == data) {
    pin_now = !visits->tried;
    visits->tried = TRUE;
  } else if (visits->other_visits++ % MAX_OTHER_VISITS == 0) {
    visits->viewer = viewer;
    visits->data = data;
  }
  pinned = visits->pin && visits->pin->device == device;
  g_mutex_unlock (&visits_lock);
  if (!pin_now)
    return pinned;

  pin = pxl_block_pin (device, map->data - map->memory->offset, root->maxsize);
  g_mutex_lock (&visits_lock);
  visits->pin = pin;
  g_mutex_unlock (&visits_lock);
  return pin != NULL;
}

static void
free_memory_before_parent (GstMiniObject *copy)
{
  GstParentBufferMeta *meta =
      gst_buffer_get_parent_buffer_meta (GST_BUFFER (copy));
  GstBuffer *parent = meta ? gst_buffer_ref (meta->buffer) : NULL;
  g_autoptr (GstBuffer) plain = gst_buffer_new ();

  GST_MINI_OBJECT (plain)->free (copy);
  gst_clear_buffer (&parent);
}

GstBuffer *
pxl_recycled_shallow_copy (GstBuffer *buffer)
{
  GstBuffer *copy = gst_buffer_copy (buffer);

  /* Before 1.22.8 the copy does not hold the original, and frees its metas
   * before its memory. Either way the pool finds the memory shared and discards
   * it, so that behind a tee none would ever come round. */
  if (copy && buffer->pool && !gst_buffer_get_parent_buffer_meta (copy) &&
      gst_buffer_n_memory (copy) > 0 &&
      gst_buffer_peek_memory (copy, 0) == gst_buffer_peek_memory (buffer, 0)) {
    gst_buffer_add_parent_buffer_meta (copy, buffer);
    GST_MINI_OBJECT (copy)->free = free_memory_before_parent;
  }
  return copy;
}
