/* One frame on its way through the stages on the CPU, and what those share. */
#pragma once

#include "ahead.h"
#include "band-lists.h"
#include "core/scratch.h"
#include "core/stage.h"
#include "instruction-sets.h"
#include "parallel.h"

/* See q8.h. */
typedef struct PxlQ8Source PxlQ8Source;

typedef struct
{
  PxlTask parent;
  const PxlInstructionSet *loops;
  PxlSpareList *spare;
  PxlBandLists *bands;
  /* The region's rows are cut into this many bands, one for each thread. */
  guint n_bands;

  /* The contents of the products. */
  PxlRowInput input;
  /* Where Q8 values come from until the select stage has kept those of the
   * selected pixels in the Q8 plane. After that @input reads the plane, and
   * @noise, unless it is NULL, is laid out in the same way. */
  PxlQ8Source *q8;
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
} PxlCpuTask;

/* The first row of @band. With @band = n_bands, the row below the region. */
guint pxl_cpu_task_band_top (const PxlCpuTask *task, guint band);

/* The index of the bitmap's first word in that row. */
gsize pxl_cpu_task_band_word (const PxlCpuTask *task, guint band);

/* Hands on a changed bitmap, which puts any list out of date. */
void pxl_cpu_task_set_bitmap (PxlCpuTask *task, guint32 *bitmap);

/* Makes the task's total the sum of each band's. */
void pxl_cpu_task_add_up_totals (PxlCpuTask *task, const guint *totals);

/* Adds the points of one band to @points, in the order of the rows. */
typedef void (*PxlCollectFunc) (
    const PxlCpuTask *task, gpointer data, guint band, PxlPointList *points);

/* Replaces the task's list with the first @cap points of all bands. Its total
 * counts them all. @data is passed to @collect. */
gboolean pxl_cpu_task_collect_points (PxlCpuTask *task, PxlCollectFunc collect,
    gpointer data, guint cap, GError **error);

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
