/* The library's errors, statistics and debug log, as GStreamer's. Not
 * installed. */
#pragma once

#include <gst/gst.h>

#include "results/stats.h"
#include "tracks/linker.h"

/* The same @error, in one of GStreamer's domains or in that of the finder. */
GError *pxl_error_to_gst (const GError *error);

/* As g_propagate_error(), in such a domain. @failure may be NULL, and this is
 * whether it was. */
gboolean pxl_propagate_as_gst (GError **error, GError *failure);

/* The value of the stats property. */
GstStructure *pxl_figures_to_structure (const PxlFigures *figures);

/* Adds the fields of pixellisttrack's stats property. */
void pxl_learnt_to_structure (const PxlLearnt *learnt, GstStructure *stats);

/* Sends the library's log to the category pixellistengine. */
void pxl_forward_log (void);
