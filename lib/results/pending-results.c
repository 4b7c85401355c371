#include "pending-results.h"

/* A result that others still hold is left alone for this many frames, which is
 * more than a queue element holds by default. */
#define MAX_UNCOUNTED 256
/* For this many, the device is not even asked about it: its holder is likely to
 * read it by then, and each question slows the launches down. */
#define MAX_UNPOLLED 8

struct PxlPendingResults
{
  PxlStats *stats;
  PxlPollFunc poll;
  GMutex lock;
  /* Results, oldest first. */
  GQueue uncounted;
};

PxlPendingResults *
pxl_pending_results_new (PxlReporter *reporter, PxlPollFunc poll)
{
  PxlPendingResults *self = g_atomic_rc_box_new0 (PxlPendingResults);

  self->stats = pxl_stats_new (reporter);
  self->poll = poll;
  g_mutex_init (&self->lock);
  return self;
}

PxlPendingResults *
pxl_pending_results_ref (PxlPendingResults *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
pending_clear (gpointer data)
{
  PxlPendingResults *self = data;

  g_queue_clear_full (&self->uncounted, (GDestroyNotify) pxl_result_unref);
  g_mutex_clear (&self->lock);
  pxl_stats_unref (self->stats);
}

void
pxl_pending_results_unref (PxlPendingResults *self)
{
  g_atomic_rc_box_release_full (self, pending_clear);
}

PxlStats *
pxl_pending_results_get_stats (PxlPendingResults *self)
{
  return self->stats;
}

void
pxl_pending_results_add (PxlPendingResults *self, PxlResult *result)
{
  if (!result->methods->get_opencl) {
    pxl_result_wait_for (result, PXL_NEED_COUNTS, NULL);
    return;
  }
  g_mutex_lock (&self->lock);
  /* Blobs depend on nothing but their own list. */
  if (!result->blob_methods && self->uncounted.tail)
    pxl_job_result_follow (result, self->uncounted.tail->data);
  g_queue_push_tail (&self->uncounted, pxl_result_ref (result));
  g_mutex_unlock (&self->lock);
}

/* While others hold a result, a user's kernel may yet be enqueued on its list,
 * and no read to the host should come before that. */
static gboolean
is_finished (PxlPendingResults *self, PxlResult *result, guint age)
{
  gboolean is_held = pxl_result_is_shared (result);

  return (!is_held || age > MAX_UNPOLLED) &&
      self->poll (result, !is_held || age > MAX_UNCOUNTED);
}

static void
collect (PxlPendingResults *self, gboolean wait)
{
  g_autoptr (GPtrArray) chosen =
      g_ptr_array_new_with_free_func ((GDestroyNotify) pxl_result_unref);
  guint age;

  g_mutex_lock (&self->lock);
  age = self->uncounted.length;
  for (GList *item = self->uncounted.head; item; item = item->next)
    if (wait || is_finished (self, item->data, age--))
      g_ptr_array_add (chosen, pxl_result_ref (item->data));
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < chosen->len; i++)
    pxl_result_wait_for (chosen->pdata[i], PXL_NEED_COUNTS, NULL);

  /* They leave the queue only now, so that a second thread waits for them
   * too. */
  g_mutex_lock (&self->lock);
  for (guint i = 0; i < chosen->len; i++)
    if (g_queue_remove (&self->uncounted, chosen->pdata[i]))
      pxl_result_unref (chosen->pdata[i]);
  g_mutex_unlock (&self->lock);
}

gboolean
pxl_pending_results_collect_finished (PxlPendingResults *self)
{
  collect (self, FALSE);
  return !pxl_stats_report_failure (self->stats);
}

void
pxl_pending_results_collect_all (PxlPendingResults *self)
{
  collect (self, TRUE);
}
