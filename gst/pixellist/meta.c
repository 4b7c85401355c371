#include "meta-private.h"

#include "serialize.h"

GType
gst_pixel_list_meta_api_get_type (void)
{
  /* Not "colorspace": that would lose the meta in videoconvert. */
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, gst_meta_api_type_register ("GstPixelListMetaAPI", tags));
  return type;
}

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  ((PxlMeta *) meta)->public.result = NULL;
  ((PxlMeta *) meta)->buffer = buffer;
  ((PxlMeta *) meta)->crop_search_start = NULL;
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  g_clear_pointer (
      &((PxlMeta *) meta)->public.result, gst_pixel_list_result_unref);
}

static void
find_crop_search_start (PxlMeta *meta)
{
  gpointer place = NULL;
  GstMeta *other;

  while ((other = gst_buffer_iterate_meta (meta->buffer, &place)) !=
      &meta->public.meta)
    if (other->info->api == GST_VIDEO_CROP_META_API_TYPE)
      return;
  meta->crop_search_start = place;
}

static GstPixelListMeta *
add_meta (GstBuffer *buffer, GstPixelListResult *result, const PxlMap *map)
{
  PxlMeta *meta =
      (PxlMeta *) gst_buffer_add_meta (buffer, GST_PIXEL_LIST_META_INFO, NULL);

  if (!meta)
    return NULL;
  meta->public.result = gst_pixel_list_result_ref (result);
  meta->map = *map;
  find_crop_search_start (meta);
  return &meta->public;
}

/* Follows @map by @step. GStreamer's steps have (0, 0) at the corner of the
 * first pixel, and ours at its centre. */
static void
append_step (PxlMap *map, PxlMap step)
{
  PxlMap before = *map;

  for (guint row = 0; row < 2; row++) {
    const gdouble *s = step.m[row];

    for (guint column = 0; column < 3; column++)
      map->m[row][column] =
          s[0] * before.m[0][column] + s[1] * before.m[1][column];
    map->m[row][2] += s[2] + (s[0] + s[1] - 1) / 2;
  }
}

static gdouble
display_aspect (const GstVideoInfo *info)
{
  return (gdouble) info->width * MAX (info->par_n, 1) /
      ((gdouble) info->height * MAX (info->par_d, 1));
}

static gboolean
append_scale (PxlMap *map, const GstVideoInfo *in, const GstVideoInfo *out)
{
  gdouble a = display_aspect (in), b = display_aspect (out);
  gdouble border_pixels =
      a > b ? out->height * (1 - b / a) : out->width * (1 - a / b);

  /* The picture was either stretched or given borders, and this transform does
   * not say which. A new pixel aspect ratio does that even at the same size. */
  if (border_pixels > 1)
    return FALSE;
  append_step (map,
      (PxlMap){ { { (gdouble) out->width / in->width, 0, 0 },
          { 0, (gdouble) out->height / in->height, 0 } } });
  return TRUE;
}

#if GST_CHECK_VERSION(1, 28, 0)
static gboolean
append_matrix (PxlMap *map, const GstVideoMetaTransformMatrix *transform)
{
  const GstVideoRectangle *in = &transform->in_rectangle;
  const gdouble out[] = { transform->out_rectangle.x,
    transform->out_rectangle.y };
  const gdouble out_size[] = { transform->out_rectangle.w,
    transform->out_rectangle.h };
  const gfloat (*m)[3] = transform->matrix;
  PxlMap step;

  if (m[2][0] != 0 || m[2][1] != 0 || m[2][2] != 1)
    return FALSE;
  for (guint row = 0; row < 2; row++) {
    step.m[row][0] = m[row][0];
    step.m[row][1] = m[row][1];
    step.m[row][2] =
        m[row][2] + out[row] - step.m[row][0] * in->x - step.m[row][1] * in->y;
    /* videoflip mirrors pixel numbers, x to width - 1 - x, and not edges. */
    if (step.m[row][0] + step.m[row][1] == -1 && m[row][2] == out_size[row] - 1)
      step.m[row][2] += 1;
  }
  append_step (map, step);
  return TRUE;
}
#endif

static gboolean
transform_meta (
    GstBuffer *to, GstMeta *from, GstBuffer *buffer, GQuark type, gpointer data)
{
  const PxlMeta *meta = (PxlMeta *) from;
  PxlMap map = meta->map;
  gboolean mapped = GST_META_TRANSFORM_IS_COPY (type);

  if (GST_VIDEO_META_TRANSFORM_IS_SCALE (type)) {
    const GstVideoMetaTransform *scale = data;

    mapped = append_scale (&map, scale->in_info, scale->out_info);
  }
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type))
    mapped = append_matrix (&map, data);
#endif
  return mapped && add_meta (to, meta->public.result, &map) != NULL;
}

#if GST_CHECK_VERSION(1, 24, 0)
static gboolean
serialize_meta (const GstMeta *from, GstByteArrayInterface *to, guint8 *version)
{
  const PxlMeta *meta = (const PxlMeta *) from;
  g_autoptr (GBytes) bytes = pxl_serialize (meta->public.result, &meta->map);

  *version = pxl_serial_version (meta->public.result);
  return bytes &&
      gst_byte_array_interface_append_data (
          to, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static GstMeta *
deserialize_meta (const GstMetaInfo *info, GstBuffer *buffer,
    const guint8 *data, gsize size, guint8 version)
{
  PxlMap map;
  g_autoptr (GstPixelListResult) result =
      pxl_deserialize (data, size, version, &map);

  return result ? (GstMeta *) add_meta (buffer, result, &map) : NULL;
}
#endif

static gpointer
register_meta (gpointer unused)
{
#if GST_CHECK_VERSION(1, 24, 0)
  GstMetaInfo *info = gst_meta_info_new (
      GST_PIXEL_LIST_META_API_TYPE, "GstPixelListMeta", sizeof (PxlMeta));

  info->init_func = init_meta;
  info->free_func = free_meta;
  info->transform_func = transform_meta;
  info->serialize_func = serialize_meta;
  info->deserialize_func = deserialize_meta;
  return (gpointer) gst_meta_info_register (info);
#else
  return (gpointer) gst_meta_register (GST_PIXEL_LIST_META_API_TYPE,
      "GstPixelListMeta", sizeof (PxlMeta), init_meta, free_meta,
      transform_meta);
#endif
}

/**
 * gst_pixel_list_meta_get_info:
 *
 * Registers the meta. A process that receives serialised metas and uses none of
 * the plugin's elements must call this first, or they are dropped.
 *
 * Returns: (transfer none): the meta's description
 */
const GstMetaInfo *
gst_pixel_list_meta_get_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_meta, NULL);
}

/**
 * gst_buffer_add_pixel_list_meta:
 * @buffer: a writable buffer whose visible frame the points refer to
 * @result: (transfer none): the list
 *
 * Returns: (transfer none) (nullable): the new meta
 */
GstPixelListMeta *
gst_buffer_add_pixel_list_meta (GstBuffer *buffer, GstPixelListResult *result)
{
  const GstVideoCropMeta *crop;

  g_return_val_if_fail (GST_IS_BUFFER (buffer) && result != NULL, NULL);
  crop = gst_buffer_get_video_crop_meta (buffer);
  return add_meta (buffer, result,
      &(PxlMap){
          { { 1, 0, crop ? crop->x : 0 }, { 0, 1, crop ? crop->y : 0 } } });
}

/**
 * gst_buffer_get_pixel_list_meta:
 * @buffer: a buffer
 *
 * Returns: (transfer none) (nullable): the meta of the first pixellist element
 */
GstPixelListMeta *
gst_buffer_get_pixel_list_meta (GstBuffer *buffer)
{
  return gst_buffer_get_nth_pixel_list_meta (buffer, 0);
}

/**
 * gst_buffer_get_nth_pixel_list_meta:
 * @buffer: a buffer
 * @index: counts the metas in the order that they were added
 *
 * Returns: (transfer none) (nullable): the meta, or %NULL past the last
 */
GstPixelListMeta *
gst_buffer_get_nth_pixel_list_meta (GstBuffer *buffer, guint index)
{
  gpointer state = NULL;
  GstMeta *meta;

  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);
  do
    meta = gst_buffer_iterate_meta_filtered (
        buffer, &state, GST_PIXEL_LIST_META_API_TYPE);
  while (meta && index-- > 0);
  return (GstPixelListMeta *) meta;
}

/**
 * gst_pixel_list_meta_map_point:
 * @meta: a meta
 * @x: a position in the frame that pixellist saw
 * @y: the same for rows
 * @frame_x: (out): the position in the buffer's visible frame
 * @frame_y: (out): the same for rows
 *
 * Follows a point through the scales, crops and flips since pixellist. After a
 * crop it may lie outside the frame.
 */
void
gst_pixel_list_meta_map_point (const GstPixelListMeta *meta, gdouble x,
    gdouble y, gdouble *frame_x, gdouble *frame_y)
{
  PxlMap map;

  g_return_if_fail (meta != NULL && frame_x != NULL && frame_y != NULL);
  map = pxl_meta_get_map (meta);
  pxl_map_point (&map, x, y, frame_x, frame_y);
}
