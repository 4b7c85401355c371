/* Opens the best GPU in a thread of its own, while a stream works on the CPU. It
 * takes a black frame through there, so the stream's kernels are built and known
 * to work before any of its own frames depend on them. */
#pragma once

#include "context.h"

typedef struct PxlStandby PxlStandby;

/* It keeps nothing of @frame but its layout. Devices that are passed over are
 * reported to @reporter. NULL if that cannot be started. */
PxlStandby *pxl_standby_new (const PxlFrame *frame, const PxlSettings *settings,
    PxlSpotShape spots, PxlReporter *reporter);

/* Waits for the thread: a driver must not be starting while the process ends. */
void pxl_standby_free (PxlStandby *standby);

/* NULL until it is done. The context is borrowed, and is on the CPU if no GPU
 * works. */
PxlContext *pxl_standby_get_context (PxlStandby *standby);
