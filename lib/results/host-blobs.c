#include "host-blobs.h"

#include "deferred.h"
#include "real/blobs.h"

typedef struct
{
  PxlBlobSettings settings;
  PxlBlobRules rules;
  GAsyncQueue *idle_labellers;
} Work;

gboolean
pxl_host_blobs_find (PxlCpuLabeller *labeller, const PxlListing *points,
    const PxlBlobRules *rules, PxlHeader *counts, PxlBlob **blobs,
    GError **error)
{
  return pxl_cpu_labeller_run (labeller,
      &(PxlHeader){
          points->total, points->stored, .threshold = points->threshold },
      points->points, points->noise, rules, counts, blobs, error);
}

void
pxl_host_blobs_set_counts (
    PxlBlobListing *blobs, const PxlHeader *counts, const PxlBlobRules *rules)
{
  blobs->total = counts->total;
  blobs->stored = counts->stored;
  blobs->overflow = rules->cap > 0 && counts->total > counts->stored;
}

static void
work_free (gpointer work)
{
  g_async_queue_unref (((Work *) work)->idle_labellers);
  g_free (work);
}

/* The labeller that was used last is taken first, since its working memory is
 * the likeliest to be in a cache. */
static gboolean
label (gpointer data, PxlResult *list, PxlResult *result, GError **error)
{
  const Work *work = data;
  const PxlListing *points = pxl_result_wait_for (list, PXL_NEED_COUNTS, NULL);
  PxlCpuLabeller *labeller = g_async_queue_try_pop (work->idle_labellers);
  PxlHeader counts;
  gboolean ok;

  if (!labeller)
    labeller = pxl_cpu_labeller_new (NULL);
  ok = result->real ? pxl_real_blobs_measure (labeller, result, points,
                          &work->settings, &counts, error)
                    : pxl_host_blobs_find (labeller, points, &work->rules,
                          &counts, &result->blobs.data, error);
  g_async_queue_push_front (work->idle_labellers, labeller);
  if (ok)
    pxl_host_blobs_set_counts (&result->blobs, &counts, &work->rules);
  return ok;
}

void
pxl_host_blobs_defer (PxlResult *result, PxlResult *list,
    const PxlBlobSettings *settings, const PxlBlobRules *rules,
    GAsyncQueue *idle_labellers, PxlStats *stats)
{
  static const PxlDeferredMethods methods = { label, work_free,
    PXL_NEED_POINTS | PXL_NEED_NOISE };
  Work work = { *settings, *rules, g_async_queue_ref (idle_labellers) };

  pxl_result_defer (
      result, list, NULL, &methods, g_memdup2 (&work, sizeof work), stats);
}
