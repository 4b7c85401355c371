/* Where a run ends is as good as random, and a mispredicted branch costs more
 * than a short run's arithmetic. So neither loop here branches on each point. */
#include "runs.h"

#include "cpu/simd.h"

#define BLOCK_POINTS (2 * PXL_WORD_PIXELS)

/* A bit for each of @n points that starts a run. They have a point before
 * them. */
PXL_INLINE guint64
find_starts (const GstPixelListPoint *points, guint n, guint32 *backwards)
{
  guint8 flags[BLOCK_POINTS] = { 0 };
  guint32 any_backwards = 0;

  for (gsize i = 0; i < n; i++) {
    guint32 here = pxl_position_of (points + i);
    guint32 before = pxl_position_of (points + i - 1);

    flags[i] = here == before + 1 ? 0 : 255;
    any_backwards |= here < before;
  }
  *backwards |= any_backwards;
  return pack_flags (flags) |
      (guint64) pack_flags (flags + PXL_WORD_PIXELS) << 32;
}

static guint
find_runs (const GstPixelListPoint *points, guint n_points, PxlPointRun *runs)
{
  PxlPointRun *run = runs;
  guint32 backwards = 0;

  run->start = pxl_position_of (points);
  for (guint done = 1; done < n_points && !backwards; done += BLOCK_POINTS) {
    const GstPixelListPoint *block = points + done;
    guint64 starts = n_points - done >= BLOCK_POINTS
        ? find_starts (block, BLOCK_POINTS, &backwards)
        : find_starts (block, n_points - done, &backwards);

    for (; starts; starts &= starts - 1) {
      const GstPixelListPoint *first = block + __builtin_ctzll (starts);

      run->end = pxl_position_of (first - 1) + 1;
      (++run)->start = pxl_position_of (first);
    }
  }
  run->end = pxl_position_of (points + n_points - 1) + 1;
  return backwards ? 0 : (guint) (run - runs) + 1;
}

/* The sums over a run, or over a piece of a long one. */
typedef struct
{
  PxlRunSums weights;
  guint64 sum;
  /* The strongest point's strength, and its index in the piece. */
  guint32 peak, peak_index;
} Piece;

PXL_INLINE Piece
sum_points (const GstPixelListPoint *points, guint n, PxlMeasures measures)
{
  Piece piece = { 0 };
  /* Larger for a stronger point, and then for an earlier one. */
  guint64 peak = 0;

  for (guint i = 0; i < n; i++) {
    guint64 strength = pxl_measure (measures.strength, points[i].value);

    pxl_run_add_point (
        &piece.weights, i, pxl_measure (measures.weight, points[i].value));
    piece.sum += strength;
    peak = MAX (peak, strength << 32 | ~i);
  }
  piece.peak = (guint32) (peak >> 32);
  piece.peak_index = ~(guint32) peak;
  return piece;
}

PXL_INLINE void
add_piece (PxlBlobSums *blob, const Piece *piece, guint32 start, guint index)
{
  /* A later point has to be stronger to take the peak over. */
  guint32 is_peak = piece->peak > (guint32) blob->peak ? ~0u : 0;

  pxl_blob_add_moments (blob, &piece->weights, start);
  blob->weight += piece->weights.w;
  blob->sum += piece->sum;
  blob->peak_index ^=
      (blob->peak_index ^ (index + piece->peak_index)) & is_peak;
  blob->peak = (gint32) MAX (piece->peak, (guint32) blob->peak);
}

#ifdef __AVX2__
#define VECTOR_POINTS 8u

/* Whether the measure of any value is small enough for 32-bit sums, and is the
 * larger of its two differences. */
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

/* As sum_points(), for up to VECTOR_POINTS. It always reads as many. */
PXL_INLINE Piece
sum_vector (const GstPixelListPoint *points, guint n, PxlMeasures measures)
{
  /* One shuffle takes out the values, and leaves them in this order. */
  const __m256i index = _mm256_setr_epi32 (0, 1, 4, 5, 2, 3, 6, 7);
  __m256i values = _mm256_castps_si256 (
      _mm256_shuffle_ps (_mm256_loadu_ps ((const gfloat *) points),
          _mm256_loadu_ps ((const gfloat *) (points + 4)), 0xdd));
  __m256i in_run = _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((gint) n), index);
  __m256i strength = measure_vector (measures.strength, values) & in_run;
  __m256i w = measure_vector (measures.weight, values) & in_run;
  __m256i wi = _mm256_mullo_epi32 (w, index);
  __m256i halves = _mm256_hadd_epi32 (_mm256_hadd_epi32 (w, wi),
      _mm256_hadd_epi32 (_mm256_mullo_epi32 (wi, index), strength));
  __m128i sums = _mm_add_epi32 (
      _mm256_castsi256_si128 (halves), _mm256_extracti128_si256 (halves, 1));
  __m256i keys =
      _mm256_slli_epi32 (strength, 3) | (index ^ _mm256_set1_epi32 (7));
  __m128i best = _mm_max_epi32 (
      _mm256_castsi256_si128 (keys), _mm256_extracti128_si256 (keys, 1));
  guint64 first_two = (guint64) _mm_cvtsi128_si64 (sums);
  guint64 last_two = (guint64) _mm_extract_epi64 (sums, 1);
  guint32 peak;

  best = _mm_max_epi32 (best, _mm_shuffle_epi32 (best, 0x4e));
  best = _mm_max_epi32 (best, _mm_shuffle_epi32 (best, 0xb1));
  peak = (guint32) _mm_cvtsi128_si32 (best);
  return (Piece){ { (guint32) first_two, first_two >> 32, (guint32) last_two },
    last_two >> 32, peak >> 3, ~peak & 7 };
}
#else
#define VECTOR_POINTS PXL_MAX_RUN
#define suits_vectors(measure) FALSE
#define sum_vector sum_points
#endif

/* Adds a run of any length, whose first point has @index. A vector may be read
 * for points before @vector_end. This is kept out of line, so that it takes no
 * registers from the loop below. */
static __attribute__ ((noinline)) void
add_in_pieces (PxlBlobSums *blob, const GstPixelListPoint *points, guint index,
    PxlPointRun run, const PxlMeasures *measures, guint vector_end)
{
  for (guint n; run.start < run.end; run.start += n, index += n) {
    Piece piece;

    n = MIN (
        run.end - run.start, index < vector_end ? VECTOR_POINTS : PXL_MAX_RUN);
    piece = index < vector_end ? sum_vector (points + index, n, *measures)
                               : sum_points (points + index, n, *measures);
    add_piece (blob, &piece, run.start, index);
  }
}

static void
measure_runs (const PxlLabelledRuns *list, PxlMeasures measures,
    const guint *places, PxlBlobSums *sums)
{
  const PxlLabelledRuns own = *list;
  const PxlMeasures in_registers = measures;
  const guint vector_end = suits_vectors (measures.strength) &&
          suits_vectors (measures.weight) && own.n_points > VECTOR_POINTS
      ? own.n_points - VECTOR_POINTS
      : 0;

  for (guint i = 0, index = 0, n; i < own.n_runs; i++, index += n) {
    PxlPointRun run = own.runs[i];
    guint place = places[own.labels[i]];
    PxlBlobSums *blob;

    n = run.end - run.start;
    if (place == PXL_NOT_MEASURED)
      continue;
    blob = &sums[place];
    blob->area += n;
    blob->left = MIN (blob->left, PXL_X_OF (run.start));
    blob->right = MAX (blob->right, PXL_X_OF (run.end));
    blob->bottom = PXL_Y_OF (run.start) + 1;
    if (G_LIKELY (n <= VECTOR_POINTS && index < vector_end)) {
      Piece piece = sum_vector (own.points + index, n, in_registers);

      add_piece (blob, &piece, run.start, index);
    } else {
      add_in_pieces (blob, own.points, index, run, &measures, vector_end);
    }
  }
}

const PxlRunLoops PXL_RUNS = { find_runs, measure_runs };
