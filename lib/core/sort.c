#include "sort.h"

#include "types.h"

/* The byte at @shift of the first pixel, or with @by_sum of the sum's
 * complement. */
PXL_INLINE guint
digit_of (PxlRank rank, gboolean by_sum, guint shift)
{
  return (guint) ((by_sum ? ~rank.sum : rank.first) >> shift & 255);
}

/* A stable radix sort by one field, up to the last byte that differs between
 * ranks. The two arrays swap places with each pass, and each pass counts the
 * digits for the next. */
PXL_INLINE void
sort_by_field (PxlRank **ranks, PxlRank **spare, guint n, gboolean by_sum)
{
  const PxlRank *all = *ranks;
  guint counts[256] = { 0 };
  guint64 differing = 0;

  for (gsize i = 0; i < n; i++) {
    differing |= by_sum ? all[i].sum ^ all[0].sum : all[i].first ^ all[0].first;
    counts[digit_of (all[i], by_sum, 0)]++;
  }
  for (guint shift = 0; differing; shift += 8, differing >>= 8) {
    PxlRank *from = *ranks, *to = *spare;
    guint starts[256], total = 0;

    for (gsize digit = 0; digit < 256; digit++) {
      starts[digit] = total;
      total += counts[digit];
      counts[digit] = 0;
    }
    for (gsize i = 0; i < n; i++) {
      PxlRank rank = from[i];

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
order_ties (PxlRank *ranks, guint n)
{
  gsize moves_left = 4 * (gsize) n;

  for (guint i = 1; i < n; i++) {
    for (PxlRank *at = &ranks[i];
         at > ranks && (at[-1].sum == at->sum) & (at[-1].first > at->first);
         at--) {
      PxlRank later = at[-1];

      if (moves_left-- == 0)
        return FALSE;
      at[-1] = *at;
      *at = later;
    }
  }
  return TRUE;
}

PxlRank *
pxl_ranks_sort (PxlRank *ranks, guint n)
{
  PxlRank *spare = ranks + n;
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

PxlRank *
pxl_ranks_sort_by_first (PxlRank *ranks, guint n)
{
  PxlRank *spare = ranks + n;

  sort_by_field (&ranks, &spare, n, FALSE);
  return ranks;
}
