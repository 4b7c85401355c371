#include "settings.h"

#include <math.h>

#include "error.h"
#include "window.h"

void
pxl_settings_clear (PxlSettings *settings)
{
  g_clear_pointer (&settings->fixed_reference, g_bytes_unref);
  g_clear_pointer (&settings->mask, g_bytes_unref);
}

PxlFilter
pxl_settings_get_filter (const PxlSettings *settings)
{
  PxlFilter filter = { .radius = settings->smooth };

  if (settings->filter)
    return *settings->filter;
  for (guint i = 0; i <= 2 * filter.radius; i++)
    filter.taps[i] = pxl_tap (filter.radius, i);
  return filter;
}

guint
pxl_settings_get_cell_size (const PxlSettings *settings)
{
  return (guint) MAX (lround (settings->object_size / PXL_CELLS_PER_OBJECT), 1);
}

static gint
to_whole (gdouble threshold, gint scale, gboolean rounds_up)
{
  gint least = G_MININT / scale, most = G_MAXINT / scale;
  gdouble scaled = CLAMP (threshold, least, most) * scale;

  return (gint) (rounds_up ? ceil (scaled) : floor (scaled));
}

gint
pxl_settings_low_threshold (const PxlSettings *settings, gint scale)
{
  if (settings->auto_threshold)
    return to_whole (settings->auto_threshold_floor, scale, FALSE);
  return to_whole (
      settings->threshold, scale, settings->compare != PXL_COMPARE_ABOVE);
}

gint
pxl_settings_high_threshold (const PxlSettings *settings, gint scale)
{
  return to_whole (settings->threshold_high, scale, FALSE);
}

gboolean
pxl_format_has_channel (const PxlFormat *format, PxlChannel channel)
{
  if (channel <= PXL_CHANNEL_LUMA ||
      format->layout.packing != PXL_PACKING_SAMPLES)
    return TRUE;
  return channel == PXL_CHANNEL_ALPHA ? format->has_alpha : format->has_rgb;
}

gboolean
pxl_format_check_channel (
    const PxlFormat *format, PxlChannel channel, GError **error)
{
  if (!pxl_format_has_channel (format, channel))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "The frame's format has no %s for this channel. "
        "Put videoconvert before the element, or set channel=max.",
        channel == PXL_CHANNEL_ALPHA ? "alpha" : "RGB components");
  return TRUE;
}

static gboolean
check_for_bit_mask (const PxlSettings *settings, GError **error)
{
  if (settings->detect == PXL_DETECT_SPOTS)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A bit mask has no values to find spots in. Set detect=pixels.");
  if (settings->models_scene)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A bit mask has no values to learn a background from. Set detect=pixels.");
  if (settings->reference != PXL_REFERENCE_NONE)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A bit mask has no values to subtract a reference from. Set "
        "reference=none.");
  if (settings->auto_threshold != PXL_AUTO_NONE)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A bit mask has no values to choose a threshold from. Set "
        "auto-threshold=none.");
  if (pxl_settings_are_q8 (settings))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A bit mask has no values to smooth or to take a background "
        "from. Set smooth=0 and background=none.");
  return TRUE;
}

static gboolean
check_noise (const PxlSettings *settings, GError **error)
{
  if (settings->background == PXL_BACKGROUND_NONE)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "auto-threshold=noise measures the noise about a background. Set "
        "background=local or running.");
  if (settings->sigma < 0)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "With auto-threshold=noise, sigma is a distance from the background, "
        "and compare chooses the side. Set a positive sigma.");
  return TRUE;
}

static gboolean
check_scene (const PxlSettings *settings, const PxlShape *shape, GError **error)
{
  PxlRegion region = pxl_settings_region (settings, shape);
  guint64 n_pixels =
      (guint64) (region.right - region.left) * (region.bottom - region.top);
  guint64 cell_size = pxl_settings_get_cell_size (settings);

  if (settings->compare == PXL_COMPARE_INSIDE)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "Objects differ from their background, so compare=inside cannot find them. Leave compare out, or set above or below for only the brighter or the darker ones.");
  if (settings->sigma < 1)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "With detect=objects, sigma says how much an object must stand out. Set 1 or more; 5 is usual.");
  if (settings->object_size > 0 &&
      n_pixels > PXL_MAX_CELLS * cell_size * cell_size)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "object-size=%g is too small for frames of %ux%u: their background would have over %u cells. Raise it, or set a region.",
        settings->object_size, shape->width, shape->height, PXL_MAX_CELLS);
  return TRUE;
}

gboolean
pxl_settings_check_spot_size (const PxlSettings *settings, GError **error)
{
  return settings->spot_size == 0 || settings->spot_size >= PXL_MIN_SPOT_SIZE ||
      PXL_FAIL (error, PXL_ERROR_SETTINGS,
          "spot-size is below 1.5 pixels. Raise it, or set 0 to have it measured.");
}

gboolean
pxl_settings_check (const PxlSettings *settings, const PxlShape *shape,
    const PxlYuv *yuv, GError **error)
{
  PxlShape as_rgb = pxl_shape_as_rgb (shape);

  if (!pxl_settings_check_spot_size (settings, error) ||
      (shape->format.layout.packing != PXL_PACKING_SAMPLES &&
          !check_for_bit_mask (settings, error)) ||
      (settings->models_scene && !check_scene (settings, shape, error)) ||
      (settings->auto_threshold == PXL_AUTO_NOISE &&
          !check_noise (settings, error)))
    return FALSE;
  if (pxl_settings_have_gate (settings) && !shape->format.has_rgb &&
      !pxl_yuv_is_set (yuv))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "hue-min, hue-max and saturation-min need RGB or YUV frames, and these "
        "have no colour. Send colour frames, from a Bayer camera through "
        "bayer2rgb, or set hue-min=0 hue-max=360 saturation-min=0.");
  if ((pxl_settings_are_q8 (settings) || settings->holds_frame) &&
      shape->width * shape->height > PXL_MAX_Q8_PIXELS)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "smooth, background, fit and aperture take frames of up to %u pixels, and this one is "
        "%ux%u. Crop or tile it first.",
        PXL_MAX_Q8_PIXELS, shape->width, shape->height);
  if (pxl_settings_convert_to_rgb (settings, yuv) &&
      pxl_shape_packed_bytes (&as_rgb) > PXL_MAX_FRAME_BYTES)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A colour gate reads YUV as RGB, in which a frame of %ux%u is past the limit of 2 GiB. Crop or tile it first.",
        shape->width, shape->height);
  return pxl_format_check_channel (&shape->format, settings->channel, error);
}

static guint
clip_end (guint start, guint size, guint limit)
{
  return size == 0 || size > limit - start ? limit : start + size;
}

PxlRegion
pxl_settings_region (const PxlSettings *settings, const PxlShape *shape)
{
  PxlRegion region = { 0 };

  if (settings->roi_x >= shape->width || settings->roi_y >= shape->height)
    return region;
  region.left = settings->roi_x;
  region.top = settings->roi_y;
  region.right = clip_end (region.left, settings->roi_width, shape->width);
  region.bottom = clip_end (region.top, settings->roi_height, shape->height);
  region.first_word = region.left / PXL_WORD_PIXELS;
  region.row_words =
      (region.right - 1) / PXL_WORD_PIXELS + 1 - region.first_word;
  region.mask_row_words = settings->mask ? pxl_shape_mask_row_words (shape) : 0;
  return region;
}

guint
pxl_settings_count_unmasked (const PxlSettings *settings, const PxlShape *shape)
{
  PxlRegion region = pxl_settings_region (settings, shape);
  const guint32 *mask;
  guint count = 0;

  if (!settings->mask)
    return (region.right - region.left) * (region.bottom - region.top);
  mask = g_bytes_get_data (settings->mask, NULL);
  for (guint y = region.top; y < region.bottom; y++)
    for (guint word = 0; word < region.row_words; word++)
      count += pxl_popcount (pxl_unmasked_bits (
          &region, mask, (region.first_word + word) * PXL_WORD_PIXELS, y));
  return count;
}
