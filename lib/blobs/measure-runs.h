/* Adds the runs to their blobs' sums. Only runs.c includes this. */
#pragma once

#include "cpu/simd.h"
#include "runs.h"

/* Adds any run, whose points start at @point and whose noise, unless NULL,
 * at @noise. It is kept out of line, so that it takes no registers from the
 * vectors' loop. */
static __attribute__ ((noinline)) void
add_run (PxlBlobSums *restrict blob, const PxlPoint *point,
    const guint32 *noise, PxlPointRun run, const PxlMeasures *measures)
{
  blob->area += run.end - run.start;
  blob->not_left = MAX (blob->not_left, ~PXL_X_OF (run.start));
  blob->right = MAX (blob->right, PXL_X_OF (run.end));
  blob->last_row = MAX (blob->last_row, PXL_Y_OF (run.start));
  for (; run.start < run.end;) {
    guint n = MIN (run.end - run.start, PXL_MAX_RUN);
    PxlRunSums piece = { 0 };

    for (guint i = 0; i < n; i++, point++) {
      guint32 strength = pxl_measure (measures->strength, point->value);

      pxl_run_add_point (
          &piece, i, pxl_weight (measures, point->value, noise ? *noise++ : 0));
      blob->sum += strength;
      blob->peak_strength = MAX (blob->peak_strength, strength);
    }
    blob->weight += piece.w;
    pxl_blob_add_moments (blob, &piece, run.start);
    run.start += n;
  }
}

#ifdef __AVX2__
#define VECTOR_POINTS 8u
/* Vectors take runs that start less than this far from their blob's first pixel
 * in x, and twice as far in y. Then the sums over a vector fit 32 bits. */
#define VECTOR_REACH 32u

/* What a run's weight, moment X and weight again are multiplied by, for each dy
 * within reach, to give its moments Y, XY and YY. */
#define ROW(dy)                     \
  {                                 \
    dy, dy, (gint64) (dy) * (dy), 0 \
  }
#define ROWS_4(dy) ROW (dy), ROW ((dy) + 1), ROW ((dy) + 2), ROW ((dy) + 3)
#define ROWS_16(dy) \
  ROWS_4 (dy), ROWS_4 ((dy) + 4), ROWS_4 ((dy) + 8), ROWS_4 ((dy) + 12)
static const gint64 row_factors[2 * VECTOR_REACH][4] = { ROWS_16 (0),
  ROWS_16 (16), ROWS_16 (32), ROWS_16 (48) };

G_STATIC_ASSERT (offsetof (PxlBlobSums, area) == 56 &&
    offsetof (PxlBlobSums, not_left) == 64);

/* Whether the measure of any value is below 2^17, and is the largest of 0 and its
 * two differences. */
static gboolean
suits_vectors (PxlMeasure measure)
{
  return measure.low >= -65535 && measure.low <= measure.high &&
      measure.high <= 65535;
}

PXL_INLINE __m256i
measure_vector (PxlMeasure measure, __m256i values)
{
  return _mm256_max_epi32 (
      _mm256_max_epi32 (
          _mm256_sub_epi32 (_mm256_set1_epi32 (measure.low), values),
          _mm256_setzero_si256 ()),
      _mm256_sub_epi32 (values, _mm256_set1_epi32 (measure.high)));
}

/* Each half of the result has the sums over that half of the four vectors. The
 * instruction for horizontal sums is slower than this. */
PXL_INLINE __m256i
add_up_each (__m256i a, __m256i b, __m256i c, __m256i d)
{
  __m256i ab = _mm256_add_epi32 (
      _mm256_unpacklo_epi32 (a, b), _mm256_unpackhi_epi32 (a, b));
  __m256i cd = _mm256_add_epi32 (
      _mm256_unpacklo_epi32 (c, d), _mm256_unpackhi_epi32 (c, d));

  return _mm256_add_epi32 (
      _mm256_unpacklo_epi64 (ab, cd), _mm256_unpackhi_epi64 (ab, cd));
}

/* As add_run(), for the first VECTOR_POINTS of a run at most; it always reads
 * as many. FALSE if the run is out of reach. */
PXL_INLINE gboolean
add_vector (PxlBlobSums *blob, const PxlPoint *points, guint32 start, guint n,
    PxlMeasures measures)
{
  gint32 start_dx = (gint32) PXL_X_OF (start) - (gint32) PXL_X_OF (blob->first);
  guint32 dy = PXL_Y_OF (start) - PXL_Y_OF (blob->first);
  /* One shuffle takes out the values, and leaves them in this order. */
  const __m256i index = _mm256_setr_epi32 (0, 1, 4, 5, 2, 3, 6, 7);
  __m256i *totals = (__m256i *) &blob->sum;
  __m128i *extent = (__m128i *) &blob->not_left;
  __m256i values, in_run, strength, w, dx, wx, sums, by_row;
  __m128i peak, edges;

  if ((((guint32) start_dx + VECTOR_REACH) | dy) >= 2 * VECTOR_REACH)
    return FALSE;
  values = _mm256_castps_si256 (
      _mm256_shuffle_ps (_mm256_loadu_ps ((const gfloat *) points),
          _mm256_loadu_ps ((const gfloat *) (points + 4)), 0xdd));
  in_run = _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((gint) n), index);
  strength = measure_vector (measures.strength, values) & in_run;
  w = measure_vector (measures.weight, values) & in_run;
  dx = _mm256_add_epi32 (_mm256_set1_epi32 (start_dx), index);
  wx = _mm256_mullo_epi32 (w, dx);

  /* The sum, the weight, and the moments X and XX. */
  sums = add_up_each (strength, w, wx, _mm256_mullo_epi32 (wx, dx));
  sums = _mm256_cvtepi32_epi64 (_mm_add_epi32 (
      _mm256_castsi256_si128 (sums), _mm256_extracti128_si256 (sums, 1)));
  _mm256_storeu_si256 (
      totals, _mm256_add_epi64 (_mm256_loadu_si256 (totals), sums));

  /* The moments Y, XY and YY, and the area. */
  by_row = _mm256_mul_epi32 (_mm256_permute4x64_epi64 (sums, 0x59),
      _mm256_loadu_si256 ((const __m256i *) row_factors[dy]));
  by_row = _mm256_blend_epi32 (by_row, _mm256_set1_epi32 ((gint) n), 0x40);
  _mm256_storeu_si256 (
      totals + 1, _mm256_add_epi64 (_mm256_loadu_si256 (totals + 1), by_row));

  peak = _mm_max_epi32 (_mm256_castsi256_si128 (strength),
      _mm256_extracti128_si256 (strength, 1));
  peak = _mm_max_epi32 (peak, _mm_shuffle_epi32 (peak, 0x4e));
  peak = _mm_max_epi32 (peak, _mm_shuffle_epi32 (peak, 0xb1));
  /* The first column, the one after the last, and the row. */
  edges = _mm_shuffle_epi8 (
      _mm_cvtsi64_si128 ((gint64) (start | (guint64) (start + n) << 32)),
      _mm_setr_epi8 (0, 1, -1, -1, 4, 5, -1, -1, 2, 3, -1, -1, -1, -1, -1, -1));
  edges = _mm_blend_epi32 (edges ^ _mm_setr_epi32 (-1, 0, 0, 0), peak, 8);
  _mm_storeu_si128 (extent, _mm_max_epu32 (_mm_loadu_si128 (extent), edges));
  return TRUE;
}
#else
#define VECTOR_POINTS PXL_MAX_RUN
#define suits_vectors(measure) ((void) (measure), FALSE)
#define add_vector(blob, points, start, n, measures) ((void) (measures), FALSE)
#endif

/* A vector may be read at any point before this one. */
PXL_INLINE const PxlPoint *
find_vector_end (const PxlLabelledRuns *list, const PxlMeasures *measures)
{
  return list->points +
      (!list->is_q8 && suits_vectors (measures->strength) &&
                  suits_vectors (measures->weight) &&
                  list->n_points > VECTOR_POINTS
              ? list->n_points - VECTOR_POINTS
              : 0);
}

/* Adds @run, which starts at @point, with vectors as far as those can take it.
 * @in_registers is a copy of *@measures that no call may change. */
PXL_INLINE void
add_any_run (PxlBlobSums *blob, const PxlLabelledRuns *list,
    const PxlPoint *point, const PxlPoint *vector_end, PxlPointRun run,
    PxlMeasures in_registers, const PxlMeasures *measures)
{
  const PxlPoint *end = point + (run.end - run.start);

  while (G_LIKELY (point < vector_end &&
      add_vector (blob, point, run.start,
          MIN (run.end - run.start, VECTOR_POINTS), in_registers))) {
    point += VECTOR_POINTS;
    run.start += VECTOR_POINTS;
    if (G_LIKELY (point >= end))
      return;
  }
  add_run (blob, point,
      list->noise ? list->noise + (point - list->points) : NULL, run, measures);
}

static void
measure_runs (
    const PxlLabelledRuns *list, PxlMeasures measures, const PxlTally *tally)
{
  const PxlLabelledRuns own = *list;
  const PxlMeasures in_registers = measures;
  const PxlPoint *vector_end = find_vector_end (list, &in_registers);
  const PxlPoint *next = own.points;
  const guint *places = tally->places;
  PxlBlobSums *sums = tally->sums;

  for (gsize blob = 0; blob < tally->n_blobs; blob++) {
    memset (&sums[blob], 0, sizeof *sums);
    sums[blob].first = tally->firsts[blob];
  }
  for (gsize i = 0; i < own.n_runs; i++) {
    const PxlPoint *point = next;
    PxlPointRun run = own.runs[i];
    guint place = places[own.labels[i]];

    __builtin_prefetch (point + PXL_PREFETCH_POINTS);
    next += run.end - run.start;
    if (place != PXL_NOT_MEASURED)
      add_any_run (
          &sums[place], &own, point, vector_end, run, in_registers, &measures);
  }
}
