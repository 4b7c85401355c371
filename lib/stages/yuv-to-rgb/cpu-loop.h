/* The conversion's vectorised loop. cpu-loop.c is compiled once for each
 * instruction set. */
#pragma once

#include "yuv.h"

/* Converts row @y into the planes at @rgb. @planes has pixel (0, 0) of the plane
 * of each of the conversion's samples. */
typedef void PxlYuvLoop (const PxlYuvConversion *conversion,
    const guint8 *const *planes, guint y, guint8 *rgb);

PxlYuvLoop pxl_yuv_loop_baseline, pxl_yuv_loop_avx2, pxl_yuv_loop_avx512;
