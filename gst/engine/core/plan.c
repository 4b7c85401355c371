#include "plan.h"

#include <math.h>

#include "error.h"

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

gboolean
pxl_settings_check (
    const PxlSettings *settings, const PxlFormat *format, GError **error)
{
  gboolean bits = format->layout.packing != PXL_PACKING_SAMPLES;

  if (bits && settings->reference != PXL_REFERENCE_NONE)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A video/x-bitmask has no values to subtract a reference from. Set "
        "reference=none.");
  if (bits && settings->auto_threshold != PXL_AUTO_NONE)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "A video/x-bitmask has no values to choose a threshold from. Set "
        "auto-threshold=none.");

  return pxl_format_check_channel (format, settings->channel, error);
}

static void
choose_components (PxlPlan *plan, const PxlFormat *format, PxlChannel channel)
{
  guint first = PXL_COMPONENT_RED;
  PxlReduce reduce = PXL_REDUCE_FIRST;

  if (channel <= PXL_CHANNEL_LUMA) {
    if (format->has_rgb)
      reduce = PXL_REDUCE_MAX + (channel - PXL_CHANNEL_MAX);
  } else if (format->layout.packing != PXL_PACKING_SAMPLES) {
    /* The channel does not apply. */
  } else if (channel <= PXL_CHANNEL_ALPHA) {
    first = channel - PXL_CHANNEL_RED;
  } else {
    reduce = PXL_REDUCE_EXCESS;
    first = channel - PXL_CHANNEL_RED_EXCESS;
  }

  plan->rule.reduce = reduce;
  for (guint c = 0; c < 3; c++) {
    guint component = reduce == PXL_REDUCE_FIRST ? first : (first + c) % 3;

    /* The order of the components does not matter to these two. Sorting them
     * lets RGB and BGR share one OpenCL program. */
    if ((reduce == PXL_REDUCE_MAX || reduce == PXL_REDUCE_MIN) &&
        format->offset_bytes[0] > format->offset_bytes[2])
      component = 2 - component;
    plan->rule.offset_bytes[c] = format->offset_bytes[component];
    plan->plane[c] = format->plane[component];
  }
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

PxlPlan
pxl_plan_make (
    const PxlFrame *frame, const PxlSettings *settings, gboolean blank)
{
  const PxlFormat *format = &frame->shape.format;
  PxlPlan plan = {
    .frame = frame,
    .rule.layout = format->layout,
    .rule.difference = settings->reference == PXL_REFERENCE_NONE
        ? PXL_DIFFERENCE_NONE
        : settings->difference,
    .compare = settings->compare,
    .threshold = settings->auto_threshold ? settings->auto_threshold_floor
                                          : settings->threshold,
    .threshold_high = settings->threshold_high,
    .sigma = llround (settings->sigma * (gdouble) PXL_SIGMA_UNIT),
    .uncapped = settings->max_points < 0,
    .keep_frame =
        settings->reference == PXL_REFERENCE_PREVIOUS && !frame->is_gap,
    .mask = settings->mask,
    .n_threads = settings->n_threads,
  };
  guint pixels;

  choose_components (&plan, format, settings->channel);
  if (format->layout.packing != PXL_PACKING_SAMPLES) {
    plan.compare = PXL_COMPARE_ABOVE;
    plan.threshold = 0;
  }
  if (settings->reference == PXL_REFERENCE_FIXED)
    plan.fixed_reference = settings->fixed_reference;
  if (!blank)
    plan.region = pxl_settings_region (settings, &frame->shape);

  pixels = (plan.region.right - plan.region.left) *
      (plan.region.bottom - plan.region.top);
  plan.frame_cap = MIN (frame->shape.width * frame->shape.height,
      plan.uncapped ? PXL_MAX_POINTS : (guint) settings->max_points);
  plan.cap = MIN (plan.frame_cap, pixels);
  if (pixels > 0) {
    plan.automatic = settings->auto_threshold;
    plan.peak_radius = settings->peak_radius;
  }
  if (plan.cap > 0)
    plan.method = settings->method;
  if (plan.method == PXL_METHOD_STRONGEST &&
      (plan.uncapped || plan.cap == pixels))
    plan.method = PXL_METHOD_ORDERED;
  return plan;
}

gsize
pxl_plan_bitmap_words (const PxlPlan *plan)
{
  return (gsize) plan->region.row_words *
      (plan->region.bottom - plan->region.top);
}

gboolean
pxl_plan_check_total (const PxlPlan *plan, guint total, GError **error)
{
  if (plan->uncapped && total > plan->cap)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The frame has %u points, and max-points=-1 stores at most %d. Set a "
        "cap, or select fewer pixels.",
        total, PXL_MAX_POINTS);
  return TRUE;
}
