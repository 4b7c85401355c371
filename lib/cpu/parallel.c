#include "parallel.h"

#include "core/fork.h"
#include "core/settings.h"
#include "team.h"

#define MIN_PART_BYTES ((gsize) 768 * 1024)
/* Memory bandwidth, not cores, bounds the work beyond this. */
#define AUTO_THREADS 8u
/* More frames than this at once would gain little, and hold much memory. */
#define AUTO_CREW_SIZE 12u

/* Reference-counted, because a helper may wake after the work is over. */
typedef struct
{
  PxlPartFunc func;
  gpointer data;
  guint n_parts;
  GMutex lock;
  GCond finished;
  guint started, done;
} Work;

static guint
choose_threads (guint n_threads, guint most_if_automatic)
{
  static gsize cores;

  if (g_once_init_enter (&cores))
    g_once_init_leave (&cores, g_get_num_processors ());
  return n_threads > 0 ? n_threads : MIN ((guint) cores, most_if_automatic);
}

guint
pxl_parallel_crew_size (guint n_threads)
{
  return choose_threads (n_threads, AUTO_CREW_SIZE);
}

/* A team's helpers do not sleep between steps, so it leaves a third of the threads
 * to the rest of the stream. */
guint
pxl_parallel_team_size (guint n_threads)
{
  return MIN (
      2 * choose_threads (n_threads, PXL_MAX_THREADS) / 3, PXL_MAX_TEAM_SIZE);
}

guint
pxl_parallel_parts (guint n_threads, gsize bytes)
{
  guint most = choose_threads (n_threads, AUTO_THREADS);

  return (guint) CLAMP (bytes / MIN_PART_BYTES, 1, most);
}

static void
clear_work (gpointer data)
{
  Work *work = data;

  g_mutex_clear (&work->lock);
  g_cond_clear (&work->finished);
}

static void
take_parts (Work *work, gboolean wait_for_all)
{
  g_mutex_lock (&work->lock);
  while (work->started < work->n_parts) {
    guint part = work->started++;

    g_mutex_unlock (&work->lock);
    work->func (work->data, part);
    g_mutex_lock (&work->lock);
    if (++work->done == work->n_parts)
      g_cond_signal (&work->finished);
  }
  while (wait_for_all && work->done < work->n_parts)
    g_cond_wait (&work->finished, &work->lock);
  g_mutex_unlock (&work->lock);
  g_atomic_rc_box_release_full (work, clear_work);
}

static void
run_helper (gpointer work, gpointer unused)
{
  take_parts (work, FALSE);
}

static gpointer
make_pool (gpointer unused)
{
  return g_thread_pool_new (run_helper, NULL, -1, FALSE, NULL);
}

void
pxl_parallel_run (PxlPartFunc func, gpointer data, guint n_parts)
{
  static GOnce pool = G_ONCE_INIT;
  static PxlForkGuard guard;
  Work *work;

  g_assert (n_parts >= 1);
  if (n_parts == 1 || !pxl_fork_guard_allows (&guard)) {
    for (guint part = 0; part < n_parts; part++)
      func (data, part);
    return;
  }
  work = g_atomic_rc_box_new0 (Work);
  work->func = func;
  work->data = data;
  work->n_parts = n_parts;
  g_mutex_init (&work->lock);
  g_cond_init (&work->finished);
  for (guint i = 1; i < n_parts; i++)
    g_thread_pool_push (
        g_once (&pool, make_pool, NULL), g_atomic_rc_box_acquire (work), NULL);
  take_parts (work, TRUE);
}
