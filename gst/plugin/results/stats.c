#include "stats.h"

#include "report.h"

struct PxlStats
{
  GWeakRef element;

  /* No other lock is taken while this one is held. */
  GMutex lock;
  const gchar *backend;
  gchar *device;
  guint64 frames, overflowed_frames;
  guint largest_total;
  const gchar *input_path;

  /* Atomic, and set only once. */
  GError *failure;
};

PxlStats *
pxl_stats_new (GstElement *element, const PxlEngine *engine)
{
  PxlStats *self = g_atomic_rc_box_new0 (PxlStats);

  g_weak_ref_init (&self->element, element);
  g_mutex_init (&self->lock);
  pxl_stats_set_engine (self, engine);
  self->input_path = "none";
  return self;
}

void
pxl_stats_set_engine (PxlStats *self, const PxlEngine *engine)
{
  g_mutex_lock (&self->lock);
  self->backend = engine ? engine->methods->name : "none";
  g_free (self->device);
  self->device = g_strdup (engine ? engine->device_name : "none");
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

  g_weak_ref_clear (&self->element);
  g_mutex_clear (&self->lock);
  g_free (self->device);
  g_clear_error (&self->failure);
}

void
pxl_stats_unref (PxlStats *self)
{
  g_atomic_rc_box_release_full (self, stats_clear);
}

void
pxl_stats_add_frame (PxlStats *self, const gchar *input_path)
{
  g_mutex_lock (&self->lock);
  self->frames++;
  if (input_path)
    self->input_path = input_path;
  g_mutex_unlock (&self->lock);
}

gboolean
pxl_stats_add_total (PxlStats *self, guint total, gboolean overflowed)
{
  gboolean is_first;

  g_mutex_lock (&self->lock);
  self->largest_total = MAX (self->largest_total, total);
  is_first = overflowed && self->overflowed_frames++ == 0;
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

void
pxl_stats_report_overflow (PxlStats *self, const gchar *items,
    const gchar *cure, guint total, guint stored)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);

  if (element)
    PXL_WARN (element,
        "Overflow: a frame has %u %s, and max-%s keeps %u. "
        "Raise max-%s (-1 keeps all), or %s. "
        "Later overflows are only flagged in their lists.",
        total, items, items, stored, items, cure);
}

void
pxl_stats_report_whole_frame (PxlStats *self, guint total)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);

  if (element)
    PXL_WARN (element,
        "Every pixel is selected: all %u pass the threshold, which is in the image's own units. "
        "Set a threshold that suits them, or background=local with auto-threshold=noise.",
        total);
}

void
pxl_stats_report_failure (PxlStats *self, const GError *error)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);

  if (element)
    pxl_report_error (element, error);
}

GstStructure *
pxl_stats_to_structure (PxlStats *self)
{
  GstStructure *stats;

  g_mutex_lock (&self->lock);
  stats = gst_structure_new ("pixellist-stats", "frames", G_TYPE_UINT64,
      self->frames, "overflowed-frames", G_TYPE_UINT64, self->overflowed_frames,
      "largest-total", G_TYPE_UINT, self->largest_total, "backend",
      G_TYPE_STRING, self->backend, "device", G_TYPE_STRING, self->device,
      "input-path", G_TYPE_STRING, self->input_path, NULL);
  g_mutex_unlock (&self->lock);
  return stats;
}
