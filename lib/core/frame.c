#include "frame.h"

#include <math.h>
#include <string.h>

gboolean
pxl_format_has_component (const PxlFormat *format, PxlComponent component)
{
  return component == PXL_COMPONENT_RED ||
      (component == PXL_COMPONENT_ALPHA ? format->has_alpha : format->has_rgb);
}

gboolean
pxl_shape_equal (const PxlShape *a, const PxlShape *b)
{
  return memcmp (a, b, sizeof *a) == 0;
}

gsize
pxl_shape_row_bytes (const PxlShape *shape)
{
  if (shape->format.layout.packing != PXL_PACKING_SAMPLES)
    return ((gsize) shape->width + 7) / 8;
  return (gsize) shape->width * shape->format.layout.step_bytes;
}

gsize
pxl_shape_span_bytes (const PxlShape *shape, gsize stride_bytes, guint rows)
{
  return stride_bytes * (rows - 1) + pxl_shape_row_bytes (shape);
}

guint
pxl_frame_n_planes (const PxlFrame *frame)
{
  return frame->with_chroma ? MAX (frame->yuv.plane[0], frame->yuv.plane[1]) + 1
                            : frame->shape.format.n_planes;
}

PxlExtent
pxl_frame_extent (const PxlFrame *frame, guint plane, guint top, guint bottom)
{
  const PxlYuv *yuv = &frame->yuv;
  gsize stride_bytes = frame->planes[plane].stride_bytes, columns;
  /* Packed pixels share their U and V with a neighbour that may be cropped. */
  gsize lead_bytes =
      plane == 0 ? yuv->x_phase * frame->shape.format.layout.step_bytes : 0;

  if (!frame->with_chroma || (plane != yuv->plane[0] && plane != yuv->plane[1]))
    return (PxlExtent){ (gssize) (top * stride_bytes),
      pxl_shape_span_bytes (&frame->shape, stride_bytes, bottom - top) };
  columns = ((frame->shape.width - 1 + yuv->x_phase) >> yuv->x_shift) + 1;
  top = yuv->is_interlaced ? 0 : (top + yuv->y_phase) >> yuv->y_shift;
  bottom = yuv->is_interlaced
      ? yuv->n_rows
      : ((bottom - 1 + yuv->y_phase) >> yuv->y_shift) + 1;
  return (PxlExtent){ (gssize) (top * stride_bytes) - (gssize) lead_bytes,
    (bottom - top - 1) * stride_bytes + columns * yuv->step_bytes };
}

PxlColourMatrix
pxl_yuv_matrix (const PxlYuv *yuv, guint max)
{
  gdouble unit = (gdouble) max * (1 << PXL_MATRIX_BITS),
          kg = 1 - yuv->kr - yuv->kb;
  gdouble red_v = 2 * (1 - yuv->kr) * unit / yuv->chroma_range;
  gdouble blue_u = 2 * (1 - yuv->kb) * unit / yuv->chroma_range;

  return (PxlColourMatrix){ (gint32) yuv->black, (gint32) (max + 1) / 2,
    (gint32) lround (unit / (yuv->white - yuv->black)), (gint32) lround (red_v),
    (gint32) lround (blue_u * yuv->kb / kg),
    (gint32) lround (red_v * yuv->kr / kg), (gint32) lround (blue_u) };
}

PxlYuvConversion
pxl_frame_describe_yuv (const PxlFrame *frame)
{
  const PxlFormat *format = &frame->shape.format;
  const PxlYuv *yuv = &frame->yuv;
  PxlYuvConversion conversion = {
    .n_components = format->has_alpha ? 4 : 3,
    .layout = format->layout,
    .matrix = pxl_yuv_matrix (yuv, format->layout.max),
    .width = frame->shape.width,
    .bottom = frame->shape.height,
  };

  for (guint c = 0; c < conversion.n_components; c++) {
    PxlYuvSamples *samples = &conversion.samples[c];

    if (c == 1 || c == 2)
      *samples = (PxlYuvSamples){ yuv->offset_bytes[c - 1], yuv->plane[c - 1],
        0, yuv->step_bytes, yuv->x_shift, yuv->y_shift, yuv->x_phase,
        yuv->y_phase, yuv->is_interlaced, yuv->n_rows };
    else
      *samples = (PxlYuvSamples){ (gint32) format->offset_bytes[c],
        format->plane[c], .step_bytes = format->layout.step_bytes,
        .n_rows = frame->shape.height };
    samples->stride_bytes =
        (guint32) frame->planes[samples->plane].stride_bytes;
  }
  return conversion;
}

PxlShape
pxl_shape_as_rgb (const PxlShape *shape)
{
  const PxlLayout *layout = &shape->format.layout;
  gboolean has_alpha = shape->format.has_alpha;
  PxlFormat rgb = {
    .layout = { .sample_bytes = layout->sample_bytes,
        .step_bytes = layout->sample_bytes,
        .max = layout->max },
    .has_rgb = TRUE,
    .has_alpha = has_alpha,
    .n_planes = has_alpha ? 4 : 3,
    .plane = { 0, 1, 2, has_alpha ? 3 : 0 },
  };

  return (PxlShape){ rgb, shape->width, shape->height };
}

guint
pxl_shape_mask_row_words (const PxlShape *shape)
{
  return (shape->width + PXL_WORD_PIXELS - 1) / PXL_WORD_PIXELS;
}

gsize
pxl_shape_bitmap_bytes (const PxlShape *shape)
{
  return sizeof (guint32) * pxl_shape_mask_row_words (shape) * shape->height;
}

static gsize
packed_stride_bytes (const PxlShape *shape)
{
  return (pxl_shape_row_bytes (shape) + 15) / 16 * 16;
}

gsize
pxl_shape_packed_bytes (const PxlShape *shape)
{
  return packed_stride_bytes (shape) * shape->height * shape->format.n_planes;
}

PxlFrame
pxl_frame_packed (const PxlShape *shape, const guint8 *data)
{
  PxlFrame frame = { .shape = *shape };

  for (guint p = 0; p < shape->format.n_planes; p++) {
    PxlPlane *plane = &frame.planes[p];

    plane->stride_bytes = packed_stride_bytes (shape);
    plane->offset_bytes = plane->stride_bytes * shape->height * p;
    plane->data = data ? data + plane->offset_bytes : NULL;
  }
  return frame;
}

static const guint8 *
sample_address (const PxlFrame *frame, PxlComponent component, gsize x, gsize y)
{
  const PxlFormat *format = &frame->shape.format;
  const PxlPlane *plane = &frame->planes[format->plane[component]];

  return plane->data + y * plane->stride_bytes + x * format->layout.step_bytes +
      format->offset_bytes[component];
}

guint
pxl_frame_get (const PxlFrame *frame, PxlComponent component, guint x, guint y)
{
  return (guint) pxl_read_sample (
      &frame->shape.format.layout, sample_address (frame, component, x, y));
}

void
pxl_frame_set (
    PxlFrame *frame, PxlComponent component, guint x, guint y, guint sample)
{
  const PxlLayout *layout = &frame->shape.format.layout;
  guint8 *at = (guint8 *) sample_address (frame, component, x, y);
  guint stored = sample << layout->shift;

  at[layout->big_endian] = (guint8) stored;
  if (layout->sample_bytes == 2)
    at[!layout->big_endian] = (guint8) (stored >> 8);
}

void
pxl_mask_narrow (GBytes **mask, GBytes *other)
{
  const guint32 *kept;
  guint32 *words;
  gsize size;

  if (!other)
    return;
  if (!*mask) {
    *mask = g_bytes_ref (other);
    return;
  }
  kept = g_bytes_get_data (other, NULL);
  words = g_bytes_unref_to_data (*mask, &size);
  for (gsize i = 0; i < size / sizeof *words; i++)
    words[i] &= kept[i];
  *mask = g_bytes_new_take (words, size);
}
