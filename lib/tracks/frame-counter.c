#include "frame-counter.h"

#include <math.h>

/* A frame's lateness is remembered, so that a late frame after an early one is
 * not taken for a gap. This share of it is kept; the rest is put down to the
 * camera's clock, whose rate is never quite the nominal one. */
#define LATENESS_KEPT 0.75

void
pxl_frame_counter_restart (PxlFrameCounter *self)
{
  self->has_last = FALSE;
}

/* The mean of the intervals that are not gaps. The search for it starts at the
 * lower quartile, which is no gap even if most intervals are, and is not one of
 * a few frames that came in a burst. */
static gdouble
mean_of_single_frames (const gdouble *intervals, guint n)
{
  gdouble sorted[PXL_N_INTERVALS] = { 0 }, period, sum = 0;
  guint n_single = 0;

  for (guint i = 0; i < n; i++) {
    guint at = i;

    for (; at > 0 && sorted[at - 1] > intervals[i]; at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = intervals[i];
  }
  period = sorted[(n - 1) / 4];
  while (n_single < n && sorted[n_single] < 1.5 * period) {
    sum += sorted[n_single++];
    period = MAX (period, sum / n_single);
  }
  return sum / n_single;
}

/* A rough period tells how many frames each short gap holds. With those gaps
 * added in, the jitter of neighbouring intervals cancels. */
static gdouble
learn_period (PxlFrameCounter *self, gdouble interval)
{
  gdouble rough, time = 0, frames = 0;
  guint n;

  self->intervals[self->n_intervals++ % PXL_N_INTERVALS] = interval;
  n = (guint) MIN (self->n_intervals, PXL_N_INTERVALS);
  rough = mean_of_single_frames (self->intervals, n);
  for (guint i = 0; i < n; i++) {
    if (self->intervals[i] < 3.5 * rough) {
      time += self->intervals[i];
      frames += MAX (round (self->intervals[i] / rough), 1);
    }
  }
  return time / frames;
}

/* @elapsed is the time since the last timestamp, and is positive. */
static guint
count_steps (PxlFrameCounter *self, gdouble elapsed, guint64 duration)
{
  gdouble period = self->nominal_period, frames, steps;

  if (period == 0)
    period = learn_period (self,
        duration != PXL_NO_TIME && duration > 0
            ? (gdouble) duration
            : elapsed / (self->n_untimed + 1.0));
  frames = elapsed / period + self->lateness - self->n_untimed;
  steps = CLAMP (floor (frames + 0.5), 1, G_MAXINT);
  /* Frames that come too fast must not save up time that would hide a gap. */
  self->lateness =
      fabs (frames - steps) <= 0.5 ? LATENESS_KEPT * (frames - steps) : 0;
  return (guint) steps;
}

guint
pxl_frame_counter_step (PxlFrameCounter *self, guint64 pts, guint64 duration)
{
  guint64 earlier = self->is_reversed ? pts : self->last_pts;
  guint64 later = self->is_reversed ? self->last_pts : pts;
  guint steps = 1;

  if (pts == PXL_NO_TIME || (self->has_last && pts == self->last_pts)) {
    self->n_untimed++;
    return 1;
  }
  if (self->has_last && later > earlier)
    steps = count_steps (self, (gdouble) (later - earlier), duration);
  else
    self->lateness = 0;
  self->has_last = TRUE;
  self->last_pts = pts;
  self->n_untimed = 0;
  return steps;
}
