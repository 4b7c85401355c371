/* Counts one run of an element's frames, and reports the first overflow and the
 * first failure on its bus. It is reference-counted, since results outlive
 * their element, and any thread may use it. */
#pragma once

#include <gst/gst.h>

#include "core/engine.h"

typedef struct PxlStats PxlStats;

/* @engine names the back end and the device. Both may be NULL. */
PxlStats *pxl_stats_new (GstElement *element, const PxlEngine *engine);
PxlStats *pxl_stats_ref (PxlStats *stats);
void pxl_stats_unref (PxlStats *stats);

/* For a stream that has moved to another engine. */
void pxl_stats_set_engine (PxlStats *stats, const PxlEngine *engine);

/* @input_path is a static string, or NULL for a gap. */
void pxl_stats_add_frame (PxlStats *stats, const gchar *input_path);

/* Both return whether it is the first overflow or failure. The caller reports
 * that once it holds no lock, because a bus handler may read the very
 * result. */
gboolean pxl_stats_add_total (
    PxlStats *stats, guint total, gboolean overflowed);
gboolean pxl_stats_add_failure (PxlStats *stats, const GError *error);

/* @items is "points" or "blobs", and @cure what helps besides a higher cap. */
void pxl_stats_report_overflow (PxlStats *stats, const gchar *items,
    const gchar *cure, guint total, guint stored);
void pxl_stats_report_whole_frame (PxlStats *stats, guint total);
void pxl_stats_report_failure (PxlStats *stats, const GError *error);

/* The first failure, or NULL. It is borrowed. */
const GError *pxl_stats_get_failure (PxlStats *stats);

/* The value of the stats property. */
GstStructure *pxl_stats_to_structure (PxlStats *stats);
