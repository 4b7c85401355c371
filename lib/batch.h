/* Takes a sequence of arrays through one finder, the leader, with many threads.
 *
 * Usually a frame depends on earlier ones only by the size of the spots, which
 * seldom changes, and by the tracks. So each thread has a finder of its own, a
 * follower, which makes drafts of results with the size that the leader has at
 * the time. The leader takes the drafts in order. It adds the tracks, and does a
 * frame again if it would have measured or chosen otherwise. The results are
 * thus those of the leader alone.
 *
 * Where frames are compared with earlier ones, one thread works with the leader
 * itself, and the caller meanwhile reads the next frames. */
#pragma once

#include "array-finder.h"

typedef struct PxlBatch PxlBatch;

/* It borrows @leader, of which only the warnings and figures may be read until
 * the batch is freed. Only one thread at a time may call these functions.
 * @period is the nominal time between frames in nanoseconds, or 0. */
PxlBatch *pxl_batch_new (PxlArrayFinder *leader, gdouble period);

/* Nothing reads an image after this. */
void pxl_batch_free (PxlBatch *batch);

/* The @image must stay as it is until its result has been taken. The tracks go by
 * its @timestamp, or if that is PXL_NO_TIME, by the @n_skipped frames that are
 * missing before it. Returns how many results to take before the next image is
 * given, so that only a few are held. */
guint pxl_batch_give (
    PxlBatch *batch, const PxlArray *image, guint64 timestamp, guint n_skipped);

/* Waits for the result of the oldest image that has not been taken yet. */
PxlResult *pxl_batch_take (PxlBatch *batch, GError **error);
