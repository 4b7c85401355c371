#include "reference.h"

#include "core/error.h"

/* Grey stands for all three colours, and colour gives its luma to grey frames.
 * A picture without alpha, or with the largest 16-bit one, is opaque. */
static void
get_pixel (const PxlFrame *picture, guint x, guint y, const PxlFormat *format,
    guint pixel[PXL_N_COMPONENTS])
{
  const PxlFormat *own = &picture->shape.format;
  guint alpha = own->has_alpha
      ? pxl_frame_get (picture, PXL_COMPONENT_ALPHA, x, y)
      : G_MAXUINT16;

  for (guint c = 0; c < 3; c++)
    pixel[c] = pxl_frame_get (picture, own->has_rgb ? c : 0, x, y);
  if (!format->has_rgb)
    pixel[0] = (guint) pxl_reduce (
        PXL_REDUCE_LUMA, (gint) pixel[0], (gint) pixel[1], (gint) pixel[2]);
  pixel[PXL_COMPONENT_ALPHA] =
      alpha == G_MAXUINT16 ? format->layout.max : alpha;
}

static gboolean
copy_pixel (
    const PxlFrame *picture, guint x, guint y, PxlFrame *to, GError **error)
{
  const PxlFormat *format = &to->shape.format;
  guint pixel[PXL_N_COMPONENTS];

  get_pixel (picture, x, y, format, pixel);
  for (guint c = 0; c < PXL_N_COMPONENTS; c++) {
    if (!pxl_format_has_component (format, c))
      continue;
    if (pixel[c] > format->layout.max)
      return PXL_FAIL (error, PXL_ERROR_SETTINGS,
          "Its pixel (%u, %u) is %u, but the frames' values end at %u. "
          "Give frames and reference the same depth.",
          x, y, pixel[c], format->layout.max);
    pxl_frame_set (to, c, x, y, pixel[c]);
  }
  return TRUE;
}

GBytes *
pxl_reference_from_picture (
    const PxlFrame *picture, const PxlShape *shape, GError **error)
{
  gsize size = pxl_shape_packed_bytes (shape);
  g_autofree guint8 *data = g_try_malloc0 (size);
  PxlFrame to;

  if (!data) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for its %" G_GSIZE_FORMAT " bytes. Use smaller frames.",
        size);
    return NULL;
  }
  to = pxl_frame_packed (shape, data);
  for (guint y = 0; y < shape->height; y++)
    for (guint x = 0; x < shape->width; x++)
      if (!copy_pixel (picture, x, y, &to, error))
        return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}
