/* Counts 8-bit values, a block at a time. Only rows.c includes this.
 *
 * A Histogram starts as zeros. histogram_add_block() counts a block's values,
 * histogram_add_some() those that have a bit in @unmasked, and
 * histogram_finish() adds the result to the caller's 256 counters. */
#pragma once

#include "rows.h"
#include "simd.h"

#define N_BINS 256u

#ifdef __AVX512VBMI2__
/* Counters in memory take a store for each pixel, which costs more than all
 * else that is done with it. So here the values are sorted into four groups by
 * their top two bits. The other six choose one bit of a 64-bit lane, and such
 * lanes are added up by logical operations, with a separate count for each
 * bit. */
#define N_GROUPS 4u
#define GROUP_BINS (N_BINS / N_GROUPS)
/* A group's values are counted when so many have gathered. That is 1 << N_DIGITS
 * vectors of eight lanes. */
#define CHUNK_VALUES 256u
#define N_DIGITS 5u

typedef struct
{
  /* The count of each bit of each lane, with a vector for each binary digit. */
  __m512i digits[N_DIGITS];
  /* Each byte of [b] says how often the digits of its bit b have overflowed.
   * That happens at most once in a chunk. */
  __m512i overflows[8];
  guint8 waiting[CHUNK_VALUES + PXL_BLOCK_PIXELS];
  /* Takes over the overflows before their bytes are full. */
  guint32 counts[GROUP_BINS];
  guint n_chunks;
} Group;

typedef struct
{
  Group groups[N_GROUPS];
  gsize n_waiting[N_GROUPS];
} Histogram;

/* Adds two vectors of bits to a @digit, and returns the carries. */
PXL_INLINE __m512i
add_bits (__m512i *digit, __m512i a, __m512i b)
{
  /* The truth tables for at least two set bits, and for an odd number. */
  __m512i carries = _mm512_ternarylogic_epi64 (*digit, a, b, 0xe8);

  *digit = _mm512_ternarylogic_epi64 (*digit, a, b, 0x96);
  return carries;
}

/* Adds 64 @values to the first three @digits, and returns the carries. A
 * rotation heeds only a lane's low six bits, so moving the bytes down by 0 to 7
 * places gives each value once. */
PXL_INLINE __m512i
add_values (__m512i *digits, const guint8 *values)
{
  const __m512i one = _mm512_set1_epi64 (1);
  __m512i bytes = _mm512_loadu_si512 (values), twos[4];

#define BIT_FOR(byte) _mm512_rolv_epi64 (one, _mm512_bsrli_epi128 (bytes, byte))
  twos[0] = add_bits (&digits[0], BIT_FOR (0), BIT_FOR (1));
  twos[1] = add_bits (&digits[0], BIT_FOR (2), BIT_FOR (3));
  twos[2] = add_bits (&digits[0], BIT_FOR (4), BIT_FOR (5));
  twos[3] = add_bits (&digits[0], BIT_FOR (6), BIT_FOR (7));
#undef BIT_FOR
  twos[0] = add_bits (&digits[1], twos[0], twos[1]);
  twos[1] = add_bits (&digits[1], twos[2], twos[3]);
  return add_bits (&digits[2], twos[0], twos[1]);
}

/* Bit @b of each byte, as a byte of 0 or 1. */
PXL_INLINE __m512i
bit_of_bytes (__m512i bits, guint b)
{
  return _mm512_srli_epi64 (bits, b) & _mm512_set1_epi8 (1);
}

/* Adds @weight times each byte of @vector to the bin of its bit @b. */
static void
add_to_counts (Group *group, __m512i vector, guint b, guint weight)
{
  guint8 bytes[sizeof vector];

  memcpy (bytes, &vector, sizeof bytes);
  for (gsize i = 0; i < sizeof bytes; i++)
    group->counts[i % 8 * 8 + b] += weight * bytes[i];
}

static void
empty_overflows (Group *group)
{
  for (guint b = 0; b < 8; b++)
    add_to_counts (group, group->overflows[b], b, 1u << N_DIGITS);
  memset (group->overflows, 0, sizeof group->overflows);
}

static __attribute__ ((noinline)) void
count_chunk (Group *restrict group, const guint8 *restrict values)
{
  __m512i *digits = group->digits, carries[4];

  for (gsize i = 0; i < 4; i++)
    carries[i] = add_values (digits, values + i * PXL_BLOCK_PIXELS);
  carries[0] = add_bits (&digits[3], carries[0], carries[1]);
  carries[1] = add_bits (&digits[3], carries[2], carries[3]);
  carries[0] = add_bits (&digits[4], carries[0], carries[1]);
  for (guint b = 0; b < 8; b++)
    group->overflows[b] =
        _mm512_add_epi8 (group->overflows[b], bit_of_bytes (carries[0], b));
  if (++group->n_chunks % G_MAXUINT8 == 0)
    empty_overflows (group);
}

PXL_INLINE void
histogram_add_some (
    Histogram *histogram, const guint8 *values, guint64 unmasked)
{
  __m512i block = _mm512_maskz_loadu_epi8 (unmasked, values);
  guint64 top = _mm512_movepi8_mask (block);
  guint64 next = _mm512_movepi8_mask (_mm512_add_epi8 (block, block));

#pragma GCC unroll 4
  for (gsize g = 0; g < N_GROUPS; g++) {
    guint64 own = unmasked & (g & 2 ? top : ~top) & (g & 1 ? next : ~next);
    Group *group = &histogram->groups[g];
    gsize n = histogram->n_waiting[g];

    _mm512_storeu_si512 (
        group->waiting + n, _mm512_mask_compress_epi8 (block, own, block));
    n += (gsize) __builtin_popcountll (own);
    /* The order does not matter, so the last values go and none has to move. */
    if (n >= CHUNK_VALUES)
      count_chunk (group, group->waiting + (n -= CHUNK_VALUES));
    histogram->n_waiting[g] = n;
  }
}

PXL_INLINE void
histogram_add_block (Histogram *histogram, const guint8 *values)
{
  histogram_add_some (histogram, values, G_MAXUINT64);
}

static void
histogram_finish (Histogram *histogram, guint32 *counts)
{
  for (gsize g = 0; g < N_GROUPS; g++) {
    Group *group = &histogram->groups[g];

    empty_overflows (group);
    for (guint b = 0; b < 8; b++)
      for (guint d = 0; d < N_DIGITS; d++)
        add_to_counts (group, bit_of_bytes (group->digits[d], b), b, 1u << d);
    for (gsize i = 0; i < histogram->n_waiting[g]; i++)
      counts[group->waiting[i]]++;
    for (gsize bin = 0; bin < GROUP_BINS; bin++)
      counts[g * GROUP_BINS + bin] += group->counts[bin];
  }
}

#else
/* On a flat background each increment of a single counter would wait for the one
 * before, so neighbours are counted in different tables. */
#define N_TABLES 8

typedef struct
{
  /* The padding keeps a bin's counters from lying 4 KiB apart, where the
   * processor would take them for the same. */
  guint32 tables[N_TABLES][N_BINS + 16];
} Histogram;

PXL_INLINE void
histogram_add_some (
    Histogram *histogram, const guint8 *values, guint64 unmasked)
{
  for (; unmasked; unmasked &= unmasked - 1) {
    gsize i = (gsize) __builtin_ctzll (unmasked);

    histogram->tables[i % N_TABLES][values[i]]++;
  }
}

/* Loads are what limits this, so four values come at once. */
PXL_INLINE void
histogram_add_block (Histogram *histogram, const guint8 *values)
{
#pragma GCC unroll 16
  for (gsize first = 0; first < PXL_BLOCK_PIXELS; first += 4) {
    guint32 four;

    memcpy (&four, values + first, sizeof four);
    for (gsize i = 0; i < 4; i++)
      histogram->tables[(first + i) % N_TABLES][four >> 8 * i & 255]++;
  }
}

static void
histogram_finish (Histogram *histogram, guint32 *counts)
{
  for (gsize table = 0; table < N_TABLES; table++)
    for (gsize bin = 0; bin < N_BINS; bin++)
      counts[bin] += histogram->tables[table][bin];
}
#endif
