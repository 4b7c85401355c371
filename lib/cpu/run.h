/* One frame on its way through the stages on the CPU, and what those share. */
#pragma once

#include "ahead.h"
#include "core/scratch.h"
#include "core/stage.h"
#include "instruction-sets.h"
#include "parallel.h"

/* See fine.h. */
typedef struct PxlFineSource PxlFineSource;

typedef struct
{
  PxlRun parent;
  const PxlInstructionSet *loops;
  PxlSpareList *spare;
  /* The region's rows are cut into this many bands, one for each thread. */
  guint n_bands;

  /* The contents of the slots. */
  PxlRowInput input;
  /* Where fine values come from until the select stage has kept those of the
   * selected pixels in the fine plane. After that @input reads the plane, and
   * @noise, unless it is NULL, is laid out in the same way. */
  PxlFineSource *fine;
  const guint32 *noise;
  gint threshold;
  /* With an automatic threshold above or below which pixels are selected, each
   * block's value that lies furthest that way. Otherwise NULL. */
  const gint32 *extremes;
  guint32 *bitmap;
  PxlPointList points;
  /* The pixels that are selected so far, before any cap. */
  guint total;

  /* The select stage has put this frame in place of the previous one, within the
   * region's rows and from its first word to its right edge. */
  gboolean region_is_kept;
} PxlCpuRun;

/* The first row of @band. With @band = n_bands, the row below the region. */
guint pxl_cpu_run_band_top (const PxlCpuRun *run, guint band);

/* The index of the bitmap's first word in that row. */
gsize pxl_cpu_run_band_word (const PxlCpuRun *run, guint band);

/* Hands on a changed bitmap, which puts any list out of date. */
void pxl_cpu_run_set_bitmap (PxlCpuRun *run, guint32 *bitmap);

/* Makes the run's total the sum of each band's. */
void pxl_cpu_run_add_up_totals (PxlCpuRun *run, const guint *totals);

/* Adds the points of one band to @points, in the order of the rows. */
typedef void (*PxlCollectFunc) (
    const PxlCpuRun *run, gpointer data, guint band, PxlPointList *points);

/* How many points each band stored last time, as a guess at the memory
 * needed. */
typedef struct
{
  guint stored[PXL_MAX_THREADS];
} PxlBandHistory;

/* Replaces the run's list with the first @cap points of all bands. Its total
 * counts them all. @data is passed to @collect. */
gboolean pxl_cpu_run_collect_points (PxlCpuRun *run, PxlCollectFunc collect,
    gpointer data, guint cap, PxlBandHistory *history, GError **error);

/* Points @array at @n elements of the memory at a variable named base, and adds
 * their size to one named bytes. With a base of NULL it only adds up the sizes.
 * Arrays start at cache lines, so the memory needs PXL_LINE_BYTES more. */
#define PXL_TAKE(array, n) \
  ((array) = pxl_take_bytes (base, &bytes, (n) * sizeof *(array)))

static inline gpointer
pxl_take_bytes (guint8 *base, gsize *used, gsize bytes)
{
  gsize offset = *used + -(guintptr) base % PXL_LINE_BYTES;

  *used += (bytes + PXL_LINE_BYTES - 1) / PXL_LINE_BYTES * PXL_LINE_BYTES;
  return base ? base + offset : NULL;
}
