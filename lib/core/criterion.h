/* How a list's points were selected. With the list's threshold, that tells how
 * far each point passed its test. */
#pragma once

#include <glib.h>

/* Values that were smoothed or had a background subtracted are fixed-point (Q8):
 * they are in 1 / PXL_LIST_Q8_SCALE of a code value. */
#define PXL_LIST_Q8_SCALE 256

/* The compare property, with the same values. */
typedef enum
{
  PXL_LIST_ABOVE,
  PXL_LIST_BELOW,
  PXL_LIST_INSIDE,
  PXL_LIST_OUTSIDE,
} PxlListCompare;

/* Each of these implies those before it. They are serialised, so they never
 * change. */
typedef enum
{
  PXL_VALUES_CODE,
  PXL_VALUES_Q8,
  /* A background was subtracted. */
  PXL_VALUES_RESIDUAL,
  /* Each point has a noise, and a threshold of its own that follows from it. */
  PXL_VALUES_WITH_NOISE,
} PxlValueKind;

typedef struct
{
  /* A PxlListCompare. */
  guint32 compare;
  gint32 threshold_high;
  /* A PxlValueKind. */
  guint32 values;
  /* With noise, the sigma property in 1/65536; else 0. */
  guint32 sigma;
} PxlCriterion;

static inline guint
pxl_criterion_scale (const PxlCriterion *criterion)
{
  return criterion->values >= PXL_VALUES_Q8 ? PXL_LIST_Q8_SCALE : 1;
}
