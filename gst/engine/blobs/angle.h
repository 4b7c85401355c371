/* atan2() to 15 digits, with no branch. The C
 * library's takes longer than all the rest of finishing a blob. */
#pragma once

#include <glib.h>
#include <math.h>

#define PXL_ANGLE_STEPS 16

/* The angle at each step of the slope, in each octant of the upper half plane.
 * An octant's number has 1 if it is steep, and 2 if x is negative. */
typedef struct
{
  gdouble at[4][PXL_ANGLE_STEPS + 1];
} PxlAngleTable;

static inline const PxlAngleTable *
pxl_angle_table_get (void)
{
  static PxlAngleTable table;
  static gsize is_made;

  if (g_once_init_enter (&is_made)) {
    for (gint step = 0; step <= PXL_ANGLE_STEPS; step++) {
      table.at[0][step] = atan2 (step, PXL_ANGLE_STEPS);
      table.at[1][step] = atan2 (PXL_ANGLE_STEPS, step);
      table.at[2][step] = atan2 (step, -PXL_ANGLE_STEPS);
      table.at[3][step] = atan2 (PXL_ANGLE_STEPS, -step);
    }
    g_once_init_leave (&is_made, 1);
  }
  return &table;
}

/* A nearby step's angle, and a series for the little that is left. The step is
 * more often the lower one, since subtracting from a small angle loses digits. */
static inline gdouble
pxl_angle_of (const PxlAngleTable *table, gdouble y, gdouble x)
{
  static const gdouble turns[4] = { 1, -1, -1, 1 };
  gdouble across = fabs (x), up = fabs (y);
  gdouble shorter = MIN (across, up), longer = MAX (across, up) + G_MINDOUBLE;
  guint octant = (guint) (up > across) | (guint) (x < 0) << 1;
  gint step = (gint) (shorter / longer * PXL_ANGLE_STEPS + 0.25);
  gdouble slope = step * (1.0 / PXL_ANGLE_STEPS);
  gdouble t = (shorter - slope * longer) / (longer + slope * shorter);
  gdouble t2 = t * t, t4 = t2 * t2;
  gdouble series = (-1.0 / 3 + t2 * (1.0 / 5)) +
      t4 * ((-1.0 / 7 + t2 * (1.0 / 9)) - t4 * (1.0 / 11));

  return copysign (
      table->at[octant][step] + turns[octant] * (t + t * t2 * series), y);
}
