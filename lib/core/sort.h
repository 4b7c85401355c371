/* The library's one sort. It takes linear time. */
#pragma once

#include <glib.h>

/* What blobs, saddles, points, rivals and sightings are sorted by, and the index
 * of the one that this stands for. */
typedef struct
{
  guint64 sum;
  guint32 first, index;
} PxlRank;

/* Sorts by falling @sum, and ties by rising @first. Equal ranks keep their
 * order. @ranks has room for twice @n, and the result lies in either half. */
PxlRank *pxl_ranks_sort (PxlRank *ranks, guint n);

/* The same by @first alone. */
PxlRank *pxl_ranks_sort_by_first (PxlRank *ranks, guint n);
