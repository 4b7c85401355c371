#include "census.h"

#include <stdlib.h>
#include <string.h>

#include "glance.h"
#include "habits.h"

#define ANY_DISTANCE G_MAXFLOAT
/* The density about a place is measured out to this many spots, if the frame has
 * twice as many. */
#define N_NEIGHBOURS 8
/* From one variance that is tried to the next. */
#define SCALE_FACTOR 2.5f
/* Errors are at chance if their volume holds so many spots. */
#define CHANCE_OCCUPANCY 0.8f
/* A spot within this many variances, in squared distance, counts as found. */
#define FOUND_VARIANCES 12
/* Frames are related by this much evidence, or by this much for each track if
 * there are few. */
#define ENOUGH_EVIDENCE 10.0f
#define ENOUGH_FOR_EACH 0.5f
#define SOME_EVIDENCE 3.0f
#define EVIDENCE_MEMORY 0.7f

/* A common step is sought among the steps from each of a few tracks to its
 * nearest spots. All are tried on a part of the sample, and the best on all. */
#define N_ANCHORS 4
#define N_STEPS_OF_ANCHOR 48
#define N_FIRST_JUDGES 12
#define N_FINALISTS 8
#define ENOUGH_FOR_A_SHIFT 7.0f

static const gfloat shares[PXL_N_SHARES] = { 0.2f, 0.55f, 0.95f };

static int
by_value (const void *first, const void *second)
{
  gfloat a = *(const gfloat *) first, b = *(const gfloat *) second;

  return (a > b) - (a < b);
}

static gfloat
median_of (gfloat *values, guint n)
{
  qsort (values, n, sizeof *values, by_value);
  return values[n / 2];
}

static gfloat
volume_for_each (const PxlPopulation *spots)
{
  return spots->volume / (gfloat) spots->grid->n_spots;
}

/* The same where the last of the @nearest spots is so far away. */
static gfloat
local_volume_for_each (const PxlPopulation *spots, const PxlNeighbour *nearest)
{
  gdouble square = MAX (nearest[N_NEIGHBOURS - 1].squared_distance, 1);

  return (gfloat) pxl_volume_within (square, spots->n_axes) /
      (N_NEIGHBOURS - 1);
}

gfloat
pxl_census_measure_volume (const PxlPopulation *spots, gfloat whole_volume)
{
  /* Among few spots, more neighbourhoods would have the same spots again. */
  guint n_spots = spots->grid->n_spots,
        n = CLAMP (
            n_spots / N_NEIGHBOURS, 2 * N_NEIGHBOURS, PXL_QUICK_SAMPLE_SIZE);
  gfloat volumes[PXL_QUICK_SAMPLE_SIZE], volume;

  if (n_spots < 2 * N_NEIGHBOURS)
    return whole_volume;
  for (guint i = 0; i < n; i++) {
    /* The first is the spot itself. */
    PxlNeighbour nearest[1 + N_NEIGHBOURS];

    pxl_spot_grid_find_several (spots->grid,
        &spots->grid->spots[(guint64) i * n_spots / n].place, ANY_DISTANCE,
        nearest, 1 + N_NEIGHBOURS);
    volumes[i] = local_volume_for_each (spots, nearest + 1);
  }
  volume = median_of (volumes, n) * (gfloat) n_spots;
  return MIN (volume, whole_volume);
}

gboolean
pxl_census_is_at_chance (const PxlPopulation *spots, gfloat variance)
{
  return pxl_error_volume (variance, spots->n_axes) *
      (gfloat) spots->grid->n_spots >
      CHANCE_OCCUPANCY * spots->volume;
}

/* It goes through the sample in four turns. If the first loses at most one track in
 * sixteen, it speaks for the rest. */
guint
pxl_census_count_found (const PxlPopulation *spots, const PxlSample *sample)
{
  guint n_turns = sample->n >= PXL_QUICK_SAMPLE_SIZE ? 4 : 1, n_lost = 0;

  for (guint turn = 0; turn < n_turns; turn++) {
    for (guint i = turn; i < sample->n; i += n_turns)
      n_lost += pxl_spot_grid_find_nearest (spots->grid, &sample->places[i],
                    sqrtf (FOUND_VARIANCES * sample->variances[i]), NULL)
                    .spot == PXL_NO_SPOT;
    if (turn == 0 && n_turns * n_lost <= sample->n / 16)
      return sample->n - n_turns * n_lost;
  }
  return sample->n - n_lost;
}

gfloat
pxl_census_weigh (const PxlPopulation *spots, const PxlSample *sample)
{
  gfloat evidence = 0, share = shares[PXL_N_SHARES - 1];

  for (guint i = 0; i < sample->n; i++) {
    gfloat variance = sample->variances[i];
    PxlNeighbour nearest = pxl_spot_grid_find_nearest (
        spots->grid, &sample->places[i], ANY_DISTANCE, NULL);

    evidence += logf (1 - share +
        share * pxl_falloff ((gfloat) nearest.squared_distance, variance) *
            volume_for_each (spots) /
            pxl_error_volume (variance, spots->n_axes));
  }
  return evidence;
}

static gfloat
variance_at_scale (guint scale)
{
  return PXL_LEAST_VARIANCE * powf (SCALE_FACTOR, (gfloat) scale);
}

/* Each track has either kept its spot, or has only chance neighbours. The
 * likelihood of those two together is set against that of chance alone. */
static void
weigh_all_scales (const PxlPopulation *spots, const PxlSample *sample,
    PxlVector shift, guint left_out, PxlEvidence *evidence)
{
  gfloat variances[PXL_N_SCALES];
  guint n_scales = 0;

  memset (evidence, 0, sizeof *evidence);
  while (n_scales < PXL_N_SCALES &&
      !pxl_census_is_at_chance (
          spots, variances[n_scales] = variance_at_scale (n_scales)))
    n_scales++;
  for (guint i = 0; i < sample->n; i++) {
    PxlPlace place = pxl_place_after (&sample->places[i], shift);
    PxlNeighbour nearest[N_NEIGHBOURS];
    gfloat room;

    if (i == left_out)
      continue;
    pxl_spot_grid_find_several (
        spots->grid, &place, ANY_DISTANCE, nearest, N_NEIGHBOURS);
    room = volume_for_each (spots);
    /* In a clump chance gives more neighbours. The room that seems to lie at the
     * field's edge is not there, so it never counts as more than usual. */
    if (spots->grid->n_spots >= 2 * N_NEIGHBOURS)
      room = MIN (local_volume_for_each (spots, nearest), room);
    for (guint scale = 0; scale < n_scales; scale++) {
      gfloat ratio = 0;

      for (guint k = 0; k < MIN (N_NEIGHBOURS - 1, spots->grid->n_spots); k++)
        ratio += pxl_falloff (
            (gfloat) nearest[k].squared_distance, variances[scale]);
      ratio *= room / pxl_error_volume (variances[scale], spots->n_axes);
      for (guint k = 0; k < PXL_N_SHARES; k++)
        evidence->of[k][scale] += logf (1 - shares[k] + shares[k] * ratio);
    }
    evidence->n_tracks++;
  }
}

typedef struct
{
  PxlVector shift;
  /* The track that it takes right to a spot, and which so has no say. */
  guint anchor;
  gfloat misfit;
} Candidate;

/* The sum of the logarithms of the squared distances to the nearest spots. It
 * needs no scale, and a track without a spot adds no more than chance would. */
static gfloat
misfit_of (const PxlPopulation *spots, const PxlSample *sample,
    const Candidate *candidate, guint n_judges)
{
  gfloat reach = powf (volume_for_each (spots), 1 / (gfloat) spots->n_axes) / 2,
         sum = 0;

  n_judges = MIN (n_judges, sample->n - 1);
  for (guint i = 0; i < n_judges; i++) {
    guint judge =
        (candidate->anchor + 1 + i * (sample->n - 1) / n_judges) % sample->n;
    PxlPlace place = pxl_place_after (&sample->places[judge], candidate->shift);

    sum += logf (4 * PXL_LEAST_VARIANCE +
        (gfloat) pxl_spot_grid_find_nearest (spots->grid, &place, reach, NULL)
            .squared_distance);
  }
  return sum;
}

/* Of equally good steps, as on a lattice, the shortest goes first. */
static int
by_misfit (const void *first, const void *second)
{
  const Candidate *a = first, *b = second;

  return fabsf (a->misfit - b->misfit) > 1e-3f
      ? by_value (&a->misfit, &b->misfit)
      : by_value (&(gfloat){ pxl_vector_square (a->shift) },
            &(gfloat){ pxl_vector_square (b->shift) });
}

/* Returns how many steps it has tried. */
static guint
find_best_shift (const PxlPopulation *spots, const PxlSample *sample,
    gdouble max_shift, Candidate *best)
{
  Candidate candidates[N_ANCHORS * N_STEPS_OF_ANCHOR];
  guint n_anchors = MIN (N_ANCHORS, sample->n), n = 0;

  for (guint i = 0; i < n_anchors; i++) {
    guint anchor = (2 * i + 1) * sample->n / (2 * n_anchors);
    PxlNeighbour nearest[N_STEPS_OF_ANCHOR];

    pxl_spot_grid_find_several (spots->grid, &sample->places[anchor], max_shift,
        nearest, N_STEPS_OF_ANCHOR);
    for (guint k = 0; k < N_STEPS_OF_ANCHOR && nearest[k].spot != PXL_NO_SPOT;
         k++, n++) {
      candidates[n] = (Candidate){ .anchor = anchor,
        .shift = pxl_step_between (&sample->places[anchor],
            &spots->grid->spots[nearest[k].spot].place) };
      candidates[n].misfit =
          misfit_of (spots, sample, &candidates[n], N_FIRST_JUDGES);
    }
  }
  qsort (candidates, n, sizeof *candidates, by_misfit);
  for (guint i = 0; i < MIN (n, N_FINALISTS); i++) {
    candidates[i].misfit = misfit_of (spots, sample, &candidates[i], sample->n);
    if (i == 0 || by_misfit (&candidates[i], best) < 0)
      *best = candidates[i];
  }
  return n;
}

/* A step from one track has that track's own error. The median of all has
 * less. */
static PxlVector
refine_shift (
    const PxlPopulation *spots, const PxlSample *sample, PxlVector shift)
{
  gfloat steps[3][PXL_SAMPLE_SIZE];

  for (guint i = 0; i < sample->n; i++) {
    PxlPlace place = pxl_place_after (&sample->places[i], shift);
    guint32 spot =
        pxl_spot_grid_find_nearest (spots->grid, &place, ANY_DISTANCE, NULL)
            .spot;
    PxlVector step =
        pxl_step_between (&sample->places[i], &spots->grid->spots[spot].place);

    for (guint axis = 0; axis < 3; axis++)
      steps[axis][i] = step[axis];
  }
  for (guint axis = 0; axis < 3; axis++)
    shift[axis] = median_of (steps[axis], sample->n);
  return shift;
}

PxlVector
pxl_census_take (const PxlPopulation *spots, const PxlSample *sample,
    gdouble max_shift, PxlEvidence *evidence)
{
  const PxlVector none = { 0 };
  Candidate best = { 0 };
  PxlEvidence shifted;
  guint n_tried = sample->n > 1 && max_shift > 0
      ? find_best_shift (spots, sample, max_shift, &best)
      : 0;

  weigh_all_scales (spots, sample, none, G_MAXUINT, evidence);
  if (n_tried == 0)
    return none;
  if (sample->n >= N_FIRST_JUDGES)
    best.shift = refine_shift (spots, sample, best.shift);
  weigh_all_scales (spots, sample, best.shift, best.anchor, &shifted);
  /* The best of many steps is good by chance, and has to make up for that. */
  if (pxl_evidence_judge (&shifted).evidence <
      pxl_evidence_judge (evidence).evidence + logf ((gfloat) n_tried) +
          ENOUGH_FOR_A_SHIFT)
    return none;
  *evidence = shifted;
  return best.shift;
}

void
pxl_evidence_add (PxlEvidence *so_far, const PxlEvidence *latest)
{
  /* Many tracks speak for themselves, and an earlier scene must not outvote
   * them. */
  gfloat kept = latest->n_tracks < 2 * N_NEIGHBOURS ? EVIDENCE_MEMORY : 0;

  for (guint k = 0; k < PXL_N_SHARES; k++)
    for (guint scale = 0; scale < PXL_N_SCALES; scale++)
      so_far->of[k][scale] = kept * so_far->of[k][scale] + latest->of[k][scale];
  so_far->n_tracks = kept * so_far->n_tracks + latest->n_tracks;
}

/* A few spots at rest give far more evidence than many that move. So the scale
 * is that of the largest share that has any support. Links soon show if it is
 * too wide, whereas too narrow a one makes no links to learn from. */
PxlVerdict
pxl_evidence_judge (const PxlEvidence *evidence)
{
  gfloat most = 0;
  guint scale = 0, share = 0;

  for (guint k = 0; k < PXL_N_SHARES; k++) {
    const gfloat *own = evidence->of[k];
    guint best = 0;

    for (guint i = 1; i < PXL_N_SCALES; i++)
      best = own[i] > own[best] ? i : best;
    scale = own[best] > MIN (most, SOME_EVIDENCE) ? best : scale;
    most = MAX (most, own[best]);
  }
  for (guint k = 1; k < PXL_N_SHARES; k++)
    share = evidence->of[k][scale] > evidence->of[share][scale] ? k : share;
  return (PxlVerdict){ most, variance_at_scale (scale), shares[share],
    most > MIN (ENOUGH_EVIDENCE, ENOUGH_FOR_EACH * evidence->n_tracks) };
}
