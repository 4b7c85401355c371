/* Takes one frame a call through points, blobs and tracks, on the caller's
 * thread. Only one thread at a time may use it. */
#pragma once

#include "context.h"
#include "tracks/linker.h"

typedef struct PxlFinder PxlFinder;

/* Takes over @options, and opens the device that they ask for, if any. */
PxlFinder *pxl_finder_new (PxlOptions *options, GError **error);
void pxl_finder_free (PxlFinder *finder);

/* Both are borrowed. */
const PxlOptions *pxl_finder_get_options (const PxlFinder *finder);
PxlReporter *pxl_finder_get_reporter (const PxlFinder *finder);

/* Warns of what is unlikely to be meant for frames of @shape. Call it before
 * each frame. */
gboolean pxl_finder_advise (PxlFinder *finder, const PxlSettings *settings,
    const PxlShape *shape, GError **error);

/* For a frame that is on a GPU already: the device, which backend=auto opens now.
 * It is borrowed until the next frame. NULL on the CPU or after a failure. */
PxlDevice *pxl_finder_open_gpu (PxlFinder *finder);

/* @frame is in ordinary memory or on that device, and nothing reads it after the call. @settings
 * are those of the finder's options, with the pictures made for @frame. After a
 * failure the next frame starts a new sequence, on a device that is chosen
 * afresh. */
PxlResult *pxl_finder_find (PxlFinder *finder, const PxlFrame *frame,
    const PxlSettings *settings, GError **error);

/* The same for an image of real numbers. */
PxlResult *pxl_finder_find_real (
    PxlFinder *finder, PxlRealFrame *frame, GError **error);

/* For the tracks, the next frame comes @step after the last, and not one frame
 * after it. */
void pxl_finder_set_step (PxlFinder *finder, PxlFrameStep step);

/* The next three let other finders work ahead of this one: see batch.h.
 *
 * What it has measured of the spots so far. */
PxlSpotShape pxl_finder_get_spots (PxlFinder *finder);

/* Makes it take those @spots for the next frame, and measure nothing. It is one
 * of @n_followers. FALSE if it has no device. */
gboolean pxl_finder_follow (
    PxlFinder *finder, PxlSpotShape spots, guint n_followers);

/* Whether *@draft, which a follower has made of a frame like the last, is what
 * this finder would have found. If so it counts as the next frame, and gets its
 * tracks or, after a failure, becomes NULL. */
gboolean pxl_finder_accept (
    PxlFinder *finder, PxlResult **draft, GError **error);

/* As pxl_context_read_background(). */
gboolean pxl_finder_read_background (
    PxlFinder *finder, PxlBackgroundMap **map, GError **error);

/* Forgets the previous frame and the running background. */
void pxl_finder_forget_previous (PxlFinder *finder);

/* The same, and it ends all tracks. */
void pxl_finder_reset (PxlFinder *finder);

/* The text of the oldest warning that has not been returned yet, or NULL. @code
 * may be NULL. */
gchar *pxl_finder_pop_warning (PxlFinder *finder, PxlWarning *code);

/* They count from the start, or from the last failure. */
PxlFigures pxl_finder_get_figures (PxlFinder *finder);

/* What the tracker has learnt. */
PxlLearnt pxl_finder_get_learnt (PxlFinder *finder);
