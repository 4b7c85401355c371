/* Finds the peaks in a list of all selected pixels. The list has their values,
 * which in the frame have left the cache by now. */
#pragma once

#include "cpu/task.h"

/* Adds the peaks among the rows of @band to @peaks. @selected is a PxlPointList
 * with every pixel of the task's bitmap. This is a PxlCollectFunc. */
void pxl_list_peaks_of_band (
    const PxlCpuTask *task, gpointer selected, guint band, PxlPointList *peaks);
