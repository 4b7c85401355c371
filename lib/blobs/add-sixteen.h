/* Adds runs to their blobs' sums sixteen at a time, with AVX-512. Only runs.c
 * includes this.
 *
 * A chunk of runs goes through four steps: finding each run's points and blob,
 * summing its weights, working out its terms, and adding those to the blob. Each
 * step is a short loop of its own, since one vector's instructions mostly wait
 * for each other, and the processor overlaps only those of nearby rounds. */
#pragma once

#include "add-run.h"
#include "sum-lanes.h"

/* How many runs and points have been added, and blobs started. */
typedef struct
{
  gsize n_runs, n_points, n_blobs;
} Progress;

#ifdef __AVX512VBMI2__
#define CHUNK_RUNS 128u

/* Each array has an entry for each run. */
typedef struct
{
  /* The index of its first point, and how many it has. */
  guint32 points[CHUNK_RUNS], lengths[CHUNK_RUNS];
  /* Where its blob's sums lie, in the steps of 8 bytes that an address can be
   * scaled by, and that blob's first pixel. */
  guint32 blobs[CHUNK_RUNS], firsts[CHUNK_RUNS];
  LaneSums sums[CHUNK_RUNS / N_LANES];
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

/* Returns the index of the point after the @n runs from @first on. */
PXL_INLINE guint32
locate_runs (const PxlLabelledRuns *list, gsize first, gsize n, guint32 point,
    const PxlTally *tally, Chunk *chunk)
{
  const __m512i none = _mm512_setzero_si512 ();
  Lanes next = in_all_lanes (point);

  for (gsize at = 0; at < n; at += N_LANES) {
    const PxlPointRun *runs = list->runs + first + at;
    Lanes lengths = load_ends (runs) - load_starts (runs), ends = lengths;
    Lanes places =
        gather (tally->places, load_lanes (list->labels + first + at));

#define MOVED_UP(lanes) \
  (Lanes) _mm512_alignr_epi32 ((__m512i) ends, none, N_LANES - (lanes))
    ends += MOVED_UP (1);
    ends += MOVED_UP (2);
    ends += MOVED_UP (4);
    ends += MOVED_UP (8);
#undef MOVED_UP
    store_lanes (chunk->lengths + at, lengths);
    store_lanes (chunk->points + at, next + ends - lengths);
    store_lanes (
        chunk->blobs + at, places * (guint32) (sizeof (PxlBlobSums) / 8));
    store_lanes (chunk->firsts + at, gather (tally->firsts, places));
    next += ON_LANES (permutexvar_epi32, in_all_lanes (N_LANES - 1), ends);
  }
  return next[0];
}

PXL_INLINE PxlBlobSums *
blob_of_run (const Chunk *chunk, gsize run, PxlBlobSums *sums)
{
  return (PxlBlobSums *) ((guint64 *) sums + chunk->blobs[run]);
}

static __attribute__ ((noinline)) void
sum_weights (const PxlLabelledRuns *list, gsize n, Chunk *chunk)
{
  const guint16 *weights = list->weights;

#define SUM_WITH(function)                  \
  for (gsize at = 0; at < n; at += N_LANES) \
  chunk->sums[at / N_LANES] =               \
      function (weights, chunk->points + at, load_lanes (chunk->lengths + at))
  if (list->weights_are_bytes)
    SUM_WITH (sum_bytes);
  else
    SUM_WITH (sum_shorts);
#undef SUM_WITH
}

/* A lane takes a run of up to LANE_POINTS whose start is near enough to the
 * blob's first pixel for its terms to fit 32 bits. Any other is left out, with
 * terms of 0. Its extents do no harm. */
PXL_INLINE void
work_out_terms (const PxlPointRun *runs, gsize n, Chunk *chunk)
{
  gsize n_left_out = 0;

  for (gsize at = 0; at < n; at += N_LANES) {
    const LaneSums *sums = &chunk->sums[at / N_LANES];
    Lanes starts = load_starts (runs + at), ends = load_ends (runs + at);
    Lanes firsts = load_lanes (chunk->firsts + at), none = { 0 };
    Lanes dx = PXL_X_OF (starts) - PXL_X_OF (firsts);
    Lanes dy = PXL_Y_OF (starts) - PXL_Y_OF (firsts);
    __mmask16 is_taken =
        lanes_below ((dx + LANE_POINTS / 2 + VECTOR_REACH) | dy,
            in_all_lanes (2 * VECTOR_REACH)) &
        lanes_below (ends - starts, in_all_lanes (LANE_POINTS + 1));
    Lanes w = choose_lanes (is_taken, sums->w, none);
    Lanes wi = sums->wi, wx = wi + w * dx;
    Lanes wxx = sums->wii + (wi + wx) * dx;
    __m512i numbers = (__m512i) (LANE_NUMBERS + (guint32) at);

    store_by_run (chunk->terms + at,
        (Lanes[]){ w, choose_lanes (is_taken, wx, none),
            choose_lanes (is_taken, wxx, none),
            choose_lanes (is_taken, ends - starts, none) });
    store_by_run (chunk->extents + at,
        (Lanes[]){ ~PXL_X_OF (starts), PXL_X_OF (ends), PXL_Y_OF (starts),
            sums->peak });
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
      PxlBlobSums *blob = blob_of_run (chunk, at + lane, sums);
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

/* Goes on through a list that has its weights, until few runs are left or lanes
 * could not take most of a chunk. A blob's sums are emptied just before they are
 * needed, so that they stay in the cache. */
static Progress
add_sixteens (const PxlLabelledRuns *list, const PxlMeasures *measures,
    const PxlTally *tally, Progress done)
{
  const PxlPoint *vector_end = find_vector_end (list, measures);
  Chunk chunk;

  chunk.n_left_out = 0;
  while (list->n_runs - done.n_runs >= N_LANES &&
      chunk.n_left_out <= CHUNK_RUNS / 2) {
    const PxlPointRun *runs = list->runs + done.n_runs;
    gsize n =
        MIN (CHUNK_RUNS, (list->n_runs - done.n_runs) / N_LANES * N_LANES);

    done.n_points = locate_runs (
        list, done.n_runs, n, (guint32) done.n_points, tally, &chunk);
    done.n_blobs = start_blobs (tally, done.n_blobs, runs[n - 1].start);
    done.n_runs += n;
    sum_weights (list, n, &chunk);
    work_out_terms (runs, n, &chunk);
    __builtin_prefetch (list->points + chunk.points[chunk.left_out[0]]);
    add_terms (&chunk, n, tally->sums);
    for (gsize k = 0; k < chunk.n_left_out; k++) {
      gsize i = chunk.left_out[k];

      add_any_run (blob_of_run (&chunk, i, tally->sums), list,
          list->points + chunk.points[i], vector_end, runs[i], *measures,
          measures);
    }
  }
  return done;
}
#else
#define add_sixteens(list, measures, tally, done) (done)
#endif
