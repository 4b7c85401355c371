#include "importer.h"

#include "report.h"

/* They are asked in this order, and the first that knows a frame names its
 * path. The last one knows every frame. */
static const PxlImporter *const table[] = {
#ifdef HAVE_CUDA
  &pxl_cuda_importer,
#endif
#ifdef HAVE_GL
  &pxl_gl_importer,
#endif
  &pxl_dmabuf_importer,
  &pxl_unified_importer,
  &pxl_pinned_importer,
  &pxl_recycled_importer,
  &pxl_lent_importer,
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

/* The @plain caps in @importer's memory. They keep their other features. */
static GstCaps *
move_to_memory (const GstCaps *plain, const PxlImporter *importer)
{
  GstCaps *caps = gst_caps_copy (plain);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCapsFeatures *features =
        gst_caps_features_copy (gst_caps_get_features (caps, i));

    gst_caps_features_remove (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
    gst_caps_features_add (features, importer->caps_feature);
    gst_caps_set_features (caps, i, features);
  }
  if (importer->adapt_caps)
    importer->adapt_caps (caps);
  return caps;
}

static GstCaps *
make_caps (PxlChannel channel, gboolean only_preferred)
{
  g_autoptr (GstCaps) plain = pxl_formats_raw_caps (channel);
  GstCaps *caps;

  if (only_preferred)
    plain = gst_caps_truncate (plain);
  caps = gst_caps_copy (plain);
  for (guint i = 0; i < N_IMPORTERS; i++)
    if (table[i]->caps_feature && (table[i]->is_preferred || !only_preferred))
      gst_caps_append (caps, move_to_memory (plain, table[i]));
  gst_caps_append (caps, pxl_formats_other_caps (channel));
  return caps;
}

GstCaps *
pxl_importers_get_caps (PxlChannel channel)
{
  return make_caps (channel, FALSE);
}

GstCaps *
pxl_importers_get_preferred_caps (void)
{
  return make_caps (PXL_CHANNEL_MAX, TRUE);
}

gboolean
pxl_importers_need_gpu (const GstCaps *caps)
{
  for (guint i = 0; i < N_IMPORTERS; i++)
    if (table[i]->is_preferred &&
        gst_caps_features_contains (
            gst_caps_get_features (caps, 0), table[i]->caps_feature))
      return TRUE;
  return FALSE;
}

void
pxl_importers_propose (PxlImporters *self, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  for (guint i = 0; caps && i < N_IMPORTERS; i++) {
    const PxlImporter *importer = table[i];

    if (importer->propose &&
        (!importer->caps_feature ||
            gst_caps_features_contains (
                gst_caps_get_features (caps, 0), importer->caps_feature)) &&
        importer->propose (&self->contexts[i], query))
      return;
  }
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

void
pxl_importers_end_frame (PxlImporters *self)
{
  for (guint i = 0; i < N_IMPORTERS; i++)
    if (table[i]->end_frame)
      table[i]->end_frame (&self->contexts[i]);
}
