/* With AVX-512 the loops of runs.c take sixteen runs or points at a time, one in
 * each lane of a vector. */
#pragma once

#include "cpu/simd.h"
#include "runs.h"

#define N_LANES 16u

#ifdef __AVX512VBMI2__
/* This is one of GCC's vector types, so the usual operators work on it. */
typedef guint32 Lanes __attribute__ ((vector_size (64)));

#define LANE_NUMBERS \
  ((Lanes){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 })
#define ON_LANES(name, a, b) \
  ((Lanes) _mm512_##name ((__m512i) (a), (__m512i) (b)))

PXL_INLINE Lanes
load_lanes (gconstpointer from)
{
  return (Lanes) _mm512_loadu_si512 (from);
}

PXL_INLINE void
store_lanes (gpointer to, Lanes lanes)
{
  _mm512_storeu_si512 (to, (__m512i) lanes);
}

PXL_INLINE Lanes
in_all_lanes (guint32 number)
{
  return (Lanes){ 0 } + number;
}

/* A bit for each lane in which @a is less than @b. */
PXL_INLINE __mmask16
lanes_below (Lanes a, Lanes b)
{
  return _mm512_cmplt_epu32_mask ((__m512i) a, (__m512i) b);
}

/* @a in the lanes that have a bit in @mask, and else @b. */
PXL_INLINE Lanes
choose_lanes (__mmask16 mask, Lanes a, Lanes b)
{
  return (Lanes) _mm512_mask_mov_epi32 ((__m512i) b, mask, (__m512i) a);
}

/* For each lane, the one of the 32 in @table that @indices names. */
PXL_INLINE Lanes
look_up (const Lanes table[2], Lanes indices)
{
  return (Lanes) _mm512_permutex2var_epi32 (
      (__m512i) table[0], (__m512i) indices, (__m512i) table[1]);
}

/* The first or second @field of sixteen runs or points. */
PXL_INLINE Lanes
load_field (gconstpointer pairs, guint field)
{
  const Lanes both[2] = { load_lanes (pairs),
    load_lanes ((const guint32 *) pairs + N_LANES) };

  return look_up (both, 2 * LANE_NUMBERS + field);
}

#define load_starts(runs) load_field (runs, 0)
#define load_ends(runs) load_field (runs, 1)
#endif
