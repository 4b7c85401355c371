/* Keeps a copy of the frame's values, for measuring its blobs or the size of its
 * spots: see core/held-frame.h. */
#pragma once

#include "core/stage.h"

static inline gboolean
pxl_hold_is_needed (const PxlTask *task)
{
  const PxlPlan *plan = task->plan;

  return plan->held && plan->region.row_words > 0 &&
      plan->rule.layout.packing == PXL_PACKING_SAMPLES;
}

/* Gives the plan a frame from @pool. It is borrowed. */
static inline PxlHeldFrame *
pxl_hold_take_frame (const PxlPlan *plan, PxlHeldFramePool *pool)
{
  PxlHeldFrame *frame = *plan->held = pxl_held_frame_pool_take (
      pool, plan->frame->shape.width, plan->frame->shape.height);

  frame->largest = plan->rule.layout.max;
  frame->n_threads = plan->n_threads;
  return frame;
}

extern const PxlStageCode pxl_hold_cpu, pxl_hold_opencl;
