/* The CPU's loop over fits, which is compiled for each instruction set. */
#pragma once

#include "tasks.h"

/* Does @n_tasks from @tasks. @spots are those of all tasks. */
typedef void PxlFitLoop (const PxlMeasureParams *params, const gfloat *values,
    PxlFitTask *tasks, guint n_tasks, PxlFitSpot *spots);

PxlFitLoop pxl_fit_loop_baseline, pxl_fit_loop_avx2, pxl_fit_loop_avx512;
