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
#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/result-private.h>

#include "elements.h"
#include "output/detections.h"
#include "output/times.h"
#include "report.h"
#include "settings/live.h"
#include "tracks/frame-counter.h"
#include "tracks/track-session.h"

/* After this many frames in a row whose gap ended every track, the frame rate
 * is more likely wrong than the frames dropped. */
#define SUSPICIOUS_GAPS 5

typedef struct
{
  PxlSnapshot parent;
  const gchar *source;
  PxlLinkSettings settings;
  gboolean post_messages, analytics_meta;
} Options;

/* Not GstPixelListTrack, which is the public struct. */
G_DECLARE_FINAL_TYPE (GstPixelListTracker, pxl_track_element, PXL,
    TRACK_ELEMENT, GstBaseTransform)

struct _GstPixelListTracker
{
  GstBaseTransform parent;
  PxlLive *live;
  /* It outlasts a stop, so that the element never gives an id twice. */
  guint32 last_id;

  /* NULL while stopped. */
  PxlTrackSession *session;
  PxlFrameCounter counter;
  gint width, height;
  /* For the messages about the present frame, or the last one at a flush. */
  gboolean posts_messages;
  PxlTimes times;
  guint n_long_gaps;
  gboolean warned_no_meta, warned_no_blobs, warned_gaps;
};

G_DEFINE_TYPE (GstPixelListTracker, pxl_track_element, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (pixellisttrack, "pixellisttrack", GST_RANK_NONE,
    pxl_track_element_get_type ())

static void
post_event (
    GstElement *element, const gchar *source, const PxlTrackEvent *event)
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

  pxl_element_read_size (caps, &self->width, &self->height);
  gst_structure_get_fraction (
      gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  self->counter.nominal_period =
      frames > 0 ? (gdouble) GST_SECOND * seconds / frames : 0;
  return TRUE;
}

static gboolean
check_options (const Options *options, GError **error)
{
  return !options->analytics_meta || pxl_detections_check_analytics (error);
}

static gboolean
check_change (GstElement *element, const PxlSnapshot *old,
    const PxlSnapshot *wanted, GError **error)
{
  return check_options ((const Options *) wanted, error);
}

static gboolean
stop (GstBaseTransform *base)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);

  g_clear_pointer (&self->session, pxl_track_session_free);
  pxl_live_stop (self->live);
  return TRUE;
}

static gboolean
start (GstBaseTransform *base)
{
  GstPixelListTracker *self = PXL_TRACK_ELEMENT (base);
  g_autoptr (PxlSnapshot) snapshot = pxl_live_start (self->live);
  g_autoptr (GError) error = NULL;

  self->warned_no_meta = self->warned_no_blobs = self->warned_gaps = FALSE;
  self->n_long_gaps = 0;
  self->counter = (PxlFrameCounter){ 0 };
  self->session =
      pxl_track_session_new (GST_ELEMENT (self), &self->last_id, post_event);
  if (!check_options ((Options *) snapshot, &error)) {
    stop (base);
    pxl_report_error (self, error);
  }
  return !error;
}

static void
flush (GstPixelListTracker *self)
{
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);

  self->posts_messages = ((Options *) snapshot)->post_messages;
  pxl_track_session_end_tracks (self->session);
  pxl_frame_counter_restart (&self->counter);
}

/* Some sources repeat their segment, which leaves timestamps comparable. */
static void
take_segment (GstPixelListTracker *self, GstEvent *event)
{
  const GstSegment *old = &self->parent.segment, *segment;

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
  return GST_BASE_TRANSFORM_CLASS (pxl_track_element_parent_class)
      ->sink_event (base, event);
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
    GstPixelListMeta *meta, const Options *options, guint n_steps,
    GError **error)
{
  const PxlLinker *linker = pxl_track_session_link (
      self->session, meta, &options->settings, n_steps, self->times.pts, error);

  return linker &&
      pxl_detections_add_tracking (buffer, meta, linker,
          options->analytics_meta, self->width, self->height, error);
}

static GstFlowReturn
track_frame (GstPixelListTracker *self, GstBuffer *buffer)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const Options *options = (Options *) snapshot;
  guint n_steps = count_steps (self, buffer, options->settings.max_missed);
  const gchar *without_blobs = NULL;
  gboolean found = FALSE, ok = TRUE;
  GstPixelListMeta *meta;

  self->posts_messages = options->post_messages;
  self->times =
      pxl_times_in_segment (&self->parent.segment, GST_BUFFER_PTS (buffer));
  for (guint i = 0;
       ok && (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i)); i++) {
    if (!pxl_result_is_from (meta->result, options->source))
      continue;
    if (meta->result->flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS) {
      found = TRUE;
      ok = add_tracks (self, buffer, meta, options, n_steps, &error);
    } else {
      without_blobs = meta->result->source;
    }
  }
  if (!ok ||
      !pxl_track_session_end_frame (
          self->session, &options->settings, n_steps, &error)) {
    pxl_report_error (self, error);
    return GST_FLOW_ERROR;
  }
  if (!found && without_blobs)
    warn_of_no_blobs (self, without_blobs);
  else if (!found)
    pxl_report_no_meta (self, options->source, &self->warned_no_meta);
  return GST_FLOW_OK;
}

/* Frames that nobody gets to see must not use up a track's first sightings, or
 * the message that it has appeared. */
static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  return pxl_segment_shows_buffer (&base->segment, buffer)
      ? track_frame (PXL_TRACK_ELEMENT (base), buffer)
      : GST_FLOW_OK;
}

#define OPTION(field, spec) PXL_FIELD (object, Options, field, spec)

static void
pxl_track_element_class_init (GstPixelListTrackerClass *class)
{
  GObjectClass *object = G_OBJECT_CLASS (class);
  GstElementClass *element = GST_ELEMENT_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list tracker",
      "Filter/Analyzer/Video",
      "Follows the blobs from pixellistblobs from frame to frame, and gives "
      "them ids",
      PXL_AUTHOR);
  pxl_element_add_any_pads (element);
  pxl_live_class_init (object);
  GST_BASE_TRANSFORM_CLASS (class)->stop = stop;
  GST_BASE_TRANSFORM_CLASS (class)->start = start;
  GST_BASE_TRANSFORM_CLASS (class)->set_caps = set_caps;
  GST_BASE_TRANSFORM_CLASS (class)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS (class)->transform_ip = transform_ip;

  OPTION (settings.max_distance,
      g_param_spec_double ("max-distance", "Maximum distance",
          "How far a blob may be from where a track is expected, in pixels", 0,
          G_MAXFLOAT, 20, PXL_LIVE));
  OPTION (settings.max_missed,
      g_param_spec_uint ("max-missed", "Maximum missed",
          "For how many frames a track may go unseen; dropped frames count", 0,
          G_MAXINT, 15, PXL_LIVE));
  OPTION (settings.min_hits,
      g_param_spec_uint ("min-hits", "Minimum hits",
          "How many sightings in a row a track needs to get an id", 1, G_MAXINT,
          3, PXL_LIVE));
  OPTION (settings.motion,
      g_param_spec_enum ("motion", "Motion", "Where a track is expected next",
          PXL_ENUM ("GstPixelListTrackMotion",
              { PXL_MOTION_VELOCITY, "Where its velocity takes it",
                  "velocity" },
              { PXL_MOTION_NONE, "Where it was last seen, as in a random walk",
                  "none" }),
          PXL_MOTION_VELOCITY, PXL_LIVE));
  OPTION (post_messages,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post an element message when a track gets its id, and when it ends",
          FALSE, PXL_LIVE));
  OPTION (analytics_meta,
      g_param_spec_boolean ("analytics-meta", "Analytics meta",
          "Attach GstAnalytics detections with tracking metadata for the "
          "tracked blobs among the first 1024 (GStreamer 1.24 and later). "
          "Detections from pixellistblobs get their tracking metadata even "
          "without this",
          FALSE, PXL_LIVE));
  OPTION (source,
      g_param_spec_string ("source", "Source",
          "Work only on the list of the pixellist element with this name "
          "(unset = on all lists, each with its own tracks)",
          NULL, PXL_LIVE));
}

static void
pxl_track_element_init (GstPixelListTracker *self)
{
  static const PxlLiveMethods methods = { .size = sizeof (Options),
    .check = check_change };

  self->live = pxl_live_new (GST_ELEMENT (self), &methods);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
