/* The vectorised loops over rows of fine values. fine-loops.c is compiled once
 * for each instruction set, and each copy has its own table of these functions.
 * Arrays do not overlap unless that is said. */
#pragma once

#include "mesh.h"
#include "running.h"

/* One row of the local background: the surface lies between two rows of levels,
 * by @share. */
typedef struct
{
  const gint32 *upper, *lower;
  gint32 share, lowest, highest;
} PxlSurfaceRow;

/* The quick half of auto-threshold=noise: see noise.h. */
typedef struct
{
  PxlCompare compare;
  guint32 sigma;
  /* No pixel has a lower threshold. */
  gint32 least_threshold;
} PxlNoiseTest;

typedef struct
{
  /* Filters 2 * @radius + 1 @rows of code values into @n fine values. The rows
   * can be read, and @spare written, for PXL_MAX_SMOOTH beyond either end. */
  void (*smooth) (const gint32 *const *rows, guint radius, gsize n,
      gint32 *spare, gint32 *to);

  /* Takes a sample from each of @n pairs of @values: the one at @side, or else
   * the other. With @fills_in, only samples that are missing are replaced. */
  void (*sample) (const gint32 *values, guint side, gboolean fills_in, gsize n,
      gint32 *samples);

  /* The mean distance from @centre of those of @n samples that lie from @low to
   * @high, rounded down; 0 if there are none. @centre is within that range. */
  gint32 (*mean_distance) (
      const gint32 *samples, gsize n, gint32 low, gint32 high, gint32 centre);

  /* Replaces @n samples by their distances from every second pixel of
   * @surface. */
  void (*measure_samples) (PxlSurfaceRow surface, gsize n, gint32 *samples);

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
} PxlFineLoops;

extern const PxlFineLoops pxl_fine_loops_baseline, pxl_fine_loops_avx2,
    pxl_fine_loops_avx512;
