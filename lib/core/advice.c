#include "advice.h"

typedef enum
{
  SELECTS_NONE,
  SELECTS_SOME,
  SELECTS_ALL,
} Share;

static gboolean
has_signed_difference (const PxlSettings *settings)
{
  return settings->reference != PXL_REFERENCE_NONE &&
      settings->difference == PXL_DIFFERENCE_SIGNED;
}

static gboolean
is_signed (const PxlSettings *settings)
{
  return has_signed_difference (settings) ||
      settings->background != PXL_BACKGROUND_NONE;
}

static gint
highest_value (const PxlSettings *settings, const PxlLayout *layout)
{
  return (gint) layout->max *
      (has_signed_difference (settings) && settings->background ? 2 : 1);
}

/* How many of the format's values pass the test at the lowest threshold. */
static Share
share_of_values (const PxlSettings *settings, const PxlLayout *layout)
{
  PxlRange range =
      pxl_range (settings->compare, pxl_settings_low_threshold (settings, 1),
          pxl_settings_high_threshold (settings, 1));
  gint highest = highest_value (settings, layout),
       lowest = is_signed (settings) ? -highest : 0;
  gboolean has_noise = settings->auto_threshold == PXL_AUTO_NOISE;

  /* Q8 samples stand for real numbers, which have no range. */
  if (layout->packing != PXL_PACKING_SAMPLES || layout->is_q8 ||
      settings->models_scene ||
      (has_noise && settings->auto_threshold_floor < highest))
    return SELECTS_SOME;
  if (has_noise)
    return settings->compare == PXL_COMPARE_INSIDE ? SELECTS_ALL : SELECTS_NONE;
  if (range.low > highest || range.high < lowest)
    return range.invert ? SELECTS_ALL : SELECTS_NONE;
  if (range.low <= lowest && range.high >= highest)
    return range.invert ? SELECTS_NONE : SELECTS_ALL;
  return SELECTS_SOME;
}

/* Whether raising the threshold selects more pixels. */
static gboolean
selects_low_values (const PxlSettings *settings)
{
  if (settings->auto_threshold == PXL_AUTO_NOISE)
    return settings->compare == PXL_COMPARE_INSIDE;
  return settings->compare == PXL_COMPARE_BELOW ||
      settings->compare == PXL_COMPARE_OUTSIDE;
}

static gchar *
describe_values (const PxlSettings *settings, const PxlLayout *layout,
    const gchar *outcome, const gchar *how_many)
{
  return g_strdup_printf (
      "%s: its values run from %d to %d, and %s meets compare with %s=%d and "
      "threshold-high=%d. Set a threshold within that range.",
      outcome, is_signed (settings) ? -highest_value (settings, layout) : 0,
      highest_value (settings, layout), how_many,
      settings->auto_threshold ? "auto-threshold-floor" : "threshold",
      pxl_settings_low_threshold (settings, 1),
      pxl_settings_high_threshold (settings, 1));
}

#define NOTHING "No pixel of this stream can be selected"

static gchar *
advise_nothing_selected (const PxlSettings *settings, const PxlShape *shape)
{
  PxlRegion region = pxl_settings_region (settings, shape);
  gboolean may_open = settings->auto_threshold && selects_low_values (settings);

  if (region.row_words == 0)
    return g_strdup_printf (NOTHING
        ": roi-x=%u roi-y=%u lies outside the %ux%u frame.",
        settings->roi_x, settings->roi_y, shape->width, shape->height);
  if (settings->mask && pxl_settings_count_unmasked (settings, shape) == 0)
    return g_strdup (
        NOTHING ": the mask is black wherever pixellist looks. "
                "Paint the pixels to keep white; transparency does not count.");
  if (!may_open &&
      share_of_values (settings, &shape->format.layout) == SELECTS_NONE)
    return describe_values (settings, &shape->format.layout, NOTHING, "none");
  return NULL;
}

/* The threshold is mean + sigma * deviation, whichever way compare points. */
static gchar *
advise_on_sigma (const PxlSettings *settings)
{
  gboolean low = selects_low_values (settings);

  if (low ? settings->sigma > 0 : settings->sigma < 0)
    return g_strdup_printf (
        "Most pixels will be selected: sigma=%g puts the threshold %s the "
        "mean, and compare selects what lies %s it. Set a %s sigma.",
        settings->sigma, low ? "above" : "below", low ? "below" : "above",
        low ? "negative" : "positive");
  if (low && settings->sigma < 0 && is_signed (settings) &&
      settings->auto_threshold_floor >= 0)
    return g_strdup_printf (
        "About half of the pixels will be selected: auto-threshold-floor=%g "
        "keeps the threshold for signed values from going negative. "
        "Lower it.",
        settings->auto_threshold_floor);
  return NULL;
}

static gchar *
advise_everything_selected (const PxlSettings *settings, const PxlShape *shape)
{
  gboolean may_close =
      settings->auto_threshold && !selects_low_values (settings);

  /* Peaks and the strongest points may well be picked from all pixels. */
  gboolean is_thinned =
      settings->peak_radius > 0 || settings->method == PXL_METHOD_STRONGEST;

  if (!may_close && !is_thinned &&
      share_of_values (settings, &shape->format.layout) == SELECTS_ALL)
    return describe_values (settings, &shape->format.layout,
        "Every pixel of this stream is selected", "each");
  if (settings->background && !settings->auto_threshold && !is_thinned &&
      selects_low_values (settings) && settings->threshold > 0)
    return g_strdup_printf (
        "Most pixels will be selected: with a background their values are "
        "near 0, and compare selects what lies below threshold=%g. Set a "
        "negative threshold, or auto-threshold=noise.",
        settings->threshold);
  return settings->auto_threshold == PXL_AUTO_SIGMA ? advise_on_sigma (settings)
                                                    : NULL;
}

static gchar *
advise_no_effect (const PxlSettings *settings, const PxlShape *shape,
    const PxlOptions *options)
{
  const PxlAuto automatic = settings->auto_threshold;
  gboolean is_bit_mask = shape->format.layout.packing != PXL_PACKING_SAMPLES;
  gboolean has_two_ends = automatic != PXL_AUTO_NOISE &&
      !settings->models_scene &&
      (settings->compare == PXL_COMPARE_INSIDE ||
          settings->compare == PXL_COMPARE_OUTSIDE);
#define IS_SET(name) pxl_options_is_given (options, name)
  const struct
  {
    gboolean is_ignored;
    const gchar *cure;
  } cases[] = {
    { (IS_SET ("reference-location") || IS_SET ("reference-sample")) &&
            settings->reference != PXL_REFERENCE_FIXED,
        "reference-location and reference-sample need reference=fixed." },
    { settings->difference == PXL_DIFFERENCE_SIGNED &&
            !has_signed_difference (settings),
        "difference=signed needs reference=previous or fixed." },
    { is_bit_mask && settings->compare != PXL_COMPARE_ABOVE,
        "compare does not apply to a bit mask, whose set bits are selected. Invert the bits to select the others." },
    { automatic && IS_SET ("threshold"),
        "threshold is not used with auto-threshold. Leave it out, or set auto-threshold-floor for a least threshold." },
    { !has_two_ends && IS_SET ("threshold-high"),
        "threshold-high needs compare=inside or outside, and no auto-threshold=noise." },
    { automatic != PXL_AUTO_SIGMA && automatic != PXL_AUTO_NOISE &&
            !settings->models_scene && IS_SET ("sigma"),
        "sigma needs auto-threshold=noise or auto-threshold=sigma." },
    { !automatic && IS_SET ("auto-threshold-floor"),
        "auto-threshold-floor needs an auto-threshold." },
    { settings->background != PXL_BACKGROUND_LOCAL && IS_SET ("tile-size"),
        "tile-size needs background=local." },
    { !pxl_settings_have_history (settings) && IS_SET ("background-frames"),
        "background-frames needs background=running or detect=objects." },
    { settings->detect != PXL_DETECT_SPOTS && settings->spot_size > 0,
        "spot-size needs detect=spots." },
    { settings->detect != PXL_DETECT_OBJECTS && settings->object_size > 0,
        "object-size needs detect=objects." },
    { settings->models_scene && options->settings.smooth > 0,
        "smooth is not used by detect=objects, which averages cells of pixels. Raise object-size for larger cells." },
    { !settings->background && IS_SET ("noise-floor"),
        "noise-floor needs background=local or running." },
  };
  g_autoptr (GString) cures = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if (cases[i].is_ignored)
      g_string_append_printf (cures, " %s", cases[i].cure);
  return cures->len > 0
      ? g_strconcat ("A setting has no effect:", cures->str, NULL)
      : NULL;
}

void
pxl_advice_give (PxlAdvice *advice, PxlReporter *reporter,
    const PxlOptions *options, const PxlSettings *settings,
    const PxlShape *shape)
{
  pxl_reporter_advise (reporter, PXL_WARNING_NOTHING,
      advise_nothing_selected (settings, shape), &advice->selects_nothing);
  pxl_reporter_advise (reporter, PXL_WARNING_EVERYTHING,
      advise_everything_selected (settings, shape),
      &advice->selects_everything);
  pxl_reporter_advise (reporter, PXL_WARNING_NO_EFFECT,
      advise_no_effect (settings, shape, options), &advice->has_no_effect);
}
