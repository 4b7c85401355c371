/* Does measuring tasks where their frame is, and waits for them. Only one
 * thread at a time may use it. */
#pragma once

#include "cpu.h"

/* Keeps a device's queue, kernels and buffers from frame to frame. */
typedef struct PxlMeasurer PxlMeasurer;

PxlMeasurer *pxl_measurer_new (void);
void pxl_measurer_free (PxlMeasurer *measurer);

/* A reference to @frame, or to a copy on the host if its device cannot measure.
 * Give that to the two functions below. NULL on failure. */
PxlHeldFrame *pxl_measurer_open_frame (
    PxlMeasurer *measurer, PxlHeldFrame *frame, GError **error);

gboolean pxl_measurer_fit (PxlMeasurer *measurer, const PxlHeldFrame *frame,
    const PxlMeasureParams *params, PxlFitTask *tasks, PxlFitSpot *spots,
    gsize n_spots, GError **error);

gboolean pxl_measurer_add_up (PxlMeasurer *measurer, const PxlHeldFrame *frame,
    const PxlMeasureParams *params, PxlApertureTask *tasks, GError **error);
