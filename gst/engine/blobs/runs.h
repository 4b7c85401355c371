/* The CPU's two loops over all of a list's points. A run is neighbouring points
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

/* A list that is row by row, cut into runs that have labels. */
typedef struct
{
  const GstPixelListPoint *points;
  /* NULL if the list has none. */
  const guint32 *noise;
  guint n_points, n_runs;
  gboolean is_fine, has_negative_values;
  PxlPointRun *runs;
  guint *labels;
} PxlLabelledRuns;

typedef struct
{
  /* Writes the runs to the end of @runs, which has room for one for each point,
   * points @runs at the first, and looks for negative values. FALSE if the
   * points are not row by row. */
  gboolean (*find) (PxlLabelledRuns *list);

  /* Adds each run to sums[places[its label]], unless that place is
   * PXL_NOT_MEASURED. Of the peak it finds only the strength. */
  void (*measure) (const PxlLabelledRuns *list, PxlMeasures measures,
      const guint *places, PxlBlobSums *sums);
} PxlRunLoops;

extern const PxlRunLoops pxl_runs_baseline, pxl_runs_avx2, pxl_runs_avx512;

/* On a little-endian host a point's x and y are its position as they lie. */
static inline guint32
pxl_position_of (const GstPixelListPoint *point)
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
