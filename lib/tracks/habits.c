#include "habits.h"

/* What a frame's terms still count for after one more frame. */
#define MEMORY 0.95f
/* A mean is not forgotten below this weight, so it lasts through empty
 * frames. */
#define LEAST_WEIGHT 2.0f
/* Before anything is known, a track that was just seen is found again with this
 * chance, and each absence multiplies that by the second number. */
#define FIRST_CHANCE 0.9f
#define CHANCE_KEPT 0.7f
#define MAX_CHANCE 0.99f
/* However quiet a scene has been, something may come. */
#define LEAST_BIRTHS 0.1f
/* At the start many spots may yet be hidden, so this share is expected to be
 * new. */
#define FIRST_BIRTH_SHARE 0.3f
#define N_FIRST_FRAMES 5

/* @guess counts as one term. */
static gfloat
mean_with_guess (const PxlRunningMean *mean, gfloat guess)
{
  return (mean->sum + guess) / (mean->weight + 1);
}

static gfloat
mean_or (const PxlRunningMean *mean, gfloat otherwise)
{
  return mean->weight > 0 ? mean->sum / mean->weight : otherwise;
}

static void
forget (PxlRunningMean *mean)
{
  gfloat kept = mean->weight > LEAST_WEIGHT ? MEMORY : 1;

  /* A sum that only fades would end as a subnormal number, and those are
   * slow. */
  mean->sum = fabsf (mean->sum) > 1e-20f ? mean->sum * kept : 0;
  mean->weight *= kept;
}

void
pxl_habits_start (PxlHabits *self, gfloat variance, gfloat share,
    guint n_absences, guint n_spots)
{
  *self = (PxlHabits){ 0 };
  pxl_running_mean_add (&self->errors[0], variance, 1);
  for (guint i = 0; i < MIN (n_absences, PXL_N_ABSENCES - 1); i++)
    pxl_running_mean_add (
        &self->sightings[PXL_STAGE_NEW][i], 0, (gfloat) n_spots);
  pxl_running_mean_add (
      &self->sightings[PXL_STAGE_NEW][MIN (n_absences, PXL_N_ABSENCES - 1)],
      share, (gfloat) n_spots);
  pxl_running_mean_add (
      &self->births, MAX (1 - share, FIRST_BIRTH_SHARE) * (gfloat) n_spots, 1);
}

PxlHabits
pxl_habits_without_terms (const PxlHabits *self)
{
  return (PxlHabits){ .variances = { self->variances[0], self->variances[1] },
    .steadiness = self->steadiness };
}

static inline void
add_terms (
    PxlRunningMean *restrict means, const PxlRunningMean *others, guint n)
{
  for (guint i = 0; i < n; i++) {
    means[i].sum += others[i].sum;
    means[i].weight += others[i].weight;
  }
}

void
pxl_habits_add_terms (PxlHabits *self, const PxlHabits *other)
{
  add_terms (self->errors, other->errors, G_N_ELEMENTS (self->errors));
  add_terms (&self->steadiness_seen, &other->steadiness_seen, 1);
  add_terms (&self->squared_speeds, &other->squared_speeds, 1);
  for (guint stage = 0; stage < PXL_N_STAGES; stage++)
    add_terms (self->sightings[stage], other->sightings[stage], PXL_N_ABSENCES);
}

void
pxl_habits_add_births (PxlHabits *self, gfloat n_new)
{
  pxl_running_mean_add (&self->births, n_new, 1);
  if (self->n_frames < N_FIRST_FRAMES)
    self->n_frames++;
  else
    pxl_running_mean_add (&self->later_births, n_new, 1);
}

static void
find_usual_absences (PxlHabits *self)
{
  gfloat most_sightings = 0;

  for (guint absences = 0; absences < PXL_N_ABSENCES; absences++) {
    gfloat n_sightings = 0;

    for (guint stage = 0; stage < PXL_N_STAGES; stage++)
      n_sightings += self->sightings[stage][absences].sum;
    if (n_sightings > most_sightings) {
      most_sightings = n_sightings;
      self->usual_absences = absences;
    }
  }
}

static void
conclude_odds (PxlHabits *self)
{
  gfloat guesses[PXL_N_ABSENCES] = { FIRST_CHANCE };

  for (guint absences = 1; absences < PXL_N_ABSENCES; absences++)
    guesses[absences] = guesses[absences - 1] * CHANCE_KEPT;
  for (guint stage = 0; stage < PXL_N_STAGES; stage++) {
    for (guint absences = 0; absences < PXL_N_ABSENCES; absences++) {
      PxlRunningMean *seen = &self->sightings[stage][absences];
      gfloat chance =
          MIN (mean_with_guess (seen, guesses[absences]), MAX_CHANCE);

      self->odds[stage][absences] = chance / (1 - chance);
      forget (seen);
    }
  }
}

void
pxl_habits_conclude (PxlHabits *self, guint n_axes)
{
  gfloat first = mean_or (&self->errors[0], 0), flight;

  self->steadiness = CLAMP (mean_or (&self->steadiness_seen, 1), 0, 1);
  self->variances[1] = mean_or (&self->errors[1], first);
  /* A new track will move as the others do, in some direction. */
  flight =
      self->steadiness * mean_or (&self->squared_speeds, 0) / (gfloat) n_axes;
  self->variances[0] = MAX (first, self->variances[1] + flight);
  self->births_per_frame = MAX (mean_or (&self->births, 0), LEAST_BIRTHS);
  self->later_births_per_frame = mean_or (&self->later_births, 0);
  find_usual_absences (self);
  conclude_odds (self);
  forget (&self->errors[0]);
  forget (&self->errors[1]);
  forget (&self->steadiness_seen);
  forget (&self->squared_speeds);
  forget (&self->births);
  forget (&self->later_births);
}
