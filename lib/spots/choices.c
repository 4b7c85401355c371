#include "choices.h"

#include <math.h>

/* smooth=1 serves spots up to the first size, and smooth=2 up to the second. At
 * those limits they lose a fifth and a quarter of a matched filter's
 * signal-to-noise ratio, and they are many times as fast as any other filter. */
#define LARGEST_FOR_SMOOTH_1 2.8
#define LARGEST_FOR_SMOOTH_2 5.5
/* Where spots overlap, a sharp filter finds more of them than a deep one. */
#define LARGEST_FOR_SMOOTH_1_IN_CROWD 4.2
/* A Gaussian filter's standard deviation, as a share of the size. A matched one
 * would have 0.42, and gain 6%, but blur spots that touch into one. */
#define FILTER_SHARE 0.3
/* A wider filter would cost more than it finds. */
#define WIDEST_FILTER 4.0
#define MIDDLE_TAP 1024
/* A spot then covers less than a tenth of its tile. */
#define SPOTS_PER_TILE 8

void
pxl_choose_for_spots (PxlSettings *settings, const PxlOptions *options)
{
  if (!pxl_options_is_given (options, "background"))
    settings->background = PXL_BACKGROUND_LOCAL;
  if (!pxl_options_is_given (options, "auto-threshold") &&
      !pxl_options_is_given (options, "threshold") && settings->background)
    settings->auto_threshold = PXL_AUTO_NOISE;
  settings->size_sets_filter = !pxl_options_is_given (options, "smooth");
  settings->size_sets_tiles = !pxl_options_is_given (options, "tile-size");
}

gboolean
pxl_spots_are_small (PxlSpotShape spots)
{
  return spots.size <= LARGEST_FOR_SMOOTH_2;
}

static PxlFilter
make_gaussian (gdouble sigma)
{
  PxlFilter filter = { .radius = (guint32) ceil (2.5 * sigma) };

  for (guint i = 0; i <= 2 * filter.radius; i++)
    filter.taps[i] = (guint32) lround (
        MIDDLE_TAP * exp (-pow (((gdouble) i - filter.radius) / sigma, 2) / 2));
  return filter;
}

static void
choose_filter (PxlSettings *settings, PxlSpotShape spots, PxlFilter *filter)
{
  gdouble size = pxl_spot_size_or_usual (spots),
          sigma = MIN (FILTER_SHARE * size, WIDEST_FILTER);

  if (pxl_spots_are_small (spots)) {
    PxlSettings binomial = { .smooth = size <=
              (spots.are_apart ? LARGEST_FOR_SMOOTH_1
                               : LARGEST_FOR_SMOOTH_1_IN_CROWD)
          ? 1
          : 2 };

    settings->smooth = binomial.smooth;
    *filter = pxl_settings_get_filter (&binomial);
    /* Real numbers take the plain path with any filter. */
    settings->filter = settings->filter ? filter : NULL;
    return;
  }
  *filter = make_gaussian (sigma);
  settings->filter = filter;
  /* The floor stands for rounding, and a wide filter does not average that away
   * where a slope has become steps. So it stays near what smooth=2 leaves of
   * it. */
  settings->noise_floor =
      MIN (settings->noise_floor * MAX (0.7 * sigma, 1), PXL_MAX_NOISE_FLOOR);
}

PxlSettings
pxl_choose_for_size (
    const PxlSettings *settings, PxlSpotShape spots, PxlFilter *filter)
{
  PxlSettings chosen = *settings;
  guint tile_size = 16 * (guint) lround (SPOTS_PER_TILE * spots.size / 16);

  if (settings->size_sets_filter)
    choose_filter (&chosen, spots, filter);
  if (settings->size_sets_tiles)
    chosen.tile_size =
        CLAMP (tile_size, settings->tile_size, PXL_MAX_TILE_SIZE);
  return chosen;
}

/* A bright top is rough with its own shot noise and with the pixels' unequal
 * gains, so a dip must be a share of the peak. A top that is much wider than
 * the filter has room for many peaks of noise, so its dips must be deeper
 * still. */
void
pxl_choose_spot_blobs (
    PxlBlobSettings *settings, const PxlOptions *options, PxlSpotShape spots)
{
  if (!pxl_options_is_given (options, "split"))
    settings->split = TRUE;
  settings->split_extra_noise =
      FILTER_SHARE * spots.size > WIDEST_FILTER ? 2 : 0;
  settings->split_share = pxl_spots_are_small (spots) ? 4 : 16;
}
