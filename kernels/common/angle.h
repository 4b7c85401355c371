/* atan2() to 15 digits, for the CPU and for OpenCL. The libraries of the two
 * round differently, and the C library's takes longer than all the rest of
 * finishing a blob. */
#ifndef PXL_ANGLE_H
#define PXL_ANGLE_H

#include "doubles.h"

#define PXL_ANGLE_STEPS 16
#define PXL_PI 3.141592653589793

/* The angle of each slope from 0 to 1, in those steps. */
PXL_CONSTANT gdouble pxl_step_angles[PXL_ANGLE_STEPS + 1] = { 0.0,
  0.06241880999595735, 0.12435499454676144, 0.18534794999569476,
  0.24497866312686414, 0.3028848683749714, 0.35877067027057225,
  0.4124104415973873, 0.4636476090008061, 0.5123894603107377,
  0.5585993153435624, 0.6022873461349642, 0.6435011087932844,
  0.6823165548747481, 0.7188299996216245, 0.7531512809621944,
  0.7853981633974483 };

/* A nearby step's angle, and a series for the little that is left. The step is
 * more often the lower one, since subtracting from a small angle loses
 * digits. */
PXL_INLINE gdouble
pxl_angle_of (gdouble y, gdouble x)
{
  gdouble across = fabs (x), up = fabs (y);
  gdouble shorter = across < up ? across : up;
  /* The addition gives (0, 0) an angle of 0. */
  gdouble longer = (across > up ? across : up) + DBL_MIN;
  /* The angle that this octant of the upper half plane starts from, and the way
   * that it turns. */
  gdouble flat_start = x < 0 ? PXL_PI : 0.0, flat_turn = x < 0 ? -1.0 : 1.0;
  gdouble start = up > across ? PXL_PI / 2 : flat_start;
  gdouble turn = up > across ? -flat_turn : flat_turn;
  gint32 step = (gint32) (shorter / longer * PXL_ANGLE_STEPS + 0.25);
  gdouble slope = step * (1.0 / PXL_ANGLE_STEPS);
  gdouble t = (shorter - slope * longer) / (longer + slope * shorter);
  gdouble t2 = t * t, t4 = t2 * t2;
  gdouble series = (-1.0 / 3 + t2 * (1.0 / 5)) +
      t4 * ((-1.0 / 7 + t2 * (1.0 / 9)) - t4 * (1.0 / 11));
  gdouble in_octant = pxl_step_angles[step] + (t + t * t2 * series);

  return copysign (start + turn * in_octant, y);
}

#endif
