/* The values of an image's pixels as real numbers. predicate.h has the same
 * rule for whole ones: components -> difference -> value. */
#pragma once

#include "array.h"

/* Writes them row by row. @reference is NULL or of the image's size. A pixel is
 * NaN if it is masked in either, or has no finite value. */
void pxl_real_values_read (const PxlArray *image, const PxlArray *reference,
    const PxlSettings *settings, gdouble *values);
