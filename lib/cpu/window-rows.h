/* The rows of the frame that the binomial filter reads for one row of Q8
 * values. */
#pragma once

#include "window.h"

#define PXL_Q8_BITS 8u
G_STATIC_ASSERT (1 << PXL_Q8_BITS == PXL_Q8_SCALE);

/* The region's columns are those from index @first to before @end, and there
 * pixels that are masked have 0. The others can be read, as far as
 * PXL_MAX_TAPS beyond the region's words, but may hold anything.
 *
 * Rows are of guint16, so that a vector holds twice as many values. Values of
 * fewer bits are shifted left by @shift, which leaves room for the fractions of
 * averages. Only signed differences do not fit: their rows are wide, of gint32,
 * and not shifted. The plain path counts as wide too, which
 * keeps the short cuts for rows of 16 bits away from it. */
typedef struct
{
  gconstpointer rows[PXL_MAX_TAPS];
  guint radius, shift, first, end;
  gboolean is_wide;
} PxlWindow;

/* The weighted sum of VALUE (k), with k from 0 to twice the radius. */
#define PXL_FILTER(radius, VALUE)                                     \
  ((radius) == 0          ? VALUE (0)                                 \
          : (radius) == 1 ? VALUE (0) + 2 * VALUE (1) + VALUE (2)     \
                          : VALUE (0) + 4 * (VALUE (1) + VALUE (3)) + \
              6 * VALUE (2) + VALUE (4))

/* Calls @function with the radius as a constant, so that each radius gets its
 * own copy of the loops. */
#define PXL_WITH_RADIUS(radius, function, ...)        \
  ((radius) == 0          ? function (0, __VA_ARGS__) \
          : (radius) == 1 ? function (1, __VA_ARGS__) \
                          : function (2, __VA_ARGS__))

/* Turns the weighted sum over a whole window into a Q8 value. */
PXL_INLINE gint32
pxl_q8_from_sum (guint radius, guint shift, gint32 sum)
{
  return sum * (PXL_Q8_SCALE >> pxl_window_bits (radius)) >> shift;
}

/* The Q8 value at index @i of rows that are not wide, with masked pixels
 * taken as 0. With @is_inside, all of its window lies in the region's
 * columns. */
PXL_INLINE gint32
pxl_filter_pixel (
    guint radius, const PxlWindow *window, guint i, gboolean is_inside)
{
  gint32 sum = 0;

#define PIXEL(k) (((const guint16 *) window->rows[k] - radius)[i + tap])
  for (guint tap = 0; tap <= 2 * radius; tap++)
    if (is_inside ||
        i + tap - radius - window->first < window->end - window->first)
      sum += (gint32) pxl_tap (radius, tap) * PXL_FILTER (radius, PIXEL);
#undef PIXEL
  return pxl_q8_from_sum (radius, window->shift, sum);
}
