/* The steps that compilers do not vectorise well. */
#pragma once

#include <string.h>

#include "types.h"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* 32 bytes, each 0 or 255, to a word. */
PXL_INLINE guint32
pack_flags (const guint8 *flags)
{
#if defined(__AVX2__)
  return (guint32) _mm256_movemask_epi8 (
      _mm256_loadu_si256 ((const __m256i *) flags));
#elif defined(__SSE2__)
  const __m128i *halves = (const __m128i *) flags;

  return (guint32) _mm_movemask_epi8 (_mm_loadu_si128 (halves)) |
      (guint32) _mm_movemask_epi8 (_mm_loadu_si128 (halves + 1)) << 16;
#elif defined(__aarch64__)
  uint8x16_t weights = vreinterpretq_u8_u64 (vdupq_n_u64 (0x8040201008040201));
  uint8x16_t sums = vpaddq_u8 (vandq_u8 (vld1q_u8 (flags), weights),
      vandq_u8 (vld1q_u8 (flags + 16), weights));

  sums = vpaddq_u8 (sums, sums);
  return vgetq_lane_u32 (vreinterpretq_u32_u8 (vpaddq_u8 (sums, sums)), 0);
#else
  guint32 word = 0;

  for (guint i = 0; i < PXL_WORD_PIXELS; i++)
    word |= (flags[i] & 1u) << i;
  return word;
#endif
}

/* The same for 64 bytes. */
PXL_INLINE guint64
pack_block (const guint8 *flags)
{
#if defined(__AVX512BW__)
  return _mm512_movepi8_mask (_mm512_loadu_si512 (flags));
#else
  return pack_flags (flags) |
      (guint64) pack_flags (flags + PXL_WORD_PIXELS) << PXL_WORD_PIXELS;
#endif
}

#if defined(__AVX2__)
/* The least of 64 @samples, after each is XORed with @flip. A compiler would end
 * with four rounds of shuffles, where x86 has one instruction. */
PXL_INLINE guint
least_of_block (gconstpointer samples, guint sample_bytes, gint flip)
{
#define LESSER(prefix, a, b) \
  (sample_bytes == 1 ? prefix##_min_epu8 (a, b) : prefix##_min_epu16 (a, b))
  const __m256i *from = samples, flips = _mm256_set1_epi32 (flip);
  __m256i least = _mm256_loadu_si256 (from) ^ flips;
  __m128i half;

  for (gsize i = 1; i < (gsize) 2 * sample_bytes; i++)
    least = LESSER (_mm256, least, _mm256_loadu_si256 (from + i) ^ flips);
  half = LESSER (
      _mm, _mm256_castsi256_si128 (least), _mm256_extracti128_si256 (least, 1));
  if (sample_bytes == 1)
    half = _mm_min_epu8 (half, _mm_srli_epi16 (half, 8));
  return (guint16) _mm_cvtsi128_si32 (_mm_minpos_epu16 (half));
#undef LESSER
}
#endif

#if defined(__AVX512BW__)
/* The bytes 0 to 63. */
PXL_INLINE __m512i
count_to_64 (void)
{
  return _mm512_setr_epi64 (0x0706050403020100, 0x0f0e0d0c0b0a0908,
      0x1716151413121110, 0x1f1e1d1c1b1a1918, 0x2726252423222120,
      0x2f2e2d2c2b2a2928, 0x3736353433323130, 0x3f3e3d3c3b3a3938);
}
#endif

/* @n pixels of three bytes to three arrays. */
PXL_INLINE void
split_triples (const guint8 *restrict from, gsize n, guint8 *restrict a,
    guint8 *restrict b, guint8 *restrict c)
{
  gsize done = 0;

#if defined(__AVX2__) && !defined(__AVX512VBMI__)
  /* Each half of a vector takes 16 pixels. Byte k of its three loads holds
   * each component once, so blends sort the components and one shuffle each
   * puts them in order. */
#define BOTH(...) _mm256_setr_epi8 (__VA_ARGS__, __VA_ARGS__)
  const __m256i at0 =
      BOTH (-1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1);
  const __m256i at1 = _mm256_slli_si256 (at0, 1);
  const __m256i at2 = _mm256_slli_si256 (at0, 2);

  done = n - n % 32;
  for (gsize i = 0; i < done; i += 32) {
    const __m128i *in = (const __m128i *) (from + 3 * i);
    __m256i p = _mm256_loadu2_m128i (in + 3, in);
    __m256i q = _mm256_loadu2_m128i (in + 4, in + 1);
    __m256i r = _mm256_loadu2_m128i (in + 5, in + 2);

#define GATHER(to, from_q, from_r, ...)                                     \
  _mm256_storeu_si256 ((__m256i *) ((to) + i),                              \
      _mm256_shuffle_epi8 (p ^ ((p ^ q) & (from_q)) ^ ((p ^ r) & (from_r)), \
          BOTH (__VA_ARGS__)))
    GATHER (a, at2, at1, 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13);
    GATHER (b, at0, at2, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14);
    GATHER (c, at1, at0, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15);
  }
#elif defined(__SSE2__) && !defined(__AVX2__)
  /* Interleaving the halves of 96 bytes moves byte k to 2k mod 95. Five rounds
   * move byte 3i + c to 96i + 32c, which is 32c + i. */
  done = n - n % 32;
  for (gsize i = 0; i < done; i += 32) {
    __m128i now[6], next[6];

    memcpy (now, from + 3 * i, sizeof now);
    for (guint round = 0; round < 5; round++) {
      for (gsize k = 0; k < 3; k++) {
        next[2 * k] = _mm_unpacklo_epi8 (now[k], now[k + 3]);
        next[2 * k + 1] = _mm_unpackhi_epi8 (now[k], now[k + 3]);
      }
      memcpy (now, next, sizeof now);
    }
    memcpy (a + i, now, 32);
    memcpy (b + i, now + 2, 32);
    memcpy (c + i, now + 4, 32);
  }
#endif
  for (gsize i = done; i < n; i++) {
    a[i] = from[3 * i];
    b[i] = from[3 * i + 1];
    c[i] = from[3 * i + 2];
  }
}
