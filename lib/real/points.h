/* Measures the pixels that the engine has selected on the real numbers. */
#pragma once

#include "frame.h"

/* The real value of a @point that the engine has selected. */
gdouble pxl_real_point_value (const PxlRealFrame *frame, PxlPoint point);

/* A result on the host with the engine's @points and their real values. It holds
 * @frame. */
PxlResult *pxl_real_points_measure (
    const PxlRealFrame *frame, PxlResult *points, GError **error);

/* Makes a @map of the frame's background give real numbers. It may be NULL. */
void pxl_real_background_scale (
    const PxlRealFrame *frame, PxlBackgroundMap *map);
