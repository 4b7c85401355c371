/* Blobs are a list's connected points. cpu.h and opencl.h each find their
 * integer sums; this is what the two share, on the host. */
#pragma once

#include "blob.h"
#include "core/job.h"
#include "core/settings.h"
#include "core/sort.h"

gboolean pxl_blob_settings_check (
    const PxlBlobSettings *settings, GError **error);

/* For a list of a frame of that size, whose points passed that test. */
PxlBlobRules pxl_blob_rules_make (const PxlBlobSettings *settings, guint width,
    guint height, const PxlCriterion *criterion);

/* Fills @counts for a @total of blobs. It fails if they are more than a list
 * holds. */
gboolean pxl_blobs_count (
    guint total, const PxlBlobRules *rules, PxlHeader *counts, GError **error);

/* See runs.h. */
typedef struct PxlRunLoops PxlRunLoops;

/* Turns @n sums, in any order, into a new array of the best blobs that the cap
 * allows, sorted. */
gboolean pxl_blobs_from_sums (const PxlRunLoops *loops, const PxlBlobSums *sums,
    guint n, const PxlBlobRules *rules, gboolean list_overflowed,
    PxlBlob **blobs, GError **error);
