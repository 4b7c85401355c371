#include "array.h"

#include <math.h>
#include <string.h>

static guint
sample_bytes (const PxlArray *array)
{
  static const guint8 bytes[] = { 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8 };

  return bytes[array->type];
}

static guint
channel_offset (const PxlArray *array, guint channel)
{
  return sample_bytes (array) *
      (array->is_reversed ? array->n_channels - 1 - channel : channel);
}

gdouble
pxl_array_get_largest (const PxlArray *array)
{
  static const gdouble largest[] = { 1, G_MAXUINT8, G_MAXUINT16, G_MAXUINT32,
    0x1p64, G_MAXINT8, G_MAXINT16, G_MAXINT32, 0x1p63 };

  return pxl_array_has_floats (array) ? INFINITY : largest[array->type];
}

PxlFrame
pxl_array_as_frame (const PxlArray *array)
{
  guint bytes = sample_bytes (array);
  PxlFormat format = {
    .layout = { .packing = array->type == PXL_SAMPLE_BIT ? PXL_PACKING_BITS_MSB
                                                         : PXL_PACKING_SAMPLES,
        .sample_bytes = bytes,
        .step_bytes = bytes * array->n_channels,
        .big_endian = bytes > 1 && array->is_big_endian,
        .max = bytes == 1 ? G_MAXUINT8 : G_MAXUINT16 },
    .has_rgb = array->n_channels >= 3,
    .has_alpha = array->n_channels == 4,
    .n_planes = 1,
  };

  for (guint c = 0; c < array->n_channels; c++)
    format.offset_bytes[c] = channel_offset (array, c);
  return (PxlFrame){ .shape = { format, array->width, array->height },
    .planes = {
        { .data = array->data, .stride_bytes = array->stride_bytes } } };
}

#define KEEP(bits) (bits)

/* With a constant @step, the compiler turns the loop into vectors. */
#define READ_WITH(type, bits_type, order, step)         \
  for (gsize x = 0; x < width; x++) {                   \
    union                                               \
    {                                                   \
      bits_type bits;                                   \
      type value;                                       \
    } sample;                                           \
                                                        \
    memcpy (&sample, from + x * (step), sizeof sample); \
    sample.bits = order (sample.bits);                  \
    values[x] = (gdouble) sample.value;                 \
  }

#define READ(type, bits_type, swap)                  \
  if (array->is_big_endian)                          \
    READ_WITH (type, bits_type, swap, step_bytes)    \
  else if (step_bytes == sizeof (type))              \
    READ_WITH (type, bits_type, KEEP, sizeof (type)) \
  else                                               \
    READ_WITH (type, bits_type, KEEP, step_bytes)    \
  break

void
pxl_array_read_row (
    const PxlArray *array, guint channel, guint y, gdouble *restrict values)
{
  const guint8 *from =
      array->data + y * array->stride_bytes + channel_offset (array, channel);
  gsize step_bytes = (gsize) sample_bytes (array) * array->n_channels,
        width = array->width;

  switch (array->type) {
    case PXL_SAMPLE_UINT8:
      READ (guint8, guint8, KEEP);
    case PXL_SAMPLE_UINT16:
      READ (guint16, guint16, __builtin_bswap16);
    case PXL_SAMPLE_UINT32:
      READ (guint32, guint32, __builtin_bswap32);
    case PXL_SAMPLE_UINT64:
      READ (guint64, guint64, __builtin_bswap64);
    case PXL_SAMPLE_INT8:
      READ (gint8, guint8, KEEP);
    case PXL_SAMPLE_INT16:
      READ (gint16, guint16, __builtin_bswap16);
    case PXL_SAMPLE_INT32:
      READ (gint32, guint32, __builtin_bswap32);
    case PXL_SAMPLE_INT64:
      READ (gint64, guint64, __builtin_bswap64);
    case PXL_SAMPLE_FLOAT32:
      READ (gfloat, guint32, __builtin_bswap32);
    case PXL_SAMPLE_FLOAT64:
      READ (gdouble, guint64, __builtin_bswap64);
    default:
      g_assert_not_reached ();
  }
}

gboolean
pxl_array_copy (
    const PxlArray *array, PxlArray *copy, PxlScratch *memory, GError **error)
{
  gsize row_bytes = array->data
      ? (gsize) array->width * array->n_channels * sample_bytes (array)
      : 0;
  gsize pixel_bytes = row_bytes * array->height;
  gsize mask_bytes = array->masked ? (gsize) array->width * array->height : 0;
  guint8 *to;

  if (!pxl_scratch_resize (memory, pixel_bytes + mask_bytes, error))
    return FALSE;
  to = memory->data;
  for (gsize y = 0; array->data && y < array->height; y++)
    memcpy (
        to + y * row_bytes, array->data + y * array->stride_bytes, row_bytes);
  *copy = *array;
  copy->data = array->data ? to : NULL;
  copy->stride_bytes = row_bytes;
  copy->masked = array->masked
      ? memcpy (to + pixel_bytes, array->masked, mask_bytes)
      : NULL;
  return TRUE;
}

GBytes *
pxl_array_make_mask (const PxlArray *array)
{
  const PxlShape shape = { .width = array->width, .height = array->height };
  gsize row_words = pxl_shape_mask_row_words (&shape);
  const guint8 *masked = array->masked;
  guint32 *words;

  if (!masked)
    return NULL;
  words = g_malloc0 (pxl_shape_bitmap_bytes (&shape));
  for (gsize y = 0; y < shape.height; y++)
    for (gsize x = 0; x < shape.width; x++)
      words[y * row_words + x / PXL_WORD_PIXELS] |= (guint32) !*masked++
          << x % PXL_WORD_PIXELS;
  return g_bytes_new_take (words, pxl_shape_bitmap_bytes (&shape));
}
