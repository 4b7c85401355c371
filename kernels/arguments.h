/* What the host and the kernels pass to each other. */
#ifndef PXL_ARGUMENTS_H
#define PXL_ARGUMENTS_H

#include "levels.h"
#include "predicate.h"

/* The kernels that work on a histogram are one group of at most this size. */
#define PXL_SOLO_ITEMS 256

#define PXL_MAX_RUNS 2048
#define PXL_RECIPROCAL_BITS 40

/* A PxlImage within one buffer. */
typedef struct
{
  guint32 offset_bytes[3];
  guint32 stride_bytes[3];
} PxlPlacement;

/* Every number of a frame, so that none of them rebuilds a program. */
typedef struct
{
  gint64 sigma;
  /* Divides any word's index by the region's row_words exactly. */
  guint64 row_reciprocal;
  PxlPlacement frame, reference;
  PxlRegion region;
  guint32 shift, max;
  /* The words of the region, and how many each group of a run takes. */
  guint32 n_words, run_words;
  guint32 compare, automatic, peak_radius;
  /* With @automatic, @threshold is the floor. */
  gint32 threshold, threshold_high;
  /* @room <= @cap points fit in the list, @points_offset_bytes into it. */
  guint32 cap, room, points_offset_bytes;
  guint32 strongest;
  /* What count_levels counts: strengths, or else values. */
  guint32 of_strengths;
} PxlNumbers;

/* The start of a list. Following kernels rely on the first two fields. */
typedef struct
{
  guint32 total, stored;
  gint32 threshold;
} PxlHeader;

/* Passed from kernel to kernel. One buffer, because each costs a launch time.
 */
typedef struct
{
  /* The points appended in the low half, and in the high half the groups that
   * have done so. 0 between frames. */
  guint64 counter;
  gint32 threshold;
  guint32 total_before_cut;
  PxlCut cut;
  /* For each run: its points, and those of them that are at the cut-off. */
  guint32 counts[PXL_MAX_RUNS], ties[PXL_MAX_RUNS];
} PxlState;

#endif
