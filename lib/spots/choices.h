/* What detect=spots chooses for the options that the user has not set. */
#pragma once

#include "core/options.h"
#include "core/result.h"

/* The size that is assumed until one has been measured. */
#define PXL_USUAL_SPOT_SIZE 3.0
/* A Gaussian's full width at half its height, in standard deviations. */
#define PXL_FWHM_PER_SIGMA 2.3548200450309493

static inline gdouble
pxl_spot_size_or_usual (PxlSpotShape spots)
{
  return spots.size > 0 ? spots.size : PXL_USUAL_SPOT_SIZE;
}

/* Makes all choices for @settings that do not depend on the size. */
void pxl_choose_for_spots (PxlSettings *settings, const PxlOptions *options);

/* Makes the other choices. A filter that is not binomial goes to @filter, which
 * the result then borrows. */
PxlSettings pxl_choose_for_size (
    const PxlSettings *settings, PxlSpotShape spots, PxlFilter *filter);

void pxl_choose_spot_blobs (
    PxlBlobSettings *settings, const PxlOptions *options, PxlSpotShape spots);

/* Whether such spots are as small as optics make a point. All then have one
 * shape, and the binomial filters suit them. */
gboolean pxl_spots_are_small (PxlSpotShape spots);
