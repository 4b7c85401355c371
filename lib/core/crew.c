#include "crew.h"

struct PxlCrew
{
  GFunc work;
  gpointer data;
  GThreadPool *pool;
  guint n_threads;

  GMutex lock;
  GCond has_finished;
  guint n_unfinished;
};

PxlCrew *
pxl_crew_new (GFunc work, gpointer data)
{
  PxlCrew *self = g_new0 (PxlCrew, 1);

  self->work = work;
  self->data = data;
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_finished);
  return self;
}

static void
dismiss_threads (PxlCrew *self)
{
  if (self->pool)
    g_thread_pool_free (g_steal_pointer (&self->pool), FALSE, TRUE);
}

void
pxl_crew_free (PxlCrew *self)
{
  dismiss_threads (self);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->has_finished);
  g_free (self);
}

static void
do_item (gpointer item, gpointer crew)
{
  PxlCrew *self = crew;

  self->work (item, self->data);
  g_mutex_lock (&self->lock);
  self->n_unfinished--;
  g_cond_broadcast (&self->has_finished);
  g_mutex_unlock (&self->lock);
}

static void
hire_threads (PxlCrew *self, guint n_threads)
{
  g_autoptr (GError) error = NULL;

  dismiss_threads (self);
  self->n_threads = n_threads;
  self->pool =
      g_thread_pool_new (do_item, self, (gint) n_threads, TRUE, &error);
  if (error)
    dismiss_threads (self);
}

void
pxl_crew_give (PxlCrew *self, gpointer item, guint n_threads, guint most_items)
{
  if (n_threads != self->n_threads)
    hire_threads (self, n_threads);
  g_mutex_lock (&self->lock);
  while (self->n_unfinished >= most_items)
    g_cond_wait (&self->has_finished, &self->lock);
  self->n_unfinished++;
  g_mutex_unlock (&self->lock);
  if (self->pool)
    g_thread_pool_push (self->pool, item, NULL);
  else
    do_item (item, self);
}

gboolean
pxl_crew_is_idle (PxlCrew *self)
{
  gboolean is_idle;

  g_mutex_lock (&self->lock);
  is_idle = self->n_unfinished == 0;
  g_mutex_unlock (&self->lock);
  return is_idle;
}

void
pxl_crew_wait (PxlCrew *self)
{
  g_mutex_lock (&self->lock);
  while (self->n_unfinished > 0)
    g_cond_wait (&self->has_finished, &self->lock);
  g_mutex_unlock (&self->lock);
}
