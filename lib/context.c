#include "context.h"

#include "auto/pace.h"
#include "auto/standby.h"
#include "core/log.h"
#include "opencl/discover.h"
#include "selector.h"

/* Smaller frames gain too little on a GPU to wait for it. */
#define LEAST_PIXELS_TO_WAIT_FOR 200000

struct PxlContext
{
  /* The sizer outlasts a change of device. */
  PxlSelector *selector;
  PxlSizer sizer;
  /* NULL on the CPU. */
  PxlDevice *device;
  gchar *wanted;
  /* The cl_device_ids that have not been tried yet, the best first. */
  GPtrArray *untried;
  /* The choice is ours, so after those comes the CPU. */
  gboolean is_automatic;
  /* Why devices were passed over, until a warning has said so. */
  GString *reasons;
  /* With backend=auto, it may yet move between the CPU and the GPU of @standby.
   * That is NULL until the pace has asked for one. */
  gboolean may_move, last_had_memory;
  PxlPace pace;
  PxlStandby *standby;

  PxlPendingResults *pending;
  /* Both are borrowed from @pending. */
  PxlStats *stats;
  PxlReporter *reporter;
  PxlAdvice advice;
  gboolean is_first_frame;
};

static void
close_back_end (PxlContext *self)
{
  g_clear_pointer (&self->selector, pxl_selector_free);
  g_clear_pointer (&self->device, pxl_device_unref);
}

/* @id is NULL for the CPU, and @context for one of our own. */
static gboolean
open_back_end (
    PxlContext *self, cl_device_id id, cl_context context, GError **error)
{
  const PxlEngine *engine;

  close_back_end (self);
  if ((id && !(self->device = pxl_device_open (id, context, error))) ||
      !(self->selector = pxl_selector_new (
            self->device, self->wanted, &self->sizer, error)))
    return FALSE;
  engine = pxl_selector_get_engine (self->selector);
  pxl_stats_set_engine (self->stats, engine);
  PXL_LOG ("using the %s back end on %s", engine->methods->name,
      engine->device_name);
  return TRUE;
}

/* Takes over @failure, which is of the device @id unless that is NULL. */
static void
add_reason (PxlContext *self, cl_device_id id, GError *failure)
{
  g_autofree gchar *name =
      id ? pxl_discover_string (id, CL_DEVICE_NAME, NULL) : NULL;

  g_string_append_printf (self->reasons, "%s%s: %s",
      self->reasons->len > 0 ? "\n" : "", name ? name : "OpenCL",
      failure->message);
  g_error_free (failure);
}

/* Opens the best of the untried devices that can be opened. */
static gboolean
open_next (PxlContext *self, GError **error)
{
  while (self->untried && self->untried->len > 0) {
    cl_device_id id = g_ptr_array_steal_index (self->untried, 0);
    GError *failure = NULL;
    gint code;

    if (open_back_end (self, id, NULL, &failure))
      return TRUE;
    code = failure->code;
    add_reason (self, id, failure);
    if (self->untried->len == 0 && !self->is_automatic)
      return PXL_FAIL (error, code, "%s", self->reasons->str);
  }
  return open_back_end (self, NULL, NULL, error);
}

static gboolean
open_best (PxlContext *self, GError **error)
{
  GError *failure = NULL;

  self->may_move = FALSE;
  g_clear_pointer (&self->untried, g_ptr_array_unref);
  self->untried = pxl_discover (self->wanted, self->is_automatic, &failure);
  if (failure && !self->is_automatic) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (g_error_matches (failure, PXL_ERROR, PXL_ERROR_NOT_FOUND)) {
    PXL_LOG ("using the CPU, since no OpenCL GPU was found");
    g_error_free (failure);
  } else if (failure) {
    add_reason (self, NULL, failure);
  }
  return open_next (self, error);
}

gboolean
pxl_context_takes_users_device (const PxlOptions *options)
{
  return options->backend != PXL_CHOICE_CPU &&
      !pxl_options_name_a_device (options);
}

PxlContext *
pxl_context_new (const PxlOptions *options, const PxlUsersDevice *users,
    PxlReporter *reporter, GError **error)
{
  PxlContext *self = g_new0 (PxlContext, 1);
  gboolean ok;

  self->wanted =
      pxl_options_name_a_device (options) ? g_strdup (options->device) : NULL;
  self->reasons = g_string_new (NULL);
  self->pending = pxl_pending_results_new (reporter, pxl_job_result_poll);
  self->stats = pxl_pending_results_get_stats (self->pending);
  self->reporter = reporter;
  self->is_first_frame = TRUE;
  self->may_move = self->is_automatic =
      !users && options->backend == PXL_CHOICE_AUTO && !self->wanted;
  if (users)
    ok = open_back_end (self, users->id, users->context, error);
  else if (self->is_automatic || options->backend == PXL_CHOICE_CPU)
    ok = open_back_end (self, NULL, NULL, error);
  else
    ok = open_best (self, error);
  if (!ok)
    g_clear_pointer (&self, pxl_context_free);
  return self;
}

gboolean
pxl_context_open_gpu (PxlContext *self)
{
  gboolean moves = self->may_move && !self->device && !self->last_had_memory;

  self->may_move = FALSE;
  return moves && open_best (self, NULL) && self->device;
}

/* The standby has tried the devices before its own. */
static gboolean
move_to_standby (PxlContext *self)
{
  PxlContext *tried = pxl_standby_get_context (self->standby);

  if (!tried)
    return FALSE;
  if (!(self->may_move = tried->device != NULL))
    return FALSE;
  g_clear_pointer (&self->untried, g_ptr_array_unref);
  self->untried = g_ptr_array_copy (tried->untried, NULL, NULL);
  g_ptr_array_insert (self->untried, 0, tried->device->id);
  open_next (self, NULL);
  return self->may_move = self->device != NULL;
}

/* An engine's memory of earlier frames does not move with the stream. So such a
 * stream chooses by the size of its frames, before there is any. */
gboolean
pxl_context_choose_back_end (
    PxlContext *self, const PxlShape *shape, const PxlSettings *settings)
{
  gboolean has_memory = pxl_settings_have_memory (settings);
  gboolean has_moved = has_memory &&
      shape->width * shape->height >= LEAST_PIXELS_TO_WAIT_FOR &&
      pxl_context_open_gpu (self);

  self->last_had_memory = has_memory;
  if (!self->may_move || has_memory)
    return has_moved;
  if (self->device)
    return !self->pace.wants_gpu && open_back_end (self, NULL, NULL, NULL);
  return self->pace.wants_gpu && self->standby && move_to_standby (self);
}

void
pxl_context_time_frame (PxlContext *self, const PxlFrame *frame,
    const PxlSettings *settings, gint64 start_us, guint n_waiters)
{
  if (!self->may_move || frame->is_gap || pxl_settings_have_memory (settings))
    return;
  pxl_pace_add_frame (&self->pace, self->device != NULL,
      g_get_monotonic_time () - start_us,
      pxl_pace_guess_gpu_us (&frame->shape, settings, n_waiters));
  if (!self->pace.wants_gpu || self->standby)
    return;
  PXL_LOG ("a GPU might be faster, so one is opened meanwhile");
  self->standby =
      pxl_standby_new (frame, settings, self->sizer.spots, self->reporter);
  self->may_move = self->standby != NULL;
}

PxlSizer *
pxl_context_get_sizer (PxlContext *self)
{
  return &self->sizer;
}

PxlDevice *
pxl_context_get_device (const PxlContext *self)
{
  return self->device;
}

PxlPendingResults *
pxl_context_get_pending (const PxlContext *self)
{
  return self->pending;
}

void
pxl_context_advise (PxlContext *self, const PxlOptions *options,
    const PxlSettings *settings, const PxlShape *shape)
{
  pxl_advice_give (&self->advice, self->reporter, options, settings, shape);
}

void
pxl_context_free (PxlContext *self)
{
  pxl_sizer_clear (&self->sizer);
  close_back_end (self);
  g_clear_pointer (&self->standby, pxl_standby_free);
  pxl_pending_results_unref (self->pending);
  g_clear_pointer (&self->untried, g_ptr_array_unref);
  g_string_free (self->reasons, TRUE);
  g_free (self->wanted);
  g_free (self);
}

/* Kernels are built for the frames' format, so only a frame that has gone
 * through shows that a device works. The warning waits until then, and covers
 * all that were passed over. */
static void
warn_of_passed_over_devices (PxlContext *self)
{
  if (self->reasons->len == 0)
    return;
  pxl_reporter_warn (self->reporter, PXL_WARNING_DEVICE,
      "Running on %s, since a device that comes before it cannot be used.\n%s",
      self->device ? self->device->name : "the CPU", self->reasons->str);
  g_string_truncate (self->reasons, 0);
}

/* A threshold that was meant for 8 bits, as the default is, selects all of a
 * deeper image. Only the first frame is judged, since a later one may be a
 * flash. 0 for no warning. */
static guint
get_suspicious_total (
    PxlContext *self, const PxlSettings *settings, const PxlShape *shape)
{
  return self->is_first_frame && !self->advice.selects_everything &&
          shape->format.layout.max > G_MAXUINT8
      ? pxl_settings_count_unmasked (settings, shape)
      : 0;
}

PxlResult *
pxl_context_select (PxlContext *self, const PxlFrame *frame,
    const PxlOrigin *origin, const PxlSettings *settings, GError **error)
{
  g_auto (PxlSelection) selection = { 0 };
  g_autoptr (PxlResult) result = NULL;

  if (!pxl_selector_select (self->selector, frame, origin->is_bottom_field,
          settings, &selection, error))
    return NULL;
  warn_of_passed_over_devices (self);
  result = pxl_job_result_new (g_steal_pointer (&selection.job),
      g_utf8_make_valid (origin->source, -1), &frame->shape,
      get_suspicious_total (self, settings, &frame->shape), self->stats);
  result->flags |= settings->detect == PXL_DETECT_SPOTS ? PXL_RESULT_OF_SPOTS
      : settings->detect == PXL_DETECT_OBJECTS          ? PXL_RESULT_OF_OBJECTS
                                                        : 0;
  result->has_gaps = !settings->models_scene &&
      (settings->close_radius > 0 || settings->size_sets_closing);
  result->spots = selection.spots;
  result->object_size = selection.object_size;
  result->n_threads = settings->n_threads;
  result->region = pxl_settings_region (settings, &frame->shape);
  result->mask = settings->mask ? g_bytes_ref (settings->mask) : NULL;
  result->background = g_steal_pointer (&selection.background);
  self->is_first_frame = FALSE;
  pxl_stats_add_frame (self->stats, origin->input_path, selection.spots.size);
  pxl_pending_results_add (self->pending, result);
  pxl_sizer_end_frame (&self->sizer, result);
  return selection.held
      ? pxl_result_new_holding (result, g_steal_pointer (&selection.held))
      : g_steal_pointer (&result);
}

gboolean
pxl_context_fall_back (PxlContext *self, GError *failure, GError **error)
{
  if (!self->is_automatic || !self->device ||
      !(g_error_matches (failure, PXL_ERROR, PXL_ERROR_DEVICE) ||
          g_error_matches (failure, PXL_ERROR, PXL_ERROR_BUILD) ||
          g_error_matches (failure, PXL_ERROR, PXL_ERROR_TOO_LARGE))) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  self->may_move = FALSE;
  add_reason (self, self->device->id, failure);
  return open_next (self, error);
}

PxlResult *
pxl_context_select_for_finder (PxlContext *self, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  if (frame->planes[0].memory == PXL_MEMORY_DEVICE)
    return pxl_context_select (self, frame,
        &(PxlOrigin){ "pixellist", "cuda-copy", FALSE }, settings, error);
  for (;;) {
    PxlOrigin origin = { "pixellist", self->device ? "copy" : "in-place",
      FALSE };
    GError *failure = NULL;
    PxlResult *result =
        pxl_context_select (self, frame, &origin, settings, &failure);

    if (result || !pxl_context_fall_back (self, failure, error))
      return result;
  }
}

gboolean
pxl_context_read_background (
    PxlContext *self, PxlBackgroundMap **map, GError **error)
{
  return pxl_engine_read_background (
      pxl_selector_get_engine (self->selector), map, error);
}

void
pxl_context_forget_previous (PxlContext *self)
{
  pxl_selector_forget_previous (self->selector);
}

void
pxl_context_start_sequence (PxlContext *self)
{
  pxl_context_forget_previous (self);
  pxl_sizer_clear (&self->sizer);
  self->is_first_frame = TRUE;
}
