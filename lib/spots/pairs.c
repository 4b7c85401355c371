#include "pairs.h"

#include <math.h>

#include "choices.h"
#include "core/quantile.h"
#include "noise.h"

/* Only a blob whose peak is this many times its threshold has a shape to go
 * by. */
#define LEAST_PEAK 2.0
/* A blob is round up to the first elongation, and a streak beyond the second. */
#define MOST_FOR_ROUND 1.25
#define MOST_FOR_PAIR 2.4
/* With fewer round spots than the first, it takes the second number of pairs to
 * believe in them. One marker that moves fast is longer too. */
#define ENOUGH_ROUND 3
#define ENOUGH_PAIRS 8
/* Two like spots have just under 1 by measure_sharpness(). Noise lifts a faint
 * pair's peak, by up to so many standard deviations and at most to the limit. */
#define PEAK_NOISE 3.0
#define MOST_SHARPNESS 1.085
/* A faint companion cannot make a blob this long, so sharpness need not tell. */
#define LEAST_FOR_LIKE_PAIR 1.8
/* What is typical is judged on at most so many blobs. */
#define MAX_SAMPLES 256

/* The variances along a blob's axes, as they would be without the threshold. */
typedef struct
{
  gdouble across, along;
} Axes;

typedef struct
{
  /* The variance across a spot, and the sum of a round one. */
  gdouble variance, sum;
  guint n_round, n_long;
} Typical;

static gdouble
peak_over_threshold (const PxlResult *list, const PxlBlob *blob)
{
  return blob->snr * (1 << PXL_NOISE_SIGMA_BITS) /
      MAX (list->criterion.sigma, 1u << PXL_NOISE_SIGMA_BITS);
}

static gboolean
has_clear_shape (const PxlResult *list, const PxlBlob *blob)
{
  return blob->flags == 0 && blob->area > 0 &&
      peak_over_threshold (list, blob) >= LEAST_PEAK && isfinite (blob->snr) &&
      blob->elongation < MOST_FOR_PAIR;
}

/* Of a Gaussian's variance, the part above a threshold has the share that is
 * worked out here. */
static Axes
measure_axes (const PxlResult *list, const PxlBlob *blob)
{
  gdouble peak = peak_over_threshold (list, blob), depth = log (peak);
  gdouble share = 1 - depth * depth / 2 / (peak - 1 - depth),
          squared = blob->elongation * blob->elongation;
  gdouble across = (blob->size * blob->size + 1.0 / 6) / (1 + squared) / share;

  return (Axes){ across, across * squared };
}

static Typical
find_typical (const PxlSpotTable *table)
{
  g_autoptr (GArray) variances = pxl_weighted_array_new ();
  g_autoptr (GArray) sums = pxl_weighted_array_new ();

  for (guint i = 0; i < table->rows->len;
       i += table->rows->len / MAX_SAMPLES + 1) {
    const PxlBlob *blob = pxl_spot_table_blob (table, i);

    if (!has_clear_shape (table->labelled, blob))
      continue;
    pxl_weighted_add (
        variances, measure_axes (table->labelled, blob).across, 1);
    if (blob->elongation < MOST_FOR_ROUND)
      pxl_weighted_add (sums, pxl_spot_table_get_sum (table, i), 1);
  }
  return (Typical){ pxl_quantile (variances, 0.5, 0),
    pxl_quantile (sums, 0.25, 0), sums->len, variances->len - sums->len };
}

/* The blob's peak over that of a Gaussian with its light and its axes. Two like
 * spots have a flatter top. A spot with a faint companion has a sharper one,
 * and so has a galaxy. */
static gdouble
measure_sharpness (const PxlSpotTable *table, guint row, Axes axes)
{
  const PxlBlob *blob = pxl_spot_table_blob (table, row);
  gdouble peak =
      fabs (table->labelled->real ? blob->real_peak : (gdouble) blob->peak);
  gdouble light = pxl_spot_table_get_sum (table, row) /
      (1 - 1 / peak_over_threshold (table->labelled, blob));

  return peak * 2 * G_PI * sqrt (axes.across * axes.along) / light;
}

/* Noise makes a faint spot look longer. Motion does too, but adds no light. */
static gboolean
is_pair (const PxlSpotTable *table, guint row, const Typical *typical)
{
  const PxlBlob *blob = pxl_spot_table_blob (table, row);
  Axes axes;

  if (blob->elongation < MOST_FOR_ROUND ||
      !has_clear_shape (table->labelled, blob) ||
      blob->elongation < 1 + 4 / blob->snr ||
      (typical->n_round >= ENOUGH_ROUND &&
          pxl_spot_table_get_sum (table, row) < 1.3 * typical->sum))
    return FALSE;
  axes = measure_axes (table->labelled, blob);
  return axes.across < 1.4 * typical->variance &&
      axes.along > 1.5 * typical->variance &&
      (blob->elongation > LEAST_FOR_LIKE_PAIR ||
          measure_sharpness (table, row, axes) <
              MIN (1 + PEAK_NOISE / blob->snr, MOST_SHARPNESS));
}

/* Two equal spots add the square of half their distance to the variance. */
static void
divide (PxlSpotTable *table, guint row)
{
  const PxlBlob whole = *pxl_spot_table_blob (table, row);
  Axes axes = measure_axes (table->labelled, &whole);
  gdouble half = sqrt (axes.along - axes.across);
  guint rows[] = { row, pxl_spot_table_share_out (table, row, 0.5) };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    PxlBlob *blob = pxl_spot_table_blob (table, rows[i]);
    gdouble way = i == 0 ? -half : half;

    blob->x = CLAMP (whole.x + way * cos (whole.angle), whole.box_x,
        whole.box_x + whole.box_width - 1);
    blob->y = CLAMP (whole.y + way * sin (whole.angle), whole.box_y,
        whole.box_y + whole.box_height - 1);
    blob->size =
        whole.size * sqrt (2 * axes.across / (axes.across + axes.along));
    blob->elongation = 1;
  }
}

void
pxl_divide_pairs (PxlSpotTable *table)
{
  PxlSpotShape spots = table->labelled->spots;
  Typical typical;

  if (!spots.are_alike || !pxl_spots_are_small (spots))
    return;
  typical = find_typical (table);
  if (typical.n_round < ENOUGH_ROUND && typical.n_long < ENOUGH_PAIRS)
    return;
  for (guint i = 0, n = table->rows->len; i < n; i++)
    if (is_pair (table, i, &typical))
      divide (table, i);
}
