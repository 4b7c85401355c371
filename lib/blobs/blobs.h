/* Blobs are a list's connected points. cpu.h and opencl.h each find their
 * integer sums; this is what the two share, on the host. */
#pragma once

#include "blob.h"
#include "core/job.h"
#include "core/settings.h"

gboolean pxl_blob_settings_check (
    const PxlBlobSettings *settings, GError **error);

/* For a list of a frame of that size, whose points passed that test. */
PxlBlobRules pxl_blob_rules_make (const PxlBlobSettings *settings, guint width,
    guint height, const PxlCriterion *criterion);

/* What blobs are sorted by, and the index of the one that this stands for. */
typedef struct
{
  guint64 sum;
  guint32 first, index;
} PxlBlobRank;

/* Sorts by falling sum, ties by first pixel, in linear time. Equal ranks keep
 * their order. @ranks has room for twice @n, and the result lies in either
 * half. */
PxlBlobRank *pxl_blob_ranks_sort (PxlBlobRank *ranks, guint n);

/* See runs.h. */
typedef struct PxlRunLoops PxlRunLoops;

/* Turns @n sums, in any order, into a new array of the best blobs that the cap
 * allows, sorted. */
gboolean pxl_blobs_from_sums (const PxlRunLoops *loops, const PxlBlobSums *sums,
    guint n, const PxlBlobRules *rules, gboolean list_overflowed,
    PxlBlob **blobs, GError **error);
