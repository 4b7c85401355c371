/* A record's text, which a helper thread writes ahead of the thread that sends
 * it. If the sender comes first, it writes the text itself. */
#pragma once

#include "records.h"

/* It is reference-counted, for those two threads. */
typedef struct PxlDraft PxlDraft;

/* Whether a draft pays for a frame with about so many @bytes of text. */
gboolean pxl_draft_suits (gsize bytes);

PxlDraft *pxl_draft_new (
    const PxlRecord *record, const PxlTextForm *form, gsize expected_bytes);
PxlDraft *pxl_draft_ref (PxlDraft *draft);
void pxl_draft_unref (PxlDraft *draft);

/* For the helper. */
void pxl_draft_write (PxlDraft *draft);

/* Adds the text to @stream, and waits if it is being written. FALSE if there is
 * none, and then there never will be. */
gboolean pxl_draft_use (PxlDraft *draft, PxlTextStream *stream);
