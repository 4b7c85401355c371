/**
 * SECTION:element-pixellist
 *
 * Selects pixels by value and attaches their coordinates to the frame as a
 * GstPixelListMeta. The pixels pass through untouched.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! video/x-raw,format=GRAY8 \
 *     ! pixellist threshold=200 ! pixellistenc ! fdsink
 * ]|
 */
#include "pixellist.h"

#include <gst/pixellist/pixellist.h>
#include <gst/pixellist/result-private.h>

#include "elements.h"
#include "frame-request.h"
#include "frames/fields.h"
#include "memory/shallow-copy.h"
#include "output/times.h"
#include "report.h"
#include "upstream.h"

G_DEFINE_TYPE (GstPixelList, pxl_element, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (
    pixellist, "pixellist", GST_RANK_NONE, pxl_element_get_type ())

#define PARENT GST_BASE_TRANSFORM_CLASS (pxl_element_parent_class)

static gboolean
open_session (GstPixelList *self)
{
  g_autoptr (PxlSnapshot) snapshot = pxl_live_start (self->live);
  const PxlConfig *config = (PxlConfig *) snapshot;
  g_autoptr (PxlPendingResults) old_pending = NULL;
  g_autoptr (GError) error = NULL;

  if (!pxl_pictures_load (config->pictures, &error) ||
      !(self->session = pxl_session_new (
            GST_ELEMENT (self), &config->options, self->reporter, &error))) {
    pxl_live_stop (self->live);
    pxl_report_error (self, error);
    return FALSE;
  }

  GST_OBJECT_LOCK (self);
  old_pending = self->pending;
  self->pending = pxl_pending_results_ref (
      pxl_context_get_pending (self->session->context));
  GST_OBJECT_UNLOCK (self);
  self->warned_mask = self->warned_turned = FALSE;
  self->n_frames = 0;
  g_atomic_int_set (&self->must_ask, TRUE);
  return TRUE;
}

/* An allocation query can reach even a pad that is not active. It comes under
 * the stream lock, so the session is made and freed under that too. */
static gboolean
start (GstBaseTransform *base)
{
  gboolean ok;

  GST_PAD_STREAM_LOCK (base->sinkpad);
  ok = open_session (PXL_ELEMENT (base));
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  return ok;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstPixelList *self = PXL_ELEMENT (base);

  if (self->pending)
    pxl_pending_results_collect_all (self->pending);
  GST_PAD_STREAM_LOCK (base->sinkpad);
  g_clear_pointer (&self->session, pxl_session_free);
  pxl_element_see_stream (self, NULL);
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  pxl_live_stop (self->live);
  return TRUE;
}

/* The channel narrows only what upstream is offered. The caps that are flowing
 * stay acceptable after the channel changes, until upstream has switched. */
static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstPixelList *self = PXL_ELEMENT (base);
  g_autoptr (GstCaps) possible = gst_caps_ref (caps);
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  PxlChannel channel = ((PxlConfig *) snapshot)->options.settings.channel;

  if (direction == GST_PAD_SRC && channel > PXL_CHANNEL_LUMA) {
    g_autoptr (GstCaps) allowed = pxl_importers_get_caps (channel);

    gst_caps_take (&possible,
        gst_caps_intersect_full (caps, allowed, GST_CAPS_INTERSECT_FIRST));
  }
  if (!filter || gst_caps_is_any (filter))
    return g_steal_pointer (&possible);
  gst_caps_take (&possible,
      gst_caps_intersect_full (filter, possible, GST_CAPS_INTERSECT_FIRST));
  /* The filter says what upstream can give. */
  if (direction == GST_PAD_SRC && !gst_caps_is_fixed (possible)) {
    g_autoptr (GstCaps) preferred = pxl_importers_get_preferred_caps ();

    if (gst_caps_can_intersect (possible, preferred))
      return gst_caps_intersect_full (
          possible, preferred, GST_CAPS_INTERSECT_FIRST);
  }
  return g_steal_pointer (&possible);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelList *self = PXL_ELEMENT (base);
  g_autoptr (GError) error = NULL;
  PxlStream stream;

  if (!self->session)
    return FALSE;
  if (!pxl_stream_from_caps (&stream, caps, &error)) {
    pxl_report_error (self, error);
    return FALSE;
  }
  GST_DEBUG_OBJECT (self, "frames are now %" GST_PTR_FORMAT, caps);
  if (!pxl_stream_equal (&stream, &self->stream))
    pxl_context_forget_previous (self->session->context);
  pxl_session_see_caps (self->session, caps);
  self->stream = stream;
  pxl_element_see_stream (self, &stream);
  return TRUE;
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  GstPixelList *self = PXL_ELEMENT (base);
  guint index;

  if (!self->session)
    return FALSE;
  /* This fails if downstream does not answer, which does no harm. */
  PARENT->propose_allocation (base, decided, query);
  /* Crop metas are honoured, but a real crop spares uploading the margins. */
  if (gst_query_find_allocation_meta (
          query, GST_VIDEO_CROP_META_API_TYPE, &index))
    gst_query_remove_nth_allocation_meta (query, index);
  pxl_importers_propose (self->session->importers, query);
  return TRUE;
}

/* Phones store their video as the sensor saw it, and leave it to the player to
 * turn it. The tag stays on the frames even after videoflip has done so. */
static void
warn_of_turned_frames (GstPixelList *self, GstEvent *event)
{
  const gchar *orientation;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  if (self->warned_turned ||
      !gst_tag_list_peek_string_index (
          tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation) ||
      g_str_equal (orientation, "rotate-0") ||
      pxl_upstream_get_choice (GST_ELEMENT (self), "video-direction"))
    return;
  PXL_WARN (self,
      "The frames are tagged %s, but coordinates, regions and masks refer to them as they are stored. "
      "To have them as a player shows them, put videoflip video-direction=auto before this element.",
      orientation);
  self->warned_turned = TRUE;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelList *self = PXL_ELEMENT (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->session)
    pxl_context_start_sequence (self->session->context);
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    warn_of_turned_frames (self, event);
  /* So that an overflow or a failure reaches the bus before the end does. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->session) {
    pxl_pending_results_collect_all (self->pending);
    pxl_stats_report_failure (pxl_pending_results_get_stats (self->pending));
  }
  return PARENT->sink_event (base, event);
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  if (pxl_frame_request_is_outdated_by (event))
    g_atomic_int_set (&PXL_ELEMENT (base)->must_ask, TRUE);
  return PARENT->src_event (base, event);
}

static void
before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  pxl_live_sync_values (PXL_ELEMENT (base)->live,
      pxl_times_in_segment (&base->segment, GST_BUFFER_PTS (buffer))
          .stream_time);
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *in, GstBuffer **out)
{
  *out = gst_buffer_is_writable (in) ? in : pxl_shallow_copy (in);
  return *out ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static gboolean
post_message (GstPixelList *self, GstBuffer *buffer, GstPixelListResult *result)
{
  PxlTimes times =
      pxl_times_of_buffer (GST_ELEMENT (self), &self->parent.segment, buffer);
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  GstStructure *fields;

  if (flags & GST_PIXEL_LIST_FLAG_FAILED)
    return FALSE;
  /* clang-format off */
  fields = gst_structure_new ("pixellist",
      "frame", G_TYPE_UINT64, self->n_frames,
      "pts", G_TYPE_UINT64, times.pts,
      "source", G_TYPE_STRING, gst_pixel_list_result_get_source (result),
      "width", G_TYPE_UINT, gst_pixel_list_result_get_width (result),
      "height", G_TYPE_UINT, gst_pixel_list_result_get_height (result),
      "threshold", G_TYPE_INT, gst_pixel_list_result_get_threshold (result),
      "total", G_TYPE_UINT, gst_pixel_list_result_get_total (result),
      "stored", G_TYPE_UINT, gst_pixel_list_result_get_stored (result),
      "overflow", G_TYPE_BOOLEAN, (flags & GST_PIXEL_LIST_FLAG_OVERFLOW) != 0,
      "time", G_TYPE_UINT64, times.stream_time,
      "clock-time", G_TYPE_UINT64, times.clock_time,
      "reference-time", G_TYPE_UINT64, times.reference_time,
      "offset", G_TYPE_UINT64, times.offset,
      "scale", G_TYPE_UINT, gst_pixel_list_result_get_scale (result),
      "spot-size", G_TYPE_DOUBLE, gst_pixel_list_result_get_spot_size (result), NULL);
  /* clang-format on */
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), fields));
  return TRUE;
}

static gboolean
is_bottom_field (const PxlStream *stream, GstBuffer *buffer)
{
  return pxl_fields_are_separate (&stream->info) &&
      GST_VIDEO_BUFFER_IS_BOTTOM_FIELD (buffer);
}

static GstPixelListResult *
select_pixels (GstPixelList *self, GstBuffer *buffer, GError **error)
{
  g_auto (PxlInput) input = { 0 };
  PxlStream stream = self->stream;

  if (!pxl_input_locate (&input, &stream, buffer, error))
    return NULL;
  /* A crop meta can change the size without new caps. */
  stream.shape = input.frame.shape;
  pxl_element_see_stream (self, &stream);
  if (!pxl_element_update_settings (self, error) ||
      (pxl_settings_need_chroma (&self->settings) &&
          !pxl_input_add_chroma (&input, error)))
    return NULL;
  if (g_atomic_int_compare_and_exchange (&self->must_ask, TRUE, FALSE))
    self->holds_frames = pxl_frame_request_ask (self->parent.srcpad);
  self->settings.holds_frame = self->holds_frames;
  return pxl_wrap (pxl_session_select (self->session, &input,
      is_bottom_field (&stream, buffer), &self->settings, error));
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelList *self = PXL_ELEMENT (base);
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GError) error = NULL;

  /* If an earlier frame has failed, its error is on the bus already. */
  if (!pxl_pending_results_collect_finished (self->pending))
    return GST_FLOW_ERROR;
  if (!(result = select_pixels (self, buffer, &error))) {
    pxl_report_error (self, error);
    return GST_FLOW_ERROR;
  }
  if (((PxlConfig *) self->settings_source)->options.post_messages &&
      pxl_segment_shows_buffer (&base->segment, buffer) &&
      !post_message (self, buffer, result))
    return GST_FLOW_ERROR;
  gst_buffer_add_pixel_list_meta (buffer, result);
  self->n_frames += pxl_segment_shows_buffer (&base->segment, buffer);
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  GstPixelList *self = PXL_ELEMENT (object);

  g_clear_pointer (&self->pending, pxl_pending_results_unref);
  pxl_reporter_unref (self->reporter);
  G_OBJECT_CLASS (PARENT)->finalize (object);
}

static void
pxl_element_class_init (GstPixelListClass *class)
{
  GstElementClass *element = GST_ELEMENT_CLASS (class);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list",
      "Filter/Analyzer/Video",
      "Selects pixels by value, on a GPU or the CPU, and attaches their "
      "coordinates to each frame",
      PXL_AUTHOR);
  pxl_formats_add_templates (element, pxl_importers_get_caps (PXL_CHANNEL_MAX));

  pxl_element_install_properties (G_OBJECT_CLASS (class));

  G_OBJECT_CLASS (class)->finalize = finalize;
  transform->start = start;
  transform->stop = stop;
  transform->transform_caps = transform_caps;
  transform->set_caps = set_caps;
  transform->propose_allocation = propose_allocation;
  transform->sink_event = sink_event;
  transform->src_event = src_event;
  transform->before_transform = before_transform;
  transform->prepare_output_buffer = prepare_output_buffer;
  transform->transform_ip = transform_ip;
}

static void
pxl_element_init (GstPixelList *self)
{
  self->live = pxl_live_new (GST_ELEMENT (self), &pxl_element_live_methods);
  self->reporter = pxl_report_to_bus (self);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
