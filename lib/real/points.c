#include "points.h"

#include "core/error.h"

/* In code values. A fit squares them in floats, so anything beyond counts as
 * saturated. */
#define LARGEST_HELD 1e12

/* The engine has subtracted a background from the smoothed Q8 values. Smoothing
 * is linear, so what those had lost of the real ones is smoothed and added
 * back. */
gdouble
pxl_real_point_value (const PxlRealFrame *frame, PxlPoint point)
{
  const PxlShape *shape = &frame->q8.shape;
  const PxlFilter *filter = &frame->filter;
  gboolean has_background = frame->settings.background != PXL_BACKGROUND_NONE;
  /* Shares of the whole, so that even the largest doubles add up. */
  gdouble share = 1.0 / pxl_filter_sum (filter), sum = 0, weights = 0;

  if (frame->settings.models_scene)
    return point.value;
  for (guint j = 0; j <= 2 * filter->radius; j++) {
    for (guint i = 0; i <= 2 * filter->radius; i++) {
      guint x = point.x + i - filter->radius, y = point.y + j - filter->radius;
      gdouble weight = filter->taps[i] * share * filter->taps[j] * share, value;
      gsize at = (gsize) y * shape->width + x;

      if (x >= shape->width || y >= shape->height ||
          isnan (value = frame->values.at[at]))
        continue;
      if (has_background)
        value -=
            pxl_real_scale_from_q8 (&frame->scale, frame->q8_values.at[at]);
      sum += weight * value;
      weights += weight;
    }
  }
  return sum / weights + (has_background ? point.value * frame->scale.unit : 0);
}

static gdouble
find_threshold (const PxlRealFrame *frame, gint q8)
{
  const PxlSettings *settings = &frame->settings;

  if (settings->models_scene)
    return q8;
  if (!settings->auto_threshold)
    return settings->threshold;
  if (frame->q8.is_gap || settings->auto_threshold == PXL_AUTO_NOISE ||
      q8 == pxl_settings_low_threshold (&frame->q8_settings, PXL_Q8_SCALE))
    return settings->auto_threshold_floor;
  return settings->background ? q8 * frame->scale.unit
                              : pxl_real_scale_from_q8 (&frame->scale, q8);
}

void
pxl_real_background_scale (const PxlRealFrame *frame, PxlBackgroundMap *map)
{
  if (map) {
    map->head.offset = frame->scale.offset;
    map->head.unit = frame->scale.unit;
  }
}

static gboolean
is_filled (const PxlRealFrame *frame, PxlPoint point)
{
  return frame->is_filled.at &&
      frame->is_filled.at[(gsize) point.y * frame->q8.shape.width + point.x];
}

/* The engine's copy has lost the outliers and the finest steps. This one has the
 * real numbers, in the same code values. */
static PxlHeldFrame *
hold_real_values (
    const PxlRealFrame *frame, const PxlHeldFrame *of_engine, GError **error)
{
  const PxlBackgroundMap *map = of_engine->background;
  g_autoptr (PxlHeldFrame) held =
      pxl_held_frame_new (of_engine->width, of_engine->height);

  if (!pxl_held_frame_allocate (held, error))
    return NULL;
  held->origin = pxl_real_scale_from_q8 (&frame->scale, 0);
  held->unit = frame->scale.unit * PXL_Q8_SCALE;
  held->largest =
      MIN ((frame->largest - held->origin) / held->unit, LARGEST_HELD);
  held->background = g_memdup2 (map, pxl_background_map_bytes (&map->head));
  held->n_threads = of_engine->n_threads;
  for (gsize i = 0; i < (gsize) held->width * held->height; i++) {
    gdouble value = (frame->values.at[i] - held->origin) / held->unit;

    held->values[i] = frame->is_filled.at && frame->is_filled.at[i]
        ? NAN
        : (gfloat) CLAMP (value, -LARGEST_HELD, LARGEST_HELD);
  }
  return g_steal_pointer (&held);
}

PxlResult *
pxl_real_points_measure (
    const PxlRealFrame *frame, PxlResult *selected, GError **error)
{
  const PxlListing *all =
      pxl_result_wait_for (selected, PXL_NEED_POINTS | PXL_NEED_NOISE, error);
  /* One more, so that an empty list has memory too. */
  gsize room = all ? (gsize) all->stored + 1 : 0;
  g_autofree PxlPoint *points = g_try_new (PxlPoint, room);
  g_autofree gdouble *values = g_try_new (gdouble, room);
  g_autofree guint32 *noise =
      all && all->noise ? g_try_new (guint32, room) : NULL;
  g_autoptr (PxlResult) result = NULL;
  PxlHeldFrame *held;
  guint n = 0;

  if (!all)
    return NULL;
  if (!points || !values || (all->noise && !noise)) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for a list of %u points. Lower max-points.",
        all->stored);
    return NULL;
  }
  for (guint i = 0; i < all->stored; i++) {
    if (is_filled (frame, all->points[i]))
      continue;
    if (noise)
      noise[n] = all->noise[i];
    values[n] = pxl_real_point_value (frame, all->points[i]);
    points[n++] = all->points[i];
  }
  result = pxl_result_new_on_host (g_strdup (selected->source), selected->width,
      selected->height,
      selected->flags | (frame->q8.is_gap ? PXL_RESULT_NO_REFERENCE : 0),
      &(PxlListing){ all->total - (all->stored - n), n, all->threshold,
          g_steal_pointer (&points), g_steal_pointer (&noise) });
  result->criterion = selected->criterion;
  result->real = g_new (PxlRealList, 1);
  *result->real = (PxlRealList){ find_threshold (frame, all->threshold),
    frame->scale.unit, g_steal_pointer (&values), NULL, frame };
  result->spots = selected->spots;
  result->object_size = selected->object_size;
  result->n_threads = selected->n_threads;
  result->region = selected->region;
  result->mask = selected->mask ? g_bytes_ref (selected->mask) : NULL;
  if (selected->background)
    result->background = g_memdup2 (selected->background,
        pxl_background_map_bytes (&selected->background->head));
  pxl_real_background_scale (frame, result->background);
  if (!selected->held)
    return g_steal_pointer (&result);
  return pxl_held_frame_complete (selected->held, error) &&
          (held = hold_real_values (frame, selected->held, error))
      ? pxl_result_new_holding (result, held)
      : NULL;
}
