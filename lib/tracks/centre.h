/* What the linker knows of a blob, or of a row of a table. */
#pragma once

#include <glib.h>
#include <math.h>

/* In pixels. In two dimensions z is 0. */
typedef struct
{
  gdouble x, y, z;
} PxlPlace;

typedef struct
{
  PxlPlace place;
  /* In pixels, or 0 if it is not known. */
  gfloat area;
  /* Its place in the frame's list. */
  guint32 index;
} PxlCentre;

#define PXL_NO_SPOT G_MAXUINT32

/* A step or a velocity: x, y, z and 0, which the compiler works on together. */
typedef gfloat PxlVector __attribute__ ((vector_size (16), aligned (4)));

static inline gfloat
pxl_vector_dot (PxlVector a, PxlVector b)
{
  PxlVector products = a * b;

  return products[0] + products[1] + products[2];
}

static inline gfloat
pxl_vector_square (PxlVector vector)
{
  return pxl_vector_dot (vector, vector);
}

static inline PxlVector
pxl_step_between (const PxlPlace *from, const PxlPlace *to)
{
  return (PxlVector){ (gfloat) (to->x - from->x), (gfloat) (to->y - from->y),
    (gfloat) (to->z - from->z) };
}

static inline PxlPlace
pxl_place_after (const PxlPlace *from, PxlVector step)
{
  return (PxlPlace){ from->x + step[0], from->y + step[1], from->z + step[2] };
}

static inline gdouble
pxl_squared_distance (const PxlPlace *a, const PxlPlace *b)
{
  gdouble dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;

  return dx * dx + dy * dy + dz * dz;
}

/* The area of a disc, or the volume of a ball. */
static inline gdouble
pxl_volume_within (gdouble squared_radius, guint n_axes)
{
  return G_PI * squared_radius *
      (n_axes == 2 ? 1 : 4 * sqrt (squared_radius) / 3);
}
