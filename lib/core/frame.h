/* Describes a pixel format by a few numbers, and a frame in such a format. */
#pragma once

#include "yuv.h"

#define PXL_MAX_SIDE 65535
#define PXL_MAX_FRAME_BYTES ((guint64) 1 << 31)
#define PXL_MAX_PLANES 4

typedef enum
{
  PXL_COMPONENT_RED, /* or the grey sample, or Y */
  PXL_COMPONENT_GREEN,
  PXL_COMPONENT_BLUE,
  PXL_COMPONENT_ALPHA,
  PXL_N_COMPONENTS,
} PxlComponent;

/* Describes only the components that give values, so not the chroma of YUV. It
 * has no padding, so that two can be compared with memcmp(). */
typedef struct
{
  PxlLayout layout;
  gboolean has_rgb, has_alpha;
  /* The planes that hold those components. Any of U and V come after them. */
  guint n_planes;
  guint plane[PXL_N_COMPONENTS];
  guint offset_bytes[PXL_N_COMPONENTS];
} PxlFormat;

typedef struct
{
  PxlFormat format;
  guint width, height;
} PxlShape;

/* Where the U and V of a YUV frame lie, and what its samples mean. All zero for
 * other formats. */
typedef struct
{
  guint plane[2];
  /* Of the samples of pixel (0, 0), from where the plane starts. With packed
   * pixels that were cropped they may lie before that. */
  gint offset_bytes[2];
  guint step_bytes;
  /* Pixel x has the sample (x + @x_phase) >> @x_shift, and likewise for y. Only
   * a crop makes a phase. */
  guint x_shift, y_shift, x_phase, y_phase;
  /* The rows of U and V alternate between two fields. They are then counted from
   * a row of the top field, and there are @n_rows from there on. */
  guint is_interlaced, n_rows;
  /* The Y of black and of white, and the range of U and V. */
  guint black, white, chroma_range;
  /* The shares of red and blue in Y. */
  gdouble kr, kb;
} PxlYuv;

static inline gboolean
pxl_yuv_is_set (const PxlYuv *yuv)
{
  return yuv->step_bytes > 0;
}

/* For samples from 0 to @max. */
PxlColourMatrix pxl_yuv_matrix (const PxlYuv *yuv, guint max);

/* See opencl/shared-memory.h. */
typedef struct PxlSharedMemory PxlSharedMemory;

typedef enum
{
  PXL_MEMORY_ORDINARY,
  /* The device can copy from it directly. */
  PXL_MEMORY_PINNED,
  /* Pinned, and whoever writes to it next calls pxl_shared_memory_wait() first.
   * So the frame may go on before its upload has ended. */
  PXL_MEMORY_PINNED_WRITER_WAITS,
  /* The kernels read it where it lies. Unless it is CUDA's, whoever writes to it
   * next or frees it waits in the same way. */
  PXL_MEMORY_DEVICE,
} PxlMemory;

typedef struct
{
  PxlMemory memory;
  /* Pixel (0, 0) is at @data on the host, or @offset_bytes into @shared. */
  const guint8 *data;
  gsize offset_bytes;
  gsize stride_bytes;
  /* NULL for ordinary memory. */
  PxlSharedMemory *shared;
  /* Unless this is NULL, a reference to it keeps ordinary memory as it is. It is
   * borrowed. */
  GBytes *loan;
} PxlPlane;

/* Each plane has a stride of at least a row, and can be read to the last pixel
 * of the last row. Together they span at most PXL_MAX_FRAME_BYTES. */
typedef struct
{
  PxlShape shape;
  PxlPlane planes[PXL_MAX_PLANES];
  /* There are no pixels, and the planes are unset. */
  gboolean is_gap;
  PxlYuv yuv;
  /* U and V can be read too. Only the colour gate and objects need them. */
  gboolean with_chroma;
} PxlFrame;

/* Some of a plane's bytes. @start counts from the plane's pixel (0, 0). */
typedef struct
{
  gssize start;
  gsize bytes;
} PxlExtent;

/* The planes that can be read. */
guint pxl_frame_n_planes (const PxlFrame *frame);

/* The bytes of @plane that are read for the frame's rows from @top to before
 * @bottom, of which there is at least one. */
PxlExtent pxl_frame_extent (
    const PxlFrame *frame, guint plane, guint top, guint bottom);

/* How to convert all rows of a YUV frame. It says nothing about the RGB's
 * layout. */
PxlYuvConversion pxl_frame_describe_yuv (const PxlFrame *frame);

/* The shape of a YUV frame after that conversion. */
PxlShape pxl_shape_as_rgb (const PxlShape *shape);

gboolean pxl_format_has_component (
    const PxlFormat *format, PxlComponent component);

gboolean pxl_shape_equal (const PxlShape *a, const PxlShape *b);

/* The bytes that a row's pixels take in one plane. */
gsize pxl_shape_row_bytes (const PxlShape *shape);

/* The bytes from the first pixel of @rows rows, at least one, to their last. */
gsize pxl_shape_span_bytes (
    const PxlShape *shape, gsize stride_bytes, guint rows);

/* The words in a row of a mask, which has one bit for each pixel that stays. */
guint pxl_shape_mask_row_words (const PxlShape *shape);

/* The size of a mask, and of any other bitmap of the whole frame. */
gsize pxl_shape_bitmap_bytes (const PxlShape *shape);

/* Replaces *@mask with one that also leaves out what @other does. Either may be
 * NULL, which leaves out nothing. */
void pxl_mask_narrow (GBytes **mask, GBytes *other);

/* The engine's own layout for pictures that it keeps: plane after plane, with
 * rows aligned for wide loads. With a @data of NULL it gives only the layout. */
gsize pxl_shape_packed_bytes (const PxlShape *shape);
PxlFrame pxl_frame_packed (const PxlShape *shape, const guint8 *data);

/* One sample of a frame on the host. Not for bit masks. */
guint pxl_frame_get (
    const PxlFrame *frame, PxlComponent component, guint x, guint y);
void pxl_frame_set (
    PxlFrame *frame, PxlComponent component, guint x, guint y, guint sample);
