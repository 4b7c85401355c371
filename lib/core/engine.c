#include "engine.h"

#include "log.h"
#include "window.h"

/* The back ends read memory by these without checking them again. */
static void
assert_frame_is_sound (const PxlFrame *frame)
{
  const PxlShape *shape = &frame->shape;

  g_assert (shape->width >= 1 && shape->width <= PXL_MAX_SIDE);
  g_assert (shape->height >= 1 && shape->height <= PXL_MAX_SIDE);
  g_assert (
      shape->format.n_planes >= 1 && shape->format.n_planes <= PXL_MAX_PLANES);
  g_assert (!frame->with_chroma || pxl_yuv_is_set (&frame->yuv));
  for (guint p = 0; p < pxl_frame_n_planes (frame) && !frame->is_gap; p++) {
    const PxlPlane *plane = &frame->planes[p];

    g_assert (p >= shape->format.n_planes ||
        plane->stride_bytes >= pxl_shape_row_bytes (shape));
    g_assert (pxl_frame_extent (frame, p, 0, shape->height).bytes <=
        PXL_MAX_FRAME_BYTES);
    g_assert (plane->data || plane->memory == PXL_MEMORY_DEVICE);
    g_assert (plane->shared || plane->memory == PXL_MEMORY_ORDINARY);
  }
}

static void
assert_settings_are_sound (const PxlSettings *settings, const PxlShape *shape)
{
  g_assert (
      settings->max_points >= -1 && settings->max_points <= PXL_MAX_POINTS);
  g_assert (settings->peak_radius <= PXL_MAX_PEAK_RADIUS);
  g_assert (settings->close_radius <= PXL_MAX_CLOSE_RADIUS);
  g_assert (!settings->models_scene ||
      (settings->object_size <= PXL_MAX_OBJECT_SIZE && !settings->reference &&
          !settings->background && !settings->auto_threshold));
  g_assert (settings->n_threads <= PXL_MAX_THREADS);
  g_assert (ABS (settings->sigma) <= PXL_MAX_SIGMA);
  g_assert (settings->smooth <= PXL_MAX_SMOOTH);
  g_assert (settings->filter || !shape->format.layout.is_q8);
  g_assert (!settings->filter ||
      (settings->filter->radius <= PXL_MAX_FILTER_RADIUS &&
          settings->filter->taps[settings->filter->radius] > 0 &&
          pxl_filter_sum (settings->filter) <= PXL_MAX_TAP_SUM));
  g_assert (settings->noise_floor >= 0 &&
      settings->noise_floor <= PXL_MAX_NOISE_FLOOR);
  g_assert (settings->background != PXL_BACKGROUND_LOCAL ||
      (settings->tile_size >= PXL_MIN_TILE_SIZE &&
          settings->tile_size <= PXL_MAX_TILE_SIZE));
  g_assert (settings->background != PXL_BACKGROUND_RUNNING ||
      (settings->background_frames >= 1 &&
          settings->background_frames <= PXL_MAX_BACKGROUND_FRAMES));
  g_assert (!settings->mask ||
      g_bytes_get_size (settings->mask) == pxl_shape_bitmap_bytes (shape));
  g_assert (settings->reference != PXL_REFERENCE_FIXED ||
      (settings->fixed_reference &&
          g_bytes_get_size (settings->fixed_reference) ==
              pxl_shape_packed_bytes (shape)));
}

/* @input and @frame are as in PxlPlan. */
static PxlJob *
submit (PxlEngine *engine, const PxlFrame *input, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  gboolean no_reference = settings->reference == PXL_REFERENCE_PREVIOUS &&
      !pxl_shape_equal (&engine->previous_shape, &frame->shape);
  gboolean is_running = settings->background == PXL_BACKGROUND_RUNNING,
           is_warming_up;
  PxlCriterion criterion;
  PxlPlan plan;
  PxlJob *job;

  assert_settings_are_sound (settings, &frame->shape);
  if (no_reference)
    PXL_LOG (
        "this frame has no previous one to subtract, so it selects nothing");
  plan = pxl_plan_make (frame, settings, no_reference || frame->is_gap);
  plan.input = input;
  plan.background = &engine->background;
  engine->background.read = NULL;
  plan.held = settings->holds_frame ? &engine->held : NULL;
  g_clear_pointer (&engine->held, pxl_held_frame_unref);
  criterion = pxl_plan_criterion (&plan);
  pxl_history_follow (&engine->history, &frame->shape, settings);
  plan.n_learnt = engine->history.n_learnt;
  is_warming_up = is_running && plan.n_learnt < PXL_WARM_UP_FRAMES;
  if (is_warming_up) {
    plan.compare = PXL_COMPARE_NOTHING;
    plan.automatic = PXL_AUTO_NONE;
  }
  if (!(job = engine->methods->submit (engine, &plan, error))) {
    pxl_engine_forget_previous (engine);
    return NULL;
  }

  job->no_reference = no_reference || is_warming_up ||
      (settings->models_scene && plan.n_learnt == 0);
  job->count_only = settings->max_points == 0;
  job->criterion = criterion;
  job->least_threshold = plan.threshold;
  engine->history.n_learnt +=
      (is_running && plan.is_q8) || plan.objects.cell_size > 0;
  if (plan.keep_frame)
    engine->previous_shape = frame->shape;
  else if (settings->reference != PXL_REFERENCE_PREVIOUS)
    engine->previous_shape = (PxlShape){ 0 };
  return job;
}

PxlJob *
pxl_engine_submit (PxlEngine *engine, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  PxlShape rgb_shape;
  PxlFrame rgb;

  if (!pxl_settings_check (settings, &frame->shape, &frame->yuv, error))
    return NULL;
  assert_frame_is_sound (frame);
  if (!pxl_settings_convert_to_rgb (settings, &frame->yuv))
    return submit (engine, frame, frame, settings, error);
  g_assert (frame->with_chroma || frame->is_gap);
  rgb_shape = pxl_shape_as_rgb (&frame->shape);
  rgb = pxl_frame_packed (&rgb_shape, NULL);
  rgb.is_gap = frame->is_gap;
  return submit (engine, frame, &rgb, settings, error);
}

void
pxl_engine_forget_previous (PxlEngine *engine)
{
  engine->previous_shape = (PxlShape){ 0 };
  pxl_history_clear (&engine->history);
  engine->background.read = NULL;
}

gboolean
pxl_engine_read_background (
    PxlEngine *engine, PxlBackgroundMap **map, GError **error)
{
  *map = NULL;
  return !engine->background.read ||
      (*map = pxl_background_map_read (
           &engine->background, engine->history.settings.mask, error));
}

void
pxl_engine_free (PxlEngine *engine)
{
  pxl_history_clear (&engine->history);
  g_clear_pointer (&engine->held, pxl_held_frame_unref);
  engine->methods->free (engine);
}
