/* What the references for smoothing and for the two backgrounds work on. */
#pragma once

#include <glib.h>

/* The value of a pixel that the region or the mask leave out. */
#define LEFT_OUT G_MININT

/* One frame's values, row by row, and what is known about them. */
typedef struct
{
  gint *values;
  gint width, height;
  /* The region, with its right and bottom excluded. */
  gint left, top, right, bottom;
  /* In code values: what pixels can have, and black and white. */
  gint lowest, highest, black, white;
} Plane;

#define FOR_EACH_UNMASKED_PIXEL(plane, x, y)              \
  for (gint y = (plane)->top; y < (plane)->bottom; y++)   \
    for (gint x = (plane)->left; x < (plane)->right; x++) \
      if (is_unmasked (plane, x, y))

static inline gint64
floor_divide (gint64 a, gint64 b)
{
  g_assert (b > 0);
  return a / b - (a % b < 0);
}

static inline gint64
between (gint64 value, gint64 one, gint64 other)
{
  return CLAMP (value, MIN (one, other), MAX (one, other));
}

static inline gsize
place (const Plane *plane, gint x, gint y)
{
  return (gsize) y * (gsize) plane->width + (gsize) x;
}

static inline gboolean
is_unmasked (const Plane *plane, gint x, gint y)
{
  return x >= 0 && y >= 0 && x < plane->width && y < plane->height &&
      plane->values[place (plane, x, y)] != LEFT_OUT;
}

/* For qsort() of gint64. */
static inline int
by_size (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) -
      (*(const gint64 *) a < *(const gint64 *) b);
}
