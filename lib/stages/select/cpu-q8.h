/* The select stage on the CPU, for Q8 values. */
#pragma once

#include "cpu/task.h"

/* What is kept from frame to frame. It starts as zeros. */
typedef struct
{
  PxlScratch plane, rows;
} PxlQ8Selector;

void pxl_q8_selector_clear (PxlQ8Selector *selector);

/* Fills the task's list, or its bitmap if it has one. With a bitmap it keeps the
 * values and noise of the selected pixels in a plane, which the later stages
 * then read. The rest of the plane is never touched, so it costs no time. */
gboolean pxl_select_q8_pixels (
    PxlQ8Selector *selector, PxlCpuTask *task, GError **error);
