#include "pace.h"

#include "core/quantile.h"

/* A quarter of what opening a GPU takes. The CPU works on meanwhile, so a long
 * stream loses little more than this, and a short one never starts the driver. */
#define LOSS_BEFORE_A_MOVE_US 100000
/* The first frames on a back end allocate its memory. */
#define CPU_SETTLING_FRAMES 2
#define GPU_SETTLING_FRAMES 48

/* The host's calls for a plain threshold, for the launches of a background or of
 * objects, and for the rounds of a fit: see docs/performance.md. */
#define PLAIN_US 45
#define LAUNCHES_US 110
#define FIT_US 600
/* From pinned memory, and with a copy into that. */
#define PINNED_BYTES_PER_US 50000
#define COPIED_BYTES_PER_US 15000

/* Finders that work side by side take turns at the driver. */
gint64
pxl_pace_guess_gpu_us (
    const PxlShape *shape, const PxlSettings *settings, guint n_waiters)
{
  gint64 bytes = (gint64) pxl_shape_packed_bytes (shape);
  gint64 calls_us =
      settings->background || settings->models_scene ? LAUNCHES_US : PLAIN_US;

  if (n_waiters == 0)
    return MAX (calls_us, bytes / PINNED_BYTES_PER_US);
  return (2 * calls_us + (settings->holds_frame ? FIT_US : 0) +
             bytes / COPIED_BYTES_PER_US) *
      n_waiters;
}

/* The median, which passes over frames in which the spots are measured or the
 * thread is held up. */
static gint64
get_usual_us (const PxlPace *self)
{
  g_autoptr (GArray) times = pxl_weighted_array_new ();

  for (guint i = 0; i < MIN (self->n_frames, PXL_PACE_FRAMES); i++)
    pxl_weighted_add (times, (gdouble) self->recent_us[i], 1);
  return (gint64) pxl_quantile (times, 0.5, 0);
}

void
pxl_pace_add_frame (
    PxlPace *self, gboolean is_on_gpu, gint64 us, gint64 guessed_gpu_us)
{
  if (is_on_gpu != self->was_on_gpu) {
    self->n_frames = 0;
    self->lost_us = 0;
  }
  self->was_on_gpu = is_on_gpu;
  self->recent_us[self->n_frames++ % PXL_PACE_FRAMES] = us;
  if (is_on_gpu && self->n_frames == GPU_SETTLING_FRAMES) {
    self->gpu_us = get_usual_us (self);
    self->wants_gpu = self->gpu_us <= self->cpu_us;
  } else if (!is_on_gpu && self->n_frames > CPU_SETTLING_FRAMES) {
    self->cpu_us = get_usual_us (self);
    self->lost_us += MAX (self->cpu_us - MAX (guessed_gpu_us, self->gpu_us), 0);
    self->wants_gpu = self->lost_us >= LOSS_BEFORE_A_MOVE_US;
  }
}
