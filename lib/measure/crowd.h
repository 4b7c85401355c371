/* fit=crowded: all spots have one width, and one that fits badly becomes two. */
#pragma once

#include "field.h"

/* It adds spots to @field, and drops some. Unless it @knows_gain, it estimates
 * that again once the spots have been told apart. */
gboolean pxl_field_fit_crowd (
    PxlField *field, gboolean knows_gain, GError **error);
