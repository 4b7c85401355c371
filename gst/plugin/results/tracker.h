/* Keeps track of results whose counts nobody has read yet.
 *
 * The element does not wait for a list, and downstream need not read it. The
 * tracker reads such counts later, without holding up the stream, so that every
 * overflow and failure is counted. Any thread may use it. */
#pragma once

#include "job-result.h"

typedef struct PxlResultTracker PxlResultTracker;

/* @engine names the back end and the device. Both may be NULL. */
PxlResultTracker *pxl_result_tracker_new (
    GstElement *element, const PxlEngine *engine);
PxlResultTracker *pxl_result_tracker_ref (PxlResultTracker *tracker);
void pxl_result_tracker_unref (PxlResultTracker *tracker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlResultTracker, pxl_result_tracker_unref)

/* Makes a result of @job and tracks it. Takes over @job and @source. */
GstPixelListResult *pxl_result_tracker_add (PxlResultTracker *tracker,
    PxlJob *job, gchar *source, const PxlShape *shape, const gchar *input_path);

/* Counts the lists that are finished. Returns FALSE once any list has
 * failed. */
gboolean pxl_result_tracker_collect_finished (PxlResultTracker *tracker);

/* Waits for all lists, and counts them. */
void pxl_result_tracker_collect_all (PxlResultTracker *tracker);

/* The same, and then the value of the stats property. */
GstStructure *pxl_result_tracker_get_stats (PxlResultTracker *tracker);
