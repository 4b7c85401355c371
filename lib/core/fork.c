#include "fork.h"

#include <pthread.h>

/* It rises in each child. Unlike getpid(), reading it is no system call. */
static gint generation = 1;

static void
count_fork (void)
{
  generation++;
}

static void
watch_for_forks (void)
{
  pthread_atfork (NULL, NULL, count_fork);
}

gboolean
pxl_fork_guard_allows (PxlForkGuard *guard)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (g_atomic_int_get (&guard->first_user) == 0) {
    pthread_once (&once, watch_for_forks);
    g_atomic_int_set (&guard->first_user, generation);
  }
  return g_atomic_int_get (&guard->first_user) == generation;
}
