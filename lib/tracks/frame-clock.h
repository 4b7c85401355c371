/* Turns a stream's timestamps into the time between its frames, counted in
 * nominal frames. */
#pragma once

#include <glib.h>

#define PXL_NO_TIME G_MAXUINT64
#define PXL_N_INTERVALS 32

/* From one frame that arrives to the next. */
typedef struct
{
  /* In whole frames: 1, or more after a gap. */
  guint n_frames;
  /* As the timestamps have it. */
  gfloat elapsed;
  /* What it would have been if the timestamp is wrong, or 0 if that cannot
   * be. */
  gfloat usual;
  /* From this step on, a nominal frame lasts so many times as long. */
  gfloat unit_factor;
} PxlFrameStep;

#define PXL_ONE_FRAME ((PxlFrameStep){ 1, 1, 0, 1 })

/* Starts as zeros. Times are in nanoseconds. */
typedef struct
{
  /* From the caps' frame rate, or 0. */
  gdouble caps_period;
  /* Timestamps fall from frame to frame. */
  gboolean is_reversed;

  /* The nominal frame, or 0 until it is known. */
  gdouble period;
  /* The usual distance between frames, as it is held. */
  gdouble learnt_period;
  /* For how many frames in a row the latest distances have been far from it. */
  guint n_far;
  /* The latest distances, as a ring. */
  gdouble intervals[PXL_N_INTERVALS];
  guint64 n_intervals;
  /* The timestamps have all been multiples of this power of ten. */
  guint64 resolution;

  gboolean has_last;
  guint64 last_pts;
  /* If @last_pts went back, the one before it. Else the same. */
  guint64 farthest_pts;
  /* The frames without a timestamp of their own since then. */
  guint n_untimed;
  /* How far the time that was reported is ahead of @last_pts, because that was
   * rounded. */
  gdouble lead;
  /* How late @last_pts seems to have been, in frames. */
  gdouble lateness;
} PxlFrameClock;

/* The next frame's timestamp is not to be compared with the last one's. */
void pxl_frame_clock_restart (PxlFrameClock *clock);

/* @pts may be PXL_NO_TIME. */
PxlFrameStep pxl_frame_clock_step (PxlFrameClock *clock, guint64 pts);
