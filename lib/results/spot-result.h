/* The result that follows from a list's labelled blobs where those are spots,
 * or are measured. It joins, divides and measures them, and only then applies
 * the cap. */
#pragma once

#include "measure/measure.h"
#include "stats.h"

/* @labelled has all blobs, which may not be worked out yet. The result is
 * deferred, and the caller reports any overflow of @cap. To be measured it takes
 * a PxlMeasurer from @idle_measurers, or makes one, and leaves it there. */
PxlResult *pxl_spot_result_new (PxlResult *labelled, guint cap,
    const PxlMeasureSettings *settings, GAsyncQueue *idle_measurers,
    PxlStats *stats);
