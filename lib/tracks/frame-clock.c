#include "frame-clock.h"

#include <math.h>

/* A frame's lateness is remembered, so that a late frame after an early one is
 * not taken for a gap. This share of it is kept; the rest is put down to the
 * camera's clock, whose rate is never quite the nominal one. */
#define LATENESS_KEPT 0.75
/* Containers round times to milliseconds at worst. */
#define COARSEST_RESOLUTION 1000000
/* A rate in the caps that is this many times off is a time base or a guess. */
#define INCREDIBLE_FACTOR 8
/* Frames come in bursts if a quarter of the distances are this many times
 * shorter than the mean. */
#define BURST_FACTOR 8
/* A learnt period is held, so that velocities keep their unit. It comes from so
 * many intervals. Unless those were even, it is refined in small steps until the
 * ring is full. */
#define N_ROUGH_INTERVALS 8
#define EVEN_FACTOR 1.03
#define REFINING_FACTOR 1.1
/* It is given up when it has been this far off for this many frames. */
#define FAR_FACTOR 1.5
#define MAX_FAR_FRAMES (2 * PXL_N_INTERVALS)

void
pxl_frame_clock_restart (PxlFrameClock *self)
{
  self->has_last = FALSE;
}

static gboolean
are_far_apart (gdouble a, gdouble b, gdouble factor)
{
  return a > factor * b || b > factor * a;
}

/* The mean of the intervals that are not gaps. The search for it starts at the
 * lower quartile, which is no gap even if most intervals are, and is not one of
 * a few frames that came in a burst. */
static gdouble
mean_of_single_frames (const gdouble *sorted, guint n)
{
  gdouble period = sorted[(n - 1) / 4], sum = 0;
  guint n_single = 0;

  while (n_single < n && sorted[n_single] < 1.5 * period) {
    sum += sorted[n_single++];
    period = MAX (period, sum / n_single);
  }
  return sum / n_single;
}

/* A rough period tells how many frames each short gap holds. With those gaps
 * added in, the jitter of neighbouring intervals cancels. Bursts have no usual
 * interval, and give their mean. */
static gdouble
find_usual_interval (const PxlFrameClock *self, gboolean *has_bursts)
{
  guint n = (guint) MIN (self->n_intervals, PXL_N_INTERVALS), first = 0;
  gdouble sorted[PXL_N_INTERVALS] = { 0 }, total = 0, rough, time = 0,
          frames = 0;

  for (guint i = 0; i < n; i++) {
    guint at = i;

    for (; at > 0 && sorted[at - 1] > self->intervals[i]; at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = self->intervals[i];
    total += self->intervals[i];
  }
  rough = sorted[(n - 1) / 4];
  /* One long gap among many short intervals is a stall. */
  *has_bursts = BURST_FACTOR * rough < total / n &&
      (n <= N_ROUGH_INTERVALS / 2 || sorted[n - 2] > BURST_FACTOR * rough);
  if (*has_bursts)
    return total / n;
  while (BURST_FACTOR * sorted[first] < rough)
    first++;
  rough = mean_of_single_frames (sorted + first, n - first);
  for (guint i = first; i < n && sorted[i] < 3.5 * rough; i++) {
    time += sorted[i];
    frames += MAX (round (sorted[i] / rough), 1);
  }
  return time / frames;
}

/* Whether the first intervals, which have given the period, were uneven. */
static gboolean
started_unevenly (const PxlFrameClock *self)
{
  for (guint i = 0; i < N_ROUGH_INTERVALS; i++)
    if (are_far_apart (self->intervals[i], self->learnt_period, EVEN_FACTOR))
      return TRUE;
  return FALSE;
}

/* Returns the usual distance of the latest frames, or 0 if they are
 * irregular. */
static gdouble
learn_period (PxlFrameClock *self, gdouble interval)
{
  gboolean has_bursts;
  gdouble usual;

  self->intervals[self->n_intervals++ % PXL_N_INTERVALS] = interval;
  usual = find_usual_interval (self, &has_bursts);
  self->n_far = are_far_apart (usual, self->learnt_period, FAR_FACTOR)
      ? self->n_far + 1
      : 0;
  if (self->n_intervals <= N_ROUGH_INTERVALS || self->n_far > MAX_FAR_FRAMES ||
      (self->n_intervals <= PXL_N_INTERVALS && started_unevenly (self) &&
          !are_far_apart (usual, self->learnt_period, REFINING_FACTOR)))
    self->learnt_period = usual;
  return has_bursts || self->n_far > 0 ? 0 : usual;
}

/* A camera may stall as it starts, so at first one interval that suits the caps
 * is enough. */
static gboolean
caps_are_credible (const PxlFrameClock *self)
{
  for (guint i = 0;
       self->n_intervals <= N_ROUGH_INTERVALS && i < self->n_intervals; i++)
    if (!are_far_apart (self->caps_period, self->intervals[i], FAR_FACTOR))
      return TRUE;
  return !are_far_apart (
      self->caps_period, self->learnt_period, INCREDIBLE_FACTOR);
}

/* The time from the last frame to one that is stamped @span after the last
 * timestamp. It is a whole number of frames if rounding explains the rest. */
static gdouble
undo_rounding (PxlFrameClock *self, gdouble span)
{
  gdouble resolution = (gdouble) self->resolution;
  gdouble elapsed = span - self->lead - self->n_untimed * self->period;
  gdouble whole =
      MAX (floor ((elapsed - resolution) / self->period) + 1, 1) * self->period;

  /* A timestamp that was rounded is never a whole unit off. */
  self->lead = fabs (whole - elapsed) < resolution ? whole - elapsed : 0;
  return MAX (elapsed + self->lead, 0);
}

static guint
count_frames (PxlFrameClock *self, gdouble elapsed)
{
  gdouble frames = elapsed + self->lateness;
  gdouble whole = CLAMP (floor (frames + 0.5), 1, G_MAXINT);

  /* Frames that come too fast must not save up time that would hide a gap. */
  self->lateness =
      fabs (frames - whole) <= 0.5 ? LATENESS_KEPT * (frames - whole) : 0;
  return (guint) whole;
}

/* @span is the time since the last timestamp, and is positive. */
static PxlFrameStep
measure_step (PxlFrameClock *self, guint64 span)
{
  gdouble usual = learn_period (self, (gdouble) span / (self->n_untimed + 1));
  gdouble last_period = self->period, elapsed;

  if (self->resolution == 0)
    self->resolution = COARSEST_RESOLUTION;
  while (span % self->resolution != 0)
    self->resolution /= 10;
  self->period =
      caps_are_credible (self) ? self->caps_period : self->learnt_period;
  elapsed = undo_rounding (self, (gdouble) span) / self->period;
  return (PxlFrameStep){ count_frames (self, elapsed), (gfloat) elapsed,
    (gfloat) (are_far_apart (usual, self->period, INCREDIBLE_FACTOR)
            ? 1
            : usual / self->period),
    last_period > 0 ? (gfloat) (self->period / last_period) : 1 };
}

static gboolean
is_later (const PxlFrameClock *self, guint64 pts, guint64 than)
{
  return self->is_reversed ? pts < than : pts > than;
}

PxlFrameStep
pxl_frame_clock_step (PxlFrameClock *self, guint64 pts)
{
  PxlFrameStep step = PXL_ONE_FRAME;
  gboolean goes_on;

  if (pts == PXL_NO_TIME || (self->has_last && pts == self->last_pts)) {
    self->n_untimed++;
    return step;
  }
  /* One timestamp went back and the next is in line again, so that one was
   * wrong. */
  if (self->has_last && self->farthest_pts != self->last_pts &&
      is_later (self, pts, self->farthest_pts)) {
    self->last_pts = self->farthest_pts;
    self->n_untimed++;
  }
  goes_on = self->has_last && is_later (self, pts, self->last_pts);
  if (goes_on)
    step = measure_step (
        self, MAX (pts, self->last_pts) - MIN (pts, self->last_pts));
  else
    self->lateness = self->lead = 0;
  self->farthest_pts = goes_on || !self->has_last ? pts : self->last_pts;
  self->has_last = TRUE;
  self->last_pts = pts;
  self->n_untimed = 0;
  return step;
}
