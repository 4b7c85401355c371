/* In each turn every group tries its most doubtful spots as two. The best trial
 * is kept if it explains the pixels clearly better than the group did. */
#include "crowd.h"

#include "fit.h"
#include "round.h"

#define MAX_TURNS 6
#define TRIALS_PER_GROUP 2
/* In standard deviations. Noise gives one lone spot in 25 this much doubt. */
#define LEAST_DOUBT 2.5
/* A further spot has three parameters. By chance they lower chi squared this
 * much about once in three thousand times. */
#define LEAST_GAIN 18
/* A bright spot that is not quite a Gaussian gains far more than that from a
 * faint companion, and still fits badly. So the two must be alike to within
 * this factor, and take away this share of the misfit. */
#define MOST_UNEQUAL 8
#define LEAST_SHARE_EXPLAINED 0.2
/* In standard deviations of its flux; and in sigmas, from the next spot. */
#define LEAST_SIGNIFICANCE 5
#define LEAST_DISTANCE 0.5

static void
set_width (PxlField *field, gdouble sigma)
{
  for (guint i = 0; sigma > 0 && i < field->spots->len; i++) {
    PxlSpot *spot = pxl_field_spot (field, i);

    spot->fit.value.sigma = spot->first_sigma = sigma;
    spot->is_stale = TRUE;
  }
}

static gboolean
are_too_close (const PxlGaussian *a, const PxlGaussian *b)
{
  return hypot (a->x - b->x, a->y - b->y) < LEAST_DISTANCE * a->sigma;
}

/* The new spot is the last free one, and has the index of the one that it
 * left. */
static void
add_trial (PxlRound *round, PxlGroup group, guint member)
{
  const PxlFitSpot whole =
      pxl_field_spot (round->field, group.members[member])->fit;
  gdouble dx = 0.6 * whole.value.sigma * cos (whole.doubt_angle),
          dy = 0.6 * whole.value.sigma * sin (whole.doubt_angle);
  PxlFitSpot *spots;

  group.members[group.n_members] = group.members[member];
  group.n_members++;
  spots = pxl_round_spots (
      round, pxl_round_add (round, &group, PXL_FIT_WITH_DOUBTS));
  spots[member].value = (PxlGaussian){ whole.value.x - dx, whole.value.y - dy,
    whole.value.flux / 2, whole.value.sigma };
  spots[group.n_members - 1].value = (PxlGaussian){ whole.value.x + dx,
    whole.value.y + dy, whole.value.flux / 2, whole.value.sigma };
}

/* Adds the group as it is, and then its trials, unless it has none. */
static void
add_trials (PxlRound *round, const PxlGroup *group)
{
  for (guint trial = 0; trial < TRIALS_PER_GROUP; trial++) {
    PxlFitSpot *worst = NULL;
    guint member = 0;

    for (guint i = 0; i < group->n_members; i++) {
      PxlFitSpot *spot = &pxl_field_spot (round->field, group->members[i])->fit;

      if (spot->doubt > (worst ? worst->doubt : LEAST_DOUBT)) {
        worst = spot;
        member = i;
      }
    }
    if (!worst)
      return;
    if (trial == 0)
      pxl_round_add (round, group, 0);
    add_trial (round, *group, member);
    /* It is not tried again until a new fit has given it new doubt. */
    worst->doubt = 0;
  }
}

static gboolean
is_better (
    const PxlRound *round, const PxlFitTask *trial, const PxlFitTask *before)
{
  const PxlFitSpot *spots = pxl_round_spots (round, trial);
  const guint *indices = pxl_round_indices (round, trial);
  const PxlGaussian *added = &spots[trial->n_free - 1].value;
  gdouble gain = before->chi2 - trial->chi2;

  if (!isfinite (trial->slack) || !(gain > LEAST_GAIN) ||
      gain < LEAST_SHARE_EXPLAINED * (before->chi2 - before->freedom) ||
      pxl_field_significance (round->field, added) < LEAST_SIGNIFICANCE)
    return FALSE;
  for (guint i = 0; i + 1 < trial->n_free; i++) {
    const PxlGaussian *other = &spots[i].value;
    gdouble ratio = other->flux / added->flux;

    if (are_too_close (added, other) ||
        (indices[i] == indices[trial->n_free - 1] &&
            (ratio > MOST_UNEQUAL || ratio * MOST_UNEQUAL < 1 ||
                pxl_field_significance (round->field, other) <
                    LEAST_SIGNIFICANCE)))
      return FALSE;
  }
  return TRUE;
}

static void
keep_trial (PxlRound *round, const PxlFitTask *trial)
{
  guint *index = &pxl_round_indices (round, trial)[trial->n_free - 1];
  PxlSpot copy = *pxl_field_spot (round->field, *index);

  *index = round->field->spots->len;
  g_array_append_val (round->field->spots, copy);
  pxl_round_accept (round, trial);
  /* The window was placed for the spots as they were. */
  pxl_field_spot (round->field, *index)->is_stale = TRUE;
  for (guint i = trial->n_free; i < trial->n_free + trial->n_fixed; i++)
    pxl_field_spot (round->field, pxl_round_indices (round, trial)[i])
        ->is_stale = TRUE;
}

static gboolean
is_doubtful (const PxlSpot *spot)
{
  return spot->fit.doubt > LEAST_DOUBT;
}

/* A task without doubts is a group as it was, and its trials follow it. */
static gboolean
try_splits (PxlField *field, gboolean *has_tried, GError **error)
{
  g_autoptr (GArray) doubtful = pxl_field_pick (field, is_doubtful, 1);
  g_auto (PxlRound) round =
      pxl_round_begin (field, doubtful, PXL_MAX_FREE_SPOTS - 1);

  for (guint i = 0; i < round.groups->len; i++)
    add_trials (&round, pxl_round_group (&round, i));
  *has_tried = round.tasks->len > 0;
  if (!pxl_round_run (&round, error))
    return FALSE;
  for (guint i = 0; i < round.tasks->len;) {
    const PxlFitTask *before = pxl_round_task (&round, i), *best = NULL;

    for (i++; i < round.tasks->len &&
         pxl_round_task (&round, i)->flags & PXL_FIT_WITH_DOUBTS;
         i++) {
      const PxlFitTask *trial = pxl_round_task (&round, i);

      if (is_better (&round, trial, before) &&
          (!best || trial->chi2 < best->chi2))
        best = trial;
    }
    if (best)
      keep_trial (&round, best);
  }
  return TRUE;
}

/* Drops each spot that a brighter one beside it has made needless. */
static void
prune (PxlField *field)
{
  g_autoptr (PxlBoxGrid) grid = pxl_field_make_grid (field);

  for (guint i = 0; i < field->spots->len; i++) {
    PxlSpot *spot = pxl_field_spot (field, i);
    const PxlGaussian *own = &spot->fit.value;
    gboolean is_faint =
        pxl_field_significance (field, own) < LEAST_SIGNIFICANCE - 1;
    guint n;
    const guint *near =
        pxl_box_grid_find (grid, pxl_box_about (own->x, own->y, 0), &n);

    for (guint k = 0; k < n && !spot->is_dropped; k++) {
      PxlSpot *other = pxl_field_spot (field, near[k]);

      if (other == spot || other->is_dropped ||
          fabs (other->fit.value.flux) < fabs (own->flux) ||
          !(is_faint || are_too_close (own, &other->fit.value)))
        continue;
      spot->is_dropped = other->is_stale = TRUE;
    }
  }
}

static gboolean
tell_apart (PxlField *field, GError **error)
{
  gboolean has_tried = TRUE;

  for (guint turn = 0; turn < MAX_TURNS && has_tried; turn++) {
    if (!pxl_field_fit (field, PXL_FIT_WITH_DOUBTS, error))
      return FALSE;
    prune (field);
    if (!try_splits (field, &has_tried, error))
      return FALSE;
  }
  return pxl_field_fit (field, 0, error);
}

/* Blobs that are several spots look wide, so the first width is a narrow one. */
gboolean
pxl_field_fit_crowd (PxlField *field, gboolean knows_gain, GError **error)
{
  PxlFieldSample sample;

  if (!pxl_field_sample (field, &sample, error))
    return FALSE;
  set_width (field, sample.narrow_sigma);
  if (!tell_apart (field, error) || !pxl_field_sample (field, &sample, error))
    return FALSE;
  set_width (field, sample.sigma);
  if (!knows_gain)
    field->inverse_gain = sample.inverse_gain;
  return tell_apart (field, error);
}
