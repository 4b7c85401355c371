/* Rules out most of a row's pixels without working out their Q8 values.
 *
 * The filter is estimated by rounded averages of 16 bits. Each estimate is
 * compared with bounds on the background and the threshold that hold for
 * several rows. All errors are allowed for, so a pixel that would be selected
 * is never ruled out. */
#pragma once

#include "cpu/q8.h"

/* One band's screen. The caller gives it both @limits, with room for a row. */
typedef struct
{
  PxlScreenSide below, above;
  PxlLimits limits;
  /* The limits hold for the rows before this one. */
  guint end_y;
} PxlScreen;

/* FALSE if the task's values or its test cannot be screened. */
gboolean pxl_screen_start (
    PxlScreen *screen, const PxlCpuTask *task, guint band);

/* Sets the bits in @words of all pixels of row @y that may be selected, and of
 * some masked ones. Rows are taken from the top down. */
void pxl_screen_row (PxlScreen *screen, const PxlCpuTask *task, guint band,
    guint y, guint32 *words);

/* The test that auto-threshold=noise makes of the task's pixels. */
PxlNoiseTest pxl_noise_test_for (const PxlPlan *plan);
