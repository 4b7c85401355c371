#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE (pixellist);
GST_ELEMENT_REGISTER_DECLARE (pixellistblobs);
GST_ELEMENT_REGISTER_DECLARE (pixellistenc);
GST_ELEMENT_REGISTER_DECLARE (pixellistline);
GST_ELEMENT_REGISTER_DECLARE (pixellistoverlay);
GST_ELEMENT_REGISTER_DECLARE (pixellisttrack);

#define PXL_AUTHOR "The gst-pixellist contributors"

/* For an element that reads only metas, and so takes frames of any kind. */
static inline void
pxl_element_add_any_pads (GstElementClass *class)
{
  g_autoptr (GstCaps) any = gst_caps_new_any ();

  gst_element_class_add_pad_template (
      class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, any));
  gst_element_class_add_pad_template (
      class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, any));
}

/* The frame size in such an element's @caps. Caps without one limit nothing. */
static inline void
pxl_element_read_size (const GstCaps *caps, gint *width, gint *height)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  *width = *height = G_MAXINT;
  gst_structure_get_int (fields, "width", width);
  gst_structure_get_int (fields, "height", height);
}
