#include "finder.h"

#include "detect.h"
#include "real/points.h"
#include "results/blob-result.h"
#include "spots/choices.h"
#include "tracks/track-session.h"

/* A program that never asks for its warnings must not grow because of them. */
#define MAX_WARNINGS 32

typedef struct
{
  PxlWarning code;
  gchar *text;
} Warning;

struct PxlFinder
{
  PxlOptions *options;
  PxlReporter *reporter;
  /* The Warnings. They belong to @reporter, which results keep alive. */
  GAsyncQueue *warnings;
  /* It outlasts a failure, so that no id is given twice. */
  guint32 last_id;
  /* From the last frame to the next one. */
  PxlFrameStep step;
  /* The finders that work at once, with this one. */
  guint n_side_by_side;

  /* All NULL after a failure, until the next frame. */
  PxlContext *context;
  PxlBlobSession *blobs;
  PxlTrackSession *tracks;
  /* Of the frames that @context has given its advice on. */
  PxlShape advised;
};

static void
warning_free (gpointer warning)
{
  g_free (((Warning *) warning)->text);
  g_free (warning);
}

static void
keep_warning (gpointer warnings, PxlWarning code, const gchar *text)
{
  if (g_async_queue_length (warnings) < MAX_WARNINGS)
    g_async_queue_push (warnings,
        g_memdup2 (&(Warning){ code, g_strdup (text) }, sizeof (Warning)));
}

static void
stop (PxlFinder *self)
{
  g_clear_pointer (&self->tracks, pxl_track_session_free);
  g_clear_pointer (&self->blobs, pxl_blob_session_free);
  g_clear_pointer (&self->context, pxl_context_free);
  self->advised = (PxlShape){ 0 };
}

/* A device can fail between calls, when the points of an earlier result are
 * read. That reader has had the error. */
static gboolean
make_ready (PxlFinder *self, GError **error)
{
  if (self->context &&
      pxl_pending_results_collect_finished (
          pxl_context_get_pending (self->context)) &&
      pxl_blob_session_collect (self->blobs, FALSE))
    return TRUE;
  stop (self);
  if (!(self->context =
              pxl_context_new (self->options, NULL, self->reporter, error)))
    return FALSE;
  self->blobs = pxl_blob_session_new (self->reporter, FALSE);
  self->tracks =
      pxl_track_session_new (&self->last_id, self->reporter, NULL, NULL);
  return TRUE;
}

PxlFinder *
pxl_finder_new (PxlOptions *options, GError **error)
{
  static const PxlListenerMethods methods = { keep_warning, NULL,
    (GDestroyNotify) g_async_queue_unref };
  PxlFinder *self = g_new0 (PxlFinder, 1);

  options->settings = pxl_choose_settings (options);
  options->settings.holds_frame = options->finds_blobs &&
      pxl_measure_settings_need_frame (&options->measure);
  self->options = options;
  self->step = PXL_ONE_FRAME;
  self->n_side_by_side = 1;
  self->warnings = g_async_queue_new_full (warning_free);
  self->reporter = pxl_reporter_new (&methods, self->warnings);
  if (!pxl_settings_check_spot_size (&options->settings, error) ||
      !pxl_blob_settings_check (&options->blobs, error) ||
      !make_ready (self, error))
    g_clear_pointer (&self, pxl_finder_free);
  return self;
}

void
pxl_finder_free (PxlFinder *self)
{
  stop (self);
  pxl_reporter_unref (self->reporter);
  pxl_options_free (self->options);
  g_free (self);
}

const PxlOptions *
pxl_finder_get_options (const PxlFinder *self)
{
  return self->options;
}

PxlReporter *
pxl_finder_get_reporter (const PxlFinder *self)
{
  return self->reporter;
}

PxlDevice *
pxl_finder_open_gpu (PxlFinder *self)
{
  if (!make_ready (self, NULL))
    return NULL;
  pxl_context_open_gpu (self->context);
  return pxl_context_get_device (self->context);
}

gboolean
pxl_finder_advise (PxlFinder *self, const PxlSettings *settings,
    const PxlShape *shape, GError **error)
{
  if (!make_ready (self, error))
    return FALSE;
  if (!pxl_shape_equal (shape, &self->advised))
    pxl_context_advise (self->context, self->options, settings, shape);
  self->advised = *shape;
  return TRUE;
}

static gboolean
add_tracks (PxlFinder *self, PxlResult **result, GError **error)
{
  PxlFrameStep step = self->step;

  self->step = PXL_ONE_FRAME;
  return pxl_track_session_link (
             self->tracks, result, self->options, step, PXL_NO_TIME, error) &&
      pxl_track_session_end_frame (self->tracks, step, error);
}

/* It waits for a device, so that this frame's overflow or failure is reported by
 * this call. Where there are blobs, the points stay on the device until someone
 * asks for them. */
static PxlResult *
run_steps (PxlFinder *self, const PxlFrame *frame, const PxlSettings *settings,
    PxlRealFrame *real, GError **error)
{
  const PxlOptions *options = self->options;
  g_autoptr (PxlResult) points =
      pxl_context_select_for_finder (self->context, frame, settings, error);
  g_autoptr (PxlResult) result = NULL;

  if (points && real) {
    g_autoptr (PxlResult) selected = points;

    pxl_choose_for_size (settings, selected->spots, &real->filter);
    points = pxl_real_points_measure (real, selected, error);
  }
  if (!points)
    return NULL;
  result = options->finds_blobs
      ? pxl_blob_session_label (self->blobs, 0, points, options, error)
      : pxl_result_ref (points);
  if (!result ||
      !pxl_result_wait_for (result,
          options->finds_blobs ? PXL_NEED_BLOBS : PXL_NEED_POINTS, error) ||
      (options->finds_tracks && !add_tracks (self, &result, error)))
    return NULL;
  if (real)
    result->real->frame = NULL;
  /* The counts have been read, so this only lets go of the results. */
  pxl_blob_session_collect (self->blobs, TRUE);
  pxl_pending_results_collect_all (pxl_context_get_pending (self->context));
  return g_steal_pointer (&result);
}

static PxlResult *
find (PxlFinder *self, const PxlFrame *frame, const PxlSettings *settings,
    PxlRealFrame *real, GError **error)
{
  PxlResult *result;
  gint64 start_us;

  if (!make_ready (self, error))
    return NULL;
  pxl_context_choose_back_end (self->context, &frame->shape, settings);
  start_us = g_get_monotonic_time ();
  result = run_steps (self, frame, settings, real, error);
  if (result)
    pxl_context_time_frame (
        self->context, frame, settings, start_us, self->n_side_by_side);
  else
    stop (self);
  return result;
}

PxlResult *
pxl_finder_find (PxlFinder *self, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  return find (self, frame, settings, NULL, error);
}

PxlResult *
pxl_finder_find_real (PxlFinder *self, PxlRealFrame *frame, GError **error)
{
  if (frame->needs_new_history)
    pxl_finder_forget_previous (self);
  return find (self, &frame->q8, &frame->q8_settings, frame, error);
}

void
pxl_finder_set_step (PxlFinder *self, PxlFrameStep step)
{
  self->step = step;
}

PxlSpotShape
pxl_finder_get_spots (PxlFinder *self)
{
  return self->context ? pxl_context_get_sizer (self->context)->spots
                       : (PxlSpotShape){ 0 };
}

gboolean
pxl_finder_follow (PxlFinder *self, PxlSpotShape spots, guint n_followers)
{
  PxlSizer *sizer;

  self->n_side_by_side = n_followers;
  if (!make_ready (self, NULL))
    return FALSE;
  sizer = pxl_context_get_sizer (self->context);
  sizer->spots = spots;
  sizer->follows = TRUE;
  return TRUE;
}

gboolean
pxl_finder_accept (PxlFinder *self, PxlResult **draft, GError **error)
{
  if (!self->context ||
      (pxl_settings_measure_spot_size (&self->options->settings) &&
          !pxl_sizer_accept_frame (
              pxl_context_get_sizer (self->context), *draft)))
    return FALSE;
  if (self->options->finds_tracks && !add_tracks (self, draft, error)) {
    g_clear_pointer (draft, pxl_result_unref);
    stop (self);
  }
  return TRUE;
}

gboolean
pxl_finder_read_background (
    PxlFinder *self, PxlBackgroundMap **map, GError **error)
{
  *map = NULL;
  return !self->context ||
      pxl_context_read_background (self->context, map, error);
}

void
pxl_finder_forget_previous (PxlFinder *self)
{
  if (self->context)
    pxl_context_forget_previous (self->context);
}

void
pxl_finder_reset (PxlFinder *self)
{
  if (!self->context)
    return;
  pxl_context_start_sequence (self->context);
  pxl_track_session_end_tracks (self->tracks);
}

gchar *
pxl_finder_pop_warning (PxlFinder *self, PxlWarning *code)
{
  g_autofree Warning *warning = g_async_queue_try_pop (self->warnings);

  if (warning && code)
    *code = warning->code;
  return warning ? warning->text : NULL;
}

PxlFigures
pxl_finder_get_figures (PxlFinder *self)
{
  return pxl_stats_get_figures (self->context
          ? pxl_pending_results_get_stats (
                pxl_context_get_pending (self->context))
          : NULL);
}

PxlLearnt
pxl_finder_get_learnt (PxlFinder *self)
{
  return pxl_track_session_get_learnt (self->tracks);
}
