/* The select stage on the CPU, for fine values. */
#pragma once

#include "cpu/run.h"

/* Fills the run's bitmap. It keeps the values and noise of the selected pixels
 * in @plane, which the later stages then read. The rest of the plane is never
 * touched, so it costs no time. */
gboolean pxl_select_fine_pixels (
    PxlCpuRun *run, PxlScratch *plane, GError **error);
