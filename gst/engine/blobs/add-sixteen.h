/* Adds runs to their blobs' sums sixteen at a time, with AVX-512. Only runs.c
 * includes this.
 *
 * A chunk of runs goes through four steps: finding each run's points and blob,
 * summing its weights, working out its terms, and adding those to the blob. Each
 * step is a short loop of its own, since one vector's instructions mostly wait
 * for each other, and the processor overlaps only those of nearby rounds. */
#pragma once

#include "add-run.h"
#include "run-lanes.h"

/* How many runs and points have been added, and blobs started. */
typedef struct
{
  gsize n_runs, n_points, n_blobs;
} Progress;

#ifdef __AVX512VBMI2__
#define CHUNK_RUNS 128u
/* A lane takes a run of up to so many points. Its middle must be less than
 * VECTOR_REACH from the blob's first pixel in x, and twice that in y. */
#define LANE_POINTS 16u

/* Each array has an entry for each run. */
typedef struct
{
  /* The index of its first point, and its blob's place and first pixel. */
  guint32 points[CHUNK_RUNS], places[CHUNK_RUNS], firsts[CHUNK_RUNS];
  /* As in PxlRunSums, and the largest weight. */
  guint32 w[CHUNK_RUNS], wi[CHUNK_RUNS], wii[CHUNK_RUNS], peaks[CHUNK_RUNS];
  /* Its weight, its moments X and XX, and its length. */
  guint32 terms[CHUNK_RUNS][4];
  /* As the four fields of PxlBlobSums that only ever grow. */
  guint32 extents[CHUNK_RUNS][4];
  /* Where its row's term_factors lie, in bytes. */
  guint32 factors[CHUNK_RUNS];
  /* The runs that no lane could take. */
  guint32 left_out[CHUNK_RUNS + N_LANES];
  gsize n_left_out;
} __attribute__ ((aligned (64))) Chunk;

/* What a run's terms are multiplied by, for each row of a blob. */
#define FACTORS(dy)                             \
  {                                             \
    1, 1, 1, 1, dy, dy, (gint64) (dy) * (dy), 1 \
  }
#define FACTORS_4(dy) \
  FACTORS (dy), FACTORS ((dy) + 1), FACTORS ((dy) + 2), FACTORS ((dy) + 3)
#define FACTORS_16(dy)                                        \
  FACTORS_4 (dy), FACTORS_4 ((dy) + 4), FACTORS_4 ((dy) + 8), \
      FACTORS_4 ((dy) + 12)
static const gint64 term_factors[2 * VECTOR_REACH][8]
    __attribute__ ((aligned (64))) = { FACTORS_16 (0), FACTORS_16 (16),
      FACTORS_16 (32), FACTORS_16 (48) };

/* Swaps rows and columns within each quarter of four vectors. */
PXL_INLINE void
transpose_quarters (Lanes v[4])
{
  Lanes a = ON_LANES (unpacklo_epi32, v[0], v[1]);
  Lanes b = ON_LANES (unpackhi_epi32, v[0], v[1]);
  Lanes c = ON_LANES (unpacklo_epi32, v[2], v[3]);
  Lanes d = ON_LANES (unpackhi_epi32, v[2], v[3]);

  v[0] = ON_LANES (unpacklo_epi64, a, c);
  v[1] = ON_LANES (unpackhi_epi64, a, c);
  v[2] = ON_LANES (unpacklo_epi64, b, d);
  v[3] = ON_LANES (unpackhi_epi64, b, d);
}

/* Stores four fields of sixteen runs. The runs end up in the order that
 * STORED_AT gives. */
PXL_INLINE void
store_by_run (guint32 (*to)[4], Lanes fields[4])
{
  transpose_quarters (fields);
  for (gsize i = 0; i < 4; i++)
    store_lanes (to + 4 * i, fields[i]);
}

#define STORED_AT(lane) ((lane) % 4 * 4 + (lane) / 4)

/* Each lane of @pairs[k] receives the weights 2k and 2k + 1 of its run. */
PXL_INLINE void
load_pairs (const gint16 *weights, const guint32 *points, Lanes pairs[8])
{
#define TWO_RUNS(a, b)                                               \
  _mm512_inserti64x4 (_mm512_castsi256_si512 (_mm256_loadu_si256 (   \
                          (const __m256i *) (weights + points[a]))), \
      _mm256_loadu_si256 ((const __m256i *) (weights + points[b])), 1)
#pragma GCC unroll 4
  for (gsize i = 0; i < 4; i++) {
    __m512i early = TWO_RUNS (i, i + 4), late = TWO_RUNS (i + 8, i + 12);

    pairs[i] = (Lanes) _mm512_shuffle_i32x4 (early, late, 0x88);
    pairs[4 + i] = (Lanes) _mm512_shuffle_i32x4 (early, late, 0xdd);
  }
#undef TWO_RUNS
  transpose_quarters (pairs);
  transpose_quarters (pairs + 4);
}

/* Returns the index of the point after the @n runs from @first on. */
PXL_INLINE guint32
locate_runs (const PxlLabelledRuns *list, gsize first, gsize n, guint32 point,
    const PxlTally *tally, Chunk *chunk)
{
  const PxlPointRun *runs = list->runs + first;
  const guint *labels = list->labels + first, *places = tally->places;
  const guint32 *firsts = tally->firsts;

  for (gsize at = 0; at < n; at += N_LANES) {
#pragma GCC unroll 16
    for (gsize lane = 0; lane < N_LANES; lane++) {
      gsize i = at + lane;
      guint place = places[labels[i]];

      chunk->points[i] = point;
      point += runs[i].end - runs[i].start;
      chunk->places[i] = place;
      chunk->firsts[i] = firsts[place];
    }
  }
  return point;
}

/* @sums, plus each lane's two numbers of @pairs times @a and @b. */
PXL_INLINE Lanes
add_products (Lanes sums, Lanes pairs, guint32 a, guint32 b)
{
  return (Lanes) _mm512_dpwssd_epi32 (
      (__m512i) sums, (__m512i) pairs, (__m512i) in_all_lanes (a | b << 16));
}

static __attribute__ ((noinline)) void
sum_weights (
    const PxlPointRun *runs, gsize n, const gint16 *weights, Chunk *chunk)
{
  /* Over the numbers i below LANE_POINTS, the sums of 1, i and i * i. */
  const guint32 ones = 16, numbers = 120, squares = 1240;
  const __m512i no_weight = _mm512_set1_epi16 (-PXL_WEIGHT_BIAS);

  for (gsize at = 0; at < n; at += N_LANES) {
    Lanes length = load_ends (runs + at) - load_starts (runs + at);
    Lanes w = in_all_lanes (ones * PXL_WEIGHT_BIAS);
    Lanes wi = in_all_lanes (numbers * PXL_WEIGHT_BIAS);
    Lanes wii = in_all_lanes (squares * PXL_WEIGHT_BIAS);
    Lanes peak = (Lanes) no_weight, pairs[LANE_POINTS / 2];

    load_pairs (weights, chunk->points + at, pairs);
#pragma GCC unroll 8
    for (guint32 i = 0; i < LANE_POINTS; i += 2) {
      __mmask32 in_run =
          _mm512_cmpgt_epu16_mask ((__m512i) (length | length << 16),
              (__m512i) in_all_lanes (i | (i + 1) << 16));
      Lanes pair = (Lanes) _mm512_mask_mov_epi16 (
          no_weight, in_run, (__m512i) pairs[i / 2]);

      w = add_products (w, pair, 1, 1);
      wi = add_products (wi, pair, i, i + 1);
      wii = add_products (wii, pair, i * i, (i + 1) * (i + 1));
      peak = ON_LANES (max_epi16, peak, pair);
    }
    store_lanes (chunk->w + at, w);
    store_lanes (chunk->wi + at, wi);
    store_lanes (chunk->wii + at, wii);
    store_lanes (chunk->peaks + at,
        ON_LANES (max_epi16, peak, peak << 16) >> 16 ^ PXL_WEIGHT_BIAS);
  }
}

/* A run that is left out has terms of 0. Its extents do no harm. */
PXL_INLINE void
work_out_terms (const PxlPointRun *runs, gsize n, Chunk *chunk)
{
  gsize n_left_out = 0;

  for (gsize at = 0; at < n; at += N_LANES) {
    Lanes starts = load_starts (runs + at), ends = load_ends (runs + at);
    Lanes firsts = load_lanes (chunk->firsts + at), none = { 0 };
    Lanes dx = PXL_X_OF (starts) - PXL_X_OF (firsts);
    Lanes dy = PXL_Y_OF (starts) - PXL_Y_OF (firsts);
    __mmask16 is_taken =
        lanes_below ((dx + LANE_POINTS / 2 + VECTOR_REACH) | dy,
            in_all_lanes (2 * VECTOR_REACH)) &
        lanes_below (ends - starts, in_all_lanes (LANE_POINTS + 1));
    Lanes w = choose_lanes (is_taken, load_lanes (chunk->w + at), none);
    Lanes wi = load_lanes (chunk->wi + at), wx = wi + w * dx;
    Lanes wxx = load_lanes (chunk->wii + at) + (wi + wx) * dx;
    __m512i numbers = (__m512i) (LANE_NUMBERS + (guint32) at);

    store_by_run (chunk->terms + at,
        (Lanes[]){ w, choose_lanes (is_taken, wx, none),
            choose_lanes (is_taken, wxx, none),
            choose_lanes (is_taken, ends - starts, none) });
    store_by_run (chunk->extents + at,
        (Lanes[]){ ~PXL_X_OF (starts), PXL_X_OF (ends), PXL_Y_OF (starts),
            load_lanes (chunk->peaks + at) });
    store_lanes (chunk->factors + at,
        dy % (2 * VECTOR_REACH) * (guint32) sizeof *term_factors);
    store_lanes (chunk->left_out + n_left_out,
        (Lanes) _mm512_mask_compress_epi32 (
            numbers, (__mmask16) ~is_taken, numbers));
    n_left_out += N_LANES - (guint) __builtin_popcount (is_taken);
  }
  chunk->n_left_out = n_left_out;
}

PXL_INLINE void
add_terms (const Chunk *chunk, gsize n, PxlBlobSums *sums)
{
  /* The term that each of the blob's first eight fields grows by. */
  const __m512i spread = _mm512_setr_epi64 (0, 0, 1, 2, 0, 1, 0, 3);

  for (gsize at = 0; at < n; at += N_LANES) {
#pragma GCC unroll 16
    for (gsize lane = 0; lane < N_LANES; lane++) {
      PxlBlobSums *blob = &sums[chunk->places[at + lane]];
      __m128i *extent = (__m128i *) &blob->not_left;
      __m512i terms = _mm512_permutexvar_epi32 (spread,
          _mm512_castsi128_si512 (_mm_load_si128 (
              (const __m128i *) chunk->terms[at + STORED_AT (lane)])));
      __m512i factors = _mm512_load_si512 (
          (const guint8 *) term_factors + chunk->factors[at + lane]);

      _mm512_storeu_si512 (blob,
          _mm512_add_epi64 (
              _mm512_loadu_si512 (blob), _mm512_mul_epi32 (terms, factors)));
      _mm_storeu_si128 (extent,
          _mm_max_epu32 (_mm_loadu_si128 (extent),
              _mm_load_si128 (
                  (const __m128i *) chunk->extents[at + STORED_AT (lane)])));
    }
  }
}

/* Takes all but the last few runs of a list that has its weights. A blob's sums
 * are emptied just before they are needed, so that they stay in the cache. */
static Progress
add_sixteens (const PxlLabelledRuns *list, const PxlMeasures *measures,
    const PxlTally *tally)
{
  const GstPixelListPoint *vector_end = find_vector_end (list, measures);
  const gsize n_runs =
      list->weights ? list->n_runs - list->n_runs % N_LANES : 0;
  Progress done = { n_runs, 0, 0 };
  Chunk chunk;

  for (gsize first = 0; first < n_runs; first += CHUNK_RUNS) {
    const PxlPointRun *runs = list->runs + first;
    gsize n = MIN (CHUNK_RUNS, n_runs - first);

    done.n_points =
        locate_runs (list, first, n, (guint32) done.n_points, tally, &chunk);
    done.n_blobs = start_blobs (tally, done.n_blobs, runs[n - 1].start);
    sum_weights (runs, n, list->weights, &chunk);
    work_out_terms (runs, n, &chunk);
    __builtin_prefetch (list->points + chunk.points[chunk.left_out[0]]);
    add_terms (&chunk, n, tally->sums);
    for (gsize k = 0; k < chunk.n_left_out; k++) {
      gsize i = chunk.left_out[k];

      add_any_run (&tally->sums[chunk.places[i]], list,
          list->points + chunk.points[i], vector_end, runs[i], *measures,
          measures);
    }
  }
  return done;
}
#else
#define add_sixteens(list, measures, tally) ((Progress){ 0 })
#endif
