/* Cameras pad their rows as their hardware likes. For Bayer frames GStreamer
 * has no way to say so, and for others some sources do not use it. The buffer's
 * size is then all that there is to go by. */
#pragma once

#include "formats.h"

/* For a buffer of @size bytes without a layout in its video meta. Changes
 * *@stride_bytes, which is the caps', if the size shows that the rows have
 * another. Fails if it shows that they may, but not which. */
gboolean pxl_stride_from_size (
    const PxlStream *stream, gsize size, gint *stride_bytes, GError **error);
