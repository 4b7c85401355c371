#include "fit.h"

#include "core/quantile.h"
#include "round.h"

#define MAX_ROUNDS 5
/* Each fit knows the gain to about a third, so this many know it to 3%. */
#define MAX_SAMPLES 128

static gboolean
is_stale (const PxlSpot *spot)
{
  return spot->is_stale;
}

static gboolean
fit_round (PxlField *field, const GArray *wanted, guint32 flags, GError **error)
{
  g_auto (PxlRound) round = pxl_round_begin (field, wanted,
      flags & PXL_FIT_WIDTHS ? PXL_MAX_FREE_WIDTHS : PXL_MAX_FREE_SPOTS);

  for (guint i = 0; i < round.groups->len; i++)
    pxl_round_add (&round, pxl_round_group (&round, i), flags);
  if (!pxl_round_run (&round, error))
    return FALSE;
  for (guint i = 0; i < round.tasks->len; i++)
    pxl_round_accept (&round, pxl_round_task (&round, i));
  for (guint i = 0; i < round.tasks->len; i++)
    pxl_round_find_stale (&round, pxl_round_task (&round, i));
  return TRUE;
}

gboolean
pxl_field_fit (PxlField *field, guint32 flags, GError **error)
{
  for (guint n = 0; n < MAX_ROUNDS; n++) {
    g_autoptr (GArray) stale = pxl_field_pick (field, is_stale, 1);

    if (stale->len == 0)
      break;
    if (!fit_round (field, stale, flags, error))
      return FALSE;
  }
  return TRUE;
}

/* Medians pass over the blobs that are no Gaussians. A faint spot's width
 * counts for less, but a very bright one's for no more than any other clear
 * one's. Only a dark spot can have less variance than the sky. */
static PxlFieldSample
sum_up (const PxlRound *round)
{
  g_autoptr (GArray) gains = pxl_weighted_array_new ();
  g_autoptr (GArray) sigmas = pxl_weighted_array_new ();
  gint n_more_dark = 0;
  gdouble inverse_gain;

  for (guint i = 0; i < round->tasks->len; i++) {
    const PxlFitTask *task = pxl_round_task (round, i);

    if (!isfinite (task->slack))
      continue;
    if (task->gain_weight > 0 && isfinite (task->gain_weight) &&
        isfinite (task->wanted_inverse_gain))
      pxl_weighted_add (gains, task->wanted_inverse_gain, task->gain_weight);
    for (guint k = 0; k < task->n_free; k++) {
      const PxlFitSpot *spot = &pxl_round_spots (round, task)[k];
      gdouble doubt = spot->error.sigma / spot->value.sigma;

      n_more_dark += spot->value.flux < 0 ? 1 : -1;
      if (spot->value.sigma > task->least_sigma &&
          spot->value.sigma < task->most_sigma)
        pxl_weighted_add (
            sigmas, spot->value.sigma, 1 / (doubt * doubt + 0.05 * 0.05));
    }
  }
  inverse_gain = pxl_quantile (gains, 0.5, round->field->inverse_gain);
  return (
      PxlFieldSample){ n_more_dark > 0 ? inverse_gain : MAX (inverse_gain, 0),
    pxl_quantile (sigmas, 0.5, 0), pxl_quantile (sigmas, 0.25, 0) };
}

/* The spots come by falling light, and the faint half of many tells little. */
static PxlRound
begin_sample (PxlField *field)
{
  g_autoptr (GArray) wanted = pxl_field_pick (
      field, NULL, MAX (field->spots->len / (2 * MAX_SAMPLES), 1));
  PxlRound round = pxl_round_begin (field,
      g_array_set_size (wanted, MIN (wanted->len, MAX_SAMPLES)),
      PXL_MAX_FREE_WIDTHS);

  for (guint i = 0; i < round.groups->len; i++)
    pxl_round_add (&round, pxl_round_group (&round, i),
        PXL_FIT_WIDTHS | PXL_FIT_WITH_GAIN);
  return round;
}

gboolean
pxl_field_sample (PxlField *field, PxlFieldSample *sample, GError **error)
{
  g_auto (PxlRound) round = begin_sample (field);

  if (!pxl_round_run (&round, error))
    return FALSE;
  *sample = sum_up (&round);
  return TRUE;
}

/* The first fits have equal weights, which give only a rough gain. The second go on
 * from where those ended. */
gboolean
pxl_field_estimate_gain (PxlField *field, GError **error)
{
  g_auto (PxlRound) round = begin_sample (field);

  if (!pxl_round_run (&round, error))
    return FALSE;
  field->inverse_gain = sum_up (&round).inverse_gain;
  for (guint i = 0; i < round.tasks->len; i++) {
    PxlFitTask *task = pxl_round_task (&round, i);

    task->inverse_gain = (gfloat) field->inverse_gain;
    if (isfinite (task->slack))
      task->flags &= ~PXL_FIT_IS_FRESH;
    else
      task->sky = 0;
  }
  if (!pxl_round_run (&round, error))
    return FALSE;
  field->inverse_gain = sum_up (&round).inverse_gain;
  return TRUE;
}
