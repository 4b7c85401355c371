/* The CPU's loops over all of a list's points. A run is neighbouring points
 * of one row. runs.c is compiled once for each instruction set, and each copy
 * has its own table of these functions. */
#pragma once

#include <string.h>

#include "blobs.h"

/* The positions from @start up to, and without, @end. Frames are at most 65535
 * wide, so a run never wraps into the next row. */
typedef struct
{
  guint32 start, end;
} PxlPointRun;

#define PXL_NOT_MEASURED G_MAXUINT

/* Vectors reach beyond what they use, so each array here has room for so many
 * more entries. The spare runs lie beyond any frame, and scans need no bound. */
#define PXL_SPARE_ENTRIES 32u

/* A long list has left the nearer caches, and the hardware's prefetcher stops
 * at each page. So points are prefetched this far ahead. */
#define PXL_PREFETCH_POINTS 512

/* A list that is row by row, cut into runs that have labels. */
typedef struct
{
  const PxlPoint *points;
  /* NULL if the list has none. */
  const guint32 *noise;
  guint n_points, n_runs;
  gboolean is_q8, has_negative_values;
  PxlPointRun *runs;
  guint *labels;
} PxlLabelledRuns;

typedef struct
{
  /* For each label: its parent, which is never a later label, and its first
   * pixel. */
  guint *parents;
  guint32 *firsts;
  guint n_labels;
} PxlLabelForest;

/* The blobs that are to be measured. */
typedef struct
{
  /* For each label, its blob's index or PXL_NOT_MEASURED. */
  const guint *places;
  /* Their first pixels. */
  const guint32 *firsts;
  guint n_blobs;
  PxlBlobSums *sums;
} PxlTally;

struct PxlRunLoops
{
  /* Writes the runs to the end of @runs, which has room for one for each point,
   * points @runs at the first, and looks for negative values. FALSE if the
   * points are not row by row. */
  gboolean (*find) (PxlLabelledRuns *list);

  /* Writes the labels, and fills the empty @forest, which has room for a label
   * for each run. @reach is 1 if runs that touch at a corner are joined, else
   * 0. */
  void (*label) (
      const PxlLabelledRuns *list, guint reach, PxlLabelForest *forest);

  /* Writes the sums of each blob. Of the peak it finds only the strength. */
  void (*measure) (
      const PxlLabelledRuns *list, PxlMeasures measures, const PxlTally *tally);

  /* Writes the blob of each of @n @ranks. */
  void (*finish) (const PxlBlobSums *sums, const PxlRank *ranks, guint n,
      const PxlBlobRules *rules, gboolean list_overflowed, PxlBlob *blobs);
};

extern const PxlRunLoops pxl_runs_baseline, pxl_runs_avx2, pxl_runs_avx512;

/* On a little-endian host a point's x and y are its position as they lie. */
static inline guint32
pxl_position_of (const PxlPoint *point)
{
  guint32 position;

  memcpy (&position, point, sizeof position);
  return position;
}

static inline void
pxl_blob_add_moments (PxlBlobSums *blob, const PxlRunSums *run, guint32 start)
{
  PxlWide terms[PXL_N_MOMENTS];

  pxl_run_moments (run, start, blob->first, terms);
  for (guint m = 0; m < PXL_N_MOMENTS; m++) {
    blob->lows[m] += terms[m].low;
    blob->highs[m] += terms[m].high;
  }
}
