#include "track-queue.h"

#include "cpu/parallel.h"
#include "detect.h"
#include "ready-grid.h"
#include "results/deferred.h"

/* Fewer blobs are linked in less time than it takes to wake a thread. */
#define LEAST_BLOBS_FOR_A_THREAD 400
/* From so many on, other threads bring the blobs to the host, finish them and fill
 * their grid. The one that links is the slowest step of such a stream. */
#define MANY_BLOBS 1500
#define N_FETCHERS 3u

struct PxlTrackQueue
{
  PxlTrackSession *session;
  PxlStats *stats;
  PxlCrew *fetchers, *linker;
  /* Atomic: the blobs of the frame that was linked last, and a warning that has
   * yet to be reported. */
  guint n_blobs;
  gchar *advice;

  /* No other lock is taken while this one is held. */
  GMutex lock;
  PxlLearnt learnt;
  /* The result that was deferred last, or NULL. */
  PxlResult *last;
};

typedef struct
{
  PxlTrackQueue *queue;
  PxlLinkSettings settings;
  PxlFrameStep step;
  guint64 time;
  /* NULL unless a fetcher has been given the frame. */
  PxlReadyGrid *grid;
} Work;

static void
work_free (gpointer work)
{
  g_clear_pointer (&((Work *) work)->grid, pxl_ready_grid_unref);
  g_free (work);
}

static void
fetch (gpointer grid, gpointer unused)
{
  pxl_ready_grid_fill (grid);
  pxl_ready_grid_unref (grid);
}

PxlTrackQueue *
pxl_track_queue_new (void)
{
  PxlTrackQueue *self = g_new0 (PxlTrackQueue, 1);

  g_mutex_init (&self->lock);
  self->learnt = PXL_NOTHING_LEARNT;
  return self;
}

void
pxl_track_queue_free (PxlTrackQueue *self)
{
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
pxl_track_queue_start (
    PxlTrackQueue *self, PxlTrackSession *session, PxlReporter *reporter)
{
  self->session = session;
  self->stats = pxl_stats_new (reporter);
  self->fetchers = pxl_crew_new (fetch, NULL);
  self->linker = pxl_read_ahead_new ();
  self->n_blobs = 0;
  pxl_track_queue_note_learnt (self);
}

void
pxl_track_queue_stop (PxlTrackQueue *self)
{
  pxl_track_queue_catch_up (self);
  g_clear_pointer (&self->fetchers, pxl_crew_free);
  g_clear_pointer (&self->linker, pxl_crew_free);
  g_clear_pointer (&self->stats, pxl_stats_unref);
  self->session = NULL;
}

void
pxl_track_queue_note_learnt (PxlTrackQueue *self)
{
  PxlLearnt learnt = pxl_track_session_get_learnt (self->session);

  g_mutex_lock (&self->lock);
  self->learnt = learnt;
  g_mutex_unlock (&self->lock);
}

PxlLearnt
pxl_track_queue_get_learnt (PxlTrackQueue *self)
{
  g_autoptr (PxlResult) last = NULL;
  PxlLearnt learnt;

  g_mutex_lock (&self->lock);
  last = self->last ? pxl_result_ref (self->last) : NULL;
  g_mutex_unlock (&self->lock);
  if (last)
    pxl_result_wait_for (last, PXL_NEED_COUNTS, NULL);
  g_mutex_lock (&self->lock);
  learnt = self->learnt;
  g_mutex_unlock (&self->lock);
  return learnt;
}

/* Takes over @result, and returns the one before it. */
static PxlResult *
replace_last (PxlTrackQueue *self, PxlResult *result)
{
  PxlResult *earlier;

  g_mutex_lock (&self->lock);
  earlier = self->last;
  self->last = result;
  g_mutex_unlock (&self->lock);
  return earlier;
}

static gboolean
report (PxlTrackQueue *self)
{
  g_autofree gchar *advice = g_atomic_pointer_get (&self->advice);

  /* A session gives advice only once. */
  if (advice) {
    g_atomic_pointer_set (&self->advice, NULL);
    pxl_reporter_warn (
        pxl_stats_get_reporter (self->stats), PXL_WARNING_TRACKS, "%s", advice);
  }
  return !pxl_stats_report_failure (self->stats);
}

gboolean
pxl_track_queue_catch_up (PxlTrackQueue *self)
{
  PxlResult *last;

  pxl_crew_wait (self->linker);
  if ((last = replace_last (self, NULL)))
    pxl_result_unref (last);
  return report (self);
}

gboolean
pxl_track_queue_is_worthwhile (PxlTrackQueue *self, PxlResult *with_blobs)
{
  return pxl_parallel_crew_size (with_blobs->n_threads) > 1 &&
      (!pxl_result_is_finished (with_blobs) ||
          with_blobs->blobs.stored >= LEAST_BLOBS_FOR_A_THREAD ||
          !pxl_crew_is_idle (self->linker));
}

static gboolean
link_frame (gpointer data, PxlResult *input, PxlResult *result, GError **error)
{
  const Work *work = data;
  PxlTrackQueue *self = work->queue;
  gchar *advice = NULL;
  gboolean ok = pxl_track_session_link_quietly (self->session, input,
      work->grid ? pxl_ready_grid_take (work->grid) : NULL, result,
      &work->settings, work->step, work->time, &advice, error);

  if (advice)
    g_atomic_pointer_set (&self->advice, advice);
  g_atomic_int_set (&self->n_blobs, input->blobs.stored);
  pxl_track_queue_note_learnt (self);
  return ok;
}

PxlResult *
pxl_track_queue_link (PxlTrackQueue *self, PxlResult *with_blobs,
    const PxlOptions *options, PxlFrameStep step, guint64 time)
{
  static const PxlDeferredMethods methods = { link_frame, work_free,
    PXL_NEED_BLOBS };
  Work work = { self, pxl_choose_link_settings (options, with_blobs), step,
    time, NULL };
  guint n_threads = pxl_parallel_crew_size (with_blobs->n_threads);
  PxlResult *result, *earlier;

  if (!report (self))
    return NULL;
  if (g_atomic_int_get (&self->n_blobs) >= MANY_BLOBS && n_threads > 2) {
    work.grid = pxl_ready_grid_new (with_blobs);
    pxl_crew_give (self->fetchers, pxl_ready_grid_ref (work.grid), N_FETCHERS,
        N_FETCHERS + PXL_WAITING_FRAMES);
  }
  result = pxl_result_new_for_blobs (with_blobs);
  result->flags = with_blobs->flags | PXL_RESULT_HAS_TRACKS;
  pxl_result_defer (result, with_blobs, self->last, &methods,
      g_memdup2 (&work, sizeof work), self->stats);
  if ((earlier = replace_last (self, pxl_result_ref (result))))
    pxl_result_unref (earlier);
  pxl_read_ahead (self->linker, result, 1);
  return result;
}
