/* Subtracts each pixel's own recent past, after following any change of
 * exposure, and learns the frame. running.h has the arithmetic. */
#pragma once

#include "core/history.h"
#include "core/stage.h"
#include "running.h"

static inline gboolean
pxl_running_background_is_needed (const PxlTask *task)
{
  return task->plan->is_q8 &&
      task->plan->q8.background == PXL_BACKGROUND_RUNNING;
}

/* Multiples of the golden ratio spread the dither evenly over any few
 * frames. */
static inline PxlRate
pxl_rate (guint shift, guint64 frame)
{
  return (PxlRate){ shift,
    (gint32) ((frame * 0x9e3779b9 & G_MAXUINT32) >> (32 - shift)) };
}

/* The averages remember for the power of two nearest to background-frames.
 * Until they have seen as many frames, they move faster. A mover is learnt
 * eight times more slowly, but only once there is a deviation to tell it by. */
static inline PxlLearning
pxl_learning_for (const PxlPlan *plan)
{
  const PxlQ8Plan *q8 = &plan->q8;
  guint shift = g_bit_storage (q8->background_frames * 4 / 3) - 1;
  guint64 frame = plan->n_learnt + 1;
  guint n = (guint) CLAMP (frame, 1, 2 * PXL_MAX_BACKGROUND_FRAMES);
  PxlLearning learning = {
    .is_first = n == 1,
    .background_rate = pxl_rate (MIN (shift, g_bit_storage (n) - 1), frame),
    .deviation_rate = pxl_rate (MIN (shift, g_bit_storage (n - 1) - 1), frame),
    .mover_rate = pxl_rate (shift + 3, frame),
    .has_deviation = plan->n_learnt >= PXL_WARM_UP_FRAMES,
    .noise_floor = q8->noise_floor,
    .caution = 256 + 4 * 256 / n,
    .lowest = q8->lowest,
    .highest = q8->highest,
    .black = q8->black,
    .knee = q8->white - q8->white / 64,
  };

  return learning;
}

static inline PxlBackgroundNode
pxl_running_node (
    const PxlBackgroundHead *head, gint32 background, gint32 deviation)
{
  return (PxlBackgroundNode){ background,
    MAX (pxl_standard_deviation (deviation), head->mesh.noise_floor) };
}

extern const PxlStageCode pxl_running_background_cpu,
    pxl_running_background_opencl;
