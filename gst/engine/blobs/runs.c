/* Where a run ends is as good as random, and a mispredicted branch costs more
 * than a short run's arithmetic. So neither loop here branches on each
 * point. */
#include "runs.h"

#include "cpu/simd.h"

#define BLOCK_POINTS (2 * PXL_WORD_PIXELS)
/* A long list has left the nearer caches, and the hardware's prefetcher stops
 * at each page. So points are prefetched this far ahead. */
#define PREFETCH_POINTS 512

/* The top bit of each of these says that some point lies before the one that it
 * follows, and that some value is negative. */
typedef struct
{
  guint32 backwards, negative;
} Findings;

/* A bit for each of @n points that starts a run. They have a point before
 * them. */
PXL_INLINE guint64
find_starts (const GstPixelListPoint *points, guint n, Findings *findings)
{
  guint8 flags[BLOCK_POINTS] = { 0 };
  Findings own = *findings;

  for (gsize i = 0; i < n; i++) {
    guint32 here = pxl_position_of (points + i);
    guint32 before = pxl_position_of (points + i - 1);

    flags[i] = here == before + 1 ? 0 : 255;
    own.backwards |= here < before ? ~0u : 0;
    own.negative |= (guint32) points[i].value;
  }
  *findings = own;
  return pack_flags (flags) |
      (guint64) pack_flags (flags + PXL_WORD_PIXELS) << 32;
}

/* Ends a run before each of the @n points of @block that starts one, and starts
 * that one. They go in front of @later, and the first of them is returned: it
 * has an end, and no start yet. */
PXL_INLINE PxlPointRun *
cut_block (const GstPixelListPoint *block, guint n, PxlPointRun *later,
    Findings *findings)
{
  guint64 starts = find_starts (block, n, findings);
  PxlPointRun *earliest = later - __builtin_popcountll (starts);

  for (PxlPointRun *run = earliest; starts; starts &= starts - 1) {
    const GstPixelListPoint *first = block + __builtin_ctzll (starts);

    run->end = pxl_position_of (first - 1) + 1;
    (++run)->start = pxl_position_of (first);
  }
  return earliest;
}

#ifdef __AVX512VBMI2__
/* The same for BLOCK_POINTS. One run's end and the next one's start lie side by
 * side, so each point's pair fills a lane, and those that differ are kept. */
PXL_INLINE PxlPointRun *
cut_whole_block (
    const GstPixelListPoint *block, PxlPointRun *later, Findings *findings)
{
  const __m512i one = _mm512_set1_epi32 (1);
  __m512i all = _mm512_setzero_si512 ();
  __mmask16 backwards = 0;

#pragma GCC unroll 8
  for (gsize i = BLOCK_POINTS; i > 0; i -= 8) {
    __m512i here = _mm512_loadu_si512 (block + i - 8);
    __m512i before = _mm512_loadu_si512 (block + i - 9);
    /* Each lane has its position in both halves. */
    __m512i starts = _mm512_shuffle_epi32 (here, _MM_PERM_CCAA);
    __m512i pairs = _mm512_mask_add_epi32 (starts, 0x5555, before, one);
    __mmask8 cuts = _mm512_cmpneq_epi64_mask (pairs, starts);
    guint n_cuts = (guint) __builtin_popcount (cuts);

    later -= n_cuts;
    _mm512_mask_storeu_epi64 (&later->end, (__mmask8) ((1u << n_cuts) - 1),
        _mm512_mask_compress_epi64 (pairs, cuts, pairs));
    backwards |= _mm512_mask_cmplt_epu32_mask (0x5555, here, before);
    all |= here;
  }
  findings->backwards |= backwards ? ~0u : 0;
  findings->negative |=
      _mm512_mask_cmplt_epi32_mask (0xaaaa, all, _mm512_setzero_si512 ()) ? ~0u
                                                                          : 0;
  return later;
}
#else
#define cut_whole_block(block, later, findings) \
  cut_block (block, BLOCK_POINTS, later, findings)
#endif

/* This goes through the list from its end, which was written last and is still
 * in the cache. That leaves the list's start there for measure_runs(). */
static gboolean
find_runs (PxlLabelledRuns *list)
{
  const GstPixelListPoint *points = list->points;
  Findings findings = { 0, (guint32) points->value };
  PxlPointRun *last = list->runs + list->n_points - 1, *earliest = last;

  last->end = pxl_position_of (points + list->n_points - 1) + 1;
  for (guint n, left = list->n_points - 1; left > 0 && !findings.backwards;
       left -= n) {
    const GstPixelListPoint *block;

    n = MIN (left, BLOCK_POINTS);
    block = points + 1 + left - n;
    for (gsize i = 0; left > 2 * PREFETCH_POINTS && i < BLOCK_POINTS; i += 8)
      __builtin_prefetch (block - PREFETCH_POINTS + i);
    earliest = n == BLOCK_POINTS ? cut_whole_block (block, earliest, &findings)
                                 : cut_block (block, n, earliest, &findings);
  }
  earliest->start = pxl_position_of (points);
  if (findings.backwards)
    return FALSE;
  list->runs = earliest;
  list->n_runs = (guint) (last - earliest) + 1;
  list->has_negative_values = findings.negative >> 31;
  return TRUE;
}

/* Adds any run, whose points start at @point and whose noise, unless NULL,
 * at @noise. It is kept out of line, so that it takes no registers from the
 * vectors' loop. */
static __attribute__ ((noinline)) void
add_run (PxlBlobSums *restrict blob, const GstPixelListPoint *point,
    const guint32 *noise, PxlPointRun run, const PxlMeasures *measures)
{
  blob->area += run.end - run.start;
  blob->not_left = MAX (blob->not_left, ~PXL_X_OF (run.start));
  blob->right = MAX (blob->right, PXL_X_OF (run.end));
  blob->last_row = PXL_Y_OF (run.start);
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

/* Whether the measure of any value is below 2^17, and is the larger of its two
 * differences. */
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
      _mm256_sub_epi32 (_mm256_set1_epi32 (measure.low), values),
      _mm256_sub_epi32 (values, _mm256_set1_epi32 (measure.high)));
}

/* As add_run(), for the first VECTOR_POINTS of a run at most; it always reads
 * as many. FALSE if the run is out of reach. */
PXL_INLINE gboolean
add_vector (PxlBlobSums *blob, const GstPixelListPoint *points, guint32 start,
    guint n, PxlMeasures measures)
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
  sums = _mm256_hadd_epi32 (_mm256_hadd_epi32 (strength, w),
      _mm256_hadd_epi32 (wx, _mm256_mullo_epi32 (wx, dx)));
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

static void
measure_runs (const PxlLabelledRuns *list, PxlMeasures measures,
    const guint *places, PxlBlobSums *sums)
{
  const PxlLabelledRuns own = *list;
  const PxlMeasures in_registers = measures;
  /* A vector may be read at any point before this one. */
  const GstPixelListPoint *vector_end = own.points +
      (!own.is_fine && suits_vectors (measures.strength) &&
                  suits_vectors (measures.weight) &&
                  own.n_points > VECTOR_POINTS
              ? own.n_points - VECTOR_POINTS
              : 0);
  const GstPixelListPoint *next = own.points;

  for (gsize i = 0; i < own.n_runs; i++) {
    const GstPixelListPoint *point = next;
    PxlPointRun run = own.runs[i];
    guint place = places[own.labels[i]];

    __builtin_prefetch (point + PREFETCH_POINTS);
    next += run.end - run.start;
    if (place == PXL_NOT_MEASURED)
      continue;
    while (G_LIKELY (point < vector_end &&
        add_vector (&sums[place], point, run.start,
            MIN (run.end - run.start, VECTOR_POINTS), in_registers))) {
      point += VECTOR_POINTS;
      run.start += VECTOR_POINTS;
      if (G_LIKELY (point >= next))
        break;
    }
    if (point < next)
      add_run (&sums[place], point,
          own.noise ? own.noise + (point - own.points) : NULL, run, &measures);
  }
}

const PxlRunLoops PXL_RUNS = { find_runs, measure_runs };
