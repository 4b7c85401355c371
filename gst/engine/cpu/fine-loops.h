/* The vectorised loops over rows of fine values. fine-loops.c is compiled once
 * for each instruction set, and each copy has its own table of these functions.
 * Arrays do not overlap unless that is said. */
#pragma once

#include "running.h"
#include "surface.h"
#include "window-rows.h"

/* list_bits() may write this many indices more than it finds. */
#define PXL_INDEX_SLACK 8u

/* The quick half of auto-threshold=noise: see noise.h. */
typedef struct
{
  PxlCompare compare;
  guint32 sigma;
  /* No pixel has a lower threshold. */
  gint32 least_threshold;
} PxlNoiseTest;

/* Residuals from @low to @high are never selected. With noise, that interval grows
 * on both sides by as much as a pixel's threshold exceeds the least one. */
typedef struct
{
  gint32 low, high;
  PxlNoiseTest noise;
} PxlQuiet;

/* For each column, the @counts estimates from @lows on belong to pixels that are
 * not selected. Estimates are in the scale of a window's rows. */
typedef struct
{
  guint16 *lows, *counts;
} PxlQuietColumns;

typedef struct
{
  /* Filters the window into @n fine values. @spare can be written for
   * PXL_MAX_SMOOTH beyond either end. */
  void (*smooth) (const PxlWindow *window, gsize n, gint32 *spare, gint32 *to);

  void (*subtract_surface) (PxlSurfaceRow surface, gsize n, gint32 *values);

  /* Writes @background as it is at a new exposure to @to, which may be the same
   * array. */
  void (*expose) (const PxlLearning *learning, guint32 gain, gsize n,
      const gint32 *values, const gint32 *background, gint32 *to);

  /* Subtracts @background from @values and then learns them. @noise receives the
   * standard deviations from before. */
  void (*learn) (const PxlLearning *learning, gsize n, gint32 *values,
      gint32 *background, gint32 *deviation, gint32 *noise);

  /* These two write one bit for each of 32 * @n_words values. The first sets it
   * for those in @range. The second sets it for all that may lie beyond their
   * thresholds, given a lower bound on their noise. */
  void (*test_range) (
      const gint32 *values, PxlRange range, gsize n_words, guint32 *words);
  void (*test_noise) (const gint32 *values, const gint32 *least_noise,
      PxlNoiseTest test, gsize n_words, guint32 *words);

  /* These two are for windows that are not wide. The first finds what is quiet in
   * @n columns of all rows of @envelope. The second estimates the smoothed values
   * in 16 bits, and sets the bits of those that are not quiet. Its bits mean
   * nothing where a window is not whole. @spare is as for smooth(). */
  void (*find_quiet) (const PxlWindow *window, const PxlEnvelope *envelope,
      PxlQuiet quiet, gsize n, PxlQuietColumns columns);
  void (*screen) (const PxlWindow *window, PxlQuietColumns columns,
      gsize n_words, guint16 *spare, guint32 *words);

  /* Writes the indices of the bits that are set, and returns how many there are.
   * @spare has room for @n_words. */
  gsize (*list_bits) (
      const guint32 *words, gsize n_words, guint32 *spare, guint32 *indices);
} PxlFineLoops;

extern const PxlFineLoops pxl_fine_loops_baseline, pxl_fine_loops_avx2,
    pxl_fine_loops_avx512;
