/* Converts a raw sample to another format with GstVideoConverter. */
#pragma once

#include <gst/video/video.h>

/* With @colorimetry NULL the new sample has the usual one for @format. */
GstSample *pxl_convert_sample (GstSample *sample, GstVideoFormat format,
    const GstVideoColorimetry *colorimetry, GError **error);

/* @sample itself if pixellist reads its format, else a copy in the nearest
 * format that it does read. */
GstSample *pxl_convert_to_readable (GstSample *sample, GError **error);
