/* From a blob's sums to what users read, for the CPU and for OpenCL devices
 * that have doubles. It uses only operations that IEEE 754 and OpenCL both
 * round correctly, and no compiler may fuse them, so the two agree bit for
 * bit. */
#ifndef PXL_BLOB_SHAPE_H
#define PXL_BLOB_SHAPE_H

#include "angle.h"
#include "blob.h"
#include "records.h"

/* It is exact up to 1 << 53. Both ways round a larger number once, so it does
 * not matter how a back end has shared it out between the halves. */
PXL_INLINE gdouble
pxl_moment_as_double (const PxlBlobSums *sums, guint32 moment)
{
  PxlWide wide = pxl_moment (sums, moment);

  if (wide.high == 0)
    return (gdouble) wide.low;
  wide = pxl_wide_carry (wide);
  return (gdouble) wide.high * 0x1p32 + (gdouble) wide.low;
}

PXL_INLINE gdouble
pxl_weight_as_double (const PxlBlobSums *sums)
{
  return (gdouble) (gint64) (sums->weight ? sums->weight : sums->area);
}

typedef struct
{
  /* The centre, counted from the first pixel. */
  gdouble x, y;
  /* A vector at twice the angle of the long axis. */
  gdouble stretch, skew;
  gdouble elongation, size;
} PxlBlobShape;

PXL_INLINE PxlBlobShape
pxl_blob_shape (gdouble weight, const gdouble moments[PXL_N_MOMENTS])
{
  gdouble x = moments[PXL_MOMENT_X] / weight,
          y = moments[PXL_MOMENT_Y] / weight;
  gdouble xx = moments[PXL_MOMENT_XX] / weight - x * x;
  gdouble yy = moments[PXL_MOMENT_YY] / weight - y * y;
  gdouble xy = moments[PXL_MOMENT_XY] / weight - x * y;
  /* Each pixel is a unit square, whose own variance is 1/12 along any axis. */
  gdouble mean = (xx + yy) / 2 + 1.0 / 12, stretch = (xx - yy) / 2;
  gdouble spread = sqrt (stretch * stretch + xy * xy);
  gdouble least = mean - spread > 1.0 / 12 ? mean - spread : 1.0 / 12;
  PxlBlobShape shape = { x, y, stretch, xy, sqrt ((mean + spread) / least),
    sqrt (xx + yy > 0 ? xx + yy : 0.0) };

  return shape;
}

PXL_INLINE gdouble
pxl_blob_angle (const PxlBlobShape *shape)
{
  return pxl_angle_of (shape->skew, shape->stretch) / 2;
}

/* It is written in place, since copying a blob whose fields have just been stored
 * stalls a CPU. */
PXL_INLINE void
pxl_blob_finish (const PxlBlobSums *sums, const PxlBlobShape *shape,
    gdouble angle, const PxlBlobRules *rules, guint32 list_overflowed,
    PXL_GLOBAL PxlBlob *blob)
{
  guint32 left = ~sums->not_left, top = PXL_Y_OF (sums->first),
          bottom = sums->last_row + 1;
  guint32 at_edge = left == 0 || top == 0 ||
      sums->right == rules->frame_width || bottom == rules->frame_height;

  blob->x = PXL_X_OF (sums->first) + shape->x;
  blob->y = top + shape->y;
  blob->angle = angle;
  blob->elongation = shape->elongation;
  blob->sum = sums->sum;
  blob->area = sums->area;
  blob->peak = sums->peak;
  blob->box_x = (guint16) left;
  blob->box_y = (guint16) top;
  blob->box_width = (guint16) (sums->right - left);
  blob->box_height = (guint16) (bottom - top);
  blob->flags = (at_edge ? PXL_BLOB_TOUCHES_EDGE : 0) |
      (list_overflowed ? PXL_BLOB_LIST_OVERFLOWED : 0);
  blob->track = 0;
  blob->size = shape->size;
  blob->snr = rules->has_noise
      ? (gdouble) pxl_distance (sums->peak, 0) / sums->peak_noise
      : PXL_NAN;
}

#endif
