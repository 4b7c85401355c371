/* Real numbers as text, by the rules of numbers.h. Working out one number's
 * digits is a long chain of steps that wait for each other, so that is done for
 * many numbers together, before any is written. */
#pragma once

#include "numbers.h"

typedef struct
{
  /* The first eight digits and the rest, as in digits.h. */
  guint64 head, tail;
  gdouble number;
  gint exponent;
} PxlReal;

/* Fills in each of @reals from its @number, which may be any. */
void pxl_reals_prepare (PxlReal *reals, gsize n);

/* As "%.14g" writes a finite number, except that zero has no sign, and that
 * there is always a point or an exponent, so that readers see one type. */
gchar *pxl_put_real (gchar *to, const PxlReal *real);
