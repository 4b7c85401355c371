/* The loops over pixels. rows.c is compiled once for each instruction set. */
#pragma once

#include "points.h"

/* Read by all threads. */
typedef struct
{
  PxlView view;
  PxlRegion region;
  const guint32 *mask;
  PxlRange range;
} PxlScan;

/* Each takes the rows @top..@bottom - 1 of the scan's region. */
typedef struct
{
  /* Counts the selected pixels into @points and stores those that its cap
   * allows. Unless NULL, @words (the whole region's) receives them as bits. */
  void (*select) (const PxlScan *scan, guint top, guint bottom, guint32 *words,
      PxlPoints *points);

  /* Adds every pixel that is not left out to @histogram. */
  void (*count_levels) (
      const PxlScan *scan, guint top, guint bottom, guint32 *histogram);
} PxlRows;

extern const PxlRows pxl_rows_baseline, pxl_rows_avx2, pxl_rows_avx512;
