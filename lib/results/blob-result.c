#include "blob-result.h"

#include "blobs/cpu.h"
#include "blobs/opencl.h"
#include "core/log.h"
#include "pending-results.h"
#include "real/blobs.h"
#include "spot-result.h"
#include "detect.h"

/* For one of a frame's lists. Each is made when it is first needed. */
typedef struct
{
  PxlCpuLabeller *on_host;
  PxlDeviceLabeller *on_device;
  gboolean kernels_do_not_build;
} Labellers;

struct PxlBlobSession
{
  PxlReporter *reporter;
  PxlStats *stats;
  PxlPendingResults *pending;
  GArray *labellers;
  PxlMeasurer *measurer;
  gboolean warned_count_only, warned_no_split, warned_no_use_for_gain,
      warned_no_frame;
};

/* The blob source of a result whose blobs are found on a device. */
typedef struct
{
  PxlStats *stats;
  PxlBlobRules rules;
  /* The most points that the job has labelled. */
  guint list_capacity;

  /* Guards these and the result's blob listing, and keeps the job to one thread
   * at a time. */
  GMutex lock;
  PxlJob *job;
  gboolean has_counts, has_data;
  GError *error;

  /* Atomic: the counts may be read without the lock. That keeps the streaming
   * thread from waiting while a reader converts thousands of blobs. */
  gboolean counts_are_final;
} DeviceBlobs;

/* Returns whether this is the stream's first overflow. */
static gboolean
set_counts (PxlBlobListing *blobs, const PxlHeader *counts,
    const PxlBlobRules *rules, PxlStats *stats)
{
  blobs->total = counts->total;
  blobs->stored = counts->stored;
  blobs->overflow = rules->cap > 0 && counts->total > counts->stored;
  return pxl_stats_add_total (stats, blobs->total, blobs->overflow);
}

static void
report_overflow (PxlStats *stats, const PxlBlobListing *blobs)
{
  pxl_stats_report_overflow (
      stats, PXL_WARNING_BLOBS_OVERFLOW, blobs->total, blobs->stored);
}

static void
device_blobs_prepare (PxlResult *result)
{
  DeviceBlobs *self = result->blob_source;

  if (g_atomic_int_get (&self->counts_are_final))
    return;
  g_mutex_lock (&self->lock);
  if (!self->error && !self->has_counts)
    pxl_device_labeller_relay_counts (self->job);
  g_mutex_unlock (&self->lock);
}

static gboolean
run_cpu_labeller (PxlCpuLabeller *labeller, const PxlListing *points,
    const PxlBlobRules *rules, PxlHeader *counts, PxlBlob **blobs,
    GError **error)
{
  return pxl_cpu_labeller_run (labeller,
      &(PxlHeader){
          points->total, points->stored, .threshold = points->threshold },
      points->points, points->noise, rules, counts, blobs, error);
}

static gboolean
can_take_narrowed (
    PxlDeviceList *list, guint n_points, const PxlBlobRules *rules)
{
  pxl_device_list_narrow (list, n_points);
  return pxl_device_labeller_can_take (list, rules);
}

static gboolean
read_counts (DeviceBlobs *self, PxlHeader *counts, GError **error)
{
  const PxlHeader *header = pxl_job_read_header (self->job, error);

  if (header)
    *counts = *header;
  return header != NULL;
}

/* The list has turned out to have more points than the job has labelled, so the
 * whole list is labelled now: on the device, or if that is NULL on the host,
 * where its @points must be by then. */
static gboolean
label_again (DeviceBlobs *self, PxlResult *result,
    const PxlDeviceList *on_device, const PxlListing *points, PxlHeader *counts,
    GError **error)
{
  PxlCpuLabeller *on_host;
  PxlJob *job;

  PXL_LOG ("the list is longer than expected, so its blobs are found again");
  if (!on_device) {
    on_host = pxl_cpu_labeller_new (NULL);
    self->has_data = run_cpu_labeller (
        on_host, points, &self->rules, counts, &result->blobs.data, error);
    pxl_cpu_labeller_free (on_host);
    return self->has_data;
  }
  if (!(job = pxl_device_labeller_submit (pxl_device_labeller_of (self->job),
            on_device, &self->rules, error)))
    return FALSE;
  pxl_job_free (self->job);
  self->job = job;
  return read_counts (self, counts, error);
}

static gboolean
device_blobs_read (PxlResult *result, const PxlListing *points,
    gboolean with_data, GError **error)
{
  DeviceBlobs *self = result->blob_source;
  gboolean is_first_overflow = FALSE, is_first_failure = FALSE, ok;
  g_autoptr (GError) failure = NULL;
  gboolean is_outgrown = points->stored > self->list_capacity;
  gboolean device_takes_whole = FALSE;
  PxlDeviceList whole;
  PxlHeader counts;

  if (!with_data && g_atomic_int_get (&self->counts_are_final))
    return TRUE;
  /* Reading the list may post messages, so it comes before the lock. */
  if (is_outgrown) {
    device_takes_whole = pxl_job_result_get_device_list (result, &whole) &&
        can_take_narrowed (&whole, points->stored, &self->rules);
    if (!device_takes_whole &&
        !result->methods->read (
            result->list, PXL_NEED_POINTS | PXL_NEED_NOISE, error))
      return FALSE;
  }
  g_mutex_lock (&self->lock);
  if (!self->error && !self->has_counts &&
      read_counts (self, &counts, &failure) &&
      (!is_outgrown ||
          label_again (self, result, device_takes_whole ? &whole : NULL, points,
              &counts, &failure))) {
    is_first_overflow =
        set_counts (&result->blobs, &counts, &self->rules, self->stats);
    self->has_counts = TRUE;
    g_atomic_int_set (&self->counts_are_final, !is_first_overflow);
  }
  if (!self->error && !failure && with_data && !self->has_data)
    self->has_data = pxl_device_labeller_read_blobs (self->job,
        points->total > points->stored, &result->blobs.data, &failure);
  if (failure) {
    g_atomic_int_set (&self->counts_are_final, FALSE);
    self->error = g_error_copy (failure);
    is_first_failure = pxl_stats_add_failure (self->stats, self->error);
  }
  ok = !self->error;
  g_mutex_unlock (&self->lock);

  if (is_first_overflow)
    report_overflow (self->stats, &result->blobs);
  if (is_first_failure)
    pxl_reporter_fail (pxl_stats_get_reporter (self->stats), self->error);
  if (!ok)
    g_propagate_error (error, g_error_copy (self->error));
  return ok;
}

static void
device_blobs_free (gpointer source)
{
  DeviceBlobs *self = source;

  pxl_job_free (self->job);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  pxl_stats_unref (self->stats);
  g_free (self);
}

/* Reading the blobs' counts reads the points' first, so both must be there. */
static gboolean
device_blobs_poll (PxlResult *result, gboolean start_fetching)
{
  DeviceBlobs *self = result->blob_source;
  gboolean is_ready;

  if (g_atomic_int_get (&self->counts_are_final))
    return TRUE;
  if (!g_mutex_trylock (&self->lock))
    return FALSE;
  is_ready = self->has_counts || self->error ||
      self->job->methods->poll (self->job, start_fetching);
  g_mutex_unlock (&self->lock);
  return pxl_job_result_poll (result, start_fetching) && is_ready;
}

static gboolean
label_on_device (PxlBlobSession *self, Labellers *labellers, PxlResult *result,
    const PxlDeviceList *list, const PxlBlobRules *rules, GError **error)
{
  static const PxlBlobMethods methods = { device_blobs_prepare,
    device_blobs_read, device_blobs_free };
  DeviceBlobs *source;
  PxlJob *job;

  if (!labellers->on_device ||
      pxl_device_labeller_get_device (labellers->on_device) != list->device) {
    PXL_LOG (
        "labelling the lists of %s on %s", result->source, list->device->name);
    g_clear_pointer (&labellers->on_device, pxl_device_labeller_close);
    labellers->on_device =
        pxl_device_labeller_new (list->device, 0, FALSE, error);
  }
  if (!labellers->on_device ||
      !(job = pxl_device_labeller_submit (
            labellers->on_device, list, rules, error)))
    return FALSE;
  source = g_new0 (DeviceBlobs, 1);
  source->stats = pxl_stats_ref (self->stats);
  source->rules = *rules;
  source->list_capacity = list->buffer.capacity;
  source->job = job;
  g_mutex_init (&source->lock);
  result->blob_methods = &methods;
  result->blob_source = source;
  pxl_pending_results_add (self->pending, result);
  return TRUE;
}

static gboolean
label_on_host (PxlBlobSession *self, Labellers *labellers, PxlResult *result,
    const PxlBlobSettings *settings, const PxlBlobRules *rules, GError **error)
{
  const PxlListing *points =
      pxl_result_wait_for (result, PXL_NEED_POINTS | PXL_NEED_NOISE, error);
  PxlHeader counts;

  if (!labellers->on_host) {
    PXL_LOG ("labelling the lists of %s on the host%s", result->source,
        result->methods->get_opencl ? ", since their device cannot" : "");
    labellers->on_host = pxl_cpu_labeller_new (NULL);
  }
  if (!points ||
      !(result->real ? pxl_real_blobs_measure (
                           labellers->on_host, result, settings, &counts, error)
                     : run_cpu_labeller (labellers->on_host, points, rules,
                           &counts, &result->blobs.data, error)))
    return FALSE;
  if (set_counts (&result->blobs, &counts, rules, self->stats))
    report_overflow (self->stats, &result->blobs);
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

static PxlResult *
label (PxlBlobSession *self, guint index, PxlResult *list,
    const PxlBlobSettings *settings, GError **error)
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
      can_take_narrowed (&on_device,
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
  return label_on_host (self, labellers, result, settings, &rules, error)
      ? g_steal_pointer (&result)
      : NULL;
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

PxlResult *
pxl_blob_session_label (PxlBlobSession *self, guint index, PxlResult *list,
    const PxlOptions *options, GError **error)
{
  PxlBlobSettings settings = pxl_choose_blob_settings (options, list);
  gboolean measures = pxl_measure_settings_need_frame (&options->measure);
  guint cap = settings.max_blobs < 0 ? G_MAXUINT32 : (guint) settings.max_blobs;
  g_autoptr (PxlResult) labelled = NULL;
  PxlResult *result;

  give_advice (self, list, &settings, &options->measure);
  if (!measures &&
      !(list->flags & (PXL_RESULT_OF_SPOTS | PXL_RESULT_OF_OBJECTS)))
    return label (self, index, list, &settings, error);
  /* A blob beyond the cap is still its neighbours' neighbour. */
  settings.max_blobs = -1;
  if (!(labelled = label (self, index, list, &settings, error)) ||
      !(result = pxl_spot_result_new (labelled, cap, &options->measure,
            self->measurer, self->stats, error)))
    return NULL;
  if (measures) {
    /* It may wait in the pending results for a while yet. */
    g_clear_pointer (&labelled->held, pxl_held_frame_unref);
    warn_of_missing_frame (self, list, result);
  }
  return result;
}

gboolean
pxl_blob_session_collect (PxlBlobSession *self, gboolean wait)
{
  if (wait)
    pxl_pending_results_collect_all (self->pending);
  return pxl_pending_results_collect_finished (self->pending);
}

static void
labellers_clear (gpointer data)
{
  Labellers *labellers = data;

  g_clear_pointer (&labellers->on_host, pxl_cpu_labeller_free);
  g_clear_pointer (&labellers->on_device, pxl_device_labeller_close);
}

PxlBlobSession *
pxl_blob_session_new (PxlReporter *reporter)
{
  PxlBlobSession *self = g_new0 (PxlBlobSession, 1);

  self->reporter = reporter;
  self->pending = pxl_pending_results_new (reporter, device_blobs_poll);
  self->stats = pxl_pending_results_get_stats (self->pending);
  self->measurer = pxl_measurer_new ();
  self->labellers = g_array_new (FALSE, TRUE, sizeof (Labellers));
  g_array_set_clear_func (self->labellers, labellers_clear);
  return self;
}

void
pxl_blob_session_free (PxlBlobSession *self)
{
  pxl_pending_results_collect_all (self->pending);
  pxl_pending_results_unref (self->pending);
  g_array_unref (self->labellers);
  pxl_measurer_free (self->measurer);
  g_free (self);
}
