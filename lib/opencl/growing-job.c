#include "growing-job.h"

#include "core/log.h"

typedef struct
{
  PxlJob parent;
  /* The list that was written first. Following kernels may be reading it, so it
   * stays even if a larger one takes its place as @inner. */
  PxlJob *first;
  guint first_capacity;

  /* Guards the rest, since the engine and a reader may both come. */
  GMutex lock;
  PxlJob *inner;
  PxlHeader header;
  GError *error;
  gboolean has_header, is_settled;

  /* Valid until it is settled. */
  PxlJobSource *source;
  PxlOpenclTask task;
} GrowingJob;

static gboolean
read_header (GrowingJob *self)
{
  const PxlHeader *header;

  if (!self->error && !self->has_header &&
      (header = pxl_job_read_header (self->inner, &self->error))) {
    self->header = *header;
    self->has_header = TRUE;
  }
  return !self->error;
}

/* The engine may use the task's buffers again when this has returned, so it
 * waits for the kernel. */
static void
write_larger_list (GrowingJob *self)
{
  PxlLauncher *launcher = self->task.launcher;
  g_autoptr (PxlFence) done = NULL;
  g_autoptr (PxlJob) larger = NULL;
  GError *failure = NULL;
  PxlListBuffer list;

  PXL_LOG ("lists grow from %u points, since a frame has %u",
      self->first_capacity, self->header.stored);
  if (!(larger = pxl_device_job_new (self->source, self->header.stored,
            self->task.list.noise_offset_bytes > 0, &list, &failure)) ||
      !pxl_opencl_task_rewrite_list (&self->task, &list, &done, &failure) ||
      !pxl_device_job_start (larger, NULL, done, launcher->queue, &failure) ||
      !CL_CALL (&failure, clFlush, launcher->queue) ||
      !pxl_job_read_header (larger, &failure)) {
    CL_CALL (NULL, clFinish, launcher->queue);
    pxl_device_propagate_failure (launcher->device, &self->error, failure);
    return;
  }
  larger->least_threshold = self->first->least_threshold;
  self->inner = g_steal_pointer (&larger);
}

static gboolean
settle (GrowingJob *self)
{
  if (!self->is_settled && read_header (self) &&
      self->header.stored > self->first_capacity)
    write_larger_list (self);
  self->is_settled = TRUE;
  return !self->error;
}

static gboolean
job_poll (PxlJob *base, gboolean start_fetching)
{
  GrowingJob *self = (GrowingJob *) base;
  gboolean is_ready;

  if (!g_mutex_trylock (&self->lock))
    return FALSE;
  is_ready = self->is_settled || self->error ||
      self->inner->methods->poll (self->inner, start_fetching);
  g_mutex_unlock (&self->lock);
  return is_ready;
}

/* The counts are right in a list that is too small, too. */
static gboolean
job_read (PxlJob *base, PxlOutput output, gconstpointer *data, GError **error)
{
  GrowingJob *self = (GrowingJob *) base;
  gboolean ok;

  g_mutex_lock (&self->lock);
  *data = &self->header;
  if (output == PXL_OUTPUT_HEADER)
    ok = read_header (self);
  else
    ok = settle (self) &&
        self->inner->methods->read (self->inner, output, data, &self->error);
  if (!ok)
    g_propagate_error (error, g_error_copy (self->error));
  g_mutex_unlock (&self->lock);
  return ok;
}

static PxlJob *
job_get_device_job (PxlJob *base)
{
  GrowingJob *self = (GrowingJob *) base;
  PxlJob *whole;

  g_mutex_lock (&self->lock);
  whole = settle (self) ? self->inner : NULL;
  g_mutex_unlock (&self->lock);
  return whole;
}

static PxlJob *
job_peek_device_job (PxlJob *base)
{
  GrowingJob *self = (GrowingJob *) base;
  PxlJob *latest;

  g_mutex_lock (&self->lock);
  latest = self->error ? NULL : self->inner;
  g_mutex_unlock (&self->lock);
  return latest;
}

static void
job_clear (gpointer data)
{
  GrowingJob *self = data;

  if (self->inner != self->first)
    pxl_job_free (self->inner);
  pxl_job_free (self->first);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
}

static void
job_unref (PxlJob *base)
{
  g_atomic_rc_box_release_full (base, job_clear);
}

PxlJob *
pxl_growing_job_new (
    PxlJob *job, PxlJobSource *source, const PxlOpenclTask *task)
{
  static const PxlJobMethods methods = { job_poll, job_read, job_get_device_job,
    job_peek_device_job, job_unref };
  GrowingJob *self = g_atomic_rc_box_new0 (GrowingJob);

  self->parent.methods = &methods;
  self->first_capacity = task->list.capacity;
  g_mutex_init (&self->lock);
  self->inner = self->first = job;
  job->least_threshold = task->parent.plan->threshold;
  self->source = source;
  self->task = *task;
  self->task.parent.plan = NULL;
  return g_atomic_rc_box_acquire (&self->parent);
}

gboolean
pxl_growing_job_finish (
    PxlJob *job, guint *stored, guint *capacity, GError **error)
{
  GrowingJob *self = (GrowingJob *) job;
  gboolean ok;

  g_mutex_lock (&self->lock);
  if (!(ok = settle (self)))
    g_propagate_error (error, g_error_copy (self->error));
  *stored = self->header.stored;
  *capacity = self->first_capacity;
  g_mutex_unlock (&self->lock);
  job_unref (job);
  return ok;
}
