#include "drm.h"

#if GST_CHECK_VERSION(1, 24, 0)

#define LINEAR_MODIFIER 0
#define NO_FOURCC 0

/* Sets the drm-format of @fields from their list of formats. Returns whether any
 * of those has a fourcc. */
static gboolean
name_drm_formats (
    GstCapsFeatures *features, GstStructure *fields, gpointer unused)
{
  const GValue *formats = gst_structure_get_value (fields, "format");
  g_auto (GValue) names = G_VALUE_INIT;

  gst_value_list_init (&names, 0);
  for (guint i = 0; i < gst_value_list_get_size (formats); i++) {
    guint32 fourcc =
        gst_video_dma_drm_fourcc_from_format (gst_video_format_from_string (
            g_value_get_string (gst_value_list_get_value (formats, i))));
    GValue name = G_VALUE_INIT;

    if (fourcc == NO_FOURCC)
      continue;
    g_value_take_string (g_value_init (&name, G_TYPE_STRING),
        gst_video_dma_drm_fourcc_to_string (fourcc, LINEAR_MODIFIER));
    gst_value_list_append_and_take_value (&names, &name);
  }
  gst_structure_set_value (fields, "drm-format", &names);
  gst_structure_set (fields, "format", G_TYPE_STRING, "DMA_DRM", NULL);
  return gst_value_list_get_size (&names) > 0;
}

void
pxl_drm_add_caps (GstCaps *caps)
{
  GstCaps *drm = gst_caps_copy (caps);

  gst_caps_filter_and_map_in_place (drm, name_drm_formats, NULL);
  gst_caps_append (caps, drm);
}

GstCaps *
pxl_drm_to_plain_caps (const GstCaps *caps)
{
  GstVideoFormat format = GST_VIDEO_FORMAT_UNKNOWN;
  guint64 modifier = LINEAR_MODIFIER;
  const gchar *name;
  GstCaps *plain;

  if (gst_caps_is_fixed (caps) && gst_video_is_dma_drm_caps (caps) &&
      (name = gst_structure_get_string (
           gst_caps_get_structure (caps, 0), "drm-format")))
    format = gst_video_dma_drm_fourcc_to_format (
        gst_video_dma_drm_fourcc_from_string (name, &modifier));
  if (format == GST_VIDEO_FORMAT_UNKNOWN || modifier != LINEAR_MODIFIER)
    return NULL;
  plain = gst_caps_copy (caps);
  gst_caps_set_simple (plain, "format", G_TYPE_STRING,
      gst_video_format_to_string (format), NULL);
  return plain;
}

#else

void
pxl_drm_add_caps (GstCaps *caps)
{
}

GstCaps *
pxl_drm_to_plain_caps (const GstCaps *caps)
{
  return NULL;
}

#endif
