/* How a finder gives pixellist a mask that belongs to one frame, such as that of
 * a masked array. It applies on top of the element's own. Not installed. */
#pragma once

#include <gst/gst.h>

#define PXL_FRAME_MASK_KEY g_quark_from_static_string ("pxl-frame-mask")

static inline void
pxl_buffer_set_frame_mask (GstBuffer *buffer, GstSample *mask)
{
  gst_mini_object_set_qdata (GST_MINI_OBJECT (buffer), PXL_FRAME_MASK_KEY,
      gst_sample_ref (mask), (GDestroyNotify) gst_mini_object_unref);
}

/* Borrowed, or NULL. */
static inline GstSample *
pxl_buffer_get_frame_mask (GstBuffer *buffer)
{
  return gst_mini_object_get_qdata (
      GST_MINI_OBJECT (buffer), PXL_FRAME_MASK_KEY);
}
