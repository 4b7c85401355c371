#include "importer.h"

#include "report.h"

/* They are asked in this order, and the first that knows a frame names its
 * path. The last one knows every frame. */
static const PxlImporter *const table[] = {
#ifdef HAVE_CUDA
  &pxl_cuda_importer,
#endif
  &pxl_pinned_importer,
  &pxl_recycled_importer,
  &pxl_system_importer,
};

#define N_IMPORTERS G_N_ELEMENTS (table)

struct PxlImporters
{
  PxlImportContext contexts[N_IMPORTERS];
  const gchar *last_path;
};

PxlImporters *
pxl_importers_new (GstElement *element, PxlDevice *device)
{
  PxlImporters *self = g_new0 (PxlImporters, 1);

  for (guint i = 0; i < N_IMPORTERS; i++)
    self->contexts[i] = (PxlImportContext){ element, device, NULL };
  return self;
}

void
pxl_importers_free (PxlImporters *self)
{
  for (guint i = 0; i < N_IMPORTERS; i++)
    if (self->contexts[i].state)
      table[i]->free_state (self->contexts[i].state);
  g_free (self);
}

GstCaps *
pxl_importers_get_caps (PxlChannel channel)
{
  GstCaps *caps = pxl_formats_raw_caps (channel);

  for (guint i = 0; i < N_IMPORTERS; i++)
    if (table[i]->caps_feature)
      gst_caps_append_structure_full (caps,
          gst_structure_copy (gst_caps_get_structure (caps, 0)),
          gst_caps_features_new (table[i]->caps_feature, NULL));
  gst_caps_append (caps, pxl_formats_other_caps (channel));
  return caps;
}

void
pxl_importers_propose (PxlImporters *self, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  for (guint i = 0; caps && i < N_IMPORTERS; i++)
    if (table[i]->propose && table[i]->propose (&self->contexts[i], query))
      return;
}

static gboolean
has_ordinary_plane (const PxlFrame *frame)
{
  for (guint p = 0; p < pxl_frame_n_planes (frame); p++)
    if (frame->planes[p].memory == PXL_MEMORY_ORDINARY)
      return TRUE;
  return FALSE;
}

const gchar *
pxl_importers_import (PxlImporters *self, PxlInput *input, GError **error)
{
  const gchar *path = NULL;

  for (guint i = 0; i < N_IMPORTERS && has_ordinary_plane (&input->frame);
       i++) {
    const gchar *own_path = NULL;

    if (!table[i]->import (&self->contexts[i], input, &own_path, error))
      return NULL;
    if (!path)
      path = own_path;
  }
  if (path != self->last_path)
    GST_DEBUG_OBJECT (self->contexts[0].element,
        "frames in %s memory now take the input-path %s",
        gst_buffer_peek_memory (input->buffer, 0)->allocator->mem_type, path);
  return self->last_path = path;
}
