#include "votes.h"

#include <math.h>

#include "choices.h"
#include "core/quantile.h"

/* White noise leaves this much in a band, over the root of its variance. */
#define BAND_NOISE 0.13
/* A vote's height is at least so many times its band's noise. */
#define LEAST_HEIGHT 7
/* Edges and ridges have no vote. */
#define LEAST_ROUNDNESS 0.4
#define MAX_VOTES 200
/* Samples are screened so many at a time. */
#define SPAN 64
/* A spot's profile is read along so many rays, at so many distances. Those are a
 * quarter of the standard deviation apart that its band suits. */
#define N_RAYS 12
#define N_DISTANCES 16

typedef struct
{
  guint band;
  /* In the image. */
  gdouble x, y;
  PxlVote vote;
} Peak;

/* Noise that is not white, such as that of compression, shows by reaching as far
 * down as up. Dark things do that too, so it counts only up to a limit. */
static gdouble
find_least_height (const PxlBand *band, gdouble noise, gdouble step)
{
  gdouble of_white =
      LEAST_HEIGHT * BAND_NOISE * noise / sqrt (band->sharper.variance);
  gsize n = (gsize) band->sharper.width * (gsize) band->sharper.height;
  gfloat deepest = 0;

  for (gsize i = 0; i < n; i += (n >> 16) * 2 + 1)
    deepest = MAX (deepest, band->softer.values[i] - band->sharper.values[i]);
  return CLAMP (
      1.25 * deepest, MAX (of_white, step / 16), 2 * (of_white + step));
}

/* Of equal samples the first is the peak. */
static gboolean
is_highest_around (const PxlBand *band, gint x, gint y)
{
  gfloat height = pxl_band_at (band, x, y);

  for (gint i = 0; i < 9; i++) {
    gfloat other = pxl_band_at (band, x + i % 3 - 1, y + i / 3 - 1);

    if (i < 4 ? other >= height : other > height)
      return FALSE;
  }
  return TRUE;
}

/* The lesser over the greater curvature, along the axes of the peak's shape. */
static gdouble
measure_roundness (const PxlBand *band, gint x, gint y)
{
  gdouble twice = 2 * pxl_band_at (band, x, y);
  gdouble across =
      twice - pxl_band_at (band, x - 1, y) - pxl_band_at (band, x + 1, y);
  gdouble down =
      twice - pxl_band_at (band, x, y - 1) - pxl_band_at (band, x, y + 1);
  gdouble falling = twice - pxl_band_at (band, x - 1, y - 1) -
      pxl_band_at (band, x + 1, y + 1);
  gdouble rising = twice - pxl_band_at (band, x - 1, y + 1) -
      pxl_band_at (band, x + 1, y - 1);
  gdouble stretch = hypot ((across - down) / (across + down),
      (falling - rising) / (falling + rising));

  return (1 - stretch) / (1 + stretch);
}

/* Where a parabola through three samples has its top, from the middle one. */
static gdouble
find_top (gdouble before, gdouble middle, gdouble after)
{
  return (after - before) / (2 * (2 * middle - before - after));
}

static void
consider_peak (const PxlScaleSpace *space, guint index, gint x, gint y,
    gdouble least_height, GArray *peaks)
{
  const PxlBand *band = &space->bands[index];
  gdouble height = pxl_band_at (band, x, y), step = band->sharper.step;
  Peak peak = { index,
    step *
        (x +
            find_top (pxl_band_at (band, x - 1, y), height,
                pxl_band_at (band, x + 1, y))),
    step *
        (y +
            find_top (pxl_band_at (band, x, y - 1), height,
                pxl_band_at (band, x, y + 1))),
    { height, 0, measure_roundness (band, x, y),
        height > 1.5 * least_height } };

  height = pxl_band_sample (band, peak.x, peak.y);
  if (peak.vote.roundness > LEAST_ROUNDNESS &&
      height >= pxl_band_sample (band + 1, peak.x, peak.y) &&
      (index == 0 || height > pxl_band_sample (band - 1, peak.x, peak.y)))
    g_array_append_val (peaks, peak);
}

/* Most spans have no sample that high, and this loop is vectorised. */
static gboolean
rises_above (
    const gfloat *sharper, const gfloat *softer, gsize n, gfloat height)
{
  guint32 rises = 0;

  for (gsize i = 0; i < n; i++)
    rises |= sharper[i] - softer[i] > height;
  return rises != 0;
}

static void
find_peaks (
    const PxlScaleSpace *space, guint index, gfloat least_height, GArray *peaks)
{
  const PxlBand *band = &space->bands[index];
  gint width = band->sharper.width;

  for (gint y = 1; y + 1 < band->sharper.height; y++) {
    const gfloat *sharper = band->sharper.values + (gsize) y * (gsize) width,
                 *softer = band->softer.values + (gsize) y * (gsize) width;

    for (gint start = 1; start + 1 < width; start += SPAN) {
      gint end = MIN (start + SPAN, width - 1);

      if (!rises_above (sharper + start, softer + start, (gsize) (end - start),
              least_height))
        continue;
      for (gint x = start; x < end; x++)
        if (sharper[x] - softer[x] > least_height &&
            is_highest_around (band, x, y))
          consider_peak (space, index, x, y, least_height, peaks);
    }
  }
}

/* The median over the rays passes over the spot's neighbours. */
static void
read_profile (const PxlLevel *level, const Peak *peak, gdouble spacing,
    gdouble profile[N_DISTANCES])
{
  g_autoptr (GArray) ring = pxl_weighted_array_new ();
  gdouble across[N_RAYS], down[N_RAYS];

  for (guint ray = 0; ray < N_RAYS; ray++) {
    across[ray] = spacing * cos (2 * G_PI * ray / N_RAYS);
    down[ray] = spacing * sin (2 * G_PI * ray / N_RAYS);
  }
  for (guint i = 0; i < N_DISTANCES; i++) {
    g_array_set_size (ring, 0);
    for (guint ray = 0; ray < N_RAYS; ray++)
      pxl_weighted_add (ring,
          pxl_level_sample (
              level, peak->x + i * across[ray], peak->y + i * down[ray]),
          1);
    profile[i] = pxl_quantile (ring, 0.5, 0);
  }
}

/* It is read from a level that is much sharper than the spot. That level's blur,
 * the pixels' own and the interpolation's are taken off again. The top of a ring
 * is not at its centre. It is 0 for what is no spot. */
static gdouble
measure_width (const PxlScaleSpace *space, const Peak *peak)
{
  const PxlLevel *level =
      peak->band < 3 ? &space->image : &space->bands[peak->band - 3].sharper;
  gdouble spacing =
      sqrt (G_SQRT2 * space->bands[peak->band].sharper.variance) / 4;
  gdouble blur = level->variance + 1.0 / 12 + level->step * level->step / 6.0;
  gdouble profile[N_DISTANCES], foot, half, width;
  guint top = 0, i;

  read_profile (level, peak, spacing, profile);
  for (i = 0; i < N_DISTANCES / 2; i++)
    top = profile[i] > profile[top] ? i : top;
  for (i = top, foot = profile[top]; i < N_DISTANCES; i++)
    foot = MIN (foot, profile[i]);
  half = (profile[top] + foot) / 2;
  if (!(half > foot))
    return 0;
  for (i = top; i + 2 < N_DISTANCES && profile[i + 1] >= half;)
    i++;
  width =
      2 * spacing * (i + (profile[i] - half) / (profile[i] - profile[i + 1]));
  if (width > 1.25 * PXL_MAX_SPOT_SIZE)
    return 0;
  return sqrt (
      MAX (width * width - PXL_FWHM_PER_SIGMA * PXL_FWHM_PER_SIGMA * blur, 1));
}

static gint
by_falling_height (gconstpointer first, gconstpointer second)
{
  const Peak *a = first, *b = second;

  return (a->vote.height < b->vote.height) - (a->vote.height > b->vote.height);
}

/* Whether it is only a detail of a much wider spot, such as the relief of a
 * coin. */
static gboolean
is_detail (const Peak *peak, const Peak *all, guint n)
{
  for (const Peak *other = all; other < all + n; other++)
    if (other->vote.width > 4 * peak->vote.width &&
        4 * other->vote.height > peak->vote.height &&
        hypot (other->x - peak->x, other->y - peak->y) <
            0.6 * other->vote.width)
      return TRUE;
  return FALSE;
}

guint
pxl_votes_collect (
    const PxlScaleSpace *space, gdouble noise, gdouble step, GArray *votes)
{
  g_autoptr (GArray) peaks = g_array_new (FALSE, FALSE, sizeof (Peak));
  Peak *highest;
  guint n;

  for (guint i = 0; i + 1 < space->n_bands; i++)
    find_peaks (space, i,
        (gfloat) find_least_height (&space->bands[i], noise, step), peaks);
  g_array_sort (peaks, by_falling_height);
  n = MIN (peaks->len, MAX_VOTES);
  highest = (Peak *) peaks->data;
  for (guint i = 0; i < n; i++)
    highest[i].vote.width = measure_width (space, &highest[i]);
  for (guint i = 0; i < n; i++)
    if (highest[i].vote.width > 0 && !is_detail (&highest[i], highest, n))
      g_array_append_val (votes, highest[i].vote);
  return peaks->len;
}
