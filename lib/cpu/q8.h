/* Q8 values on the CPU, a row at a time.
 *
 * A whole plane of them would not fit in the cache. So the stages that make
 * them only set up a source, and the stages that read them pull rows through
 * it. Each band has a reader of its own. */
#pragma once

#include "borders.h"
#include "plain-filter.h"

/* The row that a band's reader has made last. Its arrays start at x = @left,
 * cover the region's words, and have room for one more element. */
typedef struct
{
  guint left, y;
  gsize n_pixels;
  /* Before a background is subtracted, pixels that are masked have 0. */
  gint32 *values;
  /* With a background: no pixel's noise is below this. */
  const gint32 *least_noise;
  /* For the background to use as it likes. */
  gint32 *spare;
  /* On the plain path, the weight of each window's unmasked pixels. */
  const gdouble *weights;
} PxlQ8Row;

/* Some unmasked pixels of row @y, for work that most of the row can do
 * without. */
typedef struct
{
  guint left, y;
  gsize n;
  /* Each one's x less @left, as in a PxlQ8Row. */
  guint32 *indices;
  gint32 *values;
  guint32 *noise;
} PxlQ8Pixels;

typedef struct
{
  /* Subtracts the background from the row's values, and sets its least_noise. A
   * row may be read several times, but only once with @is_last. */
  void (*subtract) (
      const PxlCpuTask *task, gpointer state, PxlQ8Row *row, gboolean is_last);
  /* Sets the noise of @pixels. @row is theirs, read with @is_last; it may be
   * NULL for a background that has the next two functions. */
  void (*find_noise) (const PxlCpuTask *task, gconstpointer state,
      const PxlQ8Row *row, PxlQ8Pixels *pixels);

  /* A background that learns from every pixel has NULL for these two. The
   * envelope is for row @y and a few below it. */
  void (*subtract_from_pixels) (
      const PxlCpuTask *task, gconstpointer state, PxlQ8Pixels *pixels);
  PxlEnvelope (*enclose) (const PxlCpuTask *task, gconstpointer state, guint y);
} PxlRowBackground;

typedef struct
{
  PxlQ8Row row;
  PxlWindow window;
  /* Row y of the frame's values is kept at index y % the window's rows. */
  gpointer kept[PXL_MAX_TAPS];
  guint kept_y[PXL_MAX_TAPS];
  gint32 *zeros;
  /* The plain path has these instead of a window and its rows. */
  PxlPlainRows plain;
} PxlQ8Reader;

struct PxlQ8Source
{
  /* NULL without a background. */
  const PxlRowBackground *background;
  gpointer background_state;

  /*< private >*/
  PxlRowInput input;
  gboolean reads_in_place;
  PxlScratch rows, plain_rows;
  PxlQ8Reader readers[PXL_MAX_THREADS];
};

/* Makes @source, which starts as zeros and lasts from frame to frame, the
 * source of @task. It has no background yet. */
gboolean pxl_q8_source_open (
    PxlQ8Source *source, PxlCpuTask *task, GError **error);
void pxl_q8_source_clear (gpointer source);

/* The frame's rows about row @y of the region. It is quickest to go down the
 * rows. */
const PxlWindow *pxl_q8_read_window (
    const PxlCpuTask *task, guint band, guint y);

/* Row @y of the region, smoothed. */
PxlQ8Row *pxl_q8_smooth_row (const PxlCpuTask *task, guint band, guint y);

/* The same less the background, if there is one. */
const PxlQ8Row *pxl_q8_read_row (
    const PxlCpuTask *task, guint band, guint y, gboolean is_last);

/* Sets the values of @pixels to what pxl_q8_read_row() would give. @window is
 * that of their row, and not wide. */
void pxl_q8_read_pixels (
    const PxlCpuTask *task, const PxlWindow *window, PxlQ8Pixels *pixels);

/* Sets those of a row's @values to @value whose pixels are masked. */
void pxl_q8_fill_masked (
    const PxlRowInput *input, guint y, gint32 value, gint32 *values);
