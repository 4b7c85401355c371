/* The blobs of an image of real numbers. They are told apart by the Q8 values,
 * and measured on the real ones, by the rules of blob.h. */
#pragma once

#include "blobs/cpu.h"
#include "core/result.h"

/* @result has these @points, and still holds its frame. It gets the stored blobs
 * and their peaks, and @counts gets their counts. */
gboolean pxl_real_blobs_measure (PxlCpuLabeller *labeller, PxlResult *result,
    const PxlListing *points, const PxlBlobSettings *settings,
    PxlHeader *counts, GError **error);
