/* Vectors of 16-bit numbers, for the steps that compilers would widen to 32
 * bits. They are GCC's vector types, so the usual operators work on them, and a
 * comparison gives -1 where it holds. */
#pragma once

#include <string.h>

#include "simd.h"

#if defined(__AVX2__)
#define VECTOR_BYTES 32u
#define X86(name, a, b) _mm256_##name ((__m256i) (a), (__m256i) (b))
#elif defined(__SSE2__)
#define VECTOR_BYTES 16u
#define X86(name, a, b) _mm_##name ((__m128i) (a), (__m128i) (b))
#else
#define VECTOR_BYTES 16u
#endif

#define N_SHORTS (VECTOR_BYTES / 2)
#define N_INTS (VECTOR_BYTES / 4)

typedef guint16 UShorts __attribute__ ((vector_size (VECTOR_BYTES)));
typedef gint16 Shorts __attribute__ ((vector_size (VECTOR_BYTES)));
typedef gint32 Ints __attribute__ ((vector_size (VECTOR_BYTES)));

PXL_INLINE UShorts
load_shorts (gconstpointer from)
{
  UShorts vector;

  memcpy (&vector, from, sizeof vector);
  return vector;
}

PXL_INLINE void
store_shorts (gpointer to, UShorts vector)
{
  memcpy (to, &vector, sizeof vector);
}

PXL_INLINE Shorts
repeat (gint32 number)
{
  return (Shorts){ 0 } + (gint16) number;
}

/* @a where the comparison @holds, and else @b. */
PXL_INLINE Shorts
choose (Shorts holds, Shorts a, Shorts b)
{
  return (holds & a) | (~holds & b);
}

/* Rounded up. */
PXL_INLINE UShorts
average (UShorts a, UShorts b)
{
#if defined(X86)
  return (UShorts) X86 (avg_epu16, a, b);
#elif defined(__aarch64__)
  return (UShorts) vrhaddq_u16 ((uint16x8_t) a, (uint16x8_t) b);
#else
  return (a | b) - ((a ^ b) >> 1);
#endif
}

PXL_INLINE Shorts
larger (Shorts a, Shorts b)
{
#if defined(X86)
  return (Shorts) X86 (max_epi16, a, b);
#elif defined(__aarch64__)
  return (Shorts) vmaxq_s16 ((int16x8_t) a, (int16x8_t) b);
#else
  return choose (a > b, a, b);
#endif
}

PXL_INLINE Shorts
smaller (Shorts a, Shorts b)
{
#if defined(X86)
  return (Shorts) X86 (min_epi16, a, b);
#elif defined(__aarch64__)
  return (Shorts) vminq_s16 ((int16x8_t) a, (int16x8_t) b);
#else
  return choose (a < b, a, b);
#endif
}

/* The products of @a and @b, added up in pairs. */
PXL_INLINE Ints
multiply_pairs (Shorts a, Shorts b)
{
#if defined(X86)
  return (Ints) X86 (madd_epi16, a, b);
#elif defined(__aarch64__)
  int16x8_t p = (int16x8_t) a, q = (int16x8_t) b;

  return (Ints) vpaddq_s32 (
      vmull_s16 (vget_low_s16 (p), vget_low_s16 (q)), vmull_high_s16 (p, q));
#else
  Ints sums;

  for (guint i = 0; i < N_INTS; i++)
    sums[i] = a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1];
  return sums;
#endif
}

/* @a * @p + @b * @q in 32 bits, for @half 0 or 1 of the numbers. Which those
 * are depends on the instruction set, but narrow() puts them back in order. */
PXL_INLINE Ints
weigh (Shorts a, gint32 p, Shorts b, gint32 q, guint half)
{
#if defined(X86)
  return multiply_pairs (
      (Shorts) (half ? X86 (unpackhi_epi16, a, b) : X86 (unpacklo_epi16, a, b)),
      (Shorts) X86 (unpacklo_epi16, repeat (p), repeat (q)));
#elif defined(__aarch64__)
  int16x8_t x = (int16x8_t) a, y = (int16x8_t) b;

  return (Ints) vmlal_n_s16 (
      vmull_n_s16 (half ? vget_high_s16 (x) : vget_low_s16 (x), (gint16) p),
      half ? vget_high_s16 (y) : vget_low_s16 (y), (gint16) q);
#else
  Ints sums;

  for (guint i = 0; i < N_INTS; i++)
    sums[i] = a[half * N_INTS + i] * p + b[half * N_INTS + i] * q;
  return sums;
#endif
}

/* The numbers of two halves, each clamped to 16 bits. */
PXL_INLINE Shorts
narrow (Ints a, Ints b)
{
#if defined(X86)
  return (Shorts) X86 (packs_epi32, a, b);
#elif defined(__aarch64__)
  return (Shorts) vqmovn_high_s32 (vqmovn_s32 ((int32x4_t) a), (int32x4_t) b);
#else
  Shorts both;

  for (guint i = 0; i < N_INTS; i++) {
    both[i] = (gint16) CLAMP (a[i], G_MININT16, G_MAXINT16);
    both[N_INTS + i] = (gint16) CLAMP (b[i], G_MININT16, G_MAXINT16);
  }
  return both;
#endif
}

/* One bit for each result of two comparisons, those of @a first. */
PXL_INLINE guint32
pack_results (Shorts a, Shorts b)
{
#if defined(__AVX2__)
  return (guint32) _mm256_movemask_epi8 (
      _mm256_permute4x64_epi64 (X86 (packs_epi16, a, b), 0xd8));
#elif defined(__SSE2__)
  return (guint32) _mm_movemask_epi8 (X86 (packs_epi16, a, b));
#else
  const UShorts weights = { 1, 2, 4, 8, 16, 32, 64, 128 };
  UShorts bits = ((UShorts) a & weights) | ((UShorts) b & weights << 8);
  guint16 all = 0;

  for (guint i = 0; i < N_SHORTS; i++)
    all += bits[i];
  return all;
#endif
}

PXL_INLINE gboolean
holds_nowhere (Shorts results)
{
#if defined(__AVX2__)
  return _mm256_movemask_epi8 ((__m256i) results) == 0;
#elif defined(__aarch64__)
  return vmaxvq_u16 ((uint16x8_t) results) == 0;
#else
  return pack_results (results, results) == 0;
#endif
}

PXL_INLINE gint32
add_up (Ints vector)
{
#if defined(__AVX2__)
  __m128i sums = _mm_add_epi32 (_mm256_castsi256_si128 ((__m256i) vector),
      _mm256_extracti128_si256 ((__m256i) vector, 1));

  sums = _mm_add_epi32 (sums, _mm_shuffle_epi32 (sums, 0x4e));
  return _mm_cvtsi128_si32 (
      _mm_add_epi32 (sums, _mm_shuffle_epi32 (sums, 0xb1)));
#else
  return vector[0] + vector[1] + vector[2] + vector[3];
#endif
}
