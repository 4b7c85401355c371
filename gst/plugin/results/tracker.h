/* Keeps track of results whose counts nobody has read yet.
 *
 * The element does not wait for a list, and downstream need not read it. The
 * tracker reads such counts later, without holding up the stream, so that every
 * overflow and failure is counted. Any thread may use it. */
#pragma once

#include "job-result.h"

typedef struct PxlResultTracker PxlResultTracker;

/* Whether @result's counts can be read without waiting. With @start_fetching
 * they are also asked for. It never blocks. */
typedef gboolean (*PxlPollFunc) (
    GstPixelListResult *result, gboolean start_fetching);

/* @element and @engine are for the statistics, and both may be NULL. */
PxlResultTracker *pxl_result_tracker_new (
    GstElement *element, const PxlEngine *engine, PxlPollFunc poll);
PxlResultTracker *pxl_result_tracker_ref (PxlResultTracker *tracker);
void pxl_result_tracker_unref (PxlResultTracker *tracker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlResultTracker, pxl_result_tracker_unref)

/* What the tracked results should add themselves to. It is borrowed. */
PxlStats *pxl_result_tracker_get_stats (PxlResultTracker *tracker);

/* Holds @result until its counts are read. A list on the host is counted at
 * once. */
void pxl_result_tracker_add (
    PxlResultTracker *tracker, GstPixelListResult *result);

/* Counts the lists that are finished. Returns FALSE once any list has
 * failed. */
gboolean pxl_result_tracker_collect_finished (PxlResultTracker *tracker);

/* Waits for all lists, and counts them. */
void pxl_result_tracker_collect_all (PxlResultTracker *tracker);
