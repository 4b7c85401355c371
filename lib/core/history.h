/* Counts the frames that a running background or a model of the scene has
 * learnt, and notices when what it has learnt no longer applies. The stages keep the background itself. */
#pragma once

#include "plan.h"

/* Until a running background has learnt this many frames, it selects
 * nothing. */
#define PXL_WARM_UP_FRAMES 7

/* All zero is empty. */
typedef struct
{
  guint64 n_learnt;
  /* All that a pixel's value depended on in those frames. The two GBytes of
   * @settings are references. */
  PxlShape shape;
  PxlSettings settings;
} PxlHistory;

/* Empties @history unless @settings give the same values for frames of @shape
 * as before, for the same pixels, and learn a background. */
void pxl_history_follow (
    PxlHistory *history, const PxlShape *shape, const PxlSettings *settings);

void pxl_history_clear (PxlHistory *history);
