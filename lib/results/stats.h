/* Counts one stream's frames, and notes its first overflow and its first
 * failure. It is reference-counted, since results outlive their stream, and any
 * thread may use it. */
#pragma once

#include "core/engine.h"
#include "core/reporter.h"

typedef struct PxlStats PxlStats;

PxlStats *pxl_stats_new (PxlReporter *reporter);
PxlStats *pxl_stats_ref (PxlStats *stats);
void pxl_stats_unref (PxlStats *stats);

/* It is borrowed. */
PxlReporter *pxl_stats_get_reporter (PxlStats *stats);

/* @engine names the back end and the device. */
void pxl_stats_set_engine (PxlStats *stats, const PxlEngine *engine);

/* @input_path is a static string, or NULL for a gap. */
void pxl_stats_add_frame (
    PxlStats *stats, const gchar *input_path, gdouble spot_size);

/* Both return whether it is the first overflow or failure. The caller reports
 * that once it holds no lock. */
gboolean pxl_stats_add_total (
    PxlStats *stats, guint total, gboolean overflowed);
gboolean pxl_stats_add_failure (PxlStats *stats, const GError *error);

/* Returns whether there has been a failure, which has then been reported. Whoever
 * stops the stream for it asks here, since the thread that met it may not have got
 * so far, and users would see only that the stream has stopped. Two threads at once
 * both report it, as waiting for a listener could deadlock. */
gboolean pxl_stats_report_failure (PxlStats *stats);

/* @code is that of the points' overflow, or of the blobs'. */
void pxl_stats_report_overflow (
    PxlStats *stats, PxlWarning code, guint total, guint stored);

/* The first failure, or NULL. It is borrowed. */
const GError *pxl_stats_get_failure (PxlStats *stats);

/* What users see. The strings stay valid for ever. */
typedef struct
{
  guint64 frames, overflowed_frames;
  guint largest_total;
  const gchar *backend, *device, *input_path;
  gdouble spot_size;
} PxlFigures;

/* @stats is NULL for a stream that has never started. */
PxlFigures pxl_stats_get_figures (PxlStats *stats);
