/* Turns blobs' sums into what users read. Only runs.c includes this. */
#pragma once

#include "blob-shape.h"
#include "runs.h"

/* Blobs are finished this many at a time, one step after another, so that the
 * divisions and roots are done in vectors. */
#define BATCH 16u

/* Takes the first BATCH of @n blobs. With fewer, the last one fills the rest of
 * the vectors. */
PXL_INLINE void
finish_batch (const PxlBlobSums *sums, const PxlRank *ranks, gsize n,
    const PxlBlobRules *rules, gboolean list_overflowed,
    PxlBlob *restrict blobs)
{
  gdouble weights[BATCH], moments[PXL_N_MOMENTS][BATCH];
  gdouble xs[BATCH], ys[BATCH], elongations[BATCH], sizes[BATCH], angles[BATCH];
  /* Only a heavy or a large blob has any. */
  gint64 highs = 0;

  for (gsize i = 0; i < BATCH; i++) {
    const PxlBlobSums *own = &sums[ranks[MIN (i, n - 1)].index];
    const PxlBlobSums *later = &sums[ranks[MIN (BATCH + i, n - 1)].index];

    __builtin_prefetch (later);
    __builtin_prefetch (later->highs);
    __builtin_prefetch (&blobs[BATCH + i], 1);
    weights[i] = pxl_weight_as_double (own);
    for (guint m = 0; m < PXL_N_MOMENTS; m++) {
      moments[m][i] = (gdouble) own->lows[m];
      highs |= own->highs[m];
    }
  }
  for (gsize i = 0; G_UNLIKELY (highs) && i < MIN (n, BATCH); i++)
    for (guint m = 0; m < PXL_N_MOMENTS; m++)
      moments[m][i] = pxl_moment_as_double (&sums[ranks[i].index], m);
#pragma GCC unroll 1
  for (gsize i = 0; i < BATCH; i++) {
    PxlBlobShape shape = pxl_blob_shape (weights[i],
        (gdouble[]){ moments[0][i], moments[1][i], moments[2][i], moments[3][i],
            moments[4][i] });

    xs[i] = shape.x;
    ys[i] = shape.y;
    elongations[i] = shape.elongation;
    sizes[i] = shape.size;
    angles[i] = pxl_blob_angle (&shape);
  }
  for (gsize i = 0; i < MIN (n, BATCH); i++)
    pxl_blob_finish (&sums[ranks[i].index],
        &(PxlBlobShape){
            xs[i], ys[i], .elongation = elongations[i], .size = sizes[i] },
        angles[i], rules, list_overflowed, &blobs[i]);
}

static void
finish_blobs (const PxlBlobSums *sums, const PxlRank *ranks, guint n,
    const PxlBlobRules *rules, gboolean list_overflowed, PxlBlob *blobs)
{
  const PxlBlobRules own = *rules;

  for (gsize i = 0; i < n; i += BATCH)
    finish_batch (sums, ranks + i, n - i, &own, list_overflowed, blobs + i);
}
