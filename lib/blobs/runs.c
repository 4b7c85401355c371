/* Where a run ends is as good as random, and a mispredicted branch costs more
 * than a short run's arithmetic. So none of these loops branches on each
 * point. */
#include "find-runs.h"
#include "finish.h"
#include "label-runs.h"
#include "measure-runs.h"

const PxlRunLoops PXL_RUNS = { find_runs, label_runs, measure_runs,
  finish_blobs };
