#include "scale.h"

/* The range may be so many times what is faint, which leaves that about 500
 * steps. */
#define MOST_TIMES_FAINT 32768
/* It is at least so many times that, so that a pixel beyond the range still
 * passes its threshold when smoothing has left it a 256th. */
#define LEAST_TIMES_FAINT 256
/* A pixel is an outlier if it is so many times as far out as all but a few. */
#define OUTLIER_RATIO 256
/* A running background holds its scale, and the light may grow by this much. */
#define EXPOSURE_ROOM 8

static gboolean
is_one_sided (const PxlSettings *settings)
{
  return settings->compare == PXL_COMPARE_ABOVE ||
      settings->compare == PXL_COMPARE_BELOW;
}

/* How far a fixed threshold lies from the values that are not meant. */
static gdouble
measure_threshold (const PxlSettings *settings, const PxlSurvey *survey)
{
  gdouble low =
      fabs (settings->threshold - (settings->background ? 0 : survey->centre));
  gdouble high =
      is_one_sided (settings) ? INFINITY : fabs (settings->threshold_high);

  if (settings->auto_threshold || settings->models_scene)
    return 0;
  return isfinite (high) ? MAX (low, high) : low;
}

/* Otsu's and the mean's thresholds follow what is bright, so nothing faint
 * matters to them. The result is 0 for an image that is all at its centre. */
static gdouble
choose_range (const PxlRealPlane *plane, const PxlSurvey *survey,
    const PxlSettings *settings, gdouble least, gdouble *farthest)
{
  gboolean is_held = pxl_settings_have_history (settings);
  gboolean is_global =
      settings->auto_threshold && settings->auto_threshold != PXL_AUTO_NOISE;
  gdouble threshold = measure_threshold (settings, survey);
  gdouble noise = is_global ? 0 : survey->noise, faint = MAX (threshold, noise);
  gdouble most = MIN (faint > 0 ? MOST_TIMES_FAINT * faint : INFINITY,
      survey->far > 0 ? OUTLIER_RATIO * survey->far : INFINITY);

  most = MAX (most, least);
  *farthest = survey->farthest > most
      ? pxl_survey_farthest_within (plane, survey->centre, most)
      : survey->farthest;
  return MAX (*farthest * (is_held ? EXPOSURE_ROOM : 1),
      LEAST_TIMES_FAINT *
          (is_held || *farthest < survey->farthest ? faint : noise));
}

/* The engine ranks values by their size, so the offset must not change which is
 * the stronger: against one threshold they all become positive, and against two
 * they keep their zero. A running background needs that zero to follow the
 * exposure. */
PxlRealScale
pxl_real_scale_choose (const PxlRealPlane *plane, const PxlSettings *settings,
    gboolean has_whole_numbers)
{
  gboolean is_biased = !settings->background && !settings->models_scene &&
      is_one_sided (settings);
  PxlSurvey survey = pxl_survey_make (
      plane, is_biased || settings->background == PXL_BACKGROUND_LOCAL);
  PxlRealScale scale = { .offset = survey.centre,
    .bias = is_biased ? G_MAXINT16 * PXL_Q8_SCALE : 0,
    .least_range = 4 * survey.spread };
  gdouble farthest,
      range =
          choose_range (plane, &survey, settings, scale.least_range, &farthest);
  /* A few levels are more likely a drawing than counts. */
  gdouble spacing = has_whole_numbers   ? 1
      : farthest >= 16 * survey.spacing ? survey.spacing
                                        : 0;

  scale.n_steps = (is_biased ? scale.bias : PXL_MAX_Q8) - PXL_Q8_TAIL;
  scale.is_blank = range == 0;
  range = scale.is_blank ? 1 : CLAMP (range, 1e-290, G_MAXDOUBLE);
  /* Counts that fit get the scale of an image of integers, and so its
   * results. */
  scale.unit = MAX (range / scale.n_steps, spacing / PXL_Q8_SCALE);
  /* Half a count, as for integers. Otherwise as if the range were that of 16
   * bits. */
  scale.noise_floor = spacing > 0
      ? spacing / 2
      : MIN (range / (2 << 16), survey.noise > 0 ? survey.noise / 4 : INFINITY);
  return scale;
}

gboolean
pxl_real_scale_serves (const PxlRealScale *held, const PxlRealScale *wanted)
{
  return wanted->is_blank ||
      (wanted->least_range <= held->unit * held->n_steps &&
          wanted->unit > held->unit / 4096);
}
