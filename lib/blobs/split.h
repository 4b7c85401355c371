/* Cuts a list's blobs apart between their peaks, on the host. */
#pragma once

#include "cpu/task.h"

/* Working memory that is kept from frame to frame. It starts as zeros. */
typedef struct
{
  PxlScratch cells, rows, basins, tops, owners, saddles;
} PxlSplitter;

void pxl_splitter_clear (PxlSplitter *splitter);

/* For each point of @list, which is row by row and not empty, the index of the
 * peak whose blob it belongs to. The array is borrowed from @splitter. NULL for
 * lack of memory. */
const guint *pxl_splitter_run (PxlSplitter *splitter,
    const PxlLabelledRuns *list, const PxlBlobRules *rules,
    const PxlMeasures *measures);
