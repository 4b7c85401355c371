#include "text-stream.h"

#include <string.h>

void
pxl_text_stream_reset (PxlTextStream *stream)
{
  *stream = (PxlTextStream){ .pad = stream->pad,
    .header = stream->header,
    .header_is_due = stream->header != NULL,
    .rate = 1 };
  gst_segment_init (&stream->segment, GST_FORMAT_UNDEFINED);
}

static gboolean
segment_fits (const GstSegment *segment, const PxlTimes *times)
{
  PxlTimes own = pxl_times_in_segment (segment, times->pts);

  return own.running_time == times->running_time &&
      own.stream_time == times->stream_time;
}

GstClockTime
pxl_text_stream_place (PxlTextStream *stream, const PxlTimes *times)
{
  gboolean is_timed = GST_CLOCK_TIME_IS_VALID (times->running_time);
  GstSegment *segment = &stream->segment;
  GstEvent *event;

  if (is_timed ? !segment_fits (segment, times)
               : segment->format == GST_FORMAT_UNDEFINED) {
    gst_segment_init (segment, GST_FORMAT_TIME);
    if (is_timed) {
      segment->start = segment->position = times->pts;
      segment->base = times->running_time;
      segment->time = times->stream_time;
      segment->rate = stream->rate;
    }
    event = gst_event_new_segment (segment);
    if (stream->seqnum != GST_SEQNUM_INVALID)
      gst_event_set_seqnum (event, stream->seqnum);
    gst_pad_push_event (stream->pad, event);
  }
  return is_timed ? times->pts : GST_CLOCK_TIME_NONE;
}

static GstFlowReturn
push_buffer (PxlTextStream *stream, GstBuffer *buffer)
{
  GST_BUFFER_OFFSET (buffer) = stream->n_bytes;
  stream->n_bytes += gst_buffer_get_size (buffer);
  GST_BUFFER_OFFSET_END (buffer) = stream->n_bytes;
  return gst_pad_push (stream->pad, buffer);
}

GstBuffer *
pxl_text_stream_make_header (const PxlTextStream *stream)
{
  GstBuffer *buffer =
      gst_buffer_new_memdup (stream->header, strlen (stream->header));

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_HEADER);
  return buffer;
}

GstFlowReturn
pxl_text_stream_send_header (PxlTextStream *stream, GstClockTime pts)
{
  GstBuffer *header;

  if (!stream->header_is_due)
    return GST_FLOW_OK;
  stream->header_is_due = FALSE;
  header = pxl_text_stream_make_header (stream);
  GST_BUFFER_PTS (header) = pts;
  return push_buffer (stream, header);
}

void
pxl_text_stream_begin_frame (
    PxlTextStream *stream, const PxlTimes *times, GstClockTime duration)
{
  stream->pts = pxl_text_stream_place (stream, times);
  stream->duration = duration;
  stream->flow = pxl_text_stream_send_header (stream, stream->pts);
  stream->is_first_piece = TRUE;
  stream->text = g_string_sized_new (stream->last_length);
}

/* Several sinks abort on an empty buffer. A gap tells them the same: it prerolls
 * a sink, and keeps it in time. */
static GstFlowReturn
send_gap (PxlTextStream *stream)
{
  gboolean is_timed = GST_CLOCK_TIME_IS_VALID (stream->pts);

  gst_pad_push_event (stream->pad,
      gst_event_new_gap (is_timed ? stream->pts : stream->segment.start,
          is_timed ? stream->duration : GST_CLOCK_TIME_NONE));
  return GST_PAD_IS_FLUSHING (stream->pad) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

static void
string_free (gpointer text)
{
  g_string_free (text, TRUE);
}

/* Takes over @text, which may be NULL. */
static void
append_text (GstBuffer *buffer, GString *text)
{
  if (text && text->len > 0)
    gst_buffer_append_memory (buffer,
        gst_memory_new_wrapped (GST_MEMORY_FLAG_READONLY, text->str, text->len,
            0, text->len, text, string_free));
  else if (text)
    string_free (text);
}

/* Later pieces are marked as delta units, so that a network sink can start a
 * new client at the beginning of a record. */
static void
send_text (PxlTextStream *stream, GstBufferFlags flags)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  append_text (buffer, g_steal_pointer (&stream->lead));
  append_text (buffer, g_steal_pointer (&stream->text));
  if (stream->flow != GST_FLOW_OK)
    return;
  if (gst_buffer_n_memory (buffer) == 0) {
    stream->flow = send_gap (stream);
    return;
  }
  GST_BUFFER_PTS (buffer) = stream->pts;
  GST_BUFFER_DURATION (buffer) = stream->duration;
  GST_BUFFER_FLAG_SET (buffer,
      flags | (stream->is_first_piece ? 0 : GST_BUFFER_FLAG_DELTA_UNIT));
  stream->is_first_piece = FALSE;
  stream->flow = push_buffer (stream, g_steal_pointer (&buffer));
}

void
pxl_text_stream_send_piece (PxlTextStream *stream)
{
  gsize length = stream->text->len;

  if (!stream->kept)
    send_text (stream, 0);
  else
    g_ptr_array_add (stream->kept, stream->text);
  if (stream->kept && stream->kept->len == PXL_MAX_KEPT_PIECES)
    stream->flow = GST_FLOW_EOS;
  stream->text = g_string_sized_new (length);
}

GstFlowReturn
pxl_text_stream_end_frame (PxlTextStream *stream)
{
  stream->last_length = stream->text->len;
  send_text (stream, GST_BUFFER_FLAG_MARKER);
  return stream->flow;
}

void
pxl_text_stream_begin_keeping (PxlTextStream *stream, gsize expected_bytes)
{
  *stream = (PxlTextStream){
    .text = g_string_sized_new (MIN (expected_bytes, PXL_TEXT_PIECE_BYTES)),
    .kept = g_ptr_array_new_with_free_func (string_free),
  };
}

GPtrArray *
pxl_text_stream_end_keeping (PxlTextStream *stream)
{
  g_autoptr (GPtrArray) kept = stream->kept;

  g_ptr_array_add (kept, stream->text);
  return stream->flow == GST_FLOW_OK ? g_steal_pointer (&kept) : NULL;
}

void
pxl_text_stream_add_kept (PxlTextStream *stream, GPtrArray *pieces)
{
  stream->lead = stream->text;
  stream->text = g_ptr_array_steal_index (pieces, 0);
  while (pieces->len > 0) {
    send_text (stream, 0);
    stream->text = g_ptr_array_steal_index (pieces, 0);
  }
  g_ptr_array_unref (pieces);
}
