/* What is typical of an image of real numbers. Each figure follows the image
 * when that is scaled or shifted, and none is moved by a few outliers. */
#pragma once

#include <glib.h>

/* Row by row, with NaN for a pixel that is left out. */
typedef struct
{
  const gdouble *values;
  guint width, height;
} PxlRealPlane;

typedef struct
{
  /* The median, or 0 if that was not asked for, and the median distance from
   * it. */
  gdouble centre, spread;
  /* About the standard deviation of a pixel, or 0 in an image without noise. */
  gdouble noise;
  /* All values seem to differ by multiples of this, as do counts that were
   * scaled. Otherwise it is 0. */
  gdouble spacing;
  /* The largest distance from @centre, and the largest but for a few pixels. */
  gdouble farthest, far;
} PxlSurvey;

PxlSurvey pxl_survey_make (const PxlRealPlane *plane, gboolean finds_centre);

/* The largest distance from @centre that is at most @limit. */
gdouble pxl_survey_farthest_within (
    const PxlRealPlane *plane, gdouble centre, gdouble limit);
