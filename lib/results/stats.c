#include "stats.h"

struct PxlStats
{
  PxlReporter *reporter;

  /* No other lock is taken while this one is held. */
  GMutex lock;
  PxlFigures figures;

  /* Atomic, and set only once. */
  GError *failure;
  gboolean has_reported_failure;
};

static const PxlFigures no_figures = { 0, 0, 0, "none", "none", "none", 0 };

PxlStats *
pxl_stats_new (PxlReporter *reporter)
{
  PxlStats *self = g_atomic_rc_box_new0 (PxlStats);

  self->reporter = pxl_reporter_ref (reporter);
  g_mutex_init (&self->lock);
  self->figures = no_figures;
  return self;
}

PxlReporter *
pxl_stats_get_reporter (PxlStats *self)
{
  return self->reporter;
}

void
pxl_stats_set_engine (PxlStats *self, const PxlEngine *engine)
{
  const gchar *device = g_intern_string (engine->device_name);

  g_mutex_lock (&self->lock);
  self->figures.backend = engine->methods->name;
  self->figures.device = device;
  g_mutex_unlock (&self->lock);
}

PxlStats *
pxl_stats_ref (PxlStats *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
stats_clear (gpointer data)
{
  PxlStats *self = data;

  pxl_reporter_unref (self->reporter);
  g_mutex_clear (&self->lock);
  g_clear_error (&self->failure);
}

void
pxl_stats_unref (PxlStats *self)
{
  g_atomic_rc_box_release_full (self, stats_clear);
}

void
pxl_stats_add_frame (PxlStats *self, const gchar *input_path, gdouble spot_size)
{
  g_mutex_lock (&self->lock);
  self->figures.frames++;
  self->figures.spot_size = spot_size;
  if (input_path)
    self->figures.input_path = input_path;
  g_mutex_unlock (&self->lock);
}

gboolean
pxl_stats_add_total (PxlStats *self, guint total, gboolean overflowed)
{
  gboolean is_first;

  g_mutex_lock (&self->lock);
  self->figures.largest_total = MAX (self->figures.largest_total, total);
  is_first = overflowed && self->figures.overflowed_frames++ == 0;
  g_mutex_unlock (&self->lock);
  return is_first;
}

gboolean
pxl_stats_add_failure (PxlStats *self, const GError *error)
{
  GError *copy = g_error_copy (error);
  gboolean is_first =
      g_atomic_pointer_compare_and_exchange (&self->failure, NULL, copy);

  if (!is_first)
    g_error_free (copy);
  return is_first;
}

const GError *
pxl_stats_get_failure (PxlStats *self)
{
  return g_atomic_pointer_get (&self->failure);
}

gboolean
pxl_stats_report_failure (PxlStats *self)
{
  const GError *failure = pxl_stats_get_failure (self);

  if (failure && !g_atomic_int_get (&self->has_reported_failure)) {
    pxl_reporter_fail (self->reporter, failure);
    g_atomic_int_set (&self->has_reported_failure, TRUE);
  }
  return failure != NULL;
}

void
pxl_stats_report_overflow (
    PxlStats *self, PxlWarning code, guint total, guint stored)
{
  gboolean of_blobs = code == PXL_WARNING_BLOBS_OVERFLOW;
  const gchar *items = of_blobs ? "blobs" : "points";

  pxl_reporter_warn (self->reporter, code,
      "Overflow: a frame has %u %s, and max-%s keeps %u. "
      "Raise max-%s (-1 keeps all), or %s. "
      "Later overflows are only flagged in their lists.",
      total, items, items, stored, items,
      of_blobs ? "raise min-area" : "select fewer pixels");
}

PxlFigures
pxl_stats_get_figures (PxlStats *self)
{
  PxlFigures figures;

  if (!self)
    return no_figures;
  g_mutex_lock (&self->lock);
  figures = self->figures;
  g_mutex_unlock (&self->lock);
  return figures;
}
