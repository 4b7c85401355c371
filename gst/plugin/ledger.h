/* Turns an element's jobs into results, and keeps its statistics.
 *
 * The element does not wait for a list, so whoever reads one first counts it
 * and reports its overflow or failure on the element's bus. Lists that nobody
 * reads are settled later, without holding up the stream. Any thread. */
#pragma once

#include <gst/pixellist/pixellist.h>

#include "selector.h"

typedef struct PxlLedger PxlLedger;

/* @selector names the back end and device, and may be NULL. */
PxlLedger *pxl_ledger_new (GstElement *element, const PxlSelector *selector);
PxlLedger *pxl_ledger_ref (PxlLedger *ledger);

/* Settle the ledger first: results that are not settled keep it alive. */
void pxl_ledger_unref (PxlLedger *ledger);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlLedger, pxl_ledger_unref)

/* Takes over @job and @source. @path is a static string, or NULL for a gap. */
GstPixelListResult *pxl_ledger_add (PxlLedger *ledger, PxlJob *job,
    gchar *source, const PxlShape *shape, gboolean count_only,
    const gchar *path);

/* Counts the lists that are complete, or with @wait all of them. Returns FALSE
 * once any has failed. */
gboolean pxl_ledger_settle (PxlLedger *ledger, gboolean wait);

/* For a result from pxl_ledger_add(): waits for the header and not the points.
 */
gboolean pxl_ledger_read_header (GstPixelListResult *result, PxlHeader *header);

GstStructure *pxl_ledger_get_stats (PxlLedger *ledger);
