#include "stride.h"

#include "core/error.h"

/* Drivers may round a buffer up to whole pages of this size. */
#define PAGE_BYTES 4096u
/* Hardware that pads its rows makes them a multiple of at least this. */
#define ROW_ALIGNMENT 16u

/* The stride of aligned rows that fill @size but for a part of its last page, or
 * 0 if there is none or more than one. */
static gsize
find_aligned_stride (gsize size, gsize rows)
{
  gsize stride = size / rows / ROW_ALIGNMENT * ROW_ALIGNMENT;
  gsize spare_bytes = size - stride * rows;

  return spare_bytes == 0 ||
          (size % PAGE_BYTES == 0 && spare_bytes < PAGE_BYTES &&
              spare_bytes + ROW_ALIGNMENT * rows >= PAGE_BYTES)
      ? stride
      : 0;
}

gboolean
pxl_stride_from_size (
    const PxlStream *stream, gsize size, gint *stride_bytes, GError **error)
{
  const PxlShape *shape = &stream->shape;
  gsize usual = (gsize) *stride_bytes, rows = shape->height, stride;
  /* Bytes after the last row are allowed, so these sizes need no other
   * stride. */
  gboolean is_explained =
      size < stream->info.size + PAGE_BYTES || size % usual == 0;

  if (GST_VIDEO_INFO_N_PLANES (&stream->info) > 1 || size > G_MAXINT)
    return TRUE;
  if (!stream->is_raw &&
      size % (rows * shape->format.layout.sample_bytes) == 0 &&
      size / rows >= pxl_shape_row_bytes (shape)) {
    *stride_bytes = (gint) (size / rows);
    return TRUE;
  }
  if (is_explained)
    return TRUE;
  if ((stride = find_aligned_stride (size, rows)) > usual) {
    *stride_bytes = (gint) stride;
    return TRUE;
  }
  /* For raw video, GStreamer's rule is that the caps give the layout. */
  return stream->is_raw ||
      PXL_FAIL (error, PXL_ERROR_FRAME,
          "The buffer has %" G_GSIZE_FORMAT
          " bytes, which is not %u rows of any one length, so it is "
          "unclear how the rows are padded. Correct the caps, or give the real stride in a GstVideoMeta.",
          size, shape->height);
}
