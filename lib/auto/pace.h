/* Decides from the time that frames take whether backend=auto should work on the
 * CPU or on a GPU.
 *
 * Opening a GPU takes as long as hundreds of frames, and nobody knows how many
 * will come. So a stream starts on the CPU, and wants a GPU once it has lost a
 * fair part of that time there. If the GPU turns out slower, it goes back. */
#pragma once

#include "core/settings.h"

#define PXL_PACE_FRAMES 15

/* It starts as zeros. */
typedef struct
{
  gboolean wants_gpu;

  /*< private >*/
  gboolean was_on_gpu;
  /* The frames since the last move, and the times of the latest ones. */
  guint64 n_frames;
  gint64 recent_us[PXL_PACE_FRAMES];
  /* What a frame has taken on each, and what the CPU has lost in all. */
  gint64 cpu_us, gpu_us, lost_us;
} PxlPace;

/* About what a fast GPU would need for a frame. @n_waiters is 0 for a stream that
 * goes on while the GPU works. Otherwise it is how many finders work side by
 * side, each of which waits for its frame. */
gint64 pxl_pace_guess_gpu_us (
    const PxlShape *shape, const PxlSettings *settings, guint n_waiters);

void pxl_pace_add_frame (
    PxlPace *pace, gboolean is_on_gpu, gint64 us, gint64 guessed_gpu_us);
