#include "blobs.h"

#include "blob-filter.h"
#include "blob-shape.h"
#include "core/error.h"
#include "points.h"

/* Weights count in steps of the scale, and no further than this. So even the
 * largest doubles leave the moments finite. */
#define MAX_WEIGHT 1e200

typedef struct
{
  /* Only its area, first pixel, box and peak's noise are used. */
  PxlBlobSums outline;
  gdouble sum, peak, peak_strength, weight;
  /* With the weights, and with a weight of 1 for a blob whose own are all 0. */
  gdouble moments[PXL_N_MOMENTS], even_moments[PXL_N_MOMENTS];
} Sums;

typedef struct
{
  const PxlRealFrame *frame;
  gdouble threshold;
  /* Strength counts from the threshold where a value's size would put the
   * brightest or the darkest pixel last. Otherwise it is that size. */
  gboolean strength_is_excess, weight_is_excess;
} Measures;

static Measures
choose_measures (const PxlRealList *list, PxlWeight weight)
{
  const PxlSettings *settings = &list->frame->settings;
  gboolean from_threshold = !settings->background &&
      ((settings->compare == PXL_COMPARE_BELOW && list->threshold > 0) ||
          (settings->compare == PXL_COMPARE_ABOVE && list->threshold < 0));

  return (Measures){ list->frame, list->threshold, from_threshold,
    weight == PXL_WEIGHT_AUTO ? from_threshold || pxl_settings_are_q8 (settings)
                              : weight == PXL_WEIGHT_EXCESS };
}

/* The Q8 value has passed its test, so the real one fails it by a rounding at
 * most. */
static gdouble
measure_excess (const Measures *measures, gdouble value, guint32 noise)
{
  const PxlSettings *settings = &measures->frame->settings;
  gdouble excess, low = measures->threshold;

  if (settings->compare == PXL_COMPARE_INSIDE)
    excess = fabs (value);
  else if (settings->auto_threshold == PXL_AUTO_NOISE)
    excess = fabs (value) -
        MAX (low, settings->sigma * noise * measures->frame->scale.unit);
  else if (settings->compare == PXL_COMPARE_OUTSIDE)
    excess = MAX (low - value, value - settings->threshold_high);
  else
    excess = settings->compare == PXL_COMPARE_ABOVE ? value - low : low - value;
  return MAX (excess, 0);
}

static void
add_moments (
    gdouble moments[PXL_N_MOMENTS], gdouble weight, gdouble dx, gdouble dy)
{
  moments[PXL_MOMENT_X] += weight * dx;
  moments[PXL_MOMENT_Y] += weight * dy;
  moments[PXL_MOMENT_XX] += weight * dx * dx;
  moments[PXL_MOMENT_XY] += weight * dx * dy;
  moments[PXL_MOMENT_YY] += weight * dy * dy;
}

/* The points come row by row, so a blob's first one is added first. */
static void
add_point (Sums *sums, const Measures *measures, PxlPoint point, guint32 noise)
{
  PxlBlobSums *outline = &sums->outline;
  gdouble value = pxl_real_point_value (measures->frame, point);
  gdouble excess = measure_excess (measures, value, noise);
  gdouble strength = measures->strength_is_excess ? excess : fabs (value);
  gdouble weight = (measures->weight_is_excess ? excess : fabs (value)) /
      measures->frame->scale.unit,
          dx, dy;

  if (outline->area++ == 0)
    outline->first = pxl_position_of (&point);
  outline->not_left = MAX (outline->not_left, ~(guint32) point.x);
  outline->right = MAX (outline->right, point.x + 1u);
  outline->last_row = point.y;
  if (outline->area == 1 || strength > sums->peak_strength) {
    sums->peak = value;
    sums->peak_strength = strength;
    outline->peak_noise = noise;
  }
  dx = (gdouble) point.x - PXL_X_OF (outline->first);
  dy = point.y - (guint) PXL_Y_OF (outline->first);
  sums->sum += strength;
  sums->weight += MIN (weight, MAX_WEIGHT);
  add_moments (sums->moments, MIN (weight, MAX_WEIGHT), dx, dy);
  add_moments (sums->even_moments, 1, dx, dy);
}

static void
add_up (const PxlLabelledRuns *list, const Measures *measures, Sums *sums)
{
  gsize next = 0;

  for (guint i = 0; i < list->n_runs; i++)
    for (guint32 at = list->runs[i].start; at < list->runs[i].end; at++, next++)
      add_point (&sums[list->labels[i]], measures, list->points[next],
          list->noise ? list->noise[next] : 0);
}

static PxlBlobShape
find_shape (const Sums *sums)
{
  return sums->weight > 0
      ? pxl_blob_shape (sums->weight, sums->moments)
      : pxl_blob_shape (sums->outline.area, sums->even_moments);
}

/* A blob that lies on the limit of elongation is kept, whatever the rounding. */
static gboolean
is_wanted (const Sums *sums, PxlBlobRules rules)
{
  gdouble limit = (gdouble) rules.max_elongation / PXL_ELONGATION_UNIT;

  rules.max_elongation = 0;
  return pxl_area_is_wanted (&rules, sums->outline.area) &&
      pxl_shape_is_wanted (&rules, &sums->outline) &&
      (limit == 0 || find_shape (sums).elongation <= limit * (1 + 1e-9));
}

static PxlBlob
finish (const Sums *sums, const PxlBlobRules *rules, gdouble unit,
    gboolean list_overflowed)
{
  PxlBlobShape shape = find_shape (sums);
  PxlBlob blob;

  pxl_blob_finish (&sums->outline, &shape, pxl_blob_angle (&shape), rules,
      list_overflowed, &blob);
  blob.real_sum = sums->sum;
  blob.real_peak = (gfloat) CLAMP (sums->peak, -G_MAXFLOAT, G_MAXFLOAT);
  if (rules->has_noise)
    blob.snr = fabs (sums->peak) / (sums->outline.peak_noise * unit);
  return blob;
}

/* Returns how many are wanted. The bits of a sum rise with its value. */
static guint
rank_wanted (
    const Sums *sums, guint n, const PxlBlobRules *rules, PxlRank *ranks)
{
  guint n_wanted = 0;

  for (guint i = 0; i < n; i++) {
    ranks[n_wanted] = (PxlRank){ 0, sums[i].outline.first, i };
    memcpy (&ranks[n_wanted].sum, &sums[i].sum, sizeof sums[i].sum);
    n_wanted += is_wanted (&sums[i], *rules);
  }
  return n_wanted;
}

static gboolean
fail_for_memory (guint n_blobs, GError **error)
{
  return PXL_FAIL (error, PXL_ERROR_MEMORY,
      "Out of memory for %u blobs. Select fewer pixels.", n_blobs);
}

gboolean
pxl_real_blobs_measure (PxlCpuLabeller *labeller, PxlResult *result,
    const PxlListing *points, const PxlBlobSettings *settings,
    PxlHeader *counts, GError **error)
{
  PxlRealList *real = result->real;
  Measures measures = choose_measures (real, settings->weight);
  PxlBlobSettings in_code_values = *settings;
  g_autofree Sums *sums = NULL;
  g_autofree PxlRank *ranks = NULL;
  const PxlRank *sorted;
  PxlLabelledRuns list;
  PxlBlobRules rules;
  guint n;

  in_code_values.split_depth /= real->unit * PXL_Q8_SCALE;
  rules = pxl_blob_rules_make (
      &in_code_values, result->width, result->height, &result->criterion);
  *counts = (PxlHeader){ 0 };
  if (points->stored == 0)
    return TRUE;
  if (!pxl_cpu_labeller_label (labeller,
          &(PxlHeader){
              points->total, points->stored, .threshold = points->threshold },
          points->points, points->noise, &rules, &list, &n, error))
    return FALSE;
  if (!(sums = g_try_new0 (Sums, n)) ||
      !(ranks = g_try_new (PxlRank, 2 * (gsize) n)))
    return fail_for_memory (n, error);
  add_up (&list, &measures, sums);
  if (!pxl_blobs_count (
          rank_wanted (sums, n, &rules, ranks), &rules, counts, error))
    return FALSE;
  if (counts->stored == 0)
    return TRUE;
  if (!(result->blobs.data = g_try_new (PxlBlob, counts->stored)) ||
      !(real->peaks = g_try_new (gdouble, counts->stored)))
    return fail_for_memory (n, error);
  sorted = pxl_ranks_sort (ranks, counts->total);
  for (guint i = 0; i < counts->stored; i++) {
    result->blobs.data[i] = finish (&sums[sorted[i].index], &rules, real->unit,
        points->total > points->stored);
    real->peaks[i] = sums[sorted[i].index].peak;
  }
  return TRUE;
}
