#include "survey.h"

#include <math.h>
#include <string.h>

#include "core/sort.h"

/* The image is sampled in a grid of so many cells a side. */
#define GRID 32u
#define MAX_SAMPLES (GRID * GRID)
/* With fewer samples than this, nothing is concluded from their differences. */
#define MIN_SAMPLES 16u
/* So many pixels may be outliers. */
#define N_OUTLIERS 8u

typedef struct
{
  gdouble at[2 * MAX_SAMPLES];
  guint n;
} Numbers;

/* The number that this @share of them lies below, or 0 if there are none. */
static gdouble
find_quantile (const Numbers *numbers, gdouble share)
{
  g_autofree PxlRank *ranks = g_new (PxlRank, 2 * (gsize) numbers->n);

  if (numbers->n == 0)
    return 0;
  /* Ranks fall, and the bits of a positive double rise with its value. */
  for (guint i = 0; i < numbers->n; i++) {
    guint64 bits;

    memcpy (&bits, &numbers->at[i], sizeof bits);
    ranks[i] = (PxlRank){ bits >> 63 ? bits : ~bits & G_MAXINT64, 0, i };
  }
  return numbers->at
      [pxl_ranks_sort (ranks, numbers->n)[(guint) (share * numbers->n)].index];
}

typedef struct
{
  Numbers values;
  /* Of three neighbours that are not all equal: how far the middle one stands
   * out from both others, and the differences that are not 0. */
  Numbers prominences, differences;
} Samples;

/* Takes the first pixel from @x to before @end that has a value, and the first
 * three neighbours there that are not flat. So padding does not pass for a lack
 * of noise. */
static void
sample_cell (
    const gdouble *row, gsize x, gsize end, gsize width, Samples *samples)
{
  while (x < end && isnan (row[x]))
    x++;
  if (x < end)
    samples->values.at[samples->values.n++] = row[x];
  for (; x < end && x + 2 < width; x++) {
    gdouble left = row[x + 1] - row[x], right = row[x + 1] - row[x + 2];

    if (!isfinite (left) || !isfinite (right) || (left == 0 && right == 0))
      continue;
    samples->prominences.at[samples->prominences.n++] =
        (left > 0) == (right > 0) ? MIN (fabs (left), fabs (right)) : 0;
    if (left != 0)
      samples->differences.at[samples->differences.n++] = fabs (left);
    if (right != 0)
      samples->differences.at[samples->differences.n++] = fabs (right);
    return;
  }
}

/* It starts from the smallest difference. Floats round that, so it is refined on
 * ever larger multiples, each of which must fit. */
static gdouble
find_spacing (const Numbers *differences)
{
  gdouble spacing = G_MAXDOUBLE;

  if (differences->n < MIN_SAMPLES)
    return 0;
  for (guint i = 0; i < differences->n; i++)
    spacing = MIN (spacing, differences->at[i]);
  for (guint reach = 2; reach <= 1024; reach *= 8) {
    gdouble sum = 0, count = 0;

    for (guint i = 0; i < differences->n; i++) {
      gdouble multiple = differences->at[i] / spacing, whole = round (multiple);

      if (multiple > reach)
        continue;
      if (fabs (multiple - whole) > 0.05)
        return 0;
      sum += differences->at[i];
      count += whole;
    }
    spacing = sum / count;
  }
  return spacing;
}

static void
find_farthest (const PxlRealPlane *plane, PxlSurvey *survey)
{
  /* The largest distances, rising. */
  gdouble largest[N_OUTLIERS + 1] = { 0 };

  for (gsize i = 0; i < (gsize) plane->width * plane->height; i++) {
    gdouble distance = fabs (plane->values[i] - survey->centre);
    guint place = 0;

    if (G_LIKELY (!(distance > largest[0])))
      continue;
    for (; place < N_OUTLIERS && distance > largest[place + 1]; place++)
      largest[place] = largest[place + 1];
    largest[place] = distance;
  }
  survey->farthest = largest[N_OUTLIERS];
  survey->far = largest[0];
}

PxlSurvey
pxl_survey_make (const PxlRealPlane *plane, gboolean finds_centre)
{
  g_autofree Samples *samples = g_new0 (Samples, 1);
  gsize width = plane->width, n_rows = MIN (plane->height, GRID);
  PxlSurvey survey = { 0 };

  for (gsize row = 0; row < n_rows; row++)
    for (gsize cell = 0; cell < GRID; cell++)
      sample_cell (
          plane->values + (2 * row + 1) * plane->height / (2 * n_rows) * width,
          cell * width / GRID, (cell + 1) * width / GRID, width, samples);
  if (finds_centre)
    survey.centre = find_quantile (&samples->values, 0.5);
  for (guint i = 0; i < samples->values.n; i++)
    samples->values.at[i] = fabs (samples->values.at[i] - survey.centre);
  survey.spread = find_quantile (&samples->values, 0.5);
  /* In noise two pixels in three stand out, and in a smooth image hardly any. */
  if (samples->prominences.n >= MIN_SAMPLES)
    survey.noise = find_quantile (&samples->prominences, 0.8);
  survey.spacing = find_spacing (&samples->differences);
  find_farthest (plane, &survey);
  return survey;
}

gdouble
pxl_survey_farthest_within (
    const PxlRealPlane *plane, gdouble centre, gdouble limit)
{
  gdouble farthest = 0;

  for (gsize i = 0; i < (gsize) plane->width * plane->height; i++) {
    gdouble distance = fabs (plane->values[i] - centre);

    if (G_UNLIKELY (distance > farthest) && distance <= limit)
      farthest = distance;
  }
  return farthest;
}
