#include "deferred.h"

/* The blob source of a deferred result. */
typedef struct
{
  const PxlDeferredMethods *methods;
  PxlStats *stats;
  /* Atomic. Once it is set, nothing changes any more. */
  gboolean is_finished;

  /* Guards the rest, and what the result gets. */
  GMutex lock;
  PxlResult *input, *earlier;
  gpointer data;
  GError *error;
} Deferred;

static PxlResult *
ref_unless_null (PxlResult *result)
{
  return result ? pxl_result_ref (result) : NULL;
}

static void
let_go_of_work (Deferred *self)
{
  g_clear_pointer (&self->input, pxl_result_unref);
  g_clear_pointer (&self->earlier, pxl_result_unref);
  g_clear_pointer (&self->data, self->methods->free);
}

/* Reading them may post messages, so it is done without the lock. */
static gboolean
wait_for_others (Deferred *self, GError **error)
{
  g_autoptr (PxlResult) input = NULL;
  g_autoptr (PxlResult) earlier = NULL;
  gboolean ok;

  g_mutex_lock (&self->lock);
  input = ref_unless_null (self->input);
  earlier = ref_unless_null (self->earlier);
  g_mutex_unlock (&self->lock);
  ok = !input || pxl_result_wait_for (input, self->methods->needs, error);
  return (!earlier ||
             pxl_result_wait_for (
                 earlier, PXL_NEED_COUNTS, ok ? error : NULL)) &&
      ok;
}

static gboolean
is_finished (PxlResult *result)
{
  return g_atomic_int_get (&((Deferred *) result->blob_source)->is_finished);
}

static void
finish (PxlResult *result)
{
  Deferred *self = result->blob_source;
  g_autoptr (GError) failure = NULL;
  gboolean has_input, is_to_report = FALSE;

  if (is_finished (result))
    return;
  has_input = wait_for_others (self, &failure);
  g_mutex_lock (&self->lock);
  if (self->input) {
    if (!has_input ||
        !self->methods->finish (self->data, self->input, result, &failure)) {
      self->error = g_steal_pointer (&failure);
      /* The stream that the input is from reports its own failure, and stops. */
      is_to_report =
          has_input && pxl_stats_add_failure (self->stats, self->error);
    }
    let_go_of_work (self);
    g_atomic_int_set (&self->is_finished, TRUE);
  }
  g_mutex_unlock (&self->lock);
  if (is_to_report)
    pxl_stats_report_failure (self->stats);
}

static gboolean
check_outcome (PxlResult *result, const PxlListing *points, gboolean with_data,
    GError **error)
{
  const Deferred *self = result->blob_source;

  if (self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return !self->error;
}

static void
deferred_free (gpointer source)
{
  Deferred *self = source;

  let_go_of_work (self);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  pxl_stats_unref (self->stats);
  g_free (self);
}

void
pxl_result_defer (PxlResult *result, PxlResult *input, PxlResult *earlier,
    const PxlDeferredMethods *methods, gpointer data, PxlStats *stats)
{
  /* The work comes before the list is read, since that is part of it. */
  static const PxlBlobMethods blob_methods = { finish, check_outcome,
    is_finished, deferred_free };
  Deferred *self = g_new0 (Deferred, 1);

  self->methods = methods;
  self->stats = pxl_stats_ref (stats);
  self->input = pxl_result_ref (input);
  self->earlier = ref_unless_null (earlier);
  self->data = data;
  g_mutex_init (&self->lock);
  result->blob_methods = &blob_methods;
  result->blob_source = self;
}

static void
read_and_unref (gpointer result, gpointer unused)
{
  pxl_result_wait_for (result, PXL_NEED_BLOBS, NULL);
  pxl_result_unref (result);
}

PxlCrew *
pxl_read_ahead_new (void)
{
  return pxl_crew_new (read_and_unref, NULL);
}

void
pxl_read_ahead (PxlCrew *crew, PxlResult *result, guint n_threads)
{
  pxl_crew_give (
      crew, pxl_result_ref (result), n_threads, n_threads + PXL_WAITING_FRAMES);
}
