/* Aperture photometry with exact shares of the pixels on the rim, for the CPU
 * and for OpenCL. */
#ifndef PXL_APERTURE_H
#define PXL_APERTURE_H

#include "../common/angle.h"
#include "../common/background-map.h"
#include "../common/records.h"
#include "tasks.h"

/* The area that a circle about (0, 0) shares with the rectangle from there to
 * (x, y). It is negative if just one of the two is. */
PXL_INLINE gdouble
pxl_area_to_corner (gdouble x, gdouble y, gdouble radius)
{
  gdouble sign = (x < 0) == (y < 0) ? 1 : -1, squared = radius * radius, rim_x,
          rim_y;

  x = fabs (x) < radius ? fabs (x) : radius;
  y = fabs (y) < radius ? fabs (y) : radius;
  if (x * x + y * y <= squared)
    return sign * x * y;
  /* Two triangles, and the sector between where the rim meets their sides. */
  rim_x = sqrt (squared - y * y);
  rim_y = sqrt (squared - x * x);
  return sign *
      (x * rim_y + y * rim_x +
          squared *
              pxl_angle_of (x * y - rim_x * rim_y, x * rim_x + y * rim_y)) /
      2;
}

/* Of the pixel whose centre is at (x, y) from the circle's. */
PXL_INLINE gdouble
pxl_share_in_circle (gdouble x, gdouble y, gdouble radius)
{
  gdouble far_x = fabs (x) + 0.5, far_y = fabs (y) + 0.5, share = 0;
  gdouble near_x = far_x > 1 ? far_x - 1 : 0,
          near_y = far_y > 1 ? far_y - 1 : 0;

  if (far_x * far_x + far_y * far_y <= radius * radius)
    return 1;
  if (near_x * near_x + near_y * near_y >= radius * radius)
    return 0;
  for (guint32 corner = 0; corner < 4; corner++)
    share += (corner % 3 ? -1 : 1) *
        pxl_area_to_corner (
            far_x - (corner & 1), far_y - (corner >> 1), radius);
  return share;
}

/* NaN outside the frame. */
PXL_INLINE float
pxl_held_at (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    gint32 x, gint32 y)
{
  return (guint32) x < params->width && (guint32) y < params->height
      ? values[(guint32) y * params->width + (guint32) x]
      : NAN;
}

PXL_INLINE void
pxl_add_up_aperture (const PxlMeasureParams *params,
    PXL_GLOBAL const float *values, PXL_GLOBAL const PxlBackgroundMap *map,
    PxlApertureTask *task)
{
  gint32 reach = (gint32) params->radius + 2, column = (gint32) task->x,
         row = (gint32) task->y;

  for (gint32 y = row - reach; y <= row + reach; y++) {
    for (gint32 x = column - reach; x <= column + reach; x++) {
      gdouble share =
          pxl_share_in_circle (x - task->x, y - task->y, params->radius);
      float value = pxl_held_at (params, values, x, y);

      if (share <= 0)
        continue;
      if (isnan (value)) {
        task->flags |= PXL_BLOB_APERTURE_CUT;
        continue;
      }
      task->flags |= value >= params->saturation ? PXL_BLOB_SATURATED : 0;
      task->flux += share *
          (value -
              pxl_background_at (map, x, y).level / (gdouble) PXL_Q8_SCALE);
      task->area += share;
    }
  }
}

PXL_INLINE PxlApertureTask
pxl_do_aperture_task (const PxlMeasureParams *params,
    PXL_GLOBAL const float *values, PXL_GLOBAL const PxlBackgroundMap *map,
    PxlApertureTask task)
{
  for (gint32 y = task.box_y; y < task.box_y + task.box_height; y++)
    for (gint32 x = task.box_x; x < task.box_x + task.box_width; x++)
      task.flags |= pxl_held_at (params, values, x, y) >= params->saturation
          ? PXL_BLOB_SATURATED
          : 0;
  if (params->radius > 0)
    pxl_add_up_aperture (params, values, map, &task);
  return task;
}

#endif
