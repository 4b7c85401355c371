/* The blobs of a result whose list is labelled on the host. */
#pragma once

#include "blobs/cpu.h"
#include "stats.h"
#include "core/result.h"

/* As pxl_cpu_labeller_run(). */
gboolean pxl_host_blobs_find (PxlCpuLabeller *labeller,
    const PxlListing *points, const PxlBlobRules *rules, PxlHeader *counts,
    PxlBlob **blobs, GError **error);

void pxl_host_blobs_set_counts (
    PxlBlobListing *blobs, const PxlHeader *counts, const PxlBlobRules *rules);

/* Defers @result, which has the points of @list. The caller reports any overflow.
 * It takes a PxlCpuLabeller from @idle_labellers, or makes one, and leaves it
 * there. */
void pxl_host_blobs_defer (PxlResult *result, PxlResult *list,
    const PxlBlobSettings *settings, const PxlBlobRules *rules,
    GAsyncQueue *idle_labellers, PxlStats *stats);
