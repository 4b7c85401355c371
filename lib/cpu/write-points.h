/* Turns blocks of selected pixels into points. Only rows.c includes this. */
#pragma once

#include "rows.h"
#include "simd.h"

/* The list's memory is seldom in the cache, so it is prefetched this far
 * ahead. */
#define PREFETCH_POINTS 256

/* A span's values, each @bytes wide. Without @data they are all 1. */
typedef struct
{
  gconstpointer data;
  guint bytes;
  gboolean is_signed;
} Values;

#ifdef __AVX512VBMI2__
#define VECTOR_POINTS 8u
G_STATIC_ASSERT (VECTOR_POINTS <= PXL_POINTS_SLACK);

/* Writes the points of @bits a vector at a time, and so some surplus too. The
 * block starts at @origin, and at @first in the @values. */
PXL_INLINE void
write_vectors (
    PxlPoint *to, guint64 bits, guint64 origin, Values values, gsize first)
{
  const PxlPoint *end = to + __builtin_popcountll (bits);
  const __m512i *from =
      (const __m512i *) ((const guint8 *) values.data + first * values.bytes);
  __m512i columns =
      _mm512_mask_compress_epi8 (count_to_64 (), bits, count_to_64 ());
  /* All bytes of a point name the one of the columns that is its own. */
  __m512i own = _mm512_srli_epi64 (count_to_64 (), 3) & _mm512_set1_epi8 (7);

  do {
    /* The column goes to the first byte of both the position and the value. */
    __m512i column =
        _mm512_maskz_permutexvar_epi8 (0x1111111111111111, own, columns);
    __m512i value;

    if (values.bytes == 1) {
      value = _mm512_maskz_permutexvar_epi8 (
          0x1010101010101010, column, _mm512_loadu_si512 (from));
    } else {
      value = _mm512_maskz_permutex2var_epi16 (0x44444444,
          _mm512_loadu_si512 (from), column, _mm512_loadu_si512 (from + 1));
      if (values.is_signed)
        value = _mm512_srai_epi32 (_mm512_slli_epi32 (value, 16), 16);
    }
    _mm512_storeu_si512 (to,
        _mm512_mask_add_epi32 (
            value, 0x5555, column, _mm512_set1_epi32 ((gint) origin)));
    own = _mm512_add_epi8 (own, _mm512_set1_epi8 (VECTOR_POINTS));
    to += VECTOR_POINTS;
  } while (to < end);
}
#endif

PXL_INLINE void
write_point (PxlPoint *to, guint64 origin, Values values, gsize i)
{
  gint32 value = 1;

  if (values.bytes == 1)
    value = ((const guint8 *) values.data)[i];
  else if (values.bytes == 2)
    value = values.is_signed ? ((const gint16 *) values.data)[i]
                             : ((const guint16 *) values.data)[i];
  else if (values.bytes == 4)
    value = ((const gint32 *) values.data)[i];
  origin = (origin + i) | (guint64) (guint32) value << 32;
  memcpy (to, &origin, sizeof origin);
}

/* The branch predictor cannot learn how many points each block holds, and a
 * misprediction costs more than writing a few points. So in @whole blocks,
 * where every value may be read, points are written in batches of a fixed size,
 * and the next batch overwrites any surplus. */
PXL_INLINE void
write_points (PxlPoint *to, const guint64 *blocks, gsize n_blocks, guint x,
    guint y, Values values, gboolean whole)
{
  guint64 origin = x | (guint64) y << 16;

#define WRITE_BATCH(size)                              \
  for (gsize k = 0; k < (size); k++, bits &= bits - 1) \
  write_point (next++, origin, values,                 \
      PXL_BLOCK_PIXELS *b +                            \
          (gsize) __builtin_ctzll (bits | (guint64) 1 << 63))

#pragma GCC unroll 6
  for (gsize b = 0; b < n_blocks; b++) {
    guint64 bits = blocks[b];
    PxlPoint *next = to;

    __builtin_prefetch (to + PREFETCH_POINTS + 8 * b, 1);
    to += __builtin_popcountll (bits);
#ifdef __AVX512VBMI2__
    if (whole && (values.bytes == 1 || values.bytes == 2)) {
      write_vectors (next, bits, origin + PXL_BLOCK_PIXELS * b, values,
          PXL_BLOCK_PIXELS * b);
      continue;
    }
#endif
    WRITE_BATCH (whole ? 2 : 0);
    while (bits)
      WRITE_BATCH (whole ? 4 : 1);
  }
}
