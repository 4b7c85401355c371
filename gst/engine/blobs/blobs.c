#include "blobs.h"

#include <math.h>

#include "core/error.h"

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
    PxlCompare compare, gint threshold_high)
{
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
    .compare = compare,
    .threshold_high = threshold_high,
    .weight = settings->weight,
    .diagonal = settings->connectivity == 8,
  };
}

/* Bytes 0 to 3 are those of the first pixel, and 4 to 11 those of the sum. */
static inline guint
rank_byte (const PxlBlobRank *rank, guint byte)
{
  return byte < 4 ? rank->first >> 8 * byte & 255
                  : ~rank->sum >> 8 * (byte - 4) & 255;
}

/* A radix sort. It skips the bytes that are the same in all ranks, and those of
 * the first pixel if the ranks are row by row already. */
PxlBlobRank *
pxl_blob_ranks_sort (PxlBlobRank *ranks, guint n)
{
  PxlBlobRank *spare = ranks + n, differing = { 0 };
  gboolean by_rows = TRUE, by_sums = TRUE;

  for (guint i = 1; i < n; i++) {
    differing.sum |= ranks[i].sum ^ ranks[0].sum;
    differing.first |= ranks[i].first ^ ranks[0].first;
    by_rows &= ranks[i - 1].first < ranks[i].first;
    by_sums &= (ranks[i - 1].sum > ranks[i].sum) |
        ((ranks[i - 1].sum == ranks[i].sum) &
            (ranks[i - 1].first < ranks[i].first));
  }
  for (guint byte = by_rows ? 4 : 0; byte < 12 && !by_sums; byte++) {
    PxlBlobRank *from = ranks;
    guint starts[257] = { 0 };

    if (rank_byte (&differing, byte) == rank_byte (&(PxlBlobRank){ 0 }, byte))
      continue;
    for (guint i = 0; i < n; i++)
      starts[rank_byte (&from[i], byte) + 1]++;
    for (guint digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (guint i = 0; i < n; i++)
      spare[starts[rank_byte (&from[i], byte)]++] = from[i];
    ranks = spare;
    spare = from;
  }
  return ranks;
}

/* The moment itself is exact in a double up to 1 << 53. */
static inline gdouble
mean_of (const PxlBlobSums *sums, guint moment, gdouble weight)
{
  PxlWide wide = pxl_wide_carry (sums->moments[moment]);

  return ((gdouble) wide.high * 0x1p32 + (gdouble) wide.low) / weight;
}

static inline GstPixelListBlob
make_blob (const PxlBlobSums *sums, const PxlBlobRules *rules,
    GstPixelListBlobFlags flags)
{
  gdouble weight =
      (gdouble) (gint64) (sums->weight ? sums->weight : sums->area);
  gdouble x = mean_of (sums, PXL_MOMENT_X, weight);
  gdouble y = mean_of (sums, PXL_MOMENT_Y, weight);
  gdouble xx = mean_of (sums, PXL_MOMENT_XX, weight) - x * x;
  gdouble yy = mean_of (sums, PXL_MOMENT_YY, weight) - y * y;
  gdouble xy = mean_of (sums, PXL_MOMENT_XY, weight) - x * y;
  /* Each pixel is a unit square, whose own variance is 1/12 along any axis. */
  gdouble mean = (xx + yy) / 2 + 1.0 / 12, spread = hypot ((xx - yy) / 2, xy);
  guint top = PXL_Y_OF (sums->first);

  if (sums->left == 0 || top == 0 || sums->right == rules->frame_width ||
      sums->bottom == rules->frame_height)
    flags |= GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE;
  return (GstPixelListBlob){
    .x = PXL_X_OF (sums->first) + x,
    .y = top + y,
    .angle = atan2 (2 * xy, xx - yy) / 2,
    .elongation = sqrt ((mean + spread) / MAX (mean - spread, 1.0 / 12)),
    .sum = sums->sum,
    .area = sums->area,
    .peak = sums->peak,
    .box_x = (guint16) sums->left,
    .box_y = (guint16) top,
    .box_width = (guint16) (sums->right - sums->left),
    .box_height = (guint16) (sums->bottom - top),
    .flags = flags,
    .size = sqrt (MAX (xx + yy, 0)),
  };
}

gboolean
pxl_blobs_from_sums (const PxlBlobSums *sums, guint n,
    const PxlBlobRules *rules, GstPixelListBlobFlags flags,
    GstPixelListBlob **blobs, GError **error)
{
  g_autofree PxlBlobRank *ranks = g_try_new (PxlBlobRank, 2 * (gsize) n);
  const PxlBlobRank *sorted;

  *blobs = NULL;
  if (n == 0)
    return TRUE;
  if (!ranks || !(*blobs = g_try_new (GstPixelListBlob, n)))
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for %u blobs. Lower max-blobs.", n);
  for (guint i = 0; i < n; i++)
    ranks[i] = (PxlBlobRank){ sums[i].sum, sums[i].first, i };
  sorted = pxl_blob_ranks_sort (ranks, n);
  for (guint i = 0; i < n; i++)
    (*blobs)[i] = make_blob (&sums[sorted[i].index], rules, flags);
  return TRUE;
}
