/* The stream of text that leaves the encoder's source pad.
 *
 * Its segments and offsets are its own. The input's would do harm: a file sink
 * seeks to a segment in bytes, and every sink drops what lies outside a segment
 * in time. Only one thread at a time may call these. */
#pragma once

#include "times.h"

typedef struct
{
  GstPad *pad;
  /* Sent before the first record, and again after each flush. May be NULL. */
  gchar *header;
  gboolean header_is_due;
  /* Its format is undefined until one has been sent. */
  GstSegment segment;
  /* The rate and sequence number for the next segment. */
  gdouble rate;
  guint32 seqnum;
  guint64 n_bytes;

  /* The text of the present frame that has not been sent yet. */
  GString *text;
  /* What comes before that, where it has not been copied in. May be NULL. */
  GString *lead;
  /* In a stream that sends nothing, the pieces so far. */
  GPtrArray *kept;
  /* The length of the last piece. The next one starts with room for as much. */
  gsize last_length;
  GstClockTime pts, duration;
  gboolean is_first_piece;
  GstFlowReturn flow;
} PxlTextStream;

/* For a start and a flush. Keeps @stream's pad and header. */
void pxl_text_stream_reset (PxlTextStream *stream);

/* Makes sure that a segment has been sent in which @times->pts has its running
 * time and stream time. Returns the timestamp to use, which is none for times
 * without a running time. */
GstClockTime pxl_text_stream_place (
    PxlTextStream *stream, const PxlTimes *times);

/* Sends the header if it is due. @pts is that of the first frame, if there is
 * one: multifilesink measures a file's duration from its first buffer. */
GstFlowReturn pxl_text_stream_send_header (
    PxlTextStream *stream, GstClockTime pts);

/* Between these two, append one frame's text to @stream->text. A frame without
 * text gives a gap event. */
void pxl_text_stream_begin_frame (
    PxlTextStream *stream, const PxlTimes *times, GstClockTime duration);
GstFlowReturn pxl_text_stream_end_frame (PxlTextStream *stream);

/* Large enough for a list of 65,536 points to stay in one buffer. */
#define PXL_TEXT_PIECE_BYTES ((gsize) 4 << 20)

void pxl_text_stream_send_piece (PxlTextStream *stream);

#define PXL_MAX_KEPT_PIECES 4

/* Between these two, a stream with no pad takes text and keeps its pieces. They
 * are returned as GStrings, or NULL if there were too many. */
void pxl_text_stream_begin_keeping (
    PxlTextStream *stream, gsize expected_bytes);
GPtrArray *pxl_text_stream_end_keeping (PxlTextStream *stream);

/* Takes over such @pieces as the rest of the frame's text. */
void pxl_text_stream_add_kept (PxlTextStream *stream, GPtrArray *pieces);

/* Where to write a point or blob of at most @bytes, or NULL once downstream
 * takes no more. It first sends the text so far if that makes a piece, so a
 * record of any length needs bounded memory. */
static inline gchar *
pxl_text_stream_claim (PxlTextStream *stream, gsize bytes)
{
  gsize length;

  if (stream->text->len >= PXL_TEXT_PIECE_BYTES)
    pxl_text_stream_send_piece (stream);
  length = stream->text->len;
  if (length + bytes >= stream->text->allocated_len)
    g_string_truncate (
        g_string_set_size (stream->text, length + bytes), length);
  /* New text seldom lies in the cache. */
  for (gsize line = 0; line < 4; line++)
    __builtin_prefetch (stream->text->str + length + 2048 + 64 * line, 1);
  return stream->flow == GST_FLOW_OK ? stream->text->str + length : NULL;
}

/* Adds what was written there, up to @end, to the text. */
static inline void
pxl_text_stream_commit (PxlTextStream *stream, gchar *end)
{
  *end = '\0';
  stream->text->len = (gsize) (end - stream->text->str);
}

/* A buffer with the header flag, for the stream header in caps too. */
GstBuffer *pxl_text_stream_make_header (const PxlTextStream *stream);
