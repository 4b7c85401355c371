/* A large frame is read in overlapping windows, until those have given enough
 * votes. The size is the votes' weighted median. */
#include "size.h"

#include <math.h>

#include "core/error.h"
#include "core/quantile.h"
#include "votes.h"

/* The largest spot lies whole in some window. */
#define WINDOW_STEP 1024u
#define WINDOW_OVERLAP (2u * PXL_MAX_SPOT_SIZE)
#define ENOUGH_VOTES 100
#define NOISE_PROBES 4096
/* No vote counts as more than so many times as high as the one of this rank. So
 * one Moon does not outvote the stars. */
#define MOST_TIMES_HIGHER 2.5
#define RANK_THAT_LIMITS 5
/* The curvatures of a spot that is a third longer than wide are this unequal. */
#define LEAST_ROUNDNESS_OF_ROUND 0.6
/* A neighbour's light makes them less equal than this. */
#define LEAST_ROUNDNESS_OF_LONE 0.85
/* With so many spots for each square of their size, one in seven has a neighbour
 * within one and a half times that size. */
#define LEAST_DENSITY_OF_CROWD 0.02
/* Of so many points of light, three quarters have more than this share of the
 * median width. Galaxies and cells differ more. */
#define ENOUGH_TO_COMPARE 20
#define LEAST_NARROW_SHARE 0.72

typedef struct
{
  guint start, length;
} Span;

typedef struct
{
  GArray *votes;
  /* All the spots that were seen, and the pixels that were searched for them. */
  gsize n_spots, n_pixels;
} Survey;

static guint
count_windows (guint start, guint end)
{
  return end - start <= WINDOW_OVERLAP
      ? 1
      : (end - start - WINDOW_OVERLAP - 1) / WINDOW_STEP + 1;
}

static Span
place_window (guint start, guint end, guint index)
{
  guint n = count_windows (start, end),
        length = (end - start + (n - 1) * WINDOW_OVERLAP) / n;

  return (Span){ start + index * (length - WINDOW_OVERLAP), length };
}

/* Draws a line across each run of NaN. FALSE if there is nothing else. */
static gboolean
bridge_gaps (gfloat *values, gsize n, gsize stride)
{
  gsize gap = 0;

  for (gsize i = 0; i < n; i++) {
    gfloat after = values[i * stride], before;

    if (isnan (after))
      continue;
    before = gap > 0 ? values[(gap - 1) * stride] : after;
    for (gsize k = gap; k < i; k++)
      values[k * stride] = before +
          (after - before) * (gfloat) (k + 1 - gap) / (gfloat) (i + 1 - gap);
    gap = i + 1;
  }
  for (gsize k = gap; gap > 0 && k < n; k++)
    values[k * stride] = values[(gap - 1) * stride];
  return gap > 0;
}

/* Makes the spots bright, and fills in what is masked. FALSE if all is. */
static gboolean
copy_window (
    const PxlHeldFrame *frame, Span across, Span down, gfloat sign, gfloat *to)
{
  gsize width = across.length, n_empty_rows = 0;

  for (gsize y = 0; y < down.length; y++) {
    const gfloat *from =
        frame->values + (down.start + y) * frame->width + across.start;
    guint has_gaps = 0;

    for (gsize x = 0; x < width; x++) {
      to[y * width + x] = sign * from[x];
      has_gaps |= from[x] != from[x];
    }
    n_empty_rows += has_gaps && !bridge_gaps (to + y * width, width, 1);
  }
  for (gsize x = 0; n_empty_rows > 0 && x < width; x++)
    bridge_gaps (to + x, down.length, width);
  return n_empty_rows < down.length;
}

/* From second differences in both directions, which a crowd of spots hardly
 * raises. They have 6 times the noise, and their median size is 0.6745 of
 * that. */
static gdouble
measure_noise (const gfloat *values, gsize width, gsize height)
{
  g_autoptr (GArray) sizes = pxl_weighted_array_new ();
  gsize n = (width - 2) * (height - 2);

  for (gsize i = 0; i < n; i += n / NOISE_PROBES | 1) {
    const gfloat *row = values + i / (width - 2) * width + i % (width - 2);
    gdouble sum = 0;

    for (gsize k = 0; k < 3; k++, row += width)
      sum += (k == 1 ? -2 : 1) * ((gdouble) row[0] - 2 * row[1] + row[2]);
    pxl_weighted_add (sizes, fabs (sum), 1);
  }
  return pxl_quantile (sizes, 0.5, 0) / (6 * 0.6745);
}

/* The smallest spot lifts the brightest pixel beside it by a quarter of its own
 * height above the corners. A hot pixel lifts none. */
static void
remove_hot_pixels (gfloat *values, gsize width, gsize height, gfloat noise)
{
  for (gsize y = 1; y + 1 < height; y++) {
    gfloat *row = values + y * width;
    const gfloat *above = row - width, *below = row + width;

    for (gsize x = 1; x + 1 < width; x++) {
      gfloat beside, corners;

      if (G_LIKELY (row[x] - row[x + 1] <= 5 * noise))
        continue;
      beside = MAX (MAX (row[x - 1], row[x + 1]), MAX (above[x], below[x]));
      corners = (above[x - 1] + above[x + 1] + below[x - 1] + below[x + 1]) / 4;
      if (row[x] > beside &&
          beside - corners < (row[x] - corners) / 8 + 2 * noise)
        row[x] = beside;
    }
  }
}

static gboolean
collect_votes (const PxlHeldFrame *frame, const PxlRegion *region, gfloat sign,
    gdouble step, Survey *survey, GError **error)
{
  guint n_across = count_windows (region->left, region->right),
        n_down = count_windows (region->top, region->bottom);
  guint width = place_window (region->left, region->right, 0).length;
  guint height = place_window (region->top, region->bottom, 0).length;
  g_autofree gfloat *memory = g_try_new (
      gfloat, pxl_scale_space_count_floats ((gint) width, (gint) height));

  if (!memory)
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for measuring the size of the spots. Set spot-size.");
  for (guint i = 0; MIN (width, height) > 2 && i < n_across * n_down &&
       survey->votes->len < ENOUGH_VOTES;
       i++) {
    /* The optics are best in the middle, so it starts there. */
    Span across = place_window (
        region->left, region->right, (i + n_across / 2) % n_across);
    Span down = place_window (
        region->top, region->bottom, (i / n_across + n_down / 2) % n_down);
    PxlScaleSpace space;
    gdouble noise;

    if (!copy_window (frame, across, down, sign, memory))
      continue;
    /* Rounding alone makes a noise of 0.3 steps. */
    noise = measure_noise (memory, width, height);
    noise = MAX (noise, 0.3 * step);
    remove_hot_pixels (memory, width, height, (gfloat) noise);
    space = pxl_scale_space_make (memory, (gint) width, (gint) height);
    survey->n_spots += pxl_votes_collect (&space, noise, step, survey->votes);
    survey->n_pixels += (gsize) width * height;
  }
  return TRUE;
}

static PxlSpotShape
count_votes (const Survey *survey)
{
  const GArray *array = survey->votes;
  const PxlVote *votes = (const PxlVote *) array->data;
  g_autoptr (GArray) heights = pxl_weighted_array_new ();
  g_autoptr (GArray) widths = pxl_weighted_array_new ();
  g_autoptr (GArray) roundness = pxl_weighted_array_new ();
  gdouble limit, size, usual_roundness, density;
  gboolean are_alike;

  for (guint i = 0; i < array->len; i++)
    pxl_weighted_add (heights, -votes[i].height, 1);
  limit = -MOST_TIMES_HIGHER *
      pxl_quantile (heights, (RANK_THAT_LIMITS - 0.5) / array->len, 0);
  for (guint i = 0; i < array->len; i++) {
    gdouble weight = pow (MIN (votes[i].height, limit), 2);

    pxl_weighted_add (widths, votes[i].width, weight);
    if (votes[i].is_clear)
      pxl_weighted_add (roundness, votes[i].roundness, weight);
  }
  size = pxl_quantile (widths, 0.5, 0);
  are_alike = array->len < ENOUGH_TO_COMPARE ||
      pxl_quantile (widths, 0.25, 0) > LEAST_NARROW_SHARE * size;
  usual_roundness = pxl_quantile (roundness, 0.5, 1);
  density =
      size * size * (gdouble) survey->n_spots / (gdouble) survey->n_pixels;
  return (PxlSpotShape){ CLAMP (size, PXL_MIN_SPOT_SIZE, PXL_MAX_SPOT_SIZE),
    are_alike && usual_roundness > LEAST_ROUNDNESS_OF_ROUND,
    usual_roundness > LEAST_ROUNDNESS_OF_LONE &&
        density < LEAST_DENSITY_OF_CROWD };
}

gboolean
pxl_measure_spot_size (const PxlHeldFrame *frame, const PxlRegion *region,
    const PxlSettings *settings, PxlSpotShape *spots, GError **error)
{
  g_autoptr (GArray) votes = g_array_new (FALSE, FALSE, sizeof (PxlVote));
  Survey survey = { votes, 0, 0 };
  /* The noise floor is half a step. */
  gdouble step = MAX (2 * settings->noise_floor, 1.0 / PXL_Q8_SCALE);

  if ((settings->compare != PXL_COMPARE_BELOW &&
          !collect_votes (frame, region, 1, step, &survey, error)) ||
      (settings->compare != PXL_COMPARE_ABOVE &&
          !collect_votes (frame, region, -1, step, &survey, error)))
    return FALSE;
  *spots = votes->len > 0 ? count_votes (&survey) : (PxlSpotShape){ 0 };
  return TRUE;
}
