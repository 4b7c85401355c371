/* Sums the weights of sixteen runs, one in each lane, with AVX-512. Only runs.c
 * includes this.
 *
 * Each run's weights are loaded side by side, as many as a lane takes. They are
 * transposed so that each run has a lane, and those past its end are masked. */
#pragma once

#include "run-lanes.h"

#ifdef __AVX512VBMI2__
/* Of a longer run, only some of the first so many points are summed. */
#define LANE_POINTS 16u

/* As PxlRunSums, with the largest weight. */
typedef struct
{
  Lanes w, wi, wii, peak;
} LaneSums;

/* The weights of the run that starts at @points[@run], and of the fourth after
 * it. */
PXL_INLINE __m512i
load_two_runs (const guint16 *weights, const guint32 *points, gsize run)
{
  return _mm512_inserti64x4 (_mm512_castsi256_si512 (_mm256_loadu_si256 (
                                 (const __m256i *) (weights + points[run]))),
      _mm256_loadu_si256 ((const __m256i *) (weights + points[run + 4])), 1);
}

#define ADD_PRODUCTS(name, sums, numbers, factors) \
  ((sums) = (Lanes) _mm512_##name (                \
       (__m512i) (sums), numbers, (__m512i) in_all_lanes (factors)))

/* Products of 16-bit numbers are signed. So each weight is lowered by 2^15, and
 * the sums start from what that takes away. */
PXL_INLINE LaneSums
sum_shorts (const guint16 *weights, const guint32 *points, Lanes lengths)
{
  /* Over the numbers i below LANE_POINTS, the sums of 1, i and i * i. */
  const guint32 ones = 16, numbers = 120, squares = 1240;
  const __m512i zero = _mm512_set1_epi16 (G_MININT16);
  LaneSums sums = { in_all_lanes (ones << 15), in_all_lanes (numbers << 15),
    in_all_lanes (squares << 15), (Lanes) zero };
  Lanes pairs[LANE_POINTS / 2];

#pragma GCC unroll 4
  for (gsize run = 0; run < 4; run++) {
    __m512i early = load_two_runs (weights, points, run);
    __m512i late = load_two_runs (weights, points, run + 8);

    pairs[run] = (Lanes) _mm512_shuffle_i32x4 (early, late, 0x88);
    pairs[4 + run] = (Lanes) _mm512_shuffle_i32x4 (early, late, 0xdd);
  }
  transpose_quarters (pairs);
  transpose_quarters (pairs + 4);
#pragma GCC unroll 8
  for (guint32 i = 0; i < LANE_POINTS; i += 2) {
    guint32 indices = i | (i + 1) << 16;
    __mmask32 in_run = _mm512_cmpgt_epu16_mask (
        (__m512i) (lengths | lengths << 16), (__m512i) in_all_lanes (indices));
    __m512i pair =
        _mm512_mask_add_epi16 (zero, in_run, zero, (__m512i) pairs[i / 2]);

    ADD_PRODUCTS (dpwssd_epi32, sums.w, pair, 0x10001);
    ADD_PRODUCTS (dpwssd_epi32, sums.wi, pair, indices);
    ADD_PRODUCTS (
        dpwssd_epi32, sums.wii, pair, i * i | (i + 1) * (i + 1) << 16);
    sums.peak = ON_LANES (max_epi16, sums.peak, pair);
  }
  sums.peak =
      (ON_LANES (max_epi16, sums.peak, sums.peak << 16) >> 16) ^ 1u << 15;
  return sums;
}

/* The same in half as many steps, for weights that fit a byte. Their factors
 * must be below 128, so i * (i - 1) / 2 stands in for i * i. */
PXL_INLINE LaneSums
sum_bytes (const guint16 *weights, const guint32 *points, Lanes lengths)
{
  static const guint32 triangles[] = { 0x03010000, 0x150f0a06, 0x372d241c,
    0x695b4e42 };
  /* Packing interleaves four runs. This gives each a quarter of the vector. */
  const Lanes by_run = { 0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15 };
  LaneSums sums = { 0 };
  Lanes fours[LANE_POINTS / 4];

#pragma GCC unroll 4
  for (gsize run = 0; run < 4; run++)
    fours[run] = ON_LANES (permutexvar_epi32, by_run,
        _mm512_packus_epi16 (load_two_runs (weights, points, run),
            load_two_runs (weights, points, run + 8)));
  transpose_quarters (fours);
  lengths = ON_LANES (shuffle_epi8, lengths, LANE_NUMBERS % 4 * 0x04040404);
#pragma GCC unroll 4
  for (guint32 i = 0; i < LANE_POINTS / 4; i++) {
    guint32 indices = 0x03020100 + i * 0x04040404;
    __m512i four =
        _mm512_maskz_mov_epi8 (_mm512_cmpgt_epu8_mask ((__m512i) lengths,
                                   (__m512i) in_all_lanes (indices)),
            (__m512i) fours[i]);

    ADD_PRODUCTS (dpbusd_epi32, sums.w, four, 0x01010101);
    ADD_PRODUCTS (dpbusd_epi32, sums.wi, four, indices);
    ADD_PRODUCTS (dpbusd_epi32, sums.wii, four, triangles[i]);
    sums.peak = ON_LANES (max_epu8, sums.peak, four);
  }
  sums.wii = 2 * sums.wii + sums.wi;
  sums.peak = ON_LANES (max_epu8, sums.peak, sums.peak << 16);
  sums.peak = ON_LANES (max_epu8, sums.peak, sums.peak << 8) >> 24;
  return sums;
}
#endif
