/* The meta as bytes. docs/formats.md gives the layout. */
#pragma once

#include <gst/pixellist/pixellist-result.h>

#define PXL_SERIAL_VERSION 1

/* x' = m[0][0] x + m[0][1] y + m[0][2], and y' from m[1]; on pixel centres. */
typedef struct
{
  gdouble m[2][3];
} PxlMap;

/* NULL for a result that failed. */
GBytes *pxl_serialize (GstPixelListResult *result, const PxlMap *map);

/* NULL unless @data is whole and describes a possible result. */
GstPixelListResult *pxl_deserialize (
    const guint8 *data, gsize size, guint version, PxlMap *map);
