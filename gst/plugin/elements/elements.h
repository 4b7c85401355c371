#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE (pixellist);
GST_ELEMENT_REGISTER_DECLARE (pixellistblobs);
GST_ELEMENT_REGISTER_DECLARE (pixellistenc);
GST_ELEMENT_REGISTER_DECLARE (pixellistline);
GST_ELEMENT_REGISTER_DECLARE (pixellistoverlay);
GST_ELEMENT_REGISTER_DECLARE (pixellisttrack);

#define PXL_AUTHOR "The gst-pixellist contributors"
