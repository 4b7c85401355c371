/* What lies behind the public fields of the meta. Not installed: the plugin and
 * the library must come from the same build. */
#pragma once

#include <gst/pixellist/pixellist-meta.h>
#include <gst/video/video.h>

/* x' = m[0][0] x + m[0][1] y + m[0][2], and y' from m[1]; on pixel centres. */
typedef struct
{
  gdouble m[2][3];
} PxlMap;

typedef struct
{
  GstPixelListMeta public;
  /* To the whole of the buffer's frame. A crop meta is applied when the map is
   * read, because elements add those without telling other metas. */
  PxlMap map;
  GstBuffer *buffer;
  /* New metas go to the end of a buffer's list. So unless a crop meta came
   * before this one, the search for it starts at this one's own place. */
  gpointer crop_search_start;
} PxlMeta;

/* The map to the buffer's visible frame. Get it once for many points. */
static inline PxlMap
pxl_meta_get_map (const GstPixelListMeta *meta)
{
  const PxlMeta *self = (const PxlMeta *) meta;
  gpointer place = self->crop_search_start;
  const GstVideoCropMeta *crop =
      (GstVideoCropMeta *) gst_buffer_iterate_meta_filtered (
          self->buffer, &place, GST_VIDEO_CROP_META_API_TYPE);
  PxlMap map = self->map;

  if (crop) {
    map.m[0][2] -= crop->x;
    map.m[1][2] -= crop->y;
  }
  return map;
}

static inline void
pxl_map_point (
    const PxlMap *map, gdouble x, gdouble y, gdouble *to_x, gdouble *to_y)
{
  *to_x = map->m[0][0] * x + map->m[0][1] * y + map->m[0][2];
  *to_y = map->m[1][0] * x + map->m[1][1] * y + map->m[1][2];
}
