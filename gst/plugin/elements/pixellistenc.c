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
#include <gst/pixellist/result-private.h>
#include <gst/video/video.h>

#include "elements.h"
#include "core/error.h"
#include "live.h"
#include "output/records.h"
#include "output/summaries.h"
#include "report.h"

typedef enum
{
  FORMAT_JSONL,
  FORMAT_CSV,
} Format;

typedef struct
{
  PxlSnapshot parent;
  Format format;
  PxlRowKind rows;
  PxlColumnSet columns;
  gboolean points, missed;
} Options;

#define PXL_OWNER Options

static const PxlOption option_table[] = {
  { PXL_STEP_OUTPUT, "format", PXL_WHILE_STOPPED,
      PXL_CHOICES (format,
          { FORMAT_JSONL, "jsonl", "One line of JSON for each list" },
          { FORMAT_CSV, "csv", "A header, then rows" }),
      "The kind of text" },
  { PXL_STEP_OUTPUT, "rows", PXL_WHILE_STOPPED,
      PXL_CHOICES (rows, { PXL_ROWS_POINTS, "points", "A point" },
          { PXL_ROWS_BLOBS, "blobs", "A blob from pixellistblobs" },
          { PXL_ROWS_FRAMES, "frames", "A list's counts" },
          { PXL_ROWS_TRACKS, "tracks",
              "A sighting of a track from pixellisttrack, with all columns" },
          { PXL_ROWS_SUMMARIES, "summaries",
              "A whole track from pixellisttrack" }),
      "What a row of CSV stands for" },
  { PXL_STEP_OUTPUT, "columns", PXL_WHILE_STOPPED,
      PXL_CHOICES (columns,
          { PXL_COLUMNS_MEASURED, "measured",
              "The standard ones, and all that is measured of a blob" },
          { PXL_COLUMNS_STANDARD, "standard", "A set that never changes" },
          { PXL_COLUMNS_ALL, "all", "All fields, with the times" }),
      "Which columns CSV has. JSON Lines always has every field" },
  { PXL_STEP_OUTPUT, "points", PXL_WHILE_STOPPED, PXL_BOOLEAN (points, TRUE),
      "Write the points, and not only the counts, blobs and tracks" },
  { PXL_STEP_OUTPUT, "missed", PXL_WHILE_STOPPED, PXL_BOOLEAN (missed, FALSE),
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

  /* As they were at the start, and NULL while stopped. */
  Options *options;
  GstSegment input_segment;
  PxlTextStream output;
  PxlRowHistory *history;
  PxlSummaries *summaries;
  /* As in PxlRecord. */
  PxlResultFlags known;
  gboolean warned_no_meta, warned_late_columns;
  guint64 n_frames;
};

G_DEFINE_TYPE (GstPixelListEnc, pxl_encoder, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    pixellistenc, "pixellistenc", GST_RANK_NONE, pxl_encoder_get_type ())

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("application/x-ndjson; text/csv"));

static gboolean
has_measured_columns (const Options *options)
{
  return options->format == FORMAT_CSV &&
      (options->rows == PXL_ROWS_TRACKS ||
          (options->rows == PXL_ROWS_BLOBS &&
              options->columns != PXL_COLUMNS_STANDARD));
}

/* Network sinks send the stream header to each client that joins. */
static gboolean
set_caps (GstPixelListEnc *self)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (
      self->options->format == FORMAT_CSV ? "text/csv"
                                          : "application/x-ndjson");
  g_auto (GValue) headers = G_VALUE_INIT;
  GValue header = G_VALUE_INIT;

  if (self->output.header) {
    g_value_take_boxed (g_value_init (&header, GST_TYPE_BUFFER),
        pxl_text_stream_make_header (&self->output));
    gst_value_array_append_and_take_value (
        g_value_init (&headers, GST_TYPE_ARRAY), &header);
    gst_caps_set_value (caps, "streamheader", &headers);
  }
  return gst_pad_set_caps (self->srcpad, caps);
}

static gboolean
push_caps (GstPixelListEnc *self)
{
  return gst_pad_has_current_caps (self->srcpad) || set_caps (self);
}

/* Where CSV has measured columns, the @flags of the first frame say which. */
static void
settle_columns (GstPixelListEnc *self, PxlResultFlags flags)
{
  const Options *options = self->options;

  if (self->output.header || !has_measured_columns (options))
    return;
  self->known = flags & PXL_FLAGS_THAT_ADD_COLUMNS;
  self->output.header = pxl_records_make_csv_header (
      options->rows, options->columns, self->known);
  self->output.header_is_due = TRUE;
  set_caps (self);
}

/* Finds every reason to fail before any of the frame's text is written.
 * *@all_flags gets those of its lists. */
static gboolean
check_lists (GstPixelListEnc *self, GstBuffer *frame, PxlResultFlags *all_flags,
    GError **error)
{
  const Options *options = self->options;
  gboolean writes_points = options->points && options->rows == PXL_ROWS_POINTS;
  gboolean writes_noise = writes_points &&
      (options->format == FORMAT_JSONL || options->columns == PXL_COLUMNS_ALL);
  PxlNeeds needed = (writes_points ? PXL_NEED_POINTS : 0) |
      (writes_noise ? PXL_NEED_NOISE : 0) |
      (options->format == FORMAT_JSONL || options->rows == PXL_ROWS_BLOBS
              ? PXL_NEED_BLOBS
              : 0);
  GstPixelListFlags flags = 0;
  GstPixelListMeta *meta;
  guint n = 0;

  for (; (meta = gst_buffer_get_nth_pixel_list_meta (frame, n)); n++) {
    if (!pxl_result_wait_for (pxl_unwrap (meta->result), needed, error))
      return FALSE;
    flags |= gst_pixel_list_result_get_flags (meta->result);
  }
  *all_flags = (PxlResultFlags) flags;
  if (n == 0)
    pxl_report_no_meta (self, NULL, &self->warned_no_meta);
  else if (options->rows == PXL_ROWS_BLOBS &&
      !(flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows=blobs needs blobs. Put pixellistblobs before this element.");
  else if (options->rows >= PXL_ROWS_TRACKS &&
      !(flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows=%s needs tracks. Put pixellistblobs and then pixellisttrack "
        "before this element.",
        options->rows == PXL_ROWS_TRACKS ? "tracks" : "summaries");
  return TRUE;
}

static void
warn_of_late_columns (GstPixelListEnc *self, PxlResultFlags flags)
{
  if (self->warned_late_columns || !has_measured_columns (self->options) ||
      !(flags & PXL_FLAGS_OF_MEASURING & ~self->known))
    return;
  PXL_WARN (self,
      "CSV's columns were fixed before this fit or aperture was set, so they lack it. "
      "Set it before the first frame, or write JSON Lines.");
  self->warned_late_columns = TRUE;
}

/* The history of the list @index of @frame, which is @result. */
static GQueue *
get_earlier_frames (GstPixelListEnc *self, GstBuffer *frame, guint index,
    GstPixelListResult *result)
{
  guint namesakes = 0;

  for (guint i = 0; i < index; i++)
    namesakes += pxl_result_is_from (
        pxl_unwrap (gst_buffer_get_nth_pixel_list_meta (frame, i)->result),
        pxl_unwrap (result)->source);
  return pxl_row_history_get (self->history, result, namesakes);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPixelListEnc *self = PXL_ENCODER (parent);
  const Options *options = self->options;
  g_autoptr (GstBuffer) frame = buffer;
  g_autoptr (GError) error = NULL;
  PxlRecord record = { .frame = self->n_frames,
    .times =
        pxl_times_of_buffer (GST_ELEMENT (self), &self->input_segment, frame) };
  GstPixelListMeta *meta;
  PxlResultFlags flags;

  if (!pxl_segment_shows_buffer (&self->input_segment, frame))
    return GST_FLOW_OK;
  self->n_frames++;
  if (!check_lists (self, frame, &flags, &error)) {
    pxl_report_error (self, error);
    return GST_FLOW_ERROR;
  }
  settle_columns (self, flags);
  push_caps (self);
  warn_of_late_columns (self, flags);
  record.known = self->known;
  pxl_text_stream_begin_frame (
      &self->output, &record.times, GST_BUFFER_DURATION (frame));
  for (guint i = 0; (meta = gst_buffer_get_nth_pixel_list_meta (frame, i));
       i++) {
    record.result = meta->result;
    if (options->rows == PXL_ROWS_TRACKS)
      pxl_records_write_track_rows (&self->output, &record,
          get_earlier_frames (self, frame, i, meta->result), options->missed);
    else if (options->rows == PXL_ROWS_SUMMARIES)
      pxl_summaries_add (self->summaries, &self->output, &record,
          get_earlier_frames (self, frame, i, meta->result));
    else if (options->format == FORMAT_CSV)
      pxl_records_write_csv (
          &self->output, &record, options->rows, options->columns);
    else
      pxl_records_write_json (&self->output, &record, options->points);
  }
  /* The frame goes back to its pool before the sink waits for the clock. */
  gst_clear_buffer (&frame);
  return pxl_text_stream_end_frame (&self->output);
}

/* For events that need caps and a segment before them, and may come before any
 * frame. Returns whether @pts has a place in that segment. */
static gboolean
prepare_for_event (GstPixelListEnc *self, GstClockTime pts)
{
  PxlTimes times = pxl_times_in_segment (&self->input_segment, pts);

  return push_caps (self) &&
      GST_CLOCK_TIME_IS_VALID (pxl_text_stream_place (&self->output, &times));
}

static void
write_last_summaries (GstPixelListEnc *self)
{
  PxlTimes times =
      pxl_times_in_segment (&self->input_segment, GST_CLOCK_TIME_NONE);

  pxl_text_stream_begin_frame (&self->output, &times, GST_CLOCK_TIME_NONE);
  pxl_summaries_finish (self->summaries, &self->output);
  pxl_text_stream_end_frame (&self->output);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPixelListEnc *self = PXL_ENCODER (parent);
  g_autoptr (GstEvent) own = event;
  GstClockTime pts;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return push_caps (self);
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->input_segment);
      self->output.rate = ABS (self->input_segment.rate);
      self->output.seqnum = gst_event_get_seqnum (event);
      return TRUE;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &pts, NULL);
      if (!prepare_for_event (self, pts))
        return TRUE;
      break;
    case GST_EVENT_FLUSH_STOP:
      /* A file sink empties its file at a flush, header and all. */
      pxl_text_stream_reset (&self->output);
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      settle_columns (self, 0);
      prepare_for_event (self, GST_CLOCK_TIME_NONE);
      pxl_text_stream_send_header (&self->output, GST_CLOCK_TIME_NONE);
      if (GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
          self->options->rows == PXL_ROWS_SUMMARIES)
        write_last_summaries (self);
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
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
check_options (const Options *options, GError **error)
{
  if (options->format == FORMAT_JSONL && options->rows != PXL_ROWS_POINTS)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows is for format=csv. To shorten JSON Lines, set points=false.");
  if (options->format == FORMAT_CSV && options->rows == PXL_ROWS_POINTS &&
      !options->points)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "points=false leaves rows=points nothing to write. Set rows=frames, "
        "blobs or tracks.");
  return TRUE;
}

static void
stop (GstPixelListEnc *self)
{
  pxl_live_stop (self->live);
  g_clear_pointer (&self->output.header, g_free);
  g_clear_pointer (&self->summaries, pxl_summaries_free);
  g_clear_pointer (&self->history, pxl_row_history_free);
  if (self->options)
    pxl_snapshot_unref (&g_steal_pointer (&self->options)->parent);
}

static gboolean
start (GstPixelListEnc *self)
{
  g_autoptr (GError) error = NULL;
  const Options *options = self->options =
      (Options *) pxl_live_start (self->live);

  if (options->rows == PXL_ROWS_SUMMARIES)
    self->output.header = g_strdup (PXL_SUMMARY_HEADER);
  else if (options->format == FORMAT_CSV && !has_measured_columns (options))
    self->output.header =
        pxl_records_make_csv_header (options->rows, options->columns, 0);
  pxl_text_stream_reset (&self->output);
  gst_segment_init (&self->input_segment, GST_FORMAT_UNDEFINED);
  self->known = 0;
  self->warned_no_meta = self->warned_late_columns = FALSE;
  self->n_frames = 0;
  self->history = pxl_row_history_new ();
  self->summaries = pxl_summaries_new ();
  if (!check_options (options, &error)) {
    stop (self);
    pxl_report_error (self, error);
  } else if (options->missed && options->format == FORMAT_CSV &&
      options->rows != PXL_ROWS_TRACKS) {
    PXL_WARN (self, "A setting has no effect: missed=true needs rows=tracks.");
  }
  return !error;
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
  self->output.pad = self->srcpad;
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
