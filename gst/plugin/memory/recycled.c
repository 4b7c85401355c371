/* Upstream's own memory, which is pinned once it turns out to be recycled. The
 * pin belongs to the GstMemory, and ends before that is freed. */
#include "importer.h"

/* Pinning is slow, so it pays only for memory that comes from a pool. Meeting a
 * memory twice does not show that: each branch of a tee meets it once, and a
 * parser cuts many frames out of one. Only the same stream at the same address
 * does. */
typedef struct
{
  gconstpointer stream;
  const guint8 *data;
  guint other_visits;
  gboolean tried;
  PxlSharedMemory *pin;
} Visits;

/* After this many visits by others, the first stream is taken to have ended. */
#define MAX_OTHER_VISITS 16

static GMutex visits_lock;

static void
free_visits (gpointer data)
{
  g_clear_pointer (&((Visits *) data)->pin, pxl_shared_memory_free);
  g_free (data);
}

/* Other kinds, such as GL or DMABuf, may be at an address only while mapped. */
static gboolean
stays_in_place (GstMemory *memory)
{
  return gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM) ||
      gst_memory_is_type (memory, "V4l2Memory");
}

/* Notes that @stream, any pointer that stands for one, has met the plane at
 * @data in @map. Returns whether that memory is pinned for @device. */
static gboolean
note_visit (const GstMapInfo *map, const guint8 *data, PxlDevice *device,
    gconstpointer stream)
{
  GQuark key = g_quark_from_static_string ("pxl-visits");
  GstMemory *root = map->memory->parent ? map->memory->parent : map->memory;
  gboolean pin_now = FALSE, pinned;
  PxlSharedMemory *pin;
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
  if (visits->stream == stream && visits->data == data) {
    pin_now = !visits->tried;
    visits->tried = TRUE;
  } else if (visits->other_visits++ % MAX_OTHER_VISITS == 0) {
    visits->stream = stream;
    visits->data = data;
  }
  pinned = visits->pin && visits->pin->device == device;
  g_mutex_unlock (&visits_lock);
  if (!pin_now)
    return pinned;

  pin = pxl_shared_memory_pin (
      device, map->data - map->memory->offset, root->maxsize);
  g_mutex_lock (&visits_lock);
  visits->pin = pin;
  g_mutex_unlock (&visits_lock);
  return pin != NULL;
}

static gboolean
recycled_import (PxlImportContext *context, PxlInput *input, const gchar **path,
    GError **error)
{
  if (!pxl_input_map (input, error))
    return FALSE;
  for (guint p = 0; p < input->n_maps && context->device; p++) {
    PxlPlane *plane = &input->frame.planes[p];

    if (note_visit (&input->maps[p], plane->data, context->device, context)) {
      plane->memory = PXL_MEMORY_PINNED;
      *path = "recycled";
    }
  }
  return TRUE;
}

const PxlImporter pxl_recycled_importer = { .import = recycled_import };
