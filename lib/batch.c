#include "batch.h"

/* The frames that are worked on at once have at most so many pixels, and twice
 * as many are held. A finder needs up to 16 bytes for each. */
#define MAX_BUSY_PIXELS (16u << 20)
/* So many frames for each thread keep them all busy while the leader measures
 * the spots. */
#define FRAMES_PER_THREAD 8
/* More would only be in each other's way at a GPU's driver. */
#define MAX_GPU_WORKERS 4u

typedef struct
{
  PxlArray image;
  PxlFrameStep step;
  PxlSpotShape spots;
  guint n_workers;
  /* The batch's lock guards this, and the rest belongs to a thread until it is
   * set. */
  gboolean is_done;
  PxlResult *result;
  GError *error;
} Task;

typedef struct
{
  PxlBatch *batch;
  GThread *thread;
  /* NULL for the thread that works with the leader. */
  PxlArrayFinder *follower;
} Worker;

struct PxlBatch
{
  PxlArrayFinder *leader;
  gboolean is_serial, lacks_threads;
  guint n_cores;
  GPtrArray *workers;
  /* The tasks that have not been taken, oldest first. */
  GQueue given;
  guint64 n_taken;
  PxlFrameClock clock;

  GMutex lock;
  GCond has_work, has_result;
  /* Those of the tasks that no thread has started. */
  GQueue waiting;
  gboolean is_stopping;
};

static PxlResult *
find_with_leader (PxlBatch *self, Task *task, GError **error)
{
  pxl_finder_set_step (pxl_array_finder_get_finder (self->leader), task->step);
  return pxl_array_finder_find_or_accept (
      self->leader, &task->image, g_steal_pointer (&task->result), error);
}

/* After a failure or a warning there is no draft. The leader then meets the same
 * cause, and reports it as it would have alone. */
static PxlResult *
make_draft (PxlArrayFinder *follower, const Task *task)
{
  PxlFinder *finder = pxl_array_finder_get_finder (follower);
  PxlResult *draft = pxl_finder_follow (finder, task->spots, task->n_workers)
      ? pxl_array_finder_find (follower, &task->image, NULL)
      : NULL;

  for (gchar *text; (text = pxl_finder_pop_warning (finder, NULL));
       g_free (text))
    g_clear_pointer (&draft, pxl_result_unref);
  return draft;
}

static gpointer
work (gpointer data)
{
  Worker *worker = data;
  PxlBatch *self = worker->batch;

  g_mutex_lock (&self->lock);
  while (!self->is_stopping) {
    Task *task = g_queue_pop_head (&self->waiting);

    if (!task) {
      g_cond_wait (&self->has_work, &self->lock);
      continue;
    }
    g_mutex_unlock (&self->lock);
    task->result = worker->follower
        ? make_draft (worker->follower, task)
        : find_with_leader (self, task, &task->error);
    g_mutex_lock (&self->lock);
    task->is_done = TRUE;
    g_cond_signal (&self->has_result);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

static void
worker_free (gpointer data)
{
  Worker *worker = data;

  g_clear_pointer (&worker->thread, g_thread_join);
  g_clear_pointer (&worker->follower, pxl_array_finder_free);
  g_free (worker);
}

/* If that fails, the others or else the caller do the work. */
static void
add_worker (PxlBatch *self, guint n_threads)
{
  Worker *worker = g_new0 (Worker, 1);

  worker->batch = self;
  if (!self->is_serial)
    worker->follower = pxl_array_finder_new_follower (self->leader, n_threads);
  if (self->is_serial || worker->follower)
    worker->thread = g_thread_try_new ("pixellist-batch", work, worker, NULL);
  if ((self->lacks_threads = !worker->thread))
    worker_free (worker);
  else
    g_ptr_array_add (self->workers, worker);
}

PxlBatch *
pxl_batch_new (PxlArrayFinder *leader, gdouble period)
{
  const PxlSettings *settings =
      &pxl_finder_get_options (pxl_array_finder_get_finder (leader))->settings;
  PxlBatch *self = g_new0 (PxlBatch, 1);

  self->leader = leader;
  self->clock.caps_period = period;
  self->is_serial = pxl_settings_have_memory (settings);
  self->n_cores =
      settings->n_threads > 0 ? settings->n_threads : g_get_num_processors ();
  self->workers = g_ptr_array_new_with_free_func (worker_free);
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_work);
  g_cond_init (&self->has_result);
  return self;
}

static void
task_free (gpointer data)
{
  Task *task = data;

  g_clear_pointer (&task->result, pxl_result_unref);
  g_clear_error (&task->error);
  g_free (task);
}

void
pxl_batch_free (PxlBatch *self)
{
  g_mutex_lock (&self->lock);
  self->is_stopping = TRUE;
  g_cond_broadcast (&self->has_work);
  g_mutex_unlock (&self->lock);
  g_ptr_array_unref (self->workers);
  g_queue_clear (&self->waiting);
  g_queue_clear_full (&self->given, task_free);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->has_work);
  g_cond_clear (&self->has_result);
  g_free (self);
}

static guint
count_workers (const PxlBatch *self, const PxlArray *image)
{
  const PxlOptions *options =
      pxl_finder_get_options (pxl_array_finder_get_finder (self->leader));
  gboolean uses_gpu = options->backend != PXL_CHOICE_CPU &&
      (options->backend == PXL_CHOICE_OPENCL ||
          pxl_options_name_a_device (options) || image->is_on_gpu);

  return self->is_serial ? 1
      : uses_gpu         ? MIN (self->n_cores, MAX_GPU_WORKERS)
                         : self->n_cores;
}

guint
pxl_batch_give (
    PxlBatch *self, const PxlArray *image, guint64 timestamp, guint n_skipped)
{
  guint most_busy =
      MAX (MAX_BUSY_PIXELS / MAX (image->width * image->height, 1), 1);
  guint n_workers = MIN (count_workers (self, image), most_busy);
  guint most_held = MIN (FRAMES_PER_THREAD * n_workers, 2 * most_busy);
  /* The first frame gives the size that the drafts need. */
  gboolean is_shared = self->n_taken > 0 && self->n_cores > 1;
  guint n_frames = MIN (n_skipped, G_MAXINT - 1) + 1;
  Task *task = g_new0 (Task, 1);

  task->image = *image;
  task->n_workers = n_workers;
  task->step = timestamp == PXL_NO_TIME
      ? (PxlFrameStep){ n_frames, (gfloat) n_frames, 0, 1 }
      : pxl_frame_clock_step (&self->clock, timestamp);
  g_queue_push_tail (&self->given, task);
  if (is_shared && !self->lacks_threads &&
      self->workers->len < MIN (n_workers, self->given.length))
    add_worker (self, self->n_cores / n_workers);
  if (self->workers->len == 0)
    return self->given.length;

  if (!self->is_serial)
    task->spots =
        pxl_finder_get_spots (pxl_array_finder_get_finder (self->leader));
  g_mutex_lock (&self->lock);
  g_queue_push_tail (&self->waiting, task);
  g_cond_signal (&self->has_work);
  g_mutex_unlock (&self->lock);
  return self->given.length - MIN (self->given.length, most_held - 1);
}

PxlResult *
pxl_batch_take (PxlBatch *self, GError **error)
{
  Task *task = g_queue_pop_head (&self->given);
  PxlResult *result;

  g_mutex_lock (&self->lock);
  while (self->workers->len > 0 && !task->is_done)
    g_cond_wait (&self->has_result, &self->lock);
  g_mutex_unlock (&self->lock);
  self->n_taken++;
  if (!(self->is_serial && task->is_done))
    result = find_with_leader (self, task, error);
  else if (!(result = g_steal_pointer (&task->result)))
    g_propagate_error (error, g_steal_pointer (&task->error));
  task_free (task);
  return result;
}
