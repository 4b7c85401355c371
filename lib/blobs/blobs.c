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
    .is_fine = criterion->values >= PXL_VALUES_FINE,
    .has_background = criterion->values >= PXL_VALUES_RESIDUAL,
    .has_noise = criterion->values == PXL_VALUES_WITH_NOISE,
    .sigma = criterion->sigma,
    .split = settings->split != FALSE,
    .split_depth = depth > 0 ? (gint32) MIN (depth, G_MAXINT32) : -1,
    .weight = settings->weight,
    .diagonal = settings->connectivity == 8,
  };
}

/* The byte at @shift of the first pixel, or with @by_sum of the sum's
 * complement. */
PXL_INLINE guint
digit_of (PxlBlobRank rank, gboolean by_sum, guint shift)
{
  return (guint) ((by_sum ? ~rank.sum : rank.first) >> shift & 255);
}

/* A stable radix sort by one field, up to the last byte that differs between
 * ranks. The two arrays swap places with each pass, and each pass counts the
 * digits for the next. */
PXL_INLINE void
sort_by_field (
    PxlBlobRank **ranks, PxlBlobRank **spare, guint n, gboolean by_sum)
{
  const PxlBlobRank *all = *ranks;
  guint counts[256] = { 0 };
  guint64 differing = 0;

  for (gsize i = 0; i < n; i++) {
    differing |= by_sum ? all[i].sum ^ all[0].sum : all[i].first ^ all[0].first;
    counts[digit_of (all[i], by_sum, 0)]++;
  }
  for (guint shift = 0; differing; shift += 8, differing >>= 8) {
    PxlBlobRank *from = *ranks, *to = *spare;
    guint starts[256], total = 0;

    for (gsize digit = 0; digit < 256; digit++) {
      starts[digit] = total;
      total += counts[digit];
      counts[digit] = 0;
    }
    for (gsize i = 0; i < n; i++) {
      PxlBlobRank rank = from[i];

      to[starts[digit_of (rank, by_sum, shift)]++] = rank;
      if (differing > 255)
        counts[digit_of (rank, by_sum, shift + 8)]++;
    }
    *ranks = to;
    *spare = from;
  }
}

/* Puts ranks of equal sum in order by insertion, and gives up where that would
 * no longer take linear time. */
static gboolean
order_ties (PxlBlobRank *ranks, guint n)
{
  gsize moves_left = 4 * (gsize) n;

  for (guint i = 1; i < n; i++) {
    for (PxlBlobRank *at = &ranks[i];
         at > ranks && (at[-1].sum == at->sum) & (at[-1].first > at->first);
         at--) {
      PxlBlobRank later = at[-1];

      if (moves_left-- == 0)
        return FALSE;
      at[-1] = *at;
      *at = later;
    }
  }
  return TRUE;
}

PxlBlobRank *
pxl_blob_ranks_sort (PxlBlobRank *ranks, guint n)
{
  PxlBlobRank *spare = ranks + n;
  gsize n_rising = 1;

  /* The CPU finds its blobs by their first pixels, so their ties are in order
   * already. */
  while (n_rising < n && ranks[n_rising - 1].first <= ranks[n_rising].first)
    n_rising++;
  sort_by_field (&ranks, &spare, n, TRUE);
  if (n_rising < n && !order_ties (ranks, n)) {
    sort_by_field (&ranks, &spare, n, FALSE);
    sort_by_field (&ranks, &spare, n, TRUE);
  }
  return ranks;
}

gboolean
pxl_blobs_from_sums (const PxlRunLoops *loops, const PxlBlobSums *sums, guint n,
    const PxlBlobRules *rules, gboolean list_overflowed, PxlBlob **blobs,
    GError **error)
{
  guint n_stored = MIN (n, rules->cap);
  g_autofree PxlBlobRank *ranks = g_try_new (PxlBlobRank, 2 * (gsize) n);
  const PxlBlobRank *sorted;

  *blobs = NULL;
  if (n_stored == 0)
    return TRUE;
  if (!ranks || !(*blobs = g_try_new (PxlBlob, n_stored)))
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for %u blobs. Lower max-blobs.", n_stored);
  for (guint i = 0; i < n; i++)
    ranks[i] = (PxlBlobRank){ sums[i].sum, sums[i].first, i };
  sorted = pxl_blob_ranks_sort (ranks, n);
  loops->finish (sums, sorted, n_stored, rules, list_overflowed, *blobs);
  return TRUE;
}
