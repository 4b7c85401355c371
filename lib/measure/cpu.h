/* Does measuring tasks on a frame that is on the host. */
#pragma once

#include "tasks.h"
#include "core/held-frame.h"

void pxl_cpu_do_fits (const PxlHeldFrame *frame, const PxlMeasureParams *params,
    PxlFitTask *tasks, PxlFitSpot *spots);
void pxl_cpu_do_apertures (const PxlHeldFrame *frame,
    const PxlMeasureParams *params, PxlApertureTask *tasks);
