#include "blob-result.h"

#include "core/log.h"
#include "deferred.h"
#include "detect.h"
#include "cpu/parallel.h"
#include "device-blobs.h"
#include "host-blobs.h"
#include "pending-results.h"
#include "spot-result.h"

/* Fewer points are labelled in less time than it takes to wake a thread. */
#define LEAST_POINTS_FOR_A_THREAD 16384
/* The frames that threads work on at once have at most so many pixels. */
#define MAX_BUSY_PIXELS (32u << 20)

/* For one of a frame's lists. Each is made when it is first needed. */
typedef struct
{
  /* The PxlCpuLabellers that no thread is using. */
  GAsyncQueue *on_host;
  PxlDeviceLabeller *on_device;
  gboolean kernels_do_not_build;
} Labellers;

struct PxlBlobSession
{
  PxlReporter *reporter;
  PxlStats *stats;
  PxlPendingResults *pending;
  GArray *labellers;
  GAsyncQueue *idle_measurers;
  /* NULL if the caller waits for each result anyway. */
  PxlCrew *read_ahead;
  gboolean warned_count_only, warned_no_split, warned_no_use_for_gain,
      warned_no_frame;
};

static gboolean
label_on_device (PxlBlobSession *self, Labellers *labellers, PxlResult *result,
    const PxlDeviceList *list, const PxlBlobRules *rules, GError **error)
{
  if (!labellers->on_device ||
      pxl_device_labeller_get_device (labellers->on_device) != list->device) {
    PXL_LOG (
        "labelling the lists of %s on %s", result->source, list->device->name);
    g_clear_pointer (&labellers->on_device, pxl_device_labeller_close);
    labellers->on_device =
        pxl_device_labeller_new (list->device, 0, FALSE, error);
  }
  if (!labellers->on_device ||
      !pxl_device_blobs_start (
          result, labellers->on_device, list, rules, self->stats, error))
    return FALSE;
  pxl_pending_results_add (self->pending, result);
  return TRUE;
}

static void
give_advice (PxlBlobSession *self, const PxlResult *list,
    const PxlBlobSettings *settings, const PxlMeasureSettings *measure)
{
  pxl_reporter_advise (self->reporter, PXL_WARNING_NO_EFFECT,
      measure->gain > 0 && !measure->fit && measure->aperture == 0
          ? g_strdup (
                "A setting has no effect: gain needs a fit or an aperture.")
          : NULL,
      &self->warned_no_use_for_gain);
  pxl_reporter_advise (self->reporter, PXL_WARNING_NO_EFFECT,
      settings->split_depth > 0 && !settings->split
          ? g_strdup ("A setting has no effect: split-depth needs split=true.")
          : NULL,
      &self->warned_no_split);
  if (list->flags & PXL_RESULT_COUNT_ONLY && !self->warned_count_only) {
    pxl_reporter_warn (self->reporter, PXL_WARNING_NO_EFFECT,
        "%s has max-points=0, so there are no points to join. Raise it.",
        list->source);
    self->warned_count_only = TRUE;
  }
}

/* *@is_on_host says that the result is deferred. */
static PxlResult *
label (PxlBlobSession *self, guint index, PxlResult *list,
    const PxlBlobSettings *settings, gboolean *is_on_host, GError **error)
{
  g_autoptr (PxlResult) result = pxl_result_new_for_blobs (list);
  PxlBlobRules rules = pxl_blob_rules_make (
      settings, list->width, list->height, &list->criterion);
  PxlDeviceList on_device;
  g_autoptr (GError) failure = NULL;
  Labellers *labellers;

  rules.has_gaps = list->has_gaps;
  if (index >= self->labellers->len)
    g_array_set_size (self->labellers, index + 1);
  labellers = &g_array_index (self->labellers, Labellers, index);
  if (!labellers->kernels_do_not_build &&
      pxl_job_result_peek_device_list (list, &on_device) &&
      pxl_device_blobs_narrow (&on_device,
          pxl_device_labeller_get_expected_points (labellers->on_device),
          &rules)) {
    if (label_on_device (self, labellers, result, &on_device, &rules, &failure))
      return g_steal_pointer (&result);
    if (!g_error_matches (failure, PXL_ERROR, PXL_ERROR_BUILD)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
    labellers->kernels_do_not_build = TRUE;
    pxl_reporter_warn (self->reporter, PXL_WARNING_DEVICE,
        "Finding the blobs on the CPU instead. %s", failure->message);
  }
  if (!labellers->on_host) {
    PXL_LOG ("labelling the lists of %s on the host%s", result->source,
        result->methods->get_opencl ? ", since their device cannot" : "");
    labellers->on_host =
        g_async_queue_new_full ((GDestroyNotify) pxl_cpu_labeller_free);
  }
  pxl_host_blobs_defer (
      result, list, settings, &rules, labellers->on_host, self->stats);
  *is_on_host = TRUE;
  return g_steal_pointer (&result);
}

static guint
count_threads (const PxlResult *list)
{
  guint most = MAX_BUSY_PIXELS / MAX (list->width * list->height, 1);

  return MIN (pxl_parallel_crew_size (list->n_threads), most);
}

static gboolean
has_many_points (PxlResult *list)
{
  const PxlListing *points = pxl_result_wait_for (list, PXL_NEED_COUNTS, NULL);

  return points && points->stored >= LEAST_POINTS_FOR_A_THREAD;
}

static gboolean
finish_now (PxlBlobSession *self, PxlResult *result, GError **error)
{
  const PxlBlobListing *blobs = &result->blobs;

  if (!pxl_result_wait_for (result, PXL_NEED_BLOBS, error))
    return FALSE;
  if (pxl_stats_add_total (self->stats, blobs->total, blobs->overflow))
    pxl_stats_report_overflow (
        self->stats, PXL_WARNING_BLOBS_OVERFLOW, blobs->total, blobs->stored);
  return TRUE;
}

static void
warn_of_missing_frame (
    PxlBlobSession *self, const PxlResult *list, const PxlResult *result)
{
  if (list->held || result->blobs.total == 0 || self->warned_no_frame)
    return;
  pxl_reporter_warn (self->reporter, PXL_WARNING_NO_EFFECT,
      "A list of %s came without its frame's values, so its blobs are flagged and not measured. "
      "fit, aperture and saturation need a pixellist that reads no bit mask, upstream in the same pipeline. "
      "They work once on each list, from the frames after they were set.",
      list->source);
  self->warned_no_frame = TRUE;
}

/* A deferred result reports no overflow and gives no advice. So one that may
 * have either is finished at once. Spots that only have to be joined and divided
 * are left to their first reader, if they ever have one. */
PxlResult *
pxl_blob_session_label (PxlBlobSession *self, guint index, PxlResult *list,
    const PxlOptions *options, GError **error)
{
  PxlBlobSettings settings = pxl_choose_blob_settings (options, list);
  gboolean measures = pxl_measure_settings_need_frame (&options->measure);
  gboolean has_table =
      measures || list->flags & (PXL_RESULT_OF_SPOTS | PXL_RESULT_OF_OBJECTS);
  guint cap = settings.max_blobs < 0 ? G_MAXUINT32 : (guint) settings.max_blobs;
  guint n_threads = count_threads (list);
  g_autoptr (PxlResult) result = NULL;
  gboolean is_on_host = FALSE;

  give_advice (self, list, &settings, &options->measure);
  /* A blob beyond the cap is still its neighbours' neighbour. */
  if (has_table)
    settings.max_blobs = -1;
  if (!(result = label (self, index, list, &settings, &is_on_host, error)))
    return NULL;
  if (has_table) {
    g_autoptr (PxlResult) labelled = result;

    result = pxl_spot_result_new (
        labelled, cap, &options->measure, self->idle_measurers, self->stats);
  }
  if (!is_on_host && !measures && (!has_table || cap == G_MAXUINT32))
    return g_steal_pointer (&result);
  if (self->read_ahead && n_threads > 1 && cap == G_MAXUINT32 &&
      (measures ? list->held != NULL : has_many_points (list)))
    pxl_read_ahead (self->read_ahead, result, n_threads);
  else if (!finish_now (self, result, error))
    return NULL;
  else if (measures)
    warn_of_missing_frame (self, list, result);
  return g_steal_pointer (&result);
}

gboolean
pxl_blob_session_collect (PxlBlobSession *self, gboolean wait)
{
  if (wait && self->read_ahead)
    pxl_crew_wait (self->read_ahead);
  if (wait)
    pxl_pending_results_collect_all (self->pending);
  return pxl_pending_results_collect_finished (self->pending);
}

static void
labellers_clear (gpointer data)
{
  Labellers *labellers = data;

  g_clear_pointer (&labellers->on_host, g_async_queue_unref);
  g_clear_pointer (&labellers->on_device, pxl_device_labeller_close);
}

PxlBlobSession *
pxl_blob_session_new (PxlReporter *reporter, gboolean reads_ahead)
{
  PxlBlobSession *self = g_new0 (PxlBlobSession, 1);

  self->reporter = reporter;
  self->pending = pxl_pending_results_new (reporter, pxl_device_blobs_poll);
  self->stats = pxl_pending_results_get_stats (self->pending);
  self->idle_measurers =
      g_async_queue_new_full ((GDestroyNotify) pxl_measurer_free);
  self->read_ahead = reads_ahead ? pxl_read_ahead_new () : NULL;
  self->labellers = g_array_new (FALSE, TRUE, sizeof (Labellers));
  g_array_set_clear_func (self->labellers, labellers_clear);
  return self;
}

void
pxl_blob_session_free (PxlBlobSession *self)
{
  g_clear_pointer (&self->read_ahead, pxl_crew_free);
  pxl_pending_results_collect_all (self->pending);
  pxl_pending_results_unref (self->pending);
  g_array_unref (self->labellers);
  g_async_queue_unref (self->idle_measurers);
  g_free (self);
}
