/* Beside each blob, the id of its track and the letters of its flags. */
#pragma once

#include "blob-marks.h"

/* Writes as many labels as leave the frame legible: those of the oldest tracks
 * first, and none in a crowd. */
void pxl_write_labels (
    const PxlMarks *marks, gboolean with_ids, gboolean with_flags);
