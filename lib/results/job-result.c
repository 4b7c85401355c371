#include "job-result.h"

G_STATIC_ASSERT ((gint) PXL_LIST_OUTSIDE == PXL_COMPARE_OUTSIDE);

/* It has a reference count of its own, since that of a result tells
 * whether anyone may still read it. */
typedef struct JobList
{
  PxlStats *stats;
  /* A total that is worth a warning, or 0. */
  guint whole_total;

  /* Guards all of these, and keeps the job to one thread at a time. */
  GMutex lock;
  PxlJob *job;
  gboolean has_counts, has_points, has_noise;
  PxlListing listing;
  GError *error;
  /* The list before this one, until this one is counted. */
  struct JobList *earlier;
} JobList;

static void list_unref (gpointer list);
static const PxlListing *list_read (
    gpointer list, PxlNeeds needed, GError **error);

/* Lets go of the lock meanwhile, since reading may post messages. Lists are
 * counted in order, so any failure so far is that of an earlier one. */
static void
inherit_failure (JobList *self)
{
  const GError *failure;

  if (self->earlier) {
    JobList *earlier = g_atomic_rc_box_acquire (self->earlier);

    g_mutex_unlock (&self->lock);
    list_read (earlier, PXL_NEED_COUNTS, NULL);
    list_unref (earlier);
    g_mutex_lock (&self->lock);
    g_clear_pointer (&self->earlier, list_unref);
  }
  if (!self->error && !self->has_counts &&
      (failure = pxl_stats_get_failure (self->stats)))
    self->error = g_error_copy (failure);
}

/* Returns whether this is the stream's first overflow. */
static gboolean
read_counts (JobList *self, GError **error)
{
  const PxlHeader *header = pxl_job_read_header (self->job, error);

  if (!header)
    return FALSE;
  self->has_counts = TRUE;
  self->listing = (PxlListing){ header->total, header->stored,
    header->threshold, NULL, NULL };
  return pxl_stats_add_total (self->stats, header->total,
      !self->job->count_only && header->total > header->stored);
}

static const PxlListing *
list_read (gpointer list, PxlNeeds needed, GError **error)
{
  JobList *self = list;
  gboolean is_first_overflow = FALSE, is_first_failure = FALSE,
           is_whole = FALSE, ok;
  g_autoptr (GError) failure = NULL;

  g_mutex_lock (&self->lock);
  inherit_failure (self);
  if (!self->error && !self->has_counts) {
    is_first_overflow = read_counts (self, &failure);
    is_whole =
        self->whole_total > 0 && self->listing.stored == self->whole_total;
  }
  if (!self->error && !failure && needed & PXL_NEED_POINTS && !self->has_points)
    self->has_points =
        pxl_job_read_points (self->job, &self->listing.points, &failure);
  if (!self->error && !failure && needed & PXL_NEED_NOISE && !self->has_noise)
    self->has_noise =
        pxl_job_read_noise (self->job, &self->listing.noise, &failure);
  if (failure) {
    self->error = g_error_copy (failure);
    is_first_failure = pxl_stats_add_failure (self->stats, self->error);
  }
  ok = !self->error;
  g_mutex_unlock (&self->lock);

  if (is_first_overflow)
    pxl_stats_report_overflow (self->stats, PXL_WARNING_OVERFLOW,
        self->listing.total, self->listing.stored);
  if (is_whole)
    pxl_reporter_warn (pxl_stats_get_reporter (self->stats),
        PXL_WARNING_WHOLE_FRAME,
        "Every pixel is selected: all %u pass the threshold, which is in the image's own units. "
        "Set a threshold that suits them, or background=local with auto-threshold=noise.",
        self->listing.total);
  if (is_first_failure)
    pxl_stats_report_failure (self->stats);
  if (!ok)
    g_propagate_error (error, g_error_copy (self->error));
  return ok ? &self->listing : NULL;
}

static PxlJob *
get_device_job (JobList *self)
{
  return self->job->methods->get_device_job (self->job);
}

static PxlHandles
list_get_opencl (gpointer list)
{
  PxlJob *job = get_device_job (list);

  return job ? pxl_device_job_get_handles (job) : (PxlHandles){ 0 };
}

static gboolean
list_add_reader (gpointer list, gpointer event, GError **error)
{
  JobList *self = list;
  PxlJob *job = get_device_job (self);
  gboolean ok;

  g_mutex_lock (&self->lock);
  ok = !job || pxl_device_job_add_reader (job, event, error);
  g_mutex_unlock (&self->lock);
  return ok;
}

static void
list_clear (gpointer list)
{
  JobList *self = list;

  pxl_job_free (self->job);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  pxl_stats_unref (self->stats);
  g_clear_pointer (&self->earlier, list_unref);
}

static void
list_unref (gpointer list)
{
  g_atomic_rc_box_release_full (list, list_clear);
}

PxlResult *
pxl_job_result_new (PxlJob *job, gchar *source, const PxlShape *shape,
    guint whole_total, PxlStats *stats)
{
  static const PxlListMethods on_device = { list_read, list_get_opencl,
    list_add_reader, list_unref };
  static const PxlListMethods on_host = { .read = list_read,
    .free = list_unref };
  PxlResultFlags flags = (job->count_only ? PXL_RESULT_COUNT_ONLY : 0) |
      (job->no_reference ? PXL_RESULT_NO_REFERENCE : 0);
  JobList *self = g_atomic_rc_box_new0 (JobList);
  PxlResult *result = pxl_result_new (source, shape->width, shape->height,
      flags, job->methods->get_device_job ? &on_device : &on_host, self);

  result->criterion = job->criterion;
  self->stats = pxl_stats_ref (stats);
  self->whole_total = whole_total;
  self->job = job;
  g_mutex_init (&self->lock);
  return result;
}

void
pxl_job_result_follow (PxlResult *result, PxlResult *earlier)
{
  ((JobList *) result->list)->earlier = g_atomic_rc_box_acquire (earlier->list);
}

gboolean
pxl_job_result_poll (PxlResult *result, gboolean start_fetching)
{
  JobList *self = result->list;
  gboolean is_ready;

  if (!g_mutex_trylock (&self->lock))
    return FALSE;
  is_ready = self->has_counts || self->error ||
      self->job->methods->poll (self->job, start_fetching);
  g_mutex_unlock (&self->lock);
  return is_ready;
}

static gboolean
describe_device_list (PxlJob *job, PxlDeviceList *list)
{
  if (job)
    *list = pxl_device_job_get_list (job);
  return job != NULL;
}

gboolean
pxl_job_result_peek_device_list (PxlResult *result, PxlDeviceList *list)
{
  const JobList *self = result->list;

  return result->methods->get_opencl == list_get_opencl &&
      describe_device_list (
          self->job->methods->peek_device_job (self->job), list);
}

gboolean
pxl_job_result_get_device_list (PxlResult *result, PxlDeviceList *list)
{
  return result->methods->get_opencl == list_get_opencl &&
      describe_device_list (get_device_job (result->list), list);
}
