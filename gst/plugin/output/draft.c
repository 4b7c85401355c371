#include "draft.h"

#include <gst/pixellist/result-private.h>

/* Less text is written in about the time that it takes to wake a thread. */
#define LEAST_BYTES ((gsize) 64 << 10)

struct PxlDraft
{
  PxlRecord record;
  PxlTextForm form;
  gsize expected_bytes;

  GMutex lock;
  gboolean is_too_late;
  /* NULL unless the whole text has been written. */
  GPtrArray *pieces;
};

gboolean
pxl_draft_suits (gsize bytes)
{
  return bytes >= LEAST_BYTES &&
      bytes < (PXL_MAX_KEPT_PIECES - 1) * PXL_TEXT_PIECE_BYTES;
}

PxlDraft *
pxl_draft_new (
    const PxlRecord *record, const PxlTextForm *form, gsize expected_bytes)
{
  PxlDraft *self = g_atomic_rc_box_new0 (PxlDraft);

  self->record = *record;
  self->form = *form;
  self->expected_bytes = expected_bytes;
  gst_pixel_list_result_ref (record->result);
  g_mutex_init (&self->lock);
  return self;
}

PxlDraft *
pxl_draft_ref (PxlDraft *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
draft_clear (gpointer data)
{
  PxlDraft *self = data;

  gst_pixel_list_result_unref (self->record.result);
  g_clear_pointer (&self->pieces, g_ptr_array_unref);
  g_mutex_clear (&self->lock);
}

void
pxl_draft_unref (PxlDraft *self)
{
  g_atomic_rc_box_release_full (self, draft_clear);
}

/* A failure is left for the sender to meet and report. */
void
pxl_draft_write (PxlDraft *self)
{
  PxlTextStream stream;

  if (!pxl_result_wait_for (pxl_unwrap (self->record.result),
          pxl_records_get_needs (&self->form), NULL))
    return;
  g_mutex_lock (&self->lock);
  if (!self->is_too_late) {
    pxl_text_stream_begin_keeping (&stream, self->expected_bytes);
    pxl_records_write (&stream, &self->record, &self->form);
    self->pieces = pxl_text_stream_end_keeping (&stream);
  }
  g_mutex_unlock (&self->lock);
}

gboolean
pxl_draft_use (PxlDraft *self, PxlTextStream *stream)
{
  GPtrArray *pieces;

  g_mutex_lock (&self->lock);
  self->is_too_late = TRUE;
  pieces = g_steal_pointer (&self->pieces);
  g_mutex_unlock (&self->lock);
  if (pieces)
    pxl_text_stream_add_kept (stream, pieces);
  return pieces != NULL;
}
