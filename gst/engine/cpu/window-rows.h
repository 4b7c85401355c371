/* The rows of the frame that the binomial filter reads for one row of fine
 * values. */
#pragma once

#include "window.h"

#define PXL_FINE_BITS 8u
G_STATIC_ASSERT (1 << PXL_FINE_BITS == PXL_FINE_SCALE);

/* Pixels that are not open have 0, and so have PXL_MAX_TAPS beyond either end.
 *
 * Rows are of guint16, so that a vector holds twice as many values. Values of
 * fewer bits are shifted left by @shift, which leaves room for the fractions of
 * averages. Only signed differences do not fit: their rows are wide, of gint32,
 * and not shifted. */
typedef struct
{
  gconstpointer rows[PXL_MAX_TAPS];
  guint radius, shift;
  gboolean is_wide;
} PxlWindow;

/* The weighted sum of VALUE (k), with k from 0 to twice the radius. */
#define PXL_FILTER(radius, VALUE)                                     \
  ((radius) == 0          ? VALUE (0)                                 \
          : (radius) == 1 ? VALUE (0) + 2 * VALUE (1) + VALUE (2)     \
                          : VALUE (0) + 4 * (VALUE (1) + VALUE (3)) + \
              6 * VALUE (2) + VALUE (4))

/* Calls @function with the radius as a constant, so that each radius gets its own
 * copy of the loops. */
#define PXL_WITH_RADIUS(radius, function, ...)        \
  ((radius) == 0          ? function (0, __VA_ARGS__) \
          : (radius) == 1 ? function (1, __VA_ARGS__) \
                          : function (2, __VA_ARGS__))

/* Turns the weighted sum over a whole window into a fine value. */
PXL_INLINE gint32
pxl_fine_from_sum (guint radius, guint shift, gint32 sum)
{
  return sum * (PXL_FINE_SCALE >> pxl_window_bits (radius)) >> shift;
}

/* The fine value at index @i of rows that are not wide, as if its window were
 * whole. */
PXL_INLINE gint32
pxl_filter_pixel (guint radius, const PxlWindow *window, gsize i)
{
  gint32 sum = 0;

  for (guint k = 0; k <= 2 * radius; k++) {
    const guint16 *row = (const guint16 *) window->rows[k] + i - radius;

#define PIXEL(k) row[k]
    sum += (gint32) pxl_tap (radius, k) * PXL_FILTER (radius, PIXEL);
#undef PIXEL
  }
  return pxl_fine_from_sum (radius, window->shift, sum);
}
