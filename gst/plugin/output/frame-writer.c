#include "frame-writer.h"

#include <gst/pixellist/result-private.h>

#include "core/crew.h"
#include "core/error.h"
#include "cpu/parallel.h"
#include "draft.h"
#include "report.h"
#include "summaries.h"

/* What is kept of a frame, so that the frame itself can go back to its pool. */
typedef struct
{
  /* It has no result. */
  PxlRecord record;
  GstClockTime duration;
  GPtrArray *results;
  /* Of its only result, or NULL. */
  PxlDraft *draft;
} Frame;

struct PxlFrameWriter
{
  GstElement *element;
  PxlTextForm form;
  guint64 n_frames;
  /* The sender has one thread, and so keeps the frames in order. */
  PxlCrew *drafters, *sender;
  /* Atomic: the sender's flow, and the length of the last frame's text. */
  GstFlowReturn flow;
  guint last_bytes;
  /* As in PxlRecord. The first frame settles it, and is never left to the
   * sender. */
  PxlResultFlags known;

  /* These belong to the sender while it has frames. */
  PxlTextStream output;
  PxlRowHistory *history;
  PxlSummaries *summaries;
  gboolean warned_no_meta, warned_late_columns;
};

static gboolean
has_measured_columns (const PxlTextForm *form)
{
  return form->format == PXL_TEXT_CSV &&
      (form->rows == PXL_ROWS_TRACKS ||
          (form->rows == PXL_ROWS_BLOBS &&
              form->columns != PXL_COLUMNS_STANDARD));
}

/* Network sinks send the stream header to each client that joins. */
static gboolean
set_caps (PxlFrameWriter *self)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (
      self->form.format == PXL_TEXT_CSV ? "text/csv" : "application/x-ndjson");
  g_auto (GValue) headers = G_VALUE_INIT;
  GValue header = G_VALUE_INIT;

  if (self->output.header) {
    g_value_take_boxed (g_value_init (&header, GST_TYPE_BUFFER),
        pxl_text_stream_make_header (&self->output));
    gst_value_array_append_and_take_value (
        g_value_init (&headers, GST_TYPE_ARRAY), &header);
    gst_caps_set_value (caps, "streamheader", &headers);
  }
  return gst_pad_set_caps (self->output.pad, caps);
}

gboolean
pxl_frame_writer_push_caps (PxlFrameWriter *self)
{
  return gst_pad_has_current_caps (self->output.pad) || set_caps (self);
}

/* Where CSV has measured columns, the @flags of the first frame say which. */
static void
settle_columns (PxlFrameWriter *self, PxlResultFlags flags)
{
  if (self->output.header || !has_measured_columns (&self->form))
    return;
  self->known = flags & PXL_FLAGS_THAT_ADD_COLUMNS;
  self->output.header = pxl_records_make_csv_header (
      self->form.rows, self->form.columns, self->known);
  self->output.header_is_due = TRUE;
  set_caps (self);
}

/* Finds every reason to fail before any of the frame's text is written.
 * *@flags gets those of its lists. */
static gboolean
check_lists (PxlFrameWriter *self, const GPtrArray *results,
    PxlResultFlags *flags, GError **error)
{
  PxlRowKind rows = self->form.rows;

  *flags = 0;
  for (guint i = 0; i < results->len; i++) {
    PxlResult *result = pxl_unwrap (results->pdata[i]);

    if (!pxl_result_wait_for (
            result, pxl_records_get_needs (&self->form), error))
      return FALSE;
    *flags |= result->flags;
  }
  if (results->len == 0)
    pxl_report_no_meta (self->element, NULL, &self->warned_no_meta);
  else if (rows == PXL_ROWS_BLOBS && !(*flags & PXL_RESULT_HAS_BLOBS))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows=blobs needs blobs. Put pixellistblobs before this element.");
  else if (rows >= PXL_ROWS_TRACKS && !(*flags & PXL_RESULT_HAS_TRACKS))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "rows=%s needs tracks. Put pixellistblobs and then pixellisttrack "
        "before this element.",
        rows == PXL_ROWS_TRACKS ? "tracks" : "summaries");
  return TRUE;
}

static void
warn_of_late_columns (PxlFrameWriter *self, PxlResultFlags flags)
{
  if (self->warned_late_columns || !has_measured_columns (&self->form) ||
      !(flags & PXL_FLAGS_OF_MEASURING & ~self->known))
    return;
  PXL_WARN (self->element,
      "CSV's columns were fixed before this fit or aperture was set, so they lack it. "
      "Set it before the first frame, or write JSON Lines.");
  self->warned_late_columns = TRUE;
}

/* The history of the list @index of a frame's @results. */
static GQueue *
get_earlier_frames (PxlFrameWriter *self, const GPtrArray *results, guint index)
{
  GstPixelListResult *result = results->pdata[index];
  guint namesakes = 0;

  for (guint i = 0; i < index; i++)
    namesakes += pxl_result_is_from (
        pxl_unwrap (results->pdata[i]), pxl_unwrap (result)->source);
  return pxl_row_history_get (self->history, result, namesakes);
}

static void
write_list (PxlFrameWriter *self, const Frame *frame, guint index)
{
  PxlRecord record = frame->record;

  record.result = frame->results->pdata[index];
  record.known = self->known;
  if (self->form.rows == PXL_ROWS_SUMMARIES) {
    pxl_summaries_add (self->summaries, &self->output, &record,
        get_earlier_frames (self, frame->results, index));
    return;
  }
  if (self->form.rows == PXL_ROWS_TRACKS)
    pxl_records_write_early_rows (&self->output, &record,
        get_earlier_frames (self, frame->results, index));
  if (!frame->draft || !pxl_draft_use (frame->draft, &self->output))
    pxl_records_write (&self->output, &record, &self->form);
}

static GstFlowReturn
send_frame (PxlFrameWriter *self, const Frame *frame)
{
  guint64 bytes_before = self->output.n_bytes;
  g_autoptr (GError) error = NULL;
  PxlResultFlags flags;
  GstFlowReturn flow;

  if (!check_lists (self, frame->results, &flags, &error)) {
    pxl_report_error (self->element, error);
    return GST_FLOW_ERROR;
  }
  settle_columns (self, flags);
  pxl_frame_writer_push_caps (self);
  warn_of_late_columns (self, flags);
  pxl_text_stream_begin_frame (
      &self->output, &frame->record.times, frame->duration);
  for (guint i = 0; i < frame->results->len; i++)
    write_list (self, frame, i);
  flow = pxl_text_stream_end_frame (&self->output);
  g_atomic_int_set (&self->last_bytes,
      (guint) MIN (self->output.n_bytes - bytes_before, G_MAXINT));
  return flow;
}

static void
frame_free (Frame *frame)
{
  g_clear_pointer (&frame->draft, pxl_draft_unref);
  g_ptr_array_unref (frame->results);
  g_free (frame);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Frame, frame_free)

/* Once a frame is refused, those behind it are dropped until upstream knows. */
static void
send_later (gpointer frame, gpointer writer)
{
  PxlFrameWriter *self = writer;

  if (g_atomic_int_get (&self->flow) == GST_FLOW_OK)
    g_atomic_int_set (&self->flow, send_frame (self, frame));
  frame_free (frame);
}

static void
write_draft (gpointer draft, gpointer unused)
{
  pxl_draft_write (draft);
  pxl_draft_unref (draft);
}

/* Takes over @buffer. */
static Frame *
take_lists (PxlFrameWriter *self, GstBuffer *buffer, const PxlTimes *times)
{
  Frame *frame = g_new0 (Frame, 1);
  GstPixelListMeta *meta;

  frame->record = (PxlRecord){ .frame = self->n_frames++, .times = *times };
  frame->duration = GST_BUFFER_DURATION (buffer);
  frame->results = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_pixel_list_result_unref);
  for (guint i = 0; (meta = gst_buffer_get_nth_pixel_list_meta (buffer, i));
       i++)
    g_ptr_array_add (frame->results, gst_pixel_list_result_ref (meta->result));
  gst_buffer_unref (buffer);
  return frame;
}

/* Takes over @frame. */
static void
hand_over (PxlFrameWriter *self, Frame *frame, guint n_threads)
{
  gsize bytes = g_atomic_int_get (&self->last_bytes);
  PxlRecord record = frame->record;

  if (frame->results->len == 1 && self->form.rows != PXL_ROWS_SUMMARIES &&
      pxl_draft_suits (bytes)) {
    record.result = frame->results->pdata[0];
    record.known = self->known;
    frame->draft = pxl_draft_new (&record, &self->form, bytes);
    pxl_crew_give (self->drafters, pxl_draft_ref (frame->draft), n_threads,
        n_threads + PXL_WAITING_FRAMES);
  }
  pxl_crew_give (self->sender, frame, 1, n_threads + PXL_WAITING_FRAMES);
}

static gboolean
is_for_later (PxlFrameWriter *self, PxlResult *list)
{
  return self->n_frames > 1 &&
      (!pxl_result_is_finished (list) ||
          pxl_draft_suits (g_atomic_int_get (&self->last_bytes)) ||
          !pxl_crew_is_idle (self->sender));
}

GstFlowReturn
pxl_frame_writer_add (
    PxlFrameWriter *self, GstBuffer *buffer, const PxlTimes *times)
{
  g_autoptr (Frame) frame = take_lists (self, buffer, times);
  PxlResult *list =
      frame->results->len > 0 ? pxl_unwrap (frame->results->pdata[0]) : NULL;
  guint n_threads = list ? pxl_parallel_crew_size (list->n_threads) : 1;
  GstFlowReturn earlier;

  if (n_threads > 1 && g_atomic_int_get (&self->flow) == GST_FLOW_OK &&
      is_for_later (self, list)) {
    hand_over (self, g_steal_pointer (&frame), n_threads);
    return GST_FLOW_OK;
  }
  pxl_frame_writer_catch_up (self);
  earlier = self->flow;
  self->flow = GST_FLOW_OK;
  /* A pad may have been linked again since. */
  return earlier == GST_FLOW_OK || earlier == GST_FLOW_NOT_LINKED
      ? send_frame (self, frame)
      : earlier;
}

void
pxl_frame_writer_catch_up (PxlFrameWriter *self)
{
  pxl_crew_wait (self->sender);
}

PxlTextStream *
pxl_frame_writer_get_stream (PxlFrameWriter *self)
{
  return &self->output;
}

void
pxl_frame_writer_end_segment (
    PxlFrameWriter *self, const PxlTimes *times, gboolean is_last)
{
  settle_columns (self, 0);
  if (pxl_frame_writer_push_caps (self))
    pxl_text_stream_place (&self->output, times);
  pxl_text_stream_send_header (&self->output, GST_CLOCK_TIME_NONE);
  if (!is_last || self->form.rows != PXL_ROWS_SUMMARIES)
    return;
  pxl_text_stream_begin_frame (&self->output, times, GST_CLOCK_TIME_NONE);
  pxl_summaries_finish (self->summaries, &self->output);
  pxl_text_stream_end_frame (&self->output);
}

/* A file sink empties its file at a flush, header and all. */
void
pxl_frame_writer_flush (PxlFrameWriter *self)
{
  pxl_text_stream_reset (&self->output);
  self->flow = GST_FLOW_OK;
}

PxlFrameWriter *
pxl_frame_writer_new (GstElement *element, GstPad *pad, const PxlTextForm *form)
{
  PxlFrameWriter *self = g_new0 (PxlFrameWriter, 1);

  self->element = element;
  self->form = *form;
  self->drafters = pxl_crew_new (write_draft, NULL);
  self->sender = pxl_crew_new (send_later, self);
  self->history = pxl_row_history_new ();
  self->summaries = pxl_summaries_new ();
  self->output.pad = pad;
  if (form->rows == PXL_ROWS_SUMMARIES)
    self->output.header = g_strdup (PXL_SUMMARY_HEADER);
  else if (form->format == PXL_TEXT_CSV && !has_measured_columns (form))
    self->output.header =
        pxl_records_make_csv_header (form->rows, form->columns, 0);
  pxl_text_stream_reset (&self->output);
  return self;
}

void
pxl_frame_writer_free (PxlFrameWriter *self)
{
  pxl_crew_free (self->sender);
  pxl_crew_free (self->drafters);
  pxl_summaries_free (self->summaries);
  pxl_row_history_free (self->history);
  g_free (self->output.header);
  g_free (self);
}
