/* The vectorised loops over rows of Q8 values. q8-loops.c is compiled once
 * for each instruction set, and each copy has its own table of these functions.
 * Arrays do not overlap unless that is said. */
#pragma once

#include "ahead.h"
#include "running.h"
#include "surface.h"
#include "window-rows.h"

/* list_bits() reads whole groups of words, and may write this many indices more
 * than it finds. */
#define PXL_WORD_GROUP 64u
#define PXL_INDEX_SLACK 8u

/* The quick half of auto-threshold=noise: see noise.h. */
typedef struct
{
  PxlCompare compare;
  guint32 sigma;
  /* No pixel has a lower threshold. */
  gint32 least_threshold;
} PxlNoiseTest;

/* The values on one side of the background that may be selected: those that lie
 * further out than @margin. With noise, a pixel's margin is larger by as much
 * as its threshold exceeds the least one. */
typedef struct
{
  gboolean is_above;
  gint32 margin;
  PxlNoiseTest noise;
} PxlScreenSide;

/* In each column, pixels may be selected if their estimate is below its @low or
 * at least its @high. One of the two arrays may be NULL. Estimates are in the
 * scale of a window's rows. */
typedef struct
{
  guint16 *lows, *highs;
} PxlLimits;

typedef struct
{
  /* Filters the window into @n Q8 values. @spare can be written for
   * PXL_MAX_SMOOTH beyond either end. */
  void (*smooth) (const PxlWindow *window, gsize n, gint32 *spare, gint32 *to);

  void (*subtract_surface) (PxlSurfaceRow surface, gsize n, gint32 *values);

  /* Writes @background as it is at a new exposure to @to, which may be the same
   * array. */
  void (*expose) (const PxlLearning *learning, guint32 gain, gsize n,
      const gint32 *values, const gint32 *background, gint32 *to);

  /* Subtracts @background from @values and then learns them. @noise receives
   * the standard deviations from before. */
  void (*learn) (const PxlLearning *learning, gsize n, gint32 *values,
      gint32 *background, gint32 *deviation, gint32 *noise);

  /* These two write one bit for each of 32 * @n_words values. The first sets it
   * for those in @range. The second sets it for all that may lie beyond their
   * thresholds, given a lower bound on their noise. */
  void (*test_range) (
      const gint32 *values, PxlRange range, gsize n_words, guint32 *words);
  void (*test_noise) (const gint32 *values, const gint32 *least_noise,
      PxlNoiseTest test, gsize n_words, guint32 *words);

  /* These two are for windows that are not wide. The first finds the limits on
   * one @side for @n columns of all rows of @envelope. The second estimates the
   * smoothed values in 16 bits, and sets the bits of those that reach a limit.
   * Its bits mean nothing where a window is not whole, and @spare is as for
   * smooth(). */
  void (*find_limits) (const PxlWindow *window, const PxlEnvelope *envelope,
      PxlScreenSide side, gsize n, guint16 *limits);
  void (*screen) (const PxlWindow *window, PxlLimits limits, gsize n_words,
      PxlAhead ahead, guint16 *spare, guint32 *words);

  /* Writes the indices of the bits that are set, and returns how many there
   * are. Zeros follow the words, to the end of their group. */
  gsize (*list_bits) (const guint32 *words, gsize n_words, guint32 *indices);

  /* For the plain path. The first adds @weight times @from to @sums. The second
   * rounds towards zero, and takes a weight of 0 as 1. */
  void (*add_weighted) (
      const gdouble *from, gdouble weight, gsize n, gdouble *sums);
  void (*divide) (
      const gdouble *sums, const gdouble *weights, gsize n, gint32 *means);
} PxlQ8Loops;

extern const PxlQ8Loops pxl_q8_loops_baseline, pxl_q8_loops_avx2,
    pxl_q8_loops_avx512;
