/* Links a stream's frames in a thread behind it, and keeps what has been learnt
 * for any thread to read. Only one thread at a time may call the rest. */
#pragma once

#include "track-session.h"

typedef struct PxlTrackQueue PxlTrackQueue;

PxlTrackQueue *pxl_track_queue_new (void);
void pxl_track_queue_free (PxlTrackQueue *queue);

/* Both are borrowed from the start of a stream to its stop. */
void pxl_track_queue_start (
    PxlTrackQueue *queue, PxlTrackSession *session, PxlReporter *reporter);
void pxl_track_queue_stop (PxlTrackQueue *queue);

/* Whether another thread should link @with_blobs. */
gboolean pxl_track_queue_is_worthwhile (
    PxlTrackQueue *queue, PxlResult *with_blobs);

/* For a frame whose only list is @with_blobs, and whose events nobody wants. It
 * returns a deferred result with the tracks. NULL says that an earlier frame has
 * failed, and that this has been reported. */
PxlResult *pxl_track_queue_link (PxlTrackQueue *queue, PxlResult *with_blobs,
    const PxlOptions *options, PxlFrameStep step, guint64 time);

/* Waits for all frames, after which the caller may use the session. FALSE once
 * any has failed. */
gboolean pxl_track_queue_catch_up (PxlTrackQueue *queue);

/* Call this after the session has linked a frame without the queue. */
void pxl_track_queue_note_learnt (PxlTrackQueue *queue);

/* Waits for all frames. It outlasts a stop. */
PxlLearnt pxl_track_queue_get_learnt (PxlTrackQueue *queue);
