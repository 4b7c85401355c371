#include "plan.h"

#include <math.h>

#include "error.h"
#include "noise.h"

G_STATIC_ASSERT (PXL_Q8_SCALE == PXL_LIST_Q8_SCALE);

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

static gdouble
find_noise_left (const PxlFilter *filter)
{
  gdouble sum = pxl_filter_sum (filter), squares = 0;

  for (guint i = 0; i <= 2 * filter->radius; i++)
    squares += (gdouble) filter->taps[i] * filter->taps[i];
  return squares / (sum * sum);
}

static void
plan_q8_values (PxlPlan *plan, const PxlSettings *settings)
{
  const PxlFilter filter = pxl_settings_get_filter (settings);
  gint scale = pxl_is_q8 (&plan->rule) ? 1 : PXL_Q8_SCALE;
  const PxlYuv *yuv = &plan->frame->yuv;
  gboolean is_y =
      pxl_yuv_is_set (yuv) && settings->channel != PXL_CHANNEL_ALPHA;
  gboolean is_light = settings->reference == PXL_REFERENCE_NONE;
  PxlQ8Plan *q8 = &plan->q8;

  plan->rule.is_plain = settings->filter != NULL;
  plan->rule.smooth = settings->filter ? 0 : settings->smooth;
  plan->threshold = pxl_settings_low_threshold (settings, PXL_Q8_SCALE);
  plan->threshold_high = pxl_settings_high_threshold (settings, PXL_Q8_SCALE);
  *q8 = (PxlQ8Plan){
    .smooth = plan->rule.smooth,
    .filter = settings->filter,
    .noise_left = find_noise_left (&filter),
    .background = settings->background,
    .tile_size = settings->tile_size,
    .background_frames = settings->background_frames,
    .lowest = pxl_lowest_value (&plan->rule) * scale,
    .highest = (gint) plan->rule.layout.max * scale,
    .has_noise = settings->auto_threshold == PXL_AUTO_NOISE,
  };
  q8->noise_floor =
      MAX ((gint) (settings->noise_floor * (PXL_Q8_SCALE * q8->noise_left)), 1);
  q8->black = is_light && is_y ? (gint) yuv->black * PXL_Q8_SCALE : 0;
  q8->white = is_light && is_y ? (gint) yuv->white * PXL_Q8_SCALE : q8->highest;
  if (q8->has_noise)
    q8->noise_sigma =
        (guint32) lround (settings->sigma * (1 << PXL_NOISE_SIGMA_BITS));
  q8->rule.layout = (PxlLayout){ .sample_bytes = PXL_Q8_BYTES,
    .step_bytes = PXL_Q8_BYTES,
    .is_q8 = TRUE,
    .max =
        (guint32) (q8->background ? q8->highest - q8->lowest : q8->highest) };
  q8->rule.difference = PXL_DIFFERENCE_NONE;
}

static PxlObjectPlan
plan_objects (const PxlSettings *settings)
{
  return (PxlObjectPlan){ pxl_settings_get_cell_size (settings),
    settings->models_colour, settings->compare, settings->threshold,
    settings->sigma, settings->background_frames,
    { .layout = { .packing = PXL_PACKING_BITS_LSB,
          .sample_bytes = 1,
          .step_bytes = 1,
          .max = 1 },
        .difference = PXL_DIFFERENCE_NONE } };
}

PxlPlan
pxl_plan_make (
    const PxlFrame *frame, const PxlSettings *settings, gboolean blank)
{
  const PxlFormat *format = &frame->shape.format;
  PxlPlan plan = {
    .input = frame,
    .frame = frame,
    .rule.layout = format->layout,
    .rule.difference = settings->reference == PXL_REFERENCE_NONE
        ? PXL_DIFFERENCE_NONE
        : settings->difference,
    .compare = settings->compare,
    .threshold = pxl_settings_low_threshold (settings, 1),
    .threshold_high = pxl_settings_high_threshold (settings, 1),
    .sigma = llround (settings->sigma * (gdouble) PXL_SIGMA_UNIT),
    .uncapped = settings->max_points < 0,
    .keep_frame =
        settings->reference == PXL_REFERENCE_PREVIOUS && !frame->is_gap,
    .hue_min = settings->hue_min,
    .hue_max = settings->hue_max,
    .saturation_min = settings->saturation_min,
    .mask = settings->mask,
    .n_threads = settings->n_threads,
  };
  guint pixels;

  choose_components (&plan, format, settings->channel);
  if (format->layout.packing != PXL_PACKING_SAMPLES || settings->models_scene) {
    plan.compare = PXL_COMPARE_ABOVE;
    plan.threshold = 0;
  }
  if (settings->reference == PXL_REFERENCE_FIXED)
    plan.fixed_reference = settings->fixed_reference;
  if (pxl_settings_are_q8 (settings))
    plan_q8_values (&plan, settings);
  if (!blank)
    plan.region = pxl_settings_region (settings, &frame->shape);

  pixels = (plan.region.right - plan.region.left) *
      (plan.region.bottom - plan.region.top);
  plan.frame_cap = MIN (frame->shape.width * frame->shape.height,
      plan.uncapped ? PXL_MAX_POINTS : (guint) settings->max_points);
  plan.cap = MIN (plan.frame_cap, pixels);
  if (pixels > 0) {
    plan.is_q8 = pxl_settings_are_q8 (settings);
    plan.has_gate = pxl_settings_have_gate (settings);
    plan.automatic =
        plan.q8.has_noise ? PXL_AUTO_NONE : settings->auto_threshold;
    plan.close_radius = settings->close_radius;
    plan.peak_radius = settings->peak_radius;
    if (settings->models_scene)
      plan.objects = plan_objects (settings);
  }
  if (plan.cap > 0)
    plan.method = settings->method;
  if (plan.method == PXL_METHOD_STRONGEST &&
      (plan.uncapped || plan.cap == pixels))
    plan.method = PXL_METHOD_ORDERED;
  return plan;
}

PxlCriterion
pxl_plan_criterion (const PxlPlan *plan)
{
  const PxlQ8Plan *q8 = &plan->q8;

  return (PxlCriterion){ plan->compare, plan->threshold_high,
    q8->has_noise               ? PXL_VALUES_WITH_NOISE
        : q8->background        ? PXL_VALUES_RESIDUAL
        : q8->rule.layout.is_q8 ? PXL_VALUES_Q8
                                : PXL_VALUES_CODE,
    q8->noise_sigma };
}

void
pxl_plan_offer_background (const PxlPlan *plan, const PxlMesh *mesh,
    PxlReadBackground read, gpointer state, gpointer queue)
{
  const PxlShape *shape = &plan->frame->shape;
  const PxlQ8Plan *q8 = &plan->q8;

  *plan->background = (PxlBackgroundSource){
    .head = { .width = shape->width,
        .height = shape->height,
        .region = plan->region,
        .has_noise = q8->has_noise || !mesh,
        .mesh = mesh ? *mesh : (PxlMesh){ .noise_floor = q8->noise_floor },
        .unit = 1.0 / PXL_Q8_SCALE,
        .noise_left = q8->noise_left },
    .read = read,
    .state = state,
    .queue = queue
  };
}

PxlImage
pxl_plan_host_image (const PxlPlan *plan, const PxlFrame *frame)
{
  PxlImage image;

  for (guint c = 0; c < 3; c++) {
    image.origin[c] = frame->planes[plan->plane[c]].data;
    image.stride_bytes[c] =
        (guint32) frame->planes[plan->plane[c]].stride_bytes;
  }
  return image;
}

gsize
pxl_plan_q8_row_pixels (const PxlPlan *plan)
{
  return (gsize) pxl_shape_mask_row_words (&plan->frame->shape) *
      PXL_WORD_PIXELS;
}

gsize
pxl_plan_q8_pixels (const PxlPlan *plan)
{
  return pxl_plan_q8_row_pixels (plan) * plan->frame->shape.height;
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
