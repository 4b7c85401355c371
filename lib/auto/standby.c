#include "standby.h"

#include "core/fork.h"
#include "measure/measurer.h"
#include "results/blob-result.h"

/* A black frame may be selected whole, and the kernels are the same for any
 * cap. */
#define TRIAL_POINTS 1024

struct PxlStandby
{
  PxlFrame frame;
  PxlSettings settings;
  PxlFilter filter;
  PxlSpotShape spots;
  PxlReporter *reporter;
  GThread *thread;
  PxlForkGuard guard;
  /* Atomic. */
  PxlContext *context;
};

static void
pass_on_device_warning (gpointer reporter, PxlWarning code, const gchar *text)
{
  if (reporter && code == PXL_WARNING_DEVICE)
    pxl_reporter_warn (reporter, code, "%s", text);
}

static void
unref_unless_null (gpointer reporter)
{
  if (reporter)
    pxl_reporter_unref (reporter);
}

/* What else a black frame draws says nothing about the stream. */
static const PxlListenerMethods filter_methods = { pass_on_device_warning, NULL,
  unref_unless_null };

/* All planes of @frame get the same zeros, which are returned. */
static guint8 *
make_black (PxlFrame *frame)
{
  gsize lead = 0, bytes = 0;
  guint8 *zeros;

  for (guint p = 0; p < pxl_frame_n_planes (frame); p++) {
    PxlExtent all = pxl_frame_extent (frame, p, 0, frame->shape.height);

    lead = MAX (lead, (gsize) -all.start);
    bytes = MAX (bytes, all.bytes);
  }
  zeros = g_try_malloc0 (lead + bytes);
  for (guint p = 0; zeros && p < pxl_frame_n_planes (frame); p++)
    frame->planes[p] = (PxlPlane){ .data = zeros + lead,
      .stride_bytes = frame->planes[p].stride_bytes };
  return zeros;
}

/* The stream may want none, or others. Those are built when it does. */
static void
build_blob_kernels (PxlResult *list, const PxlOptions *options)
{
  g_autoptr (PxlReporter) nobody = pxl_reporter_new (&filter_methods, NULL);
  PxlBlobSession *session = pxl_blob_session_new (nobody, FALSE);
  g_autoptr (PxlResult) blobs =
      pxl_blob_session_label (session, 0, list, options, NULL);

  if (list->held) {
    PxlMeasurer *measurer = pxl_measurer_new ();
    G_GNUC_UNUSED g_autoptr (PxlHeldFrame) opened =
        pxl_measurer_open_frame (measurer, list->held, NULL);

    pxl_measurer_free (measurer);
  }
  if (blobs)
    pxl_result_wait_for (blobs, PXL_NEED_BLOBS, NULL);
  pxl_blob_session_free (session);
}

static gpointer
open_and_try (gpointer data)
{
  PxlStandby *self = data;
  g_autoptr (PxlOptions) options = pxl_options_new ();
  g_autofree guint8 *zeros = make_black (&self->frame);
  PxlContext *context = pxl_context_new (options, NULL, self->reporter, NULL);
  g_autoptr (PxlResult) list = NULL;

  *pxl_context_get_sizer (context) = (PxlSizer){ self->spots, .follows = TRUE };
  if (zeros)
    pxl_context_open_gpu (context);
  if (pxl_context_get_device (context))
    list = pxl_context_select_for_finder (
        context, &self->frame, &self->settings, NULL);
  if (list && pxl_context_get_device (context))
    build_blob_kernels (list, options);
  pxl_pending_results_collect_all (pxl_context_get_pending (context));
  g_atomic_pointer_set (&self->context, context);
  return NULL;
}

static void
clear (PxlStandby *self)
{
  g_clear_pointer (&self->context, pxl_context_free);
  pxl_settings_clear (&self->settings);
  pxl_reporter_unref (self->reporter);
  g_free (self);
}

PxlStandby *
pxl_standby_new (const PxlFrame *frame, const PxlSettings *settings,
    PxlSpotShape spots, PxlReporter *reporter)
{
  PxlStandby *self = g_new0 (PxlStandby, 1);

  self->frame = *frame;
  self->settings = *settings;
  self->settings.max_points = TRIAL_POINTS;
  if (settings->mask)
    g_bytes_ref (settings->mask);
  if (settings->fixed_reference)
    g_bytes_ref (settings->fixed_reference);
  if (settings->filter) {
    self->filter = *settings->filter;
    self->settings.filter = &self->filter;
  }
  self->spots = spots;
  self->reporter =
      pxl_reporter_new (&filter_methods, pxl_reporter_ref (reporter));
  /* A fork then never catches the thread while it opens the loader. */
  pxl_cl_is_usable (NULL);
  pxl_fork_guard_allows (&self->guard);
  self->thread = g_thread_try_new ("pixellist-gpu", open_and_try, self, NULL);
  if (!self->thread)
    g_clear_pointer (&self, clear);
  return self;
}

/* A forked child has no such thread, and leaves alone what that was using. */
void
pxl_standby_free (PxlStandby *self)
{
  if (!pxl_fork_guard_allows (&self->guard))
    return;
  g_thread_join (self->thread);
  clear (self);
}

PxlContext *
pxl_standby_get_context (PxlStandby *self)
{
  return pxl_fork_guard_allows (&self->guard)
      ? g_atomic_pointer_get (&self->context)
      : NULL;
}
