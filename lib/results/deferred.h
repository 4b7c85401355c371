/* Lets a stream go on before the host has worked out a result's blobs or tracks.
 *
 * The first reader of a deferred result does that work, and later ones wait for
 * it. A crew that reads results ahead is thus just one more reader, and nobody
 * can tell who came first. */
#pragma once

#include "core/crew.h"
#include "core/result.h"
#include "stats.h"

typedef struct
{
  /* Fills in @result from @input. It runs once and under a lock, so it must
   * report nothing: a listener might read the result. */
  gboolean (*finish) (
      gpointer data, PxlResult *input, PxlResult *result, GError **error);
  /* Lets go of @data right after that, or with a result that was never read. */
  GDestroyNotify free;
  /* What it needs of @input on the host. */
  PxlNeeds needs;
} PxlDeferredMethods;

/* @result has no readers yet. It is finished after @earlier, unless that is
 * NULL. A failure is added to @stats, and reported there if it is the first and
 * its own. It takes over @data, and references to the rest. */
void pxl_result_defer (PxlResult *result, PxlResult *input, PxlResult *earlier,
    const PxlDeferredMethods *methods, gpointer data, PxlStats *stats);

/* A crew that reads the blobs and tracks of the results that it is given. */
PxlCrew *pxl_read_ahead_new (void);
void pxl_read_ahead (PxlCrew *crew, PxlResult *result, guint n_threads);
