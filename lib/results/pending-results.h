/* The results whose counts nobody has read yet.
 *
 * A stream does not wait for a list, and nobody need read it. Such counts
 * are read here later, without holding up the stream, so that every
 * overflow and failure is counted. Any thread may use it. */
#pragma once

#include "job-result.h"

typedef struct PxlPendingResults PxlPendingResults;

/* Whether @result's counts can be read without waiting. With @start_fetching
 * they are also asked for. It never blocks. */
typedef gboolean (*PxlPollFunc) (PxlResult *result, gboolean start_fetching);

PxlPendingResults *pxl_pending_results_new (
    PxlReporter *reporter, PxlPollFunc poll);
PxlPendingResults *pxl_pending_results_ref (PxlPendingResults *pending);
void pxl_pending_results_unref (PxlPendingResults *pending);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlPendingResults, pxl_pending_results_unref)

/* What the results should add themselves to. It is borrowed. */
PxlStats *pxl_pending_results_get_stats (PxlPendingResults *pending);

/* Holds @result until its counts are read. A list on the host is counted at
 * once. */
void pxl_pending_results_add (PxlPendingResults *pending, PxlResult *result);

/* Counts the lists that are finished. Returns FALSE once any list has
 * failed, which has then been reported. */
gboolean pxl_pending_results_collect_finished (PxlPendingResults *pending);

/* Waits for all lists, and counts them. */
void pxl_pending_results_collect_all (PxlPendingResults *pending);
