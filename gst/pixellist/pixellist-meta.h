#ifndef GST_PIXEL_LIST_META_H
#define GST_PIXEL_LIST_META_H

#include <gst/pixellist/pixellist-result.h>

G_BEGIN_DECLS

/**
 * GstPixelListMeta:
 * @meta: the parent
 * @result: the list; take a reference to keep it beyond the buffer
 *
 * Each pixellist element leaves one on every frame. Only the library makes
 * them, and it keeps more behind these fields.
 */
typedef struct
{
  GstMeta meta;
  GstPixelListResult *result;
} GstPixelListMeta;

#define GST_PIXEL_LIST_META_API_TYPE (gst_pixel_list_meta_api_get_type ())
#define GST_PIXEL_LIST_META_INFO (gst_pixel_list_meta_get_info ())

GST_PIXEL_LIST_API
GType gst_pixel_list_meta_api_get_type (void);

GST_PIXEL_LIST_API
const GstMetaInfo *gst_pixel_list_meta_get_info (void);

GST_PIXEL_LIST_API
GstPixelListMeta *gst_buffer_add_pixel_list_meta (
    GstBuffer *buffer, GstPixelListResult *result);

GST_PIXEL_LIST_API
GstPixelListMeta *gst_buffer_get_pixel_list_meta (GstBuffer *buffer);

GST_PIXEL_LIST_API
GstPixelListMeta *gst_buffer_get_nth_pixel_list_meta (
    GstBuffer *buffer, guint index);

GST_PIXEL_LIST_API
void gst_pixel_list_meta_map_point (const GstPixelListMeta *meta, gdouble x,
    gdouble y, gdouble *frame_x, gdouble *frame_y);

G_END_DECLS

#endif
