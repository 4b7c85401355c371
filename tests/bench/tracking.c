/* Linking alone, by the clock on the wall. The blobs of the scene's GRAY8 frames
 * are found once, and then linked round and round. */
#include "array-finder.h"
#include "bench.h"
#include "tracks/track-session.h"

/* Tracks are still starting in the first loops. */
#define FIRST_LOOPS 2

typedef struct
{
  const Case *job;
  const PxlOptions *options;
  PxlResult *frames[MAX_FRAMES];
  PxlTrackSession *session;
  guint n_tracks;
} Tracking;

static guint
link_loop (gpointer data)
{
  Tracking *self = data;

  for (guint i = 0; i < self->job->n_frames; i++) {
    g_autoptr (PxlResult) result = pxl_result_ref (self->frames[i]);

    g_assert_true (pxl_track_session_link (self->session, &result,
                       self->options, PXL_ONE_FRAME, PXL_NO_TIME, NULL) &&
        pxl_track_session_end_frame (self->session, PXL_ONE_FRAME, NULL));
    self->n_tracks = result->n_tracks;
  }
  return self->job->n_frames;
}

void
bench_tracking (const Case *job)
{
  const PxlGiven given[] = { { "backend", PXL_GIVEN_TEXT, 0, "cpu" },
    { "n_threads", PXL_GIVEN_NUMBER, case_int (job, "threads", 0), "" } };
  PxlArrayFinder *arrays =
      pxl_array_finder_new (given, G_N_ELEMENTS (given), NULL);
  PxlFinder *finder = pxl_array_finder_get_finder (arrays);
  g_autoptr (PxlOptions) options = pxl_options_new ();
  guint width = (guint) case_int (job, "width", 0);
  guint32 last_id = 0;
  Tracking self = { job, options,
    .session = pxl_track_session_new (
        &last_id, pxl_finder_get_reporter (finder), NULL, NULL) };

  options->link.max_distance = case_int (job, "max_distance", 0);
  for (guint i = 0; i < job->n_frames; i++)
    self.frames[i] = pxl_array_finder_find (arrays,
        &(PxlArray){ case_frame (job, i), width, width,
            (guint32) (job->frame_bytes / MAX (width, 1)), PXL_SAMPLE_UINT8,
            .n_channels = 1 },
        NULL);
  for (guint i = 0; i < FIRST_LOOPS; i++)
    link_loop (&self);
  time_batches (job, link_loop, &self);
  reply_number (job, "tracks", self.n_tracks);
  pxl_track_session_free (self.session);
  for (guint i = 0; i < job->n_frames; i++)
    pxl_result_unref (self.frames[i]);
  pxl_array_finder_free (arrays);
}
