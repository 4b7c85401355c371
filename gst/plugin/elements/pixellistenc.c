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
#include <string.h>

#include "elements.h"
#include "error.h"
#include "settings/fields.h"
#include "output/records.h"
#include "report.h"

typedef enum
{
  FORMAT_JSONL,
  FORMAT_CSV,
} Format;

typedef struct
{
  Format format;
  PxlRowKind rows;
  gboolean points;
} Options;

G_DECLARE_FINAL_TYPE (GstPixelListEnc, pxl_encoder, PXL, ENCODER, GstElement)

struct _GstPixelListEnc
{
  GstElement parent;
  GstPad *sinkpad, *srcpad;
  /* Under the object lock. */
  Options properties;

  /* As they were at the start: a stream keeps one format. */
  Options options;
  gboolean header_due, warned_no_meta;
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

static GstBuffer *
make_header (GstPixelListEnc *self)
{
  const gchar *header = pxl_records_csv_header (self->options.rows);
  GstBuffer *buffer = gst_buffer_new_memdup (header, strlen (header));

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_HEADER);
  return buffer;
}

static GstFlowReturn
push_header (GstPixelListEnc *self)
{
  if (!self->header_due)
    return GST_FLOW_OK;
  self->header_due = FALSE;
  return gst_pad_push (self->srcpad, make_header (self));
}

/* Network sinks send the stream header to each client that joins. */
static gboolean
push_caps (GstPixelListEnc *self)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (
      self->options.format == FORMAT_CSV ? "text/csv" : "application/x-ndjson");
  g_auto (GValue) headers = G_VALUE_INIT;
  GValue header = G_VALUE_INIT;

  if (gst_pad_has_current_caps (self->srcpad))
    return TRUE;
  if (self->options.format == FORMAT_CSV) {
    g_value_take_boxed (
        g_value_init (&header, GST_TYPE_BUFFER), make_header (self));
    gst_value_array_append_and_take_value (
        g_value_init (&headers, GST_TYPE_ARRAY), &header);
    gst_caps_set_value (caps, "streamheader", &headers);
  }
  return gst_pad_set_caps (self->srcpad, caps);
}

static gboolean
encode (GstPixelListEnc *self, GstBuffer *frame, GString *text, GError **error)
{
  const Options *options = &self->options;
  gboolean has_blobs = FALSE;
  GstPixelListMeta *meta;
  guint n = 0;

  for (; (meta = gst_buffer_get_nth_pixel_list_meta (frame, n)); n++) {
    PxlRecord record = { self->n_frames, GST_BUFFER_PTS (frame), meta->result };

    if (!gst_pixel_list_result_wait (meta->result, error))
      return FALSE;
    if (gst_pixel_list_result_get_flags (meta->result) &
        GST_PIXEL_LIST_FLAG_HAS_BLOBS)
      has_blobs = TRUE;
    if (options->format == FORMAT_CSV)
      pxl_records_append_csv (text, &record, options->rows);
    else
      pxl_records_append_json (text, &record, options->points);
  }
  self->n_frames++;
  if (n == 0)
    pxl_report_no_meta (self, NULL, &self->warned_no_meta);
  else if (options->rows == PXL_ROWS_BLOBS && !has_blobs)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows=blobs needs blobs. Put pixellistblobs before this element.");
  return TRUE;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPixelListEnc *self = PXL_ENCODER (parent);
  g_autoptr (GstBuffer) frame = buffer;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;
  GstBuffer *out;

  if (!encode (self, frame, text, &error)) {
    pxl_report_error (self, error);
    return GST_FLOW_ERROR;
  }
  if ((flow = push_header (self)) != GST_FLOW_OK)
    return flow;
  /* A frame without rows still has to preroll the sink and move its clock. */
  bytes = g_string_free_to_bytes (g_steal_pointer (&text));
  out = g_bytes_get_size (bytes) > 0 ? gst_buffer_new_wrapped_bytes (bytes)
                                     : gst_buffer_new ();
  GST_BUFFER_PTS (out) = GST_BUFFER_PTS (frame);
  GST_BUFFER_DURATION (out) = GST_BUFFER_DURATION (frame);
  gst_clear_buffer (&frame);
  return gst_pad_push (self->srcpad, out);
}

/* A stream without frames may have had neither caps nor a segment. */
static void
push_lone_header (GstPixelListEnc *self)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (push_caps (self) &&
      gst_pad_push_event (self->srcpad, gst_event_new_segment (&segment)))
    push_header (self);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPixelListEnc *self = PXL_ENCODER (parent);

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_unref (event);
    return push_caps (self);
  }
  /* A file sink empties its file at a flush, header and all. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    self->header_due = self->options.format == FORMAT_CSV;
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->header_due)
    push_lone_header (self);
  return gst_pad_event_default (pad, parent, event);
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
start (GstPixelListEnc *self, GError **error)
{
  const Options *options = &self->options;

  GST_OBJECT_LOCK (self);
  self->options = self->properties;
  GST_OBJECT_UNLOCK (self);
  self->header_due = options->format == FORMAT_CSV;
  self->warned_no_meta = FALSE;
  self->n_frames = 0;
  if (options->format == FORMAT_JSONL && options->rows != PXL_ROWS_POINTS)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows is for format=csv. To shorten JSON Lines, set points=false.");
  if (options->format == FORMAT_CSV && options->rows == PXL_ROWS_POINTS &&
      !options->points)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "points=false leaves rows=points nothing to write. Set rows=frames or "
        "blobs.");
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange change)
{
  g_autoptr (GError) error = NULL;

  if (change == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !start (PXL_ENCODER (element), &error)) {
    pxl_report_error (element, error);
    return GST_STATE_CHANGE_FAILURE;
  }
  return GST_ELEMENT_CLASS (pxl_encoder_parent_class)
      ->change_state (element, change);
}

#define OPTION(field, spec) \
  PXL_FIELD (object, GstPixelListEnc, properties.field, spec)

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
  object->set_property = pxl_fields_set;
  object->get_property = pxl_fields_get;

  OPTION (format,
      g_param_spec_enum ("format", "Format", "The kind of text",
          PXL_ENUM ("GstPixelListEncFormat",
              { FORMAT_JSONL, "One line of JSON for each list", "jsonl" },
              { FORMAT_CSV, "A header, then rows", "csv" }),
          FORMAT_JSONL, PXL_STOPPED));
  OPTION (rows,
      g_param_spec_enum ("rows", "Rows", "What a row of CSV stands for",
          PXL_ENUM ("GstPixelListEncRows",
              { PXL_ROWS_POINTS, "A point", "points" },
              { PXL_ROWS_BLOBS, "A blob from pixellistblobs", "blobs" },
              { PXL_ROWS_FRAMES, "A list's counts", "frames" }),
          PXL_ROWS_POINTS, PXL_STOPPED));
  OPTION (points,
      g_param_spec_boolean ("points", "Points",
          "Write the points, and not only the counts and blobs", TRUE,
          PXL_STOPPED));
}

static void
pxl_encoder_init (GstPixelListEnc *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
