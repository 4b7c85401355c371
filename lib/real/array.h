/* An image of any sample type, as an array in a program's own memory. */
#pragma once

#include "core/scratch.h"
#include "core/settings.h"

/* The Python module has the same numbers. */
typedef enum
{
  /* Eight pixels in a byte, the first in its highest bit. */
  PXL_SAMPLE_BIT,
  PXL_SAMPLE_UINT8,
  PXL_SAMPLE_UINT16,
  /* The engine does not read the others itself. */
  PXL_SAMPLE_UINT32,
  PXL_SAMPLE_UINT64,
  PXL_SAMPLE_INT8,
  PXL_SAMPLE_INT16,
  PXL_SAMPLE_INT32,
  PXL_SAMPLE_INT64,
  PXL_SAMPLE_FLOAT32,
  PXL_SAMPLE_FLOAT64,
} PxlSampleType;

/* The samples of a row follow one another, at any alignment. */
typedef struct
{
  const guint8 *data;
  gsize stride_bytes;
  guint32 width, height;
  PxlSampleType type;
  /* 1 for grey, 3 for RGB and 4 for RGBA. With @is_reversed they lie backwards.
   * RGB of 16 unsigned bits needs the fourth. */
  guint32 n_channels, is_reversed;
  guint32 is_big_endian;
  /* NULL, or a byte for each pixel that is not 0 if the pixel is to be left
   * out. */
  const guint8 *masked;
  /* @data is in a GPU's memory, and is ready after the work in that CUDA stream.
   * Only an array finder takes such an array, and only as an image. */
  guint32 is_on_gpu;
  gpointer cuda_stream;
} PxlArray;

static inline gboolean
pxl_array_is_real (const PxlArray *array)
{
  return array->type > PXL_SAMPLE_UINT16;
}

static inline gboolean
pxl_array_has_floats (const PxlArray *array)
{
  return array->type >= PXL_SAMPLE_FLOAT32;
}

/* That of its type, which is infinite for floats. */
gdouble pxl_array_get_largest (const PxlArray *array);

/* Of a real array this tells only the size and the channels. */
PxlFrame pxl_array_as_frame (const PxlArray *array);

/* Writes one @channel of row @y. Samples of bits have no values to read. */
void pxl_array_read_row (
    const PxlArray *array, guint channel, guint y, gdouble *values);

/* Makes @copy the same as @array, in @memory. */
gboolean pxl_array_copy (
    const PxlArray *array, PxlArray *copy, PxlScratch *memory, GError **error);

/* The engine's mask for its masked pixels, or NULL if it has no @masked. */
GBytes *pxl_array_make_mask (const PxlArray *array);
