/* Makes results with tracks, for one stream from its start to its
 * stop. Each list has tracks of its own, and they share the ids. Only one
 * thread at a time may call these. */
#pragma once

#include "core/options.h"
#include "core/reporter.h"
#include "core/result.h"
#include "linker.h"

typedef struct PxlTrackSession PxlTrackSession;

/* Called for each track of the list @source that gets its id or ends. */
typedef void (*PxlTrackEventFunc) (
    gpointer listener, const gchar *source, const PxlTrackEvent *event);

/* Borrows @last_id, which is the last id that has been given, and
 * keeps @reporter. @on_event may be NULL. */
PxlTrackSession *pxl_track_session_new (guint32 *last_id, PxlReporter *reporter,
    PxlTrackEventFunc on_event, gpointer listener);

/* Reports no events. */
void pxl_track_session_free (PxlTrackSession *session);

/* Replaces *@result, which has blobs, by one with tracks too.
 * @step and @time are as in PxlLinkFrame. Returns the list's linker, which
 * is valid until the end of the frame, or NULL on failure. */
const PxlLinker *pxl_track_session_link (PxlTrackSession *session,
    PxlResult **result, const PxlOptions *options, PxlFrameStep step,
    guint64 time, GError **error);

/* Does that and ends the frame, and reports nothing. @result gets the blobs of
 * @with_blobs, which are on the host, and their tracks. @grid is as in PxlLinkFrame.
 * *@advice, which starts as NULL, may get the text of a warning. */
gboolean pxl_track_session_link_quietly (PxlTrackSession *session,
    const PxlResult *with_blobs, PxlSpotGrid *grid, PxlResult *result,
    const PxlLinkSettings *settings, PxlFrameStep step, guint64 time,
    gchar **advice, GError **error);

/* Call this after each frame. The tracks of lists that it lacked are missed. */
gboolean pxl_track_session_end_frame (
    PxlTrackSession *session, PxlFrameStep step, GError **error);

void pxl_track_session_end_tracks (PxlTrackSession *session);

/* That of the first list. @session is NULL for a stream that has none. */
PxlLearnt pxl_track_session_get_learnt (const PxlTrackSession *session);
