/* Fine values on the CPU, a row at a time.
 *
 * A whole plane of them would not fit in the cache. So the stages that make them
 * only set up a source, and the stages that read them pull rows through it. Each
 * band has a reader of its own. */
#pragma once

#include "run.h"

/* The row that a band's reader has made last. Its arrays start at x = @left,
 * cover the region's words, and have room for one more element. */
typedef struct
{
  guint left, y;
  gsize n_pixels;
  /* Before a background is subtracted, pixels that are not open have 0. */
  gint32 *values;
  /* With a background: no pixel's noise is below this. */
  const gint32 *least_noise;
  /* For the background to use as it likes. */
  gint32 *spare;
} PxlFineRow;

typedef struct
{
  /* Subtracts the background from the row's values, and sets its least_noise. A
   * row may be read several times, but only once with @is_last. */
  void (*subtract) (
      const PxlCpuRun *run, gpointer state, PxlFineRow *row, gboolean is_last);
  /* The noise of an open pixel, in a row that was read with @is_last. */
  guint32 (*noise_at) (const PxlCpuRun *run, gconstpointer state,
      const PxlFineRow *row, guint x);
} PxlRowBackground;

typedef struct
{
  PxlFineRow row;
  /* Row y of the frame's values is kept at index y % PXL_MAX_TAPS. */
  gint32 *kept[PXL_MAX_TAPS], *zeros;
  guint kept_y[PXL_MAX_TAPS];
} PxlFineReader;

struct PxlFineSource
{
  /* NULL without a background. */
  const PxlRowBackground *background;
  gpointer background_state;

  /*< private >*/
  PxlRowInput input;
  PxlScratch rows;
  PxlFineReader readers[PXL_MAX_THREADS];
};

/* Makes @source, which starts as zeros and lasts from frame to frame, the source
 * of @run. It has no background yet. */
gboolean pxl_fine_source_open (
    PxlFineSource *source, PxlCpuRun *run, GError **error);
void pxl_fine_source_clear (gpointer source);

/* Row @y of the region, smoothed. It is quickest to go down the rows. */
PxlFineRow *pxl_fine_smooth_row (const PxlCpuRun *run, guint band, guint y);

/* The same less the background, if there is one. */
const PxlFineRow *pxl_fine_read_row (
    const PxlCpuRun *run, guint band, guint y, gboolean is_last);

/* Sets those of a row's @values to @value whose pixels are not open. */
void pxl_fine_fill_closed (
    const PxlRowInput *input, guint y, gint32 value, gint32 *values);
