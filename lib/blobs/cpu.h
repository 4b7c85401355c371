/* Finds the blobs of a list that is on the host. */
#pragma once

#include "cpu/instruction-sets.h"

/* Keeps working memory from frame to frame, for one thread at a time. */
typedef struct PxlCpuLabeller PxlCpuLabeller;

/* A @set of NULL is the fastest. */
PxlCpuLabeller *pxl_cpu_labeller_new (const PxlInstructionSet *set);
void pxl_cpu_labeller_free (PxlCpuLabeller *labeller);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlCpuLabeller, pxl_cpu_labeller_free)

/* Only tells the blobs apart, for a list that is not empty. @labelled gets the
 * points row by row, and each run's label is its blob, of *@n_blobs. It is
 * borrowed until the next call. */
gboolean pxl_cpu_labeller_label (PxlCpuLabeller *labeller,
    const PxlHeader *list, const PxlPoint *points, const guint32 *noise,
    const PxlBlobRules *rules, PxlLabelledRuns *labelled, guint *n_blobs,
    GError **error);

/* @list describes @points, which may be in any order, and @noise is theirs
 * or NULL. @counts receives the counts of the blobs, and *@blobs a new array of
 * the stored ones. It takes time linear in the points. */
gboolean pxl_cpu_labeller_run (PxlCpuLabeller *labeller, const PxlHeader *list,
    const PxlPoint *points, const guint32 *noise, const PxlBlobRules *rules,
    PxlHeader *counts, PxlBlob **blobs, GError **error);
