/* Counts the frames that a stream would have had, from the timestamps of those
 * that arrive. It needs only GLib. */
#pragma once

#include <glib.h>

#define PXL_NO_TIME G_MAXUINT64
#define PXL_N_INTERVALS 32

/* Starts as zeros. Times are in nanoseconds. */
typedef struct
{
  /* From the caps' frame rate, or 0 to learn it from the frames. */
  gdouble nominal_period;
  /* Timestamps fall from frame to frame. */
  gboolean is_reversed;

  gboolean has_last;
  guint64 last_pts;
  /* How late @last_pts seems to have been, in frames. */
  gdouble lateness;
  /* The frames without a timestamp since then. */
  guint n_untimed;

  /* The latest durations or distances of frames, as a ring. */
  gdouble intervals[PXL_N_INTERVALS];
  guint64 n_intervals;
} PxlFrameCounter;

/* The next frame's timestamp is not to be compared with the last one's. */
void pxl_frame_counter_restart (PxlFrameCounter *counter);

/* How many frames on from the last one this one is: 1, or more after a gap.
 * Either time may be PXL_NO_TIME. */
guint pxl_frame_counter_step (
    PxlFrameCounter *counter, guint64 pts, guint64 duration);
