#include "outlook.h"

#include <string.h>

/* The density is measured again after so many frames, or when the number of
 * spots has doubled or halved. */
#define FRAMES_BETWEEN_DENSITIES 64
/* While few tracks find their spots, a census is taken this often. */
#define FRAMES_BETWEEN_DOUBTS 16
/* In a tiny frame any step could be chance. A lone spot there is still the same
 * spot, so it is given this much room, and a few get a share of it. */
#define LEAST_VOLUME (256.0f * 256.0f)
/* Fewer tracks than this can all be lost at once without a change of scene. */
#define LEAST_WITNESSES 6
#define CLAIMS_FOR_EACH_SAMPLED 16
#define MEMORY 0.9f

/* An even sample of up to @size claims with so many absences. Of very many claims
 * it looks only at a part. */
static void
take_sample (PxlSample *sample, guint size, const PxlClaim *claims,
    guint n_claims, guint n_absences)
{
  gsize stride = 1 + n_claims / (CLAIMS_FOR_EACH_SAMPLED * size);
  guint n_eligible = 0, n_passed = 0, n_wanted;

  for (gsize i = 0; i < n_claims; i += stride)
    n_eligible += claims[i].n_absences == n_absences;
  n_wanted = MIN (n_eligible, size);
  sample->n = 0;
  for (gsize i = 0; sample->n < n_wanted; i += stride) {
    if (claims[i].n_absences != n_absences ||
        n_passed++ * n_wanted < sample->n * n_eligible)
      continue;
    sample->places[sample->n] = claims[i].expected;
    sample->variances[sample->n++] = claims[i].variance;
  }
}

static void
measure_volume (PxlOutlook *self, const PxlOutlookFrame *frame)
{
  guint n_spots = frame->grid->n_spots;

  if (self->n_frames++ % FRAMES_BETWEEN_DENSITIES != 0 &&
      n_spots / 2 < self->n_spots_measured &&
      self->n_spots_measured / 2 < n_spots)
    return;
  self->volume = pxl_census_measure_volume (
      &(PxlPopulation){ frame->grid, frame->n_axes, 0 },
      MAX (frame->volume, LEAST_VOLUME / (gfloat) n_spots));
  self->n_spots_measured = n_spots;
}

/* Whether far fewer of @n tracks have found a spot than usually do: by 15%, and
 * by 2.5 standard deviations more. */
static gboolean
is_surprising (const PxlOutlook *self, gfloat n_found, gfloat n)
{
  gfloat usual = (self->share_found.sum + 1) / (self->share_found.weight + 1);

  return n_found <
      0.85f * usual * n - MAX (2.5f * sqrtf (n * usual * (1 - usual)), 1) ||
      (usual < 0.5f && self->n_frames % FRAMES_BETWEEN_DOUBTS == 0);
}

/* A census puts the longest true steps down to chance, so more spots persist
 * than it finds. */
static gfloat
persisting_share (const PxlVerdict *verdict)
{
  return 1 - (1 - verdict->share) * (1 - verdict->share);
}

/* Two shifts in a row that go the same way are no jolts, but a new flow. */
static void
take_shift (
    PxlOutlook *self, PxlVector shift, PxlVector last_shift, gfloat elapsed)
{
  self->shift = shift;
  if (pxl_vector_square (shift) == 0)
    return;
  if (!self->is_related ||
      pxl_vector_square (shift - last_shift) < pxl_vector_square (shift) / 2)
    self->flow += shift / MAX (elapsed, 1);
  else
    self->n_jolts++;
}

/* If the last frame's spots are not this one's, they may blink, and then those
 * of an earlier frame are. Each such frame gets its turn. */
static gboolean
look_for_relation (PxlOutlook *self, const PxlOutlookFrame *frame,
    const PxlPopulation *spots, const PxlClaim *claims, guint n_claims,
    PxlHabits *habits)
{
  PxlSample sample;
  PxlEvidence latest;
  PxlVector shift;
  PxlVerdict verdict;
  guint n_absences = 0, most_absences = 0;
  gfloat time;

  take_sample (&sample, PXL_SAMPLE_SIZE, claims, n_claims, 0);
  shift = pxl_census_take (spots, &sample, frame->max_shift, &latest);
  pxl_evidence_add (&self->evidence[0], &latest);
  verdict = pxl_evidence_judge (&self->evidence[0]);
  for (guint i = 0; i < n_claims; i++)
    most_absences = MAX (most_absences, claims[i].n_absences);
  if (!verdict.is_related && most_absences > 0) {
    n_absences =
        sample.n == 0 ? most_absences : 1 + self->n_lookbacks++ % most_absences;
    take_sample (&sample, PXL_SAMPLE_SIZE, claims, n_claims, n_absences);
    shift = pxl_census_take (spots, &sample, 0, &latest);
    pxl_evidence_add (&self->evidence[1], &latest);
    verdict = pxl_evidence_judge (&self->evidence[1]);
  }
  if (!verdict.is_related)
    return FALSE;
  time = frame->elapsed + (gfloat) n_absences;
  take_shift (self, shift, shift, frame->elapsed);
  pxl_habits_start (habits, verdict.variance / MAX (time * time, 1),
      persisting_share (&verdict), n_absences, frame->grid->n_spots);
  memset (self->evidence, 0, sizeof self->evidence);
  self->share_found = (PxlRunningMean){ 0 };
  return self->is_related = TRUE;
}

/* The camera has been jolted, or the spots have become restless, or many have
 * gone, or the scene is another one. */
static void
explain_surprise (PxlOutlook *self, const PxlOutlookFrame *frame,
    const PxlPopulation *spots, const PxlSample *sample, PxlVector last_shift)
{
  PxlEvidence evidence;
  PxlVector shift =
      pxl_census_take (spots, sample, frame->max_shift, &evidence);
  PxlVerdict verdict = pxl_evidence_judge (&evidence);

  take_shift (self, shift, last_shift, frame->elapsed);
  if (sample->n < LEAST_WITNESSES || frame->grid->n_spots < LEAST_WITNESSES)
    return;
  self->is_surprised = TRUE;
  self->is_related = verdict.is_related;
  self->least_variance = verdict.is_related ? verdict.variance : 0;
  self->new_share =
      verdict.is_related ? MAX (0.9f - persisting_share (&verdict), 0) : 1;
}

static void
watch_for_surprise (PxlOutlook *self, const PxlOutlookFrame *frame,
    const PxlPopulation *spots, const PxlClaim *claims, guint n_claims,
    guint n_absences, PxlVector last_shift)
{
  PxlSample sample;
  gfloat n, n_found;

  take_sample (
      &sample, 2 * PXL_QUICK_SAMPLE_SIZE, claims, n_claims, n_absences);
  n = (gfloat) sample.n;
  n_found = (gfloat) pxl_census_count_found (spots, &sample);
  if (n > 0 && is_surprising (self, n_found, n)) {
    take_sample (&sample, PXL_SAMPLE_SIZE, claims, n_claims, n_absences);
    explain_surprise (self, frame, spots, &sample, last_shift);
  }
  if (n == 0 || pxl_vector_square (self->shift) > 0)
    return;
  /* The small term keeps the sum from fading to a subnormal number. */
  self->share_found.sum = MEMORY * self->share_found.sum + n_found + 1e-6f;
  self->share_found.weight = MEMORY * self->share_found.weight + n;
}

gboolean
pxl_outlook_update (PxlOutlook *self, const PxlOutlookFrame *frame,
    const PxlClaim *claims, guint n_claims, PxlHabits *habits)
{
  PxlVector last_shift = self->shift;
  PxlPopulation spots;

  self->shift = (PxlVector){ 0 };
  self->least_variance = self->new_share = 0;
  self->is_surprised = FALSE;
  if (frame->grid->n_spots == 0 || n_claims == 0)
    return FALSE;
  measure_volume (self, frame);
  spots = (PxlPopulation){ frame->grid, frame->n_axes, self->volume };
  if (self->is_related &&
      !pxl_census_is_at_chance (&spots, habits->variances[1])) {
    watch_for_surprise (self, frame, &spots, claims, n_claims,
        habits->usual_absences, last_shift);
    return FALSE;
  }
  self->is_related = FALSE;
  if (look_for_relation (self, frame, &spots, claims, n_claims, habits))
    return TRUE;
  self->new_share = 1;
  return FALSE;
}
