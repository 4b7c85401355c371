#include "device-blobs.h"

#include "core/log.h"
#include "host-blobs.h"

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

gboolean
pxl_device_blobs_narrow (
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
    self->has_data = pxl_host_blobs_find (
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
        pxl_device_blobs_narrow (&whole, points->stored, &self->rules);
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
    pxl_host_blobs_set_counts (&result->blobs, &counts, &self->rules);
    is_first_overflow = pxl_stats_add_total (
        self->stats, result->blobs.total, result->blobs.overflow);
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
    pxl_stats_report_overflow (self->stats, PXL_WARNING_BLOBS_OVERFLOW,
        result->blobs.total, result->blobs.stored);
  if (is_first_failure)
    pxl_stats_report_failure (self->stats);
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
gboolean
pxl_device_blobs_poll (PxlResult *result, gboolean start_fetching)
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

gboolean
pxl_device_blobs_start (PxlResult *result, PxlDeviceLabeller *labeller,
    const PxlDeviceList *list, const PxlBlobRules *rules, PxlStats *stats,
    GError **error)
{
  static const PxlBlobMethods methods = { device_blobs_prepare,
    device_blobs_read, NULL, device_blobs_free };
  PxlJob *job = pxl_device_labeller_submit (labeller, list, rules, error);
  DeviceBlobs *self;

  if (!job)
    return FALSE;
  self = g_new0 (DeviceBlobs, 1);
  self->stats = pxl_stats_ref (stats);
  self->rules = *rules;
  self->list_capacity = list->buffer.capacity;
  self->job = job;
  g_mutex_init (&self->lock);
  result->blob_methods = &methods;
  result->blob_source = self;
  return TRUE;
}
