/* Converts a YUV frame to planes of R, G, B and perhaps alpha. The format is a
 * matter of arguments, so it needs no build of its own. */
#include "common/frame.cl"
#include "common/yuv.h"

/* One item for every four pixels of a row. The planes' rows are padded, so the
 * last four may reach past the frame's edge. */
KERNEL (GROUP_SIZE)
convert_to_rgb (
    FRAME_ARGUMENTS, PxlYuvConversion own, global uchar *restrict rgb)
{
  uint row_items = (own.width + PXL_YUV_ITEM_PIXELS - 1) / PXL_YUV_ITEM_PIXELS;
  uint y = own.top + (uint) get_global_id (0) / row_items;
  uint left = (uint) get_global_id (0) % row_items * PXL_YUV_ITEM_PIXELS;
  int pixels[PXL_YUV_ITEM_PIXELS][4];

  if (y >= own.bottom)
    return;
  PXL_UNROLL
  for (uint i = 0; i < PXL_YUV_ITEM_PIXELS; i++) {
    PXL_UNROLL
    for (uint c = 0; c < 4; c++)
      pixels[i][c] = c < 3 || own.n_components == 4
          ? pxl_yuv_sample_at (&own, c, frame + own.plane_offset_bytes[c],
                min (left + i, own.width - 1), y)
          : 0;
    pxl_yuv_to_rgb (&own.matrix, (int) own.layout.max, pixels[i]);
  }
  PXL_UNROLL
  for (uint c = 0; c < 4; c++) {
    global uchar *row =
        rgb + c * own.rgb_plane_bytes + y * own.rgb_stride_bytes;
    int4 samples =
        (int4) (pixels[0][c], pixels[1][c], pixels[2][c], pixels[3][c]);

    if (c < own.n_components && own.layout.sample_bytes == 1)
      ((global uchar4 *) row)[left / 4] = convert_uchar4 (samples);
    else if (c < own.n_components)
      ((global ushort4 *) row)[left / 4] = convert_ushort4 (samples);
  }
}
