/* Finds the blobs of a list that is on the host. */
#pragma once

#include "blobs.h"

/* Keeps working memory from frame to frame, for one thread at a time. */
typedef struct PxlCpuLabeller PxlCpuLabeller;

PxlCpuLabeller *pxl_cpu_labeller_new (void);
void pxl_cpu_labeller_free (PxlCpuLabeller *labeller);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlCpuLabeller, pxl_cpu_labeller_free)

/* @list describes @points, which may be in any order. @counts receives the
 * counts of the blobs, and *@sums the stored ones, which are valid until the
 * next call. It takes time linear in the points. */
gboolean pxl_cpu_labeller_run (PxlCpuLabeller *labeller, const PxlHeader *list,
    const GstPixelListPoint *points, const PxlBlobRules *rules,
    PxlHeader *counts, const PxlBlobSums **sums, GError **error);
