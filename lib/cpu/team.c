#include "team.h"

/* g_thread_yield() would not do: in some builds of GLib it sleeps, for longer than
 * a step takes. */
#include <sched.h>

#include "core/fork.h"

/* A helper stays awake so long after a step. */
#define AWAKE_US 200

/* The blocks that one member starts with. Others take them once they have done
 * their own. It fills two cache lines, so that members do not share one. */
typedef struct
{
  PxlTeam *team;
  GThread *thread;
  /* Atomic. */
  guint next;
  guint end;
  guint8 padding[104];
} Member;

struct PxlTeam
{
  Member members[PXL_MAX_TEAM_SIZE];
  guint size;
  PxlForkGuard guard;

  /* A helper may read the step only while it is inside, and has then seen that
   * the step is open. */
  PxlBlockFunc func;
  gpointer data;
  guint n_items, block_items;
  /* Atomic. The number of the step is odd while it is open. */
  guint step, n_inside, n_asleep;
  gboolean is_stopping;

  GMutex lock;
  GCond has_news;
};

static void
do_block (PxlBlockFunc func, gpointer data, guint n_items, guint block_items,
    guint block)
{
  guint first = block * block_items;

  func (data, first, first + MIN (block_items, n_items - first));
}

static void
take_blocks (PxlTeam *self, guint rank)
{
  for (guint i = 0; i < self->size; i++) {
    Member *owner = &self->members[(rank + i) % self->size];
    guint block;

    while ((guint) g_atomic_int_get (&owner->next) < owner->end &&
        (block = (guint) g_atomic_int_add (&owner->next, 1)) < owner->end)
      do_block (
          self->func, self->data, self->n_items, self->block_items, block);
  }
}

static gboolean
has_news (PxlTeam *self, guint last_step)
{
  guint step = g_atomic_int_get (&self->step);

  return (step % 2 == 1 && step != last_step) ||
      g_atomic_int_get (&self->is_stopping);
}

static void
wait_for_news (PxlTeam *self, guint last_step)
{
  gint64 bedtime = g_get_monotonic_time () + AWAKE_US;

  while (g_get_monotonic_time () < bedtime) {
    if (has_news (self, last_step))
      return;
    sched_yield ();
  }
  g_mutex_lock (&self->lock);
  g_atomic_int_inc (&self->n_asleep);
  while (!has_news (self, last_step))
    g_cond_wait (&self->has_news, &self->lock);
  g_atomic_int_add (&self->n_asleep, -1);
  g_mutex_unlock (&self->lock);
}

static gpointer
help (gpointer data)
{
  Member *member = data;
  PxlTeam *self = member->team;
  guint step = 0;

  while (!g_atomic_int_get (&self->is_stopping)) {
    wait_for_news (self, step);
    g_atomic_int_inc (&self->n_inside);
    if ((step = g_atomic_int_get (&self->step)) % 2 == 1)
      take_blocks (self, (guint) (member - self->members));
    g_atomic_int_add (&self->n_inside, -1);
  }
  return NULL;
}

static void
wake_helpers (PxlTeam *self)
{
  if (g_atomic_int_get (&self->n_asleep) == 0)
    return;
  g_mutex_lock (&self->lock);
  g_cond_broadcast (&self->has_news);
  g_mutex_unlock (&self->lock);
}

PxlTeam *
pxl_team_new (guint size)
{
  PxlTeam *self = g_new0 (PxlTeam, 1);

  g_assert (size <= PXL_MAX_TEAM_SIZE);
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_news);
  pxl_fork_guard_allows (&self->guard);
  for (self->size = 1; self->size < size; self->size++) {
    Member *member = &self->members[self->size];

    member->team = self;
    if (!(member->thread =
                g_thread_try_new ("pixellist-team", help, member, NULL)))
      break;
  }
  return self;
}

/* A forked child has none of the threads, and one of them may have had the
 * lock. */
void
pxl_team_free (PxlTeam *self)
{
  if (!pxl_fork_guard_allows (&self->guard))
    return;
  g_atomic_int_set (&self->is_stopping, TRUE);
  wake_helpers (self);
  for (guint i = 1; i < self->size; i++)
    g_thread_join (self->members[i].thread);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->has_news);
  g_free (self);
}

void
pxl_team_share (PxlTeam *self, PxlBlockFunc func, gpointer data, guint n_items,
    guint block_items)
{
  guint n_blocks = n_items / block_items + (n_items % block_items > 0);

  if (!self || n_blocks < 2 || !pxl_fork_guard_allows (&self->guard)) {
    for (guint block = 0; block < n_blocks; block++)
      do_block (func, data, n_items, block_items, block);
    return;
  }
  self->func = func;
  self->data = data;
  self->n_items = n_items;
  self->block_items = block_items;
  for (guint i = 0; i < self->size; i++) {
    self->members[i].next = (guint) ((guint64) n_blocks * i / self->size);
    self->members[i].end = (guint) ((guint64) n_blocks * (i + 1) / self->size);
  }
  g_atomic_int_inc (&self->step);
  wake_helpers (self);
  take_blocks (self, 0);
  g_atomic_int_inc (&self->step);
  while (g_atomic_int_get (&self->n_inside) > 0)
    sched_yield ();
}
