/* Frames that were read from a file into new memory. Copying one for the device
 * takes a third as long as reading it, so that is done while the next is read.
 *
 * Holding the memory keeps it as it is: it stays mapped for reading, so a writer
 * downstream gets a copy. That would do for any source, but some cameras' elements
 * use memory again that is still held. */
#include "importer.h"

typedef struct
{
  gboolean is_from_file;
  /* For the planes of the present frame. */
  GBytes *loans[PXL_MAX_PLANES];
} State;

static gboolean
is_from_file (GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree gchar *uri = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_uri (query, &uri);
  return uri && g_str_has_prefix (uri, "file:");
}

static void
give_back (gpointer data)
{
  GstMapInfo *map = data;
  GstMemory *memory = map->memory;

  gst_memory_unmap (memory, map);
  gst_memory_unref (memory);
  g_free (map);
}

/* NULL unless the memory that @seen maps can be held at the same address. */
static GBytes *
borrow (const GstMapInfo *seen)
{
  GstMapInfo map;

  if (!gst_memory_is_type (seen->memory, GST_ALLOCATOR_SYSMEM) ||
      !gst_memory_map (seen->memory, &map, GST_MAP_READ))
    return NULL;
  gst_memory_ref (map.memory);
  return g_bytes_new_with_free_func (
      map.data, map.size, give_back, g_memdup2 (&map, sizeof map));
}

/* It leaves the path, and the memory of a pool, to the other importers. */
static gboolean
lent_import (PxlImportContext *context, PxlInput *input, const gchar **path,
    GError **error)
{
  State *state = context->state;

  if (!context->device || input->buffer->pool)
    return TRUE;
  if (!state) {
    state = context->state = g_new0 (State, 1);
    state->is_from_file = is_from_file (context->element);
  }
  if (!state->is_from_file)
    return TRUE;
  if (!pxl_input_map (input, error))
    return FALSE;
  for (guint p = 0; p < input->n_maps; p++)
    input->frame.planes[p].loan = state->loans[p] = p > 0 &&
            input->maps[p].memory == input->maps[p - 1].memory &&
            state->loans[p - 1]
        ? g_bytes_ref (state->loans[p - 1])
        : borrow (&input->maps[p]);
  return TRUE;
}

static void
lent_end_frame (PxlImportContext *context)
{
  State *state = context->state;

  for (guint p = 0; state && p < PXL_MAX_PLANES; p++)
    g_clear_pointer (&state->loans[p], g_bytes_unref);
}

const PxlImporter pxl_lent_importer = {
  .import = lent_import,
  .end_frame = lent_end_frame,
  .free_state = g_free,
};
