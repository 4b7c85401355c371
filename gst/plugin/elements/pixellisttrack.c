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
#include <gst/pixellist/messages.h>

#include "elements.h"
#include "list-element.h"
#include "output/detections.h"
#include "output/times.h"
#include "report.h"
#include "tracks/frame-clock.h"
#include "tracks/track-queue.h"

/* The other properties have larger ids. */
#define PROP_STATS 1

/* Not GstPixelListTrack, which is the public struct. */
G_DECLARE_FINAL_TYPE (
    GstPixelListTracker, pxl_track_element, PXL, TRACK_ELEMENT, PxlListElement)

struct _GstPixelListTracker
{
  PxlListElement parent;
  /* It outlasts a stop, so that the element never gives an id twice. */
  guint32 last_id;
  /* So does this, so that what was learnt can be read at the end. */
  PxlTrackQueue *queue;

  /* NULL while stopped. */
  PxlTrackSession *session;
  PxlFrameClock clock;
  /* For the messages about the present frame, or the last one at a flush. */
  gboolean posts_messages;
  PxlTimes times;
  gboolean warned_no_blobs;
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
  self->clock.caps_period =
      frames > 0 ? (gdouble) GST_SECOND * seconds / frames : 0;
  return PARENT->set_caps (base, caps, same);
}

static void
open_session (PxlListElement *base)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);
  g_autoptr (PxlReporter) reporter = pxl_report_to_bus (self);

  self->warned_no_blobs = FALSE;
  self->clock = (PxlFrameClock){ 0 };
  self->session =
      pxl_track_session_new (&self->last_id, reporter, post_event, self);
  pxl_track_queue_start (self->queue, self->session, reporter);
}

static void
close_session (PxlListElement *base)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);

  if (self->session)
    pxl_track_queue_stop (self->queue);
  g_clear_pointer (&self->session, pxl_track_session_free);
}

static void
flush (GstPixelListTracker *self)
{
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->parent.live);

  self->posts_messages =
      ((PxlOptionsSnapshot *) snapshot)->options.post_messages;
  pxl_track_session_end_tracks (self->session);
  pxl_frame_clock_restart (&self->clock);
}

/* Some sources repeat their segment, which leaves timestamps comparable. */
static void
take_segment (GstPixelListTracker *self, GstEvent *event)
{
  const GstSegment *old = &self->parent.parent.segment, *segment;

  gst_event_parse_segment (event, &segment);
  if (segment->start != old->start || segment->base != old->base ||
      segment->rate != old->rate)
    pxl_frame_clock_restart (&self->clock);
  self->clock.is_reversed = segment->rate < 0;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);

  /* At the end, so that advice or a failure reaches the bus before that does. */
  if (self->session &&
      (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP ||
          GST_EVENT_TYPE (event) == GST_EVENT_EOS))
    pxl_track_queue_catch_up (self->queue);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->session)
    flush (self);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    take_segment (self, event);
  return PARENT->sink_event (base, event);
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
    GstPixelListMeta *meta, const PxlOptions *options, PxlFrameStep step,
    GError **error)
{
  PxlResult *result = pxl_unwrap (meta->result);
  const PxlLinker *linker = pxl_track_session_link (
      self->session, &result, options, step, self->times.pts, error);

  meta->result = pxl_wrap (result);
  return linker &&
      pxl_detections_add_tracking (buffer, meta, linker,
          options->analytics_meta, self->parent.width, self->parent.height,
          error);
}

/* The frame's only list, if nothing here needs its tracks at once, and another
 * thread should link it. */
static GstPixelListMeta *
find_list_for_later (
    GstPixelListTracker *self, GstBuffer *buffer, const PxlOptions *options)
{
  guint index = 0;
  GstPixelListMeta *meta = pxl_list_element_find_meta (buffer, options, &index);

  index++;
  return meta && !pxl_list_element_find_meta (buffer, options, &index) &&
          pxl_unwrap (meta->result)->flags & PXL_RESULT_HAS_BLOBS &&
          !options->post_messages && !options->analytics_meta &&
          !pxl_detections_are_on (buffer) &&
          pxl_track_queue_is_worthwhile (self->queue, pxl_unwrap (meta->result))
      ? meta
      : NULL;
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
  PxlFrameStep step;

  /* Frames that nobody gets to see must not use up a track's first sightings, or
   * the message that it has appeared. */
  if (!pxl_segment_shows_buffer (segment, buffer))
    return TRUE;
  step = pxl_frame_clock_step (&self->clock, GST_BUFFER_PTS (buffer));
  self->posts_messages = options->post_messages;
  self->times = pxl_times_in_segment (segment, GST_BUFFER_PTS (buffer));
  if ((meta = find_list_for_later (self, buffer, options)))
    return pxl_list_element_replace (meta,
        pxl_track_queue_link (self->queue, pxl_unwrap (meta->result), options,
            step, self->times.pts));
  if (!pxl_track_queue_catch_up (self->queue))
    return FALSE;
  for (guint i = 0; (meta = pxl_list_element_find_meta (buffer, options, &i));
       i++) {
    if (!(pxl_unwrap (meta->result)->flags & PXL_RESULT_HAS_BLOBS))
      without_blobs = pxl_unwrap (meta->result)->source;
    else if (!(found = add_tracks (self, buffer, meta, options, step, error)))
      return FALSE;
  }
  if (!found && without_blobs)
    warn_of_no_blobs (self, without_blobs);
  pxl_track_queue_note_learnt (self->queue);
  return pxl_track_session_end_frame (self->session, step, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (object);
  GstStructure *stats;
  PxlLearnt learnt;

  if (id != PROP_STATS) {
    pxl_live_get_property (object, id, value, spec);
    return;
  }
  stats = gst_structure_new_empty ("pixellisttrack-stats");
  learnt = pxl_track_queue_get_learnt (self->queue);
  pxl_learnt_to_structure (&learnt, stats);
  g_value_take_boxed (value, stats);
}

static void
finalize (GObject *object)
{
  pxl_track_queue_free (PXL_TRACK_ELEMENT (object)->queue);
  G_OBJECT_CLASS (PARENT)->finalize (object);
}

static void
pxl_track_element_class_init (GstPixelListTrackerClass *class)
{
  PxlListElementClass *base = &class->parent_class;

  pxl_list_element_class_set_up (base, PXL_STEP_TRACKS, "GstPixelListTrack",
      "Pixel list tracker",
      "Follows the blobs from pixellistblobs from frame to frame, and gives "
      "them ids");
  G_OBJECT_CLASS (class)->get_property = get_property;
  G_OBJECT_CLASS (class)->finalize = finalize;
  g_object_class_install_property (G_OBJECT_CLASS (class), PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "What has been learnt of the spots: motion, max-distance, "
          "prediction-error, steadiness, flow-x, flow-y and jolts",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  base->parent.set_caps = set_caps;
  base->parent.sink_event = sink_event;
  base->open = open_session;
  base->close = close_session;
  base->work = track_frame;
}

static void
pxl_track_element_init (GstPixelListTracker *self)
{
  self->queue = pxl_track_queue_new ();
}
