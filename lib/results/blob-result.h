/* Makes results with blobs, for one stream from its start to its stop.
 * A list is labelled where it is: on its OpenCL device or the host.
 * Only one thread at a time may call these. */
#pragma once

#include "blobs/blobs.h"
#include "core/options.h"
#include "core/reporter.h"
#include "core/result.h"

typedef struct PxlBlobSession PxlBlobSession;

/* Overflows and later failures go to @reporter. With @reads_ahead, other threads
 * do the host's work on frames that have much of it. */
PxlBlobSession *pxl_blob_session_new (
    PxlReporter *reporter, gboolean reads_ahead);
void pxl_blob_session_free (PxlBlobSession *session);

/* Results are immutable, so this returns a new one that shares the points of
 * @list. Its blobs may not be found yet. @index tells the lists of
 * one frame apart, since each has working memory of its own size. */
PxlResult *pxl_blob_session_label (PxlBlobSession *session, guint index,
    PxlResult *list, const PxlOptions *options, GError **error);

/* Reports on the results that are finished and that nobody has read, or with
 * @wait on all of them. Returns FALSE once any has failed. */
gboolean pxl_blob_session_collect (PxlBlobSession *session, gboolean wait);
