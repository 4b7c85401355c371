/* The result that follows from a list's labelled blobs where those are spots,
 * or are measured. It joins, divides and measures them, and only then applies
 * the cap. */
#pragma once

#include "measure/measure.h"
#include "stats.h"

/* @labelled has all blobs, which a device may still be working on. That is
 * waited for only if they are to be measured, and otherwise by the first
 * reader. */
PxlResult *pxl_spot_result_new (PxlResult *labelled, guint cap,
    const PxlMeasureSettings *settings, PxlMeasurer *measurer, PxlStats *stats,
    GError **error);
