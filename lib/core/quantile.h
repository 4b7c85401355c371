/* Medians and other quantiles of real numbers. */
#pragma once

#include <glib.h>

typedef struct
{
  gdouble value, weight;
} PxlWeighted;

/* An empty array of them. */
static inline GArray *
pxl_weighted_array_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (PxlWeighted));
}

static inline void
pxl_weighted_add (GArray *numbers, gdouble value, gdouble weight)
{
  g_array_append_vals (numbers, &(PxlWeighted){ value, weight }, 1);
}

/* The least value up to which lies @share of the weight, or @otherwise if there
 * are no @numbers. It reorders them, and none may be NaN. */
gdouble pxl_quantile (GArray *numbers, gdouble share, gdouble otherwise);
