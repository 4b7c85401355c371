/* What one stream of frames has while it runs: an engine on the CPU or on the
 * best device that works, and the results that it has made. Only one thread at a time may
 * use it. */
#pragma once

#include "core/advice.h"
#include "results/pending-results.h"
#include "spots/sizer.h"

typedef struct PxlContext PxlContext;

/* An OpenCL context of the application's, and a device in it. */
typedef struct
{
  cl_context context;
  cl_device_id id;
} PxlUsersDevice;

/* A device that is named in the options outranks one of the application's. */
gboolean pxl_context_takes_users_device (const PxlOptions *options);

/* @users is NULL unless the function above allows it. */
PxlContext *pxl_context_new (const PxlOptions *options,
    const PxlUsersDevice *users, PxlReporter *reporter, GError **error);
void pxl_context_free (PxlContext *context);

/* With backend=auto a context starts on the CPU. The next three let it move, and
 * the first two return whether it has.
 *
 * This one waits for the best GPU that works, and stays there. It does
 * nothing for a stream that has earlier frames to remember. */
gboolean pxl_context_open_gpu (PxlContext *context);

/* Call this before each frame. */
gboolean pxl_context_choose_back_end (
    PxlContext *context, const PxlShape *shape, const PxlSettings *settings);

/* Call this after each frame, whose work began at @start_us. @n_waiters is as in
 * pxl_pace_guess_gpu_us(). */
void pxl_context_time_frame (PxlContext *context, const PxlFrame *frame,
    const PxlSettings *settings, gint64 start_us, guint n_waiters);

/* All three are borrowed. The device is NULL on the CPU. */
PxlSizer *pxl_context_get_sizer (PxlContext *context);
PxlDevice *pxl_context_get_device (const PxlContext *context);
PxlPendingResults *pxl_context_get_pending (const PxlContext *context);

/* Warns of what is unlikely to be meant. Call it when the @settings, which are
 * those of @options, or the frames' @shape have changed. */
void pxl_context_advise (PxlContext *context, const PxlOptions *options,
    const PxlSettings *settings, const PxlShape *shape);

/* Where a frame comes from. */
typedef struct
{
  /* The name that its result gets. */
  const gchar *source;
  /* Its input-path, a static string, or NULL for a gap. */
  const gchar *input_path;
  gboolean is_bottom_field;
} PxlOrigin;

/* Starts the work on @frame, and returns as soon as the caller may let go of the
 * frame's memory. */
PxlResult *pxl_context_select (PxlContext *context, const PxlFrame *frame,
    const PxlOrigin *origin, const PxlSettings *settings, GError **error);

/* Takes over the @failure of a frame. If that lay with a device that the
 * context chose itself, it moves to the next one or to the CPU, where the frame
 * can be submitted again. Otherwise it passes @failure on, and is FALSE. */
gboolean pxl_context_fall_back (
    PxlContext *context, GError *failure, GError **error);

/* Both of those, for a finder's frame. One that lies on the device cannot fall
 * back. */
PxlResult *pxl_context_select_for_finder (PxlContext *context,
    const PxlFrame *frame, const PxlSettings *settings, GError **error);

/* As pxl_engine_read_background(). A running background is as large as its
 * frame, so no result holds one. */
gboolean pxl_context_read_background (
    PxlContext *context, PxlBackgroundMap **map, GError **error);

/* After this the next frame has no previous one, and no running background. */
void pxl_context_forget_previous (PxlContext *context);

/* The same, and the next frame is judged as a stream's first one is. */
void pxl_context_start_sequence (PxlContext *context);
