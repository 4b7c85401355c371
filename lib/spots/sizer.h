/* Holds the size of a stream's spots, and says when to measure it again.
 *
 * Measuring takes as long as finding the spots of a hundred frames on a GPU. So
 * it is repeated only when the number of selected pixels has changed much, as
 * it does when spots appear or come into focus, and otherwise ever more rarely.
 * All of that goes by frames and counts, so every back end measures the same
 * frames. */
#pragma once

#include "core/result.h"
#include "core/settings.h"

/* It starts as zeros. */
typedef struct
{
  PxlSpotShape spots;
  /* Those are another sizer's, so this one never asks for a measurement. */
  gboolean follows;
  /* What that was measured on. */
  PxlShape shape;
  PxlCompare compare;
  PxlChannel channel;
  /* Another size that the last measurement gave, or 0. It takes two to replace
   * the one that is held. */
  gdouble rival;

  /* In frames: since the last measurement, until the next in any case, and
   * until a changed count is heeded. */
  guint age, interval, patience;
  /* The selected pixels of the frame that was measured last. */
  guint total;
  gboolean knows_total, total_has_changed;
  /* A recent list. Its count is read a few frames later, when that takes no
   * wait. */
  PxlResult *watched;
} PxlSizer;

/* Forgets all, and makes it zeros again. */
void pxl_sizer_clear (PxlSizer *sizer);

/* Call this once for each frame that is no gap. Returns whether to measure
 * it. */
gboolean pxl_sizer_begin_frame (
    PxlSizer *sizer, const PxlShape *shape, const PxlSettings *settings);

/* Tells it what that gave. */
void pxl_sizer_add_measurement (PxlSizer *sizer, PxlSpotShape spots);

/* While there is no size, call this with the frame's count. Returns whether
 * spots may have appeared, so that this frame should be measured after all. */
gboolean pxl_sizer_notices_spots (PxlSizer *sizer, guint total);

/* Shows it the frame's finished @list. */
void pxl_sizer_end_frame (PxlSizer *sizer, PxlResult *list);

/* In place of all those, for a frame like the last whose @list was made by a
 * sizer that follows this one. FALSE, with nothing changed, if this one would
 * have had the frame measured, or selected with another size. */
gboolean pxl_sizer_accept_frame (PxlSizer *sizer, PxlResult *list);
