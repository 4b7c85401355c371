/* Tells which blobs can have more than one peak. Most have only one, and need
 * not go through the splitter. */
#pragma once

#include "runs.h"

/* Adds to counts[places[label]] at least the number of peaks that the runs of
 * each label have. @list is not empty, and its runs are followed by one beyond
 * any frame. @spare has room for 3 numbers for each point. */
void pxl_count_summits (const PxlLabelledRuns *list, const PxlBlobRules *rules,
    PxlMeasure strength, const guint *places, guint *spare, guint *counts);
