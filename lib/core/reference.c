#include "reference.h"

#include "error.h"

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

typedef struct
{
  const PxlFrame *picture;
  const PxlFormat *format;
  /* For frames that are read as RGB: how they are converted, and where the
   * picture has its U and V, if it has any. */
  gboolean as_rgb;
  PxlColourMatrix matrix;
  PxlYuvConversion chroma;
} Source;

static void
convert_to_rgb (
    const Source *source, guint x, guint y, guint pixel[PXL_N_COMPONENTS])
{
  const PxlYuvConversion *chroma = &source->chroma;
  gint32 max = (gint32) source->format->layout.max;
  gint32 colour[] = { (gint32) pixel[0], source->matrix.grey,
    source->matrix.grey };

  /* U and V count from the middle of their range, so those of another depth are
   * scaled to the frames'. */
  for (guint c = 1; c < 3 && source->picture->with_chroma; c++)
    colour[c] =
        pxl_yuv_sample_at (chroma, c,
            source->picture->planes[chroma->samples[c].plane].data, x, y) *
        (source->matrix.grey / 128) / (chroma->matrix.grey / 128);
  pxl_yuv_to_rgb (&source->matrix, max, colour);
  for (guint c = 0; c < 3; c++)
    pixel[c] = (guint) colour[c];
}

static gboolean
copy_pixel (
    const Source *source, guint x, guint y, PxlFrame *to, GError **error)
{
  const PxlFormat *format = source->format;
  guint pixel[PXL_N_COMPONENTS];

  get_pixel (source->picture, x, y, format, pixel);
  for (guint c = 0; c < PXL_N_COMPONENTS; c++)
    if (pxl_format_has_component (format, c) && pixel[c] > format->layout.max)
      return PXL_FAIL (error, PXL_ERROR_SETTINGS,
          "Its pixel (%u, %u) is %u, but the frames' values end at %u. "
          "Give frames and reference the same depth.",
          x, y, pixel[c], format->layout.max);
  if (source->as_rgb)
    convert_to_rgb (source, x, y, pixel);
  for (guint c = 0; c < PXL_N_COMPONENTS; c++)
    if (pxl_format_has_component (&to->shape.format, c))
      pxl_frame_set (to, c, x, y, pixel[c]);
  return TRUE;
}

GBytes *
pxl_reference_from_picture (const PxlFrame *picture, const PxlShape *shape,
    const PxlYuv *as_rgb, GError **error)
{
  PxlShape read = as_rgb ? pxl_shape_as_rgb (shape) : *shape;
  Source source = {
    .picture = picture, .format = &shape->format, .as_rgb = as_rgb != NULL
  };
  gsize size = pxl_shape_packed_bytes (&read);
  g_autofree guint8 *data = g_try_malloc0 (size);
  PxlFrame to;

  if (!data) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for its %" G_GSIZE_FORMAT " bytes. Use smaller frames.",
        size);
    return NULL;
  }
  if (as_rgb)
    source.matrix = pxl_yuv_matrix (as_rgb, shape->format.layout.max);
  if (picture->with_chroma)
    source.chroma = pxl_frame_describe_yuv (picture);
  to = pxl_frame_packed (&read, data);
  for (guint y = 0; y < shape->height; y++)
    for (guint x = 0; x < shape->width; x++)
      if (!copy_pixel (&source, x, y, &to, error))
        return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}
