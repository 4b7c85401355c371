#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE (pixellist);
GST_ELEMENT_REGISTER_DECLARE (pixellistblobs);
GST_ELEMENT_REGISTER_DECLARE (pixellistenc);
GST_ELEMENT_REGISTER_DECLARE (pixellistoverlay);

#define PXL_AUTHOR "The gst-pixellist contributors"
