/* Turns a picture into the fixed reference. */
#pragma once

#include "frame.h"

/* The picture in the layout of pxl_frame_packed(), for frames of @shape, which
 * have its size. Samples are code values as the frames' are, and are never
 * rescaled; one that the frames cannot hold is an error.
 *
 * Unless @as_rgb is NULL, the frames are that YUV and are read as RGB. The
 * picture, which is then grey or has its chroma, is converted exactly as they
 * are. */
GBytes *pxl_reference_from_picture (const PxlFrame *picture,
    const PxlShape *shape, const PxlYuv *as_rgb, GError **error);
