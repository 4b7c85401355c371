/* The meta as bytes. docs/formats.md gives the layout. */
#pragma once

#include "meta-private.h"

/* 2 unless @result needs 3, so that older receivers open it. */
guint8 pxl_serial_version (GstPixelListResult *result);

/* In that version. NULL for a result that failed or needs 4 GiB, or without the
 * memory. */
GBytes *pxl_serialize (GstPixelListResult *result, const PxlMap *map);

/* NULL unless @data is whole and describes a possible result. */
GstPixelListResult *pxl_deserialize (
    const guint8 *data, gsize size, guint version, PxlMap *map);
