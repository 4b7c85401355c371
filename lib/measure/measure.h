/* Measures a frame's blobs on its own pixels: fit, aperture and saturation. */
#pragma once

#include "core/settings.h"
#include "measurer.h"
#include "spots/table.h"

/* Each takes about a kilobyte while it is measured. */
#define PXL_MAX_MEASURED_BLOBS (1u << 20)

/* Gives @table its measurements and flags, and with a fit new places and
 * perhaps more rows. Without a held frame all that was asked for is flagged as
 * missing. */
gboolean pxl_measure_blobs (PxlMeasurer *measurer, PxlSpotTable *table,
    const PxlMeasureSettings *settings, GError **error);
