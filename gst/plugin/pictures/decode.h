/* Images to raw samples, by GStreamer's own decoders and converter. */
#pragma once

#include <gst/gst.h>

/* The first frame of a file, in a format that pixellist reads. */
GstSample *pxl_decode_file (const gchar *location, GError **error);

/* The same for a sample, raw or encoded. With @caps, in those instead. */
GstSample *pxl_decode_sample (GstSample *sample, GstCaps *caps, GError **error);
