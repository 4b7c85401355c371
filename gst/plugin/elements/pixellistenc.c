/**
 * SECTION:element-pixellistenc
 *
 * Turns the pixel lists on each frame into JSON Lines or CSV, for any sink.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! pixellist \
 *     ! pixellistenc format=csv rows=frames ! filesink location=counts.csv
 * ]|
 */
#include <gst/video/video.h>

#include "elements.h"
#include "core/error.h"
#include "live.h"
#include "output/frame-writer.h"
#include "report.h"

typedef struct
{
  PxlSnapshot parent;
  PxlTextForm form;
} Options;

#define PXL_OWNER Options

static const PxlOption option_table[] = {
  { PXL_STEP_OUTPUT, "format", PXL_WHILE_STOPPED,
      PXL_CHOICES (form.format,
          { PXL_TEXT_JSONL, "jsonl", "One line of JSON for each list" },
          { PXL_TEXT_CSV, "csv", "A header, then rows" }),
      "The kind of text" },
  { PXL_STEP_OUTPUT, "rows", PXL_WHILE_STOPPED,
      PXL_CHOICES (form.rows, { PXL_ROWS_POINTS, "points", "A point" },
          { PXL_ROWS_BLOBS, "blobs", "A blob from pixellistblobs" },
          { PXL_ROWS_FRAMES, "frames", "A list's counts" },
          { PXL_ROWS_TRACKS, "tracks",
              "A sighting of a track from pixellisttrack, with all columns" },
          { PXL_ROWS_SUMMARIES, "summaries",
              "A whole track from pixellisttrack" }),
      "What a row of CSV stands for" },
  { PXL_STEP_OUTPUT, "columns", PXL_WHILE_STOPPED,
      PXL_CHOICES (form.columns,
          { PXL_COLUMNS_MEASURED, "measured",
              "The standard ones, and all that is measured of a blob" },
          { PXL_COLUMNS_STANDARD, "standard", "A set that never changes" },
          { PXL_COLUMNS_ALL, "all", "All fields, with the times" }),
      "Which columns CSV has. JSON Lines always has every field" },
  { PXL_STEP_OUTPUT, "points", PXL_WHILE_STOPPED,
      PXL_BOOLEAN (form.points, TRUE),
      "Write the points, and not only the counts, blobs and tracks" },
  { PXL_STEP_OUTPUT, "missed", PXL_WHILE_STOPPED,
      PXL_BOOLEAN (form.missed, FALSE),
      "With rows=tracks, also write where each missed track is expected. "
      "JSON Lines always has those" },
  { 0 },
};

G_DECLARE_FINAL_TYPE (GstPixelListEnc, pxl_encoder, PXL, ENCODER, GstElement)

struct _GstPixelListEnc
{
  GstElement parent;
  GstPad *sinkpad, *srcpad;
  PxlLive *live;
  GstSegment input_segment;
  /* NULL while stopped. */
  PxlFrameWriter *writer;
};

G_DEFINE_TYPE (GstPixelListEnc, pxl_encoder, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    pixellistenc, "pixellistenc", GST_RANK_NONE, pxl_encoder_get_type ())

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("application/x-ndjson; text/csv"));

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *frame)
{
  GstPixelListEnc *self = PXL_ENCODER (parent);
  PxlTimes times =
      pxl_times_of_buffer (GST_ELEMENT (self), &self->input_segment, frame);

  if (pxl_segment_shows_buffer (&self->input_segment, frame))
    return pxl_frame_writer_add (self->writer, frame, &times);
  gst_buffer_unref (frame);
  return GST_FLOW_OK;
}

/* A gap needs caps and a segment before it, and may come before any frame.
 * Returns whether it has a place in that segment. */
static gboolean
place_gap (GstPixelListEnc *self, GstEvent *gap)
{
  GstClockTime pts;
  PxlTimes times;

  gst_event_parse_gap (gap, &pts, NULL);
  times = pxl_times_in_segment (&self->input_segment, pts);
  return pxl_frame_writer_push_caps (self->writer) &&
      GST_CLOCK_TIME_IS_VALID (pxl_text_stream_place (
          pxl_frame_writer_get_stream (self->writer), &times));
}

static void
take_segment (GstPixelListEnc *self, GstEvent *event)
{
  PxlTextStream *output = pxl_frame_writer_get_stream (self->writer);

  gst_event_copy_segment (event, &self->input_segment);
  output->rate = ABS (self->input_segment.rate);
  output->seqnum = gst_event_get_seqnum (event);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPixelListEnc *self = PXL_ENCODER (parent);
  g_autoptr (GstEvent) own = event;
  PxlTimes times;

  if (GST_EVENT_IS_SERIALIZED (event))
    pxl_frame_writer_catch_up (self->writer);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return pxl_frame_writer_push_caps (self->writer);
    case GST_EVENT_SEGMENT:
      take_segment (self, event);
      return TRUE;
    case GST_EVENT_GAP:
      if (!place_gap (self, event))
        return TRUE;
      break;
    case GST_EVENT_FLUSH_STOP:
      pxl_frame_writer_flush (self->writer);
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      times = pxl_times_in_segment (&self->input_segment, GST_CLOCK_TIME_NONE);
      pxl_frame_writer_end_segment (
          self->writer, &times, GST_EVENT_TYPE (event) == GST_EVENT_EOS);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&own));
}

/* Bytes of the input say nothing about bytes of the text. */
static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION)
    gst_query_parse_position (query, &format, NULL);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION)
    gst_query_parse_duration (query, &format, NULL);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  return format != GST_FORMAT_BYTES &&
      gst_pad_query_default (pad, parent, query);
}

/* By default filesink holds back 64 KiB, which may be minutes of rows and is
 * lost if the program is killed. No event or flag empties that buffer without
 * also syncing the disk, and filesink makes it before this element starts. So
 * it is switched off here, unless the user has chosen a buffer-mode. */
static GstPadLinkReturn
src_link (GstPad *pad, GstObject *parent, GstPad *peer)
{
  g_autoptr (GstElement) sink = gst_pad_get_parent_element (peer);
  const gint default_mode = -1;
  gint mode;

  if (sink && g_str_equal (G_OBJECT_TYPE_NAME (sink), "GstFileSink")) {
    g_object_get (sink, "buffer-mode", &mode, NULL);
    if (mode == default_mode)
      gst_util_set_object_arg (G_OBJECT (sink), "buffer-mode", "unbuffered");
  }
  return GST_PAD_LINK_OK;
}

/* The pixels are never read, so upstream may lay them out as it likes. */
static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    return TRUE;
  }
  if (GST_QUERY_IS_SERIALIZED (query) && PXL_ENCODER (parent)->writer)
    pxl_frame_writer_catch_up (PXL_ENCODER (parent)->writer);
  return gst_pad_query_default (pad, parent, query);
}

static gboolean
check_form (const PxlTextForm *form, GError **error)
{
  if (form->format == PXL_TEXT_JSONL && form->rows != PXL_ROWS_POINTS)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows is for format=csv. To shorten JSON Lines, set points=false.");
  if (form->format == PXL_TEXT_CSV && form->rows == PXL_ROWS_POINTS &&
      !form->points)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "points=false leaves rows=points nothing to write. Set rows=frames, "
        "blobs or tracks.");
  return TRUE;
}

/* A query can reach even a pad that is not active. It comes under the stream
 * lock, so the writer is replaced under that too. */
static void
set_writer (GstPixelListEnc *self, PxlFrameWriter *writer)
{
  GST_PAD_STREAM_LOCK (self->sinkpad);
  g_clear_pointer (&self->writer, pxl_frame_writer_free);
  self->writer = writer;
  GST_PAD_STREAM_UNLOCK (self->sinkpad);
}

static void
stop (GstPixelListEnc *self)
{
  set_writer (self, NULL);
  pxl_live_stop (self->live);
}

static gboolean
start (GstPixelListEnc *self)
{
  g_autoptr (PxlSnapshot) snapshot = pxl_live_start (self->live);
  const PxlTextForm *form = &((const Options *) snapshot)->form;
  g_autoptr (GError) error = NULL;

  if (!check_form (form, &error)) {
    stop (self);
    pxl_report_error (self, error);
    return FALSE;
  }
  if (form->missed && form->format == PXL_TEXT_CSV &&
      form->rows != PXL_ROWS_TRACKS)
    PXL_WARN (self, "A setting has no effect: missed=true needs rows=tracks.");
  gst_segment_init (&self->input_segment, GST_FORMAT_UNDEFINED);
  set_writer (
      self, pxl_frame_writer_new (GST_ELEMENT (self), self->srcpad, form));
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange change)
{
  GstPixelListEnc *self = PXL_ENCODER (element);
  GstStateChangeReturn outcome;

  if (change == GST_STATE_CHANGE_READY_TO_PAUSED && !start (self))
    return GST_STATE_CHANGE_FAILURE;
  outcome = GST_ELEMENT_CLASS (pxl_encoder_parent_class)
                ->change_state (element, change);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (self);
  return outcome;
}

static void
pxl_encoder_class_init (GstPixelListEncClass *class)
{
  GObjectClass *object = G_OBJECT_CLASS (class);
  GstElementClass *element = GST_ELEMENT_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list encoder",
      "Encoder/Metadata",
      "Writes the lists from pixellist as JSON Lines or CSV", PXL_AUTHOR);
  gst_element_class_add_static_pad_template (element, &sink_template);
  gst_element_class_add_static_pad_template (element, &src_template);
  element->change_state = change_state;
  pxl_live_class_init (object);
  pxl_live_install_table (object, option_table, "GstPixelListEnc");
}

static void
pxl_encoder_init (GstPixelListEnc *self)
{
  static const PxlLiveMethods methods = { .size = sizeof (Options) };

  self->live = pxl_live_new (GST_ELEMENT (self), &methods);
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->srcpad);
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_set_link_function (self->srcpad, src_link);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
