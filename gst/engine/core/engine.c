#include "engine.h"

#include "log.h"

/* The back ends read memory by these without checking them again. */
static void
assert_frame_is_sound (const PxlFrame *frame)
{
  const PxlShape *shape = &frame->shape;

  g_assert (shape->width >= 1 && shape->width <= PXL_MAX_SIDE);
  g_assert (shape->height >= 1 && shape->height <= PXL_MAX_SIDE);
  g_assert (
      shape->format.n_planes >= 1 && shape->format.n_planes <= PXL_MAX_PLANES);
  for (guint p = 0; p < shape->format.n_planes && !frame->is_gap; p++) {
    const PxlPlane *plane = &frame->planes[p];

    g_assert (plane->stride_bytes >= pxl_shape_row_bytes (shape));
    g_assert (pxl_shape_span_bytes (shape, plane->stride_bytes,
                  shape->height) <= PXL_MAX_FRAME_BYTES);
    g_assert (plane->data || plane->memory == PXL_MEMORY_DEVICE);
    g_assert (plane->shared || plane->memory == PXL_MEMORY_ORDINARY ||
        plane->memory == PXL_MEMORY_PINNED);
  }
}

static void
assert_settings_are_sound (const PxlSettings *settings, const PxlShape *shape)
{
  g_assert (
      settings->max_points >= -1 && settings->max_points <= PXL_MAX_POINTS);
  g_assert (settings->peak_radius <= PXL_MAX_PEAK_RADIUS);
  g_assert (settings->n_threads <= PXL_MAX_THREADS);
  g_assert (ABS (settings->sigma) <= PXL_MAX_SIGMA);
  g_assert (!settings->mask ||
      g_bytes_get_size (settings->mask) == pxl_shape_bitmap_bytes (shape));
  g_assert (settings->reference != PXL_REFERENCE_FIXED ||
      (settings->fixed_reference &&
          g_bytes_get_size (settings->fixed_reference) ==
              pxl_shape_packed_bytes (shape)));
}

PxlJob *
pxl_engine_submit (PxlEngine *engine, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  gboolean no_reference = settings->reference == PXL_REFERENCE_PREVIOUS &&
      !pxl_shape_equal (&engine->previous_shape, &frame->shape);
  PxlPlan plan;
  PxlJob *job;

  if (!pxl_settings_check (settings, &frame->shape.format, error))
    return NULL;
  assert_frame_is_sound (frame);
  assert_settings_are_sound (settings, &frame->shape);
  if (no_reference)
    PXL_LOG (
        "this frame has no previous one to subtract, so it selects nothing");
  plan = pxl_plan_make (frame, settings, no_reference || frame->is_gap);
  job = engine->methods->submit (engine, &plan, error);

  if (job) {
    job->no_reference = no_reference;
    job->count_only = settings->max_points == 0;
    job->criterion = (PxlCriterion){ .compare = plan.compare,
      .threshold_high = plan.threshold_high };
    job->least_threshold = plan.threshold;
  }
  if (job && plan.keep_frame)
    engine->previous_shape = frame->shape;
  else if (!job || settings->reference != PXL_REFERENCE_PREVIOUS)
    pxl_engine_forget_previous (engine);
  return job;
}

void
pxl_engine_forget_previous (PxlEngine *engine)
{
  engine->previous_shape = (PxlShape){ 0 };
}

void
pxl_engine_free (PxlEngine *engine)
{
  engine->methods->free (engine);
}
