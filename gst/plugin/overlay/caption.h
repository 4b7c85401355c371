/* The counts in the corner of the frame. */
#pragma once

#include "canvas.h"
#include "stretch.h"

static inline gboolean
pxl_has_overflowed (GstPixelListResult *result)
{
  return (gst_pixel_list_result_get_flags (result) &
             (GST_PIXEL_LIST_FLAG_OVERFLOW |
                 GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW)) != 0;
}

/* Writes a caption for each of the GstPixelListMetas in @lists. @stretch is
 * NULL unless the frame has been stretched. */
void pxl_write_captions (
    const PxlCanvas *canvas, const GPtrArray *lists, const PxlStretch *stretch);
