#include "blobs.h"

#include <math.h>

#include "core/error.h"
#include "runs.h"

/* No blob in the largest frame is as elongated as this. */
#define MAX_ELONGATION 200000

G_STATIC_ASSERT (sizeof (PxlBlobSums) == 128);

gboolean
pxl_blob_settings_check (const PxlBlobSettings *settings, GError **error)
{
  if (settings->connectivity != 4 && settings->connectivity != 8)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "connectivity=%d is not possible. Set 4 or 8.", settings->connectivity);
  if (settings->max_area > 0 && settings->max_area < settings->min_area)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "max-area=%u is below min-area=%u. Raise it, or set 0 for no limit.",
        settings->max_area, settings->min_area);
  if (settings->max_elongation > 0 && settings->max_elongation < 1)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A max-elongation below 1 leaves no blob, since a round one has 1. "
        "Raise it, or set 0 for no limit.");
  return TRUE;
}

/* The two limits on the shape are rounded towards keeping a blob. */
PxlBlobRules
pxl_blob_rules_make (const PxlBlobSettings *settings, guint width, guint height,
    const PxlCriterion *criterion)
{
  gdouble depth = settings->split_depth * pxl_criterion_scale (criterion);

  return (PxlBlobRules){
    .max_elongation = settings->max_elongation < MAX_ELONGATION
        ? (guint64) ceil (settings->max_elongation * PXL_ELONGATION_UNIT)
        : 0,
    .min_fill = (guint32) (settings->min_fill * PXL_FILL_UNIT),
    .min_area = MAX (settings->min_area, 1),
    .max_area = settings->max_area ? settings->max_area : G_MAXUINT32,
    .cap = settings->max_blobs < 0 ? G_MAXUINT32 : (guint) settings->max_blobs,
    .frame_width = width,
    .frame_height = height,
    .compare = criterion->compare,
    .threshold_high = criterion->threshold_high,
    .is_q8 = criterion->values >= PXL_VALUES_Q8,
    .has_background = criterion->values >= PXL_VALUES_RESIDUAL,
    .has_noise = criterion->values == PXL_VALUES_WITH_NOISE,
    .sigma = criterion->sigma,
    .split = settings->split != FALSE,
    .split_depth = depth > 0 ? (gint32) MIN (depth, G_MAXINT32) : -1,
    .split_extra_noise = settings->split_extra_noise,
    .split_share = settings->split_share,
    .weight = settings->weight,
    .diagonal = settings->connectivity == 8,
  };
}

gboolean
pxl_blobs_from_sums (const PxlRunLoops *loops, const PxlBlobSums *sums, guint n,
    const PxlBlobRules *rules, gboolean list_overflowed, PxlBlob **blobs,
    GError **error)
{
  guint n_stored = MIN (n, rules->cap);
  g_autofree PxlRank *ranks = g_try_new (PxlRank, 2 * (gsize) n);
  const PxlRank *sorted;

  *blobs = NULL;
  if (n_stored == 0)
    return TRUE;
  if (!ranks || !(*blobs = g_try_new (PxlBlob, n_stored)))
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for %u blobs. Lower max-blobs.", n_stored);
  for (guint i = 0; i < n; i++)
    ranks[i] = (PxlRank){ sums[i].sum, sums[i].first, i };
  sorted = pxl_ranks_sort (ranks, n);
  loops->finish (sums, sorted, n_stored, rules, list_overflowed, *blobs);
  return TRUE;
}

gboolean
pxl_blobs_count (
    guint total, const PxlBlobRules *rules, PxlHeader *counts, GError **error)
{
  if (MIN (total, rules->cap) > PXL_MAX_BLOBS)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The frame has %u blobs, and max-blobs=-1 stores at most %d. "
        "Set a cap, or raise min-area.",
        total, PXL_MAX_BLOBS);
  *counts = (PxlHeader){ total, MIN (total, rules->cap), 0, TRUE };
  return TRUE;
}
