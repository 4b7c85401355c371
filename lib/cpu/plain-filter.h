/* The plain path on the CPU: smooths the rows of any frame with any filter.
 * filter.h has the rule. Sums are doubles, which hold them exactly, and which any
 * processor multiplies and divides in vectors. */
#pragma once

#include "task.h"

/* One band's rows. Those of pixels cover the region's words, as a PxlQ8Row does. */
typedef struct
{
  gsize n_pixels;
  /* One row's Q8 values and then, as 1 or 0, whether its pixels are unmasked. Each
   * half has the filter's radius of zeros on either side. */
  gdouble *row;
  /* The same two filtered across, for each row of a window. Row y is kept at index
   * y % the window's rows. */
  gdouble *kept;
  guint *kept_y;
  /* The same two for the windows of the last row that was smoothed. */
  gdouble *sums, *weights;
} PxlPlainRows;

/* Returns the bytes that @rows need. Unless @base is NULL it puts them there, for a
 * new frame. */
gsize pxl_plain_rows_lay_out (PxlPlainRows *rows, const PxlFilter *filter,
    const PxlRegion *region, guint8 *base);

/* Writes the smoothed Q8 values of the region's row @y, also for masked pixels. */
void pxl_plain_rows_smooth (const PxlPlainRows *rows, const PxlCpuTask *task,
    const PxlRowInput *input, guint y, gint32 *values);
