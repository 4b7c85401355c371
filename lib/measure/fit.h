/* Fits a field's spots, and estimates what they have in common. */
#pragma once

#include "field.h"

/* Fits the groups that have a stale spot, until none is left or for a few
 * rounds. @flags are a task's. */
gboolean pxl_field_fit (PxlField *field, guint32 flags, GError **error);

/* What fits of a sample of the spots show, with their widths free. */
typedef struct
{
  gdouble inverse_gain;
  /* The median width, and one that a quarter are below. Both are 0 if no fit
   * gave any. */
  gdouble sigma, narrow_sigma;
} PxlFieldSample;

/* It leaves the spots as they are. */
gboolean pxl_field_sample (
    PxlField *field, PxlFieldSample *sample, GError **error);

/* Sets the field's inverse gain from the residuals. */
gboolean pxl_field_estimate_gain (PxlField *field, GError **error);
