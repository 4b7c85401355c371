/* Measures the typical size of one frame's spots, on the host. */
#pragma once

#include "core/result.h"
#include "core/settings.h"

/* @frame has its values on the host, and @region is not empty. The size is 0 if
 * there are no spots. */
gboolean pxl_measure_spot_size (const PxlHeldFrame *frame,
    const PxlRegion *region, const PxlSettings *settings, PxlSpotShape *spots,
    GError **error);
