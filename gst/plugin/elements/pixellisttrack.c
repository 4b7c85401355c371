/**
 * SECTION:element-pixellisttrack
 *
 * Follows the blobs of each pixel list from frame to frame, gives each track an
 * id, and adds the tracks to the list.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! pixellist ! pixellistblobs \
 *     ! pixellisttrack ! pixellistenc format=csv rows=tracks ! fdsink
 * ]|
 */
#include "elements.h"
#include "list-element.h"
#include "output/detections.h"
#include "output/times.h"
#include "report.h"
#include "tracks/frame-counter.h"
#include "tracks/track-session.h"

/* After this many frames in a row whose gap ended every track, the frame rate
 * is more likely wrong than the frames dropped. */
#define SUSPICIOUS_GAPS 5

/* Not GstPixelListTrack, which is the public struct. */
G_DECLARE_FINAL_TYPE (
    GstPixelListTracker, pxl_track_element, PXL, TRACK_ELEMENT, PxlListElement)

struct _GstPixelListTracker
{
  PxlListElement parent;
  /* It outlasts a stop, so that the element never gives an id twice. */
  guint32 last_id;

  /* NULL while stopped. */
  PxlTrackSession *session;
  PxlFrameCounter counter;
  /* For the messages about the present frame, or the last one at a flush. */
  gboolean posts_messages;
  PxlTimes times;
  guint n_long_gaps;
  gboolean warned_no_blobs, warned_gaps;
};

G_DEFINE_TYPE (
    GstPixelListTracker, pxl_track_element, pxl_list_element_get_type ())
#define PARENT GST_BASE_TRANSFORM_CLASS (pxl_track_element_parent_class)
GST_ELEMENT_REGISTER_DEFINE (pixellisttrack, "pixellisttrack", GST_RANK_NONE,
    pxl_track_element_get_type ())

static void
post_event (gpointer element, const gchar *source, const PxlTrackEvent *event)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (element);

  if (self->posts_messages)
    gst_element_post_message (element,
        gst_message_new_element (GST_OBJECT (element),
            gst_structure_new ("pixellisttrack", "event", G_TYPE_STRING,
                event->is_lost ? "lost" : "appeared", "id", G_TYPE_UINT,
                event->id, "x", G_TYPE_DOUBLE, event->x, "y", G_TYPE_DOUBLE,
                event->y, "pts", G_TYPE_UINT64, self->times.pts, "time",
                G_TYPE_UINT64, self->times.stream_time, "source", G_TYPE_STRING,
                source, NULL)));
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);
  gint frames = 0, seconds = 1;

  gst_structure_get_fraction (
      gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  self->counter.nominal_period =
      frames > 0 ? (gdouble) GST_SECOND * seconds / frames : 0;
  return PARENT->set_caps (base, caps, same);
}

static void
open_session (PxlListElement *base)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);

  self->warned_no_blobs = self->warned_gaps = FALSE;
  self->n_long_gaps = 0;
  self->counter = (PxlFrameCounter){ 0 };
  self->session = pxl_track_session_new (&self->last_id, post_event, self);
}

static void
close_session (PxlListElement *base)
{
  g_clear_pointer (&PXL_TRACK_ELEMENT (base)->session, pxl_track_session_free);
}

static void
flush (GstPixelListTracker *self)
{
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->parent.live);

  self->posts_messages =
      ((PxlOptionsSnapshot *) snapshot)->options.post_messages;
  pxl_track_session_end_tracks (self->session);
  pxl_frame_counter_restart (&self->counter);
}

/* Some sources repeat their segment, which leaves timestamps comparable. */
static void
take_segment (GstPixelListTracker *self, GstEvent *event)
{
  const GstSegment *old = &self->parent.parent.segment, *segment;

  gst_event_parse_segment (event, &segment);
  if (segment->start != old->start || segment->base != old->base ||
      segment->rate != old->rate)
    pxl_frame_counter_restart (&self->counter);
  self->counter.is_reversed = segment->rate < 0;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->session)
    flush (self);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    take_segment (self, event);
  return PARENT->sink_event (base, event);
}

static guint
count_steps (GstPixelListTracker *self, GstBuffer *buffer, guint max_missed)
{
  guint n_steps = pxl_frame_counter_step (
      &self->counter, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));

  if (n_steps > 1)
    GST_DEBUG_OBJECT (self, "%u frames are missing before %" GST_TIME_FORMAT,
        n_steps - 1, GST_TIME_ARGS (GST_BUFFER_PTS (buffer)));
  self->n_long_gaps = n_steps - 1 > max_missed ? self->n_long_gaps + 1 : 0;
  if (self->n_long_gaps == SUSPICIOUS_GAPS && !self->warned_gaps) {
    PXL_WARN (self,
        "The timestamps are %u frames apart, so with max-missed=%u every frame "
        "ends all tracks. Correct the frame rate in the caps, or raise "
        "max-missed.",
        n_steps, max_missed);
    self->warned_gaps = TRUE;
  }
  return n_steps;
}

static void
warn_of_no_blobs (GstPixelListTracker *self, const gchar *source)
{
  if (!self->warned_no_blobs)
    PXL_WARN (self,
        "The list of %s has no blobs to track. Put pixellistblobs before this "
        "element.",
        source);
  self->warned_no_blobs = TRUE;
}

static gboolean
add_tracks (GstPixelListTracker *self, GstBuffer *buffer,
    GstPixelListMeta *meta, const PxlOptions *options, guint n_steps,
    GError **error)
{
  PxlResult *result = pxl_unwrap (meta->result);
  const PxlLinker *linker = pxl_track_session_link (
      self->session, &result, &options->link, n_steps, self->times.pts, error);

  meta->result = pxl_wrap (result);
  return linker &&
      pxl_detections_add_tracking (buffer, meta, linker,
          options->analytics_meta, self->parent.width, self->parent.height,
          error);
}

static gboolean
track_frame (PxlListElement *base, GstBuffer *buffer, const PxlOptions *options,
    GError **error)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);
  const GstSegment *segment = &base->parent.segment;
  const gchar *without_blobs = NULL;
  gboolean found = FALSE;
  GstPixelListMeta *meta;
  guint n_steps;

  /* Frames that nobody gets to see must not use up a track's first sightings, or
   * the message that it has appeared. */
  if (!pxl_segment_shows_buffer (segment, buffer))
    return TRUE;
  n_steps = count_steps (self, buffer, options->link.max_missed);
  self->posts_messages = options->post_messages;
  self->times = pxl_times_in_segment (segment, GST_BUFFER_PTS (buffer));
  for (guint i = 0; (meta = pxl_list_element_find_meta (buffer, options, &i));
       i++) {
    if (!(pxl_unwrap (meta->result)->flags & PXL_RESULT_HAS_BLOBS))
      without_blobs = pxl_unwrap (meta->result)->source;
    else if (!(found =
                     add_tracks (self, buffer, meta, options, n_steps, error)))
      return FALSE;
  }
  if (!found && without_blobs)
    warn_of_no_blobs (self, without_blobs);
  return pxl_track_session_end_frame (
      self->session, &options->link, n_steps, error);
}

static void
pxl_track_element_class_init (GstPixelListTrackerClass *class)
{
  PxlListElementClass *base = &class->parent_class;

  pxl_list_element_class_set_up (base, PXL_STEP_TRACKS, "GstPixelListTrack",
      "Pixel list tracker",
      "Follows the blobs from pixellistblobs from frame to frame, and gives "
      "them ids");
  base->parent.set_caps = set_caps;
  base->parent.sink_event = sink_event;
  base->open = open_session;
  base->close = close_session;
  base->work = track_frame;
}

static void
pxl_track_element_init (GstPixelListTracker *self)
{
}
