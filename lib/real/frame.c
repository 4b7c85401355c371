#include "frame.h"

#include "core/error.h"
#include "values.h"

static gsize
count_pixels (const PxlRealFrame *self)
{
  return (gsize) self->q8.shape.width * self->q8.shape.height;
}

static gboolean
tests_bare_values (const PxlSettings *settings)
{
  return !settings->auto_threshold && !pxl_settings_are_q8 (settings) &&
      !settings->models_scene;
}

static gdouble
round_to_float (gdouble number)
{
  return fabs (number) <= G_MAXFLOAT ? (gfloat) number : number;
}

/* The defaults of an upper threshold and of a floor mean "none" for video, and
 * so they do here. As in numpy, a threshold for floats is itself a float. */
static PxlSettings
suit_settings (const PxlOptions *options, const PxlArray *image)
{
  PxlSettings settings = options->settings;

  if (!pxl_options_is_given (options, "threshold-high"))
    settings.threshold_high = INFINITY;
  if (!pxl_options_is_given (options, "auto-threshold-floor"))
    settings.auto_threshold_floor =
        settings.auto_threshold == PXL_AUTO_NOISE ? 0 : -INFINITY;
  if (image->type == PXL_SAMPLE_FLOAT32 && !settings.reference &&
      tests_bare_values (&settings)) {
    settings.threshold = round_to_float (settings.threshold);
    settings.threshold_high = round_to_float (settings.threshold_high);
  }
  return settings;
}

/* A running background starts again when its mask changes. So a pixel with no
 * value stays unmasked, and repeats its last value or, if it has never had one,
 * that of the pixel before it. Its points are dropped afterwards. */
static void
fill_gaps (PxlRealFrame *self)
{
  gdouble *values = self->values.at, before = 0;
  gsize n = count_pixels (self), first = 0;

  while (first < n && isnan (values[first]))
    first++;
  if (first < n)
    before = values[first];
  for (gsize i = 0; i < n; i++) {
    if ((self->is_filled.at[i] = isnan (values[i]) != 0))
      values[i] = self->has_history ? self->last.at[i] : before;
    before = self->last.at[i] = values[i];
  }
}

static void
blank_out_unwanted (PxlRealFrame *self, GBytes *mask)
{
  const PxlShape *shape = &self->q8.shape;
  PxlSettings settings = self->settings;
  const guint32 *words = mask ? g_bytes_get_data (mask, NULL) : NULL;
  PxlRegion region;

  settings.mask = mask;
  region = pxl_settings_region (&settings, shape);
  g_assert (words || region.mask_row_words == 0);
  if (!mask &&
      (gsize) (region.right - region.left) * (region.bottom - region.top) ==
          count_pixels (self))
    return;
  for (guint y = 0; y < shape->height; y++)
    for (guint x = 0; x < shape->width; x++)
      if (!pxl_is_unmasked (&region, words, x, y))
        self->values.at[(gsize) y * shape->width + x] = NAN;
}

static void
choose_scale (PxlRealFrame *self, gboolean has_whole_numbers)
{
  PxlRealScale wanted =
      pxl_real_scale_choose (&(PxlRealPlane){ self->values.at,
                                 self->q8.shape.width, self->q8.shape.height },
          &self->settings, has_whole_numbers);

  self->needs_new_history = !self->has_history ||
      !(self->scale.is_blank || pxl_real_scale_serves (&self->scale, &wanted));
  if (self->needs_new_history || self->scale.is_blank)
    self->scale = wanted;
}

/* A threshold as a Q8 value. With a background it is for differences, which
 * have no offset. */
static gint32
convert_threshold (const PxlRealFrame *self, gdouble threshold)
{
  gdouble steps = round (threshold / self->scale.unit);

  if (self->settings.background || self->settings.models_scene)
    return (gint32) CLAMP (steps, -PXL_BEYOND_VALUES, PXL_BEYOND_VALUES);
  return pxl_real_scale_to_q8 (&self->scale, threshold);
}

/* Rounding must not move a value across a threshold. So one that lands on it
 * goes a step to its own side, unless that is the side which the threshold
 * counts to. */
static void
keep_sides (PxlRealFrame *self)
{
  const PxlSettings *settings = &self->settings;
  gint32 low = convert_threshold (self, settings->threshold),
         high = convert_threshold (self, settings->threshold_high);
  gboolean has_two = settings->compare >= PXL_COMPARE_INSIDE;

  for (gsize i = 0; i < count_pixels (self); i++) {
    gint32 *q8 = &self->q8_values.at[i];

    if (G_LIKELY (*q8 != low && *q8 != high))
      continue;
    if (has_two && *q8 == high && self->values.at[i] > settings->threshold_high)
      ++*q8;
    else if (*q8 == low && settings->compare == PXL_COMPARE_ABOVE)
      *q8 += self->values.at[i] > settings->threshold;
    else if (*q8 == low)
      *q8 -= self->values.at[i] < settings->threshold;
  }
}

/* Writes the Q8 values, and returns a mask of the region's pixels that have
 * one, or NULL if all do. */
static GBytes *
convert_values (PxlRealFrame *self)
{
  const PxlRealScale scale = self->scale;
  const PxlShape *shape = &self->q8.shape;
  PxlRegion region = pxl_settings_region (&self->settings, shape);
  gsize row_words = pxl_shape_mask_row_words (shape),
        bytes = pxl_shape_bitmap_bytes (shape);
  guint32 *words = NULL;

  for (gsize y = 0; y < shape->height; y++) {
    const gdouble *values = self->values.at + y * shape->width;
    gint32 *q8 = self->q8_values.at + y * shape->width;

    for (gsize x = 0; x < shape->width; x++) {
      if (G_LIKELY (!isnan (values[x]))) {
        q8[x] = pxl_real_scale_to_q8 (&scale, values[x]);
        continue;
      }
      q8[x] = 0;
      if (x < region.left || x >= region.right || y < region.top ||
          y >= region.bottom)
        continue;
      if (!words)
        words = memset (g_malloc (bytes), 255, bytes);
      words[y * row_words + x / PXL_WORD_PIXELS] &=
          ~(1u << x % PXL_WORD_PIXELS);
    }
  }
  return words ? g_bytes_new_take (words, bytes) : NULL;
}

/* The engine's settings are in code values, of 256 steps each. */
static void
convert_settings (PxlRealFrame *self, const PxlOptions *options)
{
  const PxlSettings *real = &self->settings;
  PxlSettings *q8 = &self->q8_settings;
  gdouble noise_floor = pxl_options_is_given (options, "noise-floor")
      ? real->noise_floor
      : self->scale.noise_floor;

  q8->threshold = real->models_scene && real->threshold < 0
      ? -1
      : convert_threshold (self, real->threshold) / (gdouble) PXL_Q8_SCALE;
  q8->threshold_high =
      convert_threshold (self, real->threshold_high) / (gdouble) PXL_Q8_SCALE;
  q8->auto_threshold_floor =
      convert_threshold (self, real->auto_threshold_floor) /
      (gdouble) PXL_Q8_SCALE;
  q8->noise_floor = MIN (
      noise_floor / (self->scale.unit * PXL_Q8_SCALE), PXL_MAX_NOISE_FLOOR);
}

static gboolean
make_room (PxlRealFrame *self, GError **error)
{
  gsize n = count_pixels (self);
  gsize n_kept = pxl_settings_have_history (&self->settings) ? n : 0;

  if (n > PXL_MAX_Q8_PIXELS)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "An image of floats or signed numbers may have up to %u pixels, and this one is %ux%u. Slice it into tiles.",
        PXL_MAX_Q8_PIXELS, self->q8.shape.width, self->q8.shape.height);
  return pxl_scratch_resize (
             &self->values.scratch, n * sizeof (gdouble), error) &&
      pxl_scratch_resize (
          &self->q8_values.scratch, n * sizeof (gint32), error) &&
      pxl_scratch_resize (
          &self->last.scratch, n_kept * sizeof (gdouble), error) &&
      pxl_scratch_resize (&self->is_filled.scratch, n_kept, error);
}

static void
describe_q8_frame (PxlRealFrame *self, const PxlArray *image, gboolean is_gap)
{
  const PxlShape shape = { { .layout = { .sample_bytes = PXL_Q8_BYTES,
                                 .step_bytes = PXL_Q8_BYTES,
                                 .max = PXL_MAX_Q8,
                                 .is_q8 = TRUE },
                               .n_planes = 1 },
    image->width, image->height };

  self->has_history &= pxl_shape_equal (&shape, &self->q8.shape);
  self->q8 = (PxlFrame){ .shape = shape, .is_gap = is_gap };
  self->filter = pxl_settings_get_filter (&self->settings);
  pxl_settings_clear (&self->q8_settings);
  self->q8_settings = self->settings;
  self->q8_settings.channel = PXL_CHANNEL_MAX;
  self->q8_settings.reference = PXL_REFERENCE_NONE;
  self->q8_settings.filter = &self->filter;
}

gboolean
pxl_real_frame_make (PxlRealFrame *self, const PxlArray *image,
    const PxlArray *reference, GBytes *mask, const PxlOptions *options,
    GError **error)
{
  gboolean learns = pxl_settings_have_history (&options->settings);

  if (pxl_settings_have_gate (&options->settings))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "hue-min, hue-max and saturation-min need colours from 0 to 255 or 65535. Scale the image, and any reference, to uint8 or uint16.");
  self->settings = suit_settings (options, image);
  self->largest = reference ? INFINITY : pxl_array_get_largest (image);
  describe_q8_frame (self, image, self->settings.reference && !reference);
  if (!make_room (self, error))
    return FALSE;
  if (self->q8.is_gap) {
    self->scale = (PxlRealScale){ .unit = 1 };
    self->has_history = FALSE;
    return TRUE;
  }

  pxl_real_values_read (image, reference, &self->settings, self->values.at);
  if (learns)
    fill_gaps (self);
  blank_out_unwanted (self, mask);
  choose_scale (self,
      !pxl_array_has_floats (image) &&
          !(reference && pxl_array_has_floats (reference)));
  self->has_history = learns;
  self->q8_settings.mask = convert_values (self);
  if (tests_bare_values (&self->settings))
    keep_sides (self);
  convert_settings (self, options);
  self->q8.planes[0] = (PxlPlane){ .data = self->q8_values.scratch.data,
    .stride_bytes = (gsize) image->width * PXL_Q8_BYTES };
  return TRUE;
}

void
pxl_real_frame_forget (PxlRealFrame *self)
{
  self->has_history = FALSE;
}

void
pxl_real_frame_clear (PxlRealFrame *self)
{
  pxl_settings_clear (&self->q8_settings);
  pxl_scratch_clear (&self->values);
  pxl_scratch_clear (&self->last);
  pxl_scratch_clear (&self->q8_values);
  pxl_scratch_clear (&self->is_filled);
}
