/* The arithmetic of background=running, for the CPU and for OpenCL. Each
 * pixel has a background and a mean absolute deviation from it, both Q8, and
 * both are moving averages. */
#ifndef PXL_RUNNING_H
#define PXL_RUNNING_H

#include "window.h"

/* How far an average moves towards a new value: by 1 / 2^@shift of the way.
 * @dither, which is below 2^@shift, is added before rounding down. It changes
 * from frame to frame, so that even the smallest differences add up. */
typedef struct
{
  guint32 shift;
  gint32 dither;
} PxlRate;

/* What one frame is learnt with. */
typedef struct
{
  /* There is no history: the frame becomes the background. */
  guint32 is_first;
  /* The deviations are good enough to tell movers by. */
  guint32 has_deviation;
  PxlRate background_rate, deviation_rate;
  /* For both averages where a pixel stands out, and so is probably a mover. */
  PxlRate mover_rate;
  gint32 noise_floor;
  /* In 1/256. While few frames have been seen, a deviation may be too low by
   * chance, and this makes up for that. */
  guint32 caution;
  /* The values that pixels can have. */
  gint32 lowest, highest;
  /* The value of no light, and that from which the sensor may be saturated. */
  gint32 black, knee;
} PxlLearning;

/* A pixel stands out if it is this many mean absolute deviations off. */
#define PXL_MOVER_DEVIATIONS 4

PXL_INLINE gint32
pxl_step (gint32 difference, PxlRate rate)
{
  return (difference + rate.dither) >> rate.shift;
}

PXL_INLINE void
pxl_learn (const PxlLearning *learning, gint32 residual, gint32 *background,
    gint32 *deviation)
{
  gint32 size = pxl_distance (residual, 0), surprise = size - *deviation;
  gint32 least =
      learning->has_deviation ? learning->noise_floor : PXL_BEYOND_VALUES;
  guint32 stands_out =
      size > PXL_MOVER_DEVIATIONS * PXL_MAX (*deviation, least);

  *background += stands_out ? pxl_step (residual, learning->mover_rate)
                            : pxl_step (residual, learning->background_rate);
  *deviation += stands_out ? pxl_step (surprise, learning->mover_rate)
                           : pxl_step (surprise, learning->deviation_rate);
}

/* The exposure is judged at a grid of pixels, called probes. */
#define PXL_PROBE_COLUMNS 64u
#define PXL_PROBE_ROWS 32u
#define PXL_N_PROBES (PXL_PROBE_COLUMNS * PXL_PROBE_ROWS)
#define PXL_MIN_PROBES 16u

#define PXL_GAIN_BITS 16
#define PXL_UNIT_GAIN (1u << PXL_GAIN_BITS)
/* A larger change is a flash or a lost frame, and no change of exposure. */
#define PXL_MAX_GAIN 8u

/* Both are multiples of 1 / PXL_UNIT_GAIN. */
typedef struct
{
  /* This frame's exposure over the last one's. */
  guint32 gain;
  /* The same over that of the frames which the deviations remember. Where it is
   * above 1, the noise may have grown by as much. */
  guint32 excess;
} PxlExposure;

/* A pixel's light now and in its background, above black. Probes vote with a
 * weight, which is 0 for one that says nothing about the exposure. */
typedef struct
{
  gint32 now, before;
  guint32 weight;
  /* 1 or -1 if it is brighter or darker by more than its noise. */
  gint32 vote;
} PxlProbe;

PXL_INLINE guint32
pxl_probe_position (guint32 start, guint32 end, guint32 index, guint32 n)
{
  return start + (2 * index + 1) * (end - start) / (2 * n);
}

/* The weight is the background's light, so that a bright mover on a dark scene
 * has next to no say. */
PXL_INLINE PxlProbe
pxl_make_probe (const PxlLearning *learning, gint32 value, gint32 background,
    gint32 deviation)
{
  gint32 tolerance = PXL_MAX (deviation, 3 * PXL_Q8_SCALE / 4);
  PxlProbe probe = { value - learning->black, background - learning->black, 0,
    (value - background > tolerance) - (background - value > tolerance) };

  if (probe.before > 2 * tolerance && value < learning->knee &&
      background < learning->knee)
    probe.weight = (guint32) probe.before / PXL_Q8_SCALE;
  return probe;
}

/* The exposure has changed only if most of the weight votes the same way. So
 * noise never rescales the background. */
PXL_INLINE guint32
pxl_exposure_has_changed (
    guint32 n_probes, guint32 weight, guint32 brighter, guint32 darker)
{
  return n_probes >= PXL_MIN_PROBES && 2 * PXL_MAX (brighter, darker) > weight;
}

/* The gain is a weighted median: the largest for which this adds up to more
 * than half of the weight. It is found bit by bit, from PXL_FIRST_GAIN_BIT
 * down. */
#define PXL_FIRST_GAIN_BIT (PXL_MAX_GAIN * PXL_UNIT_GAIN)

PXL_INLINE guint32
pxl_weight_at_gain (PxlProbe probe, guint32 gain)
{
  return (gint64) probe.now * PXL_UNIT_GAIN >= (gint64) probe.before * gain
      ? probe.weight
      : 0;
}

PXL_INLINE PxlExposure
pxl_next_exposure (const PxlLearning *learning, PxlExposure last, guint32 gain)
{
  PxlExposure next = { PXL_UNIT_GAIN, PXL_UNIT_GAIN };
  gint32 excess;

  if (learning->is_first)
    return next;
  if (gain >= PXL_UNIT_GAIN / PXL_MAX_GAIN &&
      gain <= PXL_MAX_GAIN * PXL_UNIT_GAIN)
    next.gain = gain;
  excess = (gint32) last.excess +
      pxl_step ((gint32) PXL_UNIT_GAIN - (gint32) last.excess,
          learning->deviation_rate);
  next.excess = (guint32) pxl_clamp (
      (gint32) ((gint64) excess * next.gain >> PXL_GAIN_BITS), 1,
      (gint32) (PXL_MAX_GAIN * PXL_UNIT_GAIN));
  return next;
}

/* The background at the new exposure. Where the sensor may saturate, before or
 * after, the gain gives only a range, and the pixel's own value decides. */
PXL_INLINE gint32
pxl_expose (
    const PxlLearning *learning, guint32 gain, gint32 background, gint32 value)
{
  gint32 scaled = learning->black +
      (gint32) (((gint64) (background - learning->black) * gain +
                    PXL_UNIT_GAIN / 2) >>
          PXL_GAIN_BITS);

  scaled = pxl_clamp (scaled, learning->lowest, learning->highest);
  if (background >= learning->knee)
    return pxl_clamp (
        value, PXL_MIN (scaled, background), PXL_MAX (scaled, background));
  return scaled > learning->knee ? pxl_clamp (value, learning->knee, scaled)
                                 : scaled;
}

/* For Gaussian noise, the standard deviation is 5/4 of the mean absolute
 * one. */
PXL_INLINE gint32
pxl_standard_deviation (gint32 deviation)
{
  return deviation + (deviation >> 2);
}

PXL_INLINE gint32
pxl_running_noise (const PxlLearning *learning, PxlExposure exposure,
    gint32 standard_deviation)
{
  guint32 factor =
      learning->caution * PXL_MAX (exposure.excess, PXL_UNIT_GAIN) >>
      PXL_GAIN_BITS;
  gint32 noise = (gint32) ((gint64) standard_deviation * factor >> 8);

  return PXL_MAX (noise, learning->noise_floor);
}

#endif
