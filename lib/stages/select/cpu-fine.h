/* The select stage on the CPU, for fine values. */
#pragma once

#include "cpu/run.h"

/* What is kept from frame to frame. It starts as zeros. */
typedef struct
{
  PxlScratch plane, rows;
  PxlBandHistory history;
} PxlFineSelector;

void pxl_fine_selector_clear (PxlFineSelector *selector);

/* Fills the run's list, or its bitmap if it has one. With a bitmap it keeps the
 * values and noise of the selected pixels in a plane, which the later stages
 * then read. The rest of the plane is never touched, so it costs no time. */
gboolean pxl_select_fine_pixels (
    PxlFineSelector *selector, PxlCpuRun *run, GError **error);
