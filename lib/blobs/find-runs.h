/* Cuts a list into runs. Only runs.c includes this. */
#pragma once

#include "run-lanes.h"

#define BLOCK_POINTS (2 * PXL_WORD_PIXELS)

/* What the points so far have shown. */
typedef struct
{
  /* Not 0 if some point lies before the one that it follows. */
  guint32 backwards;
  /* The bits that any value has. */
  guint32 value_bits;
} Findings;

/* A bit for each of @n points that starts a run. They have a point before
 * them. */
PXL_INLINE guint64
find_starts (const PxlPoint *points, guint n, Findings *findings)
{
  guint8 flags[BLOCK_POINTS] = { 0 };
  Findings own = *findings;

  for (gsize i = 0; i < n; i++) {
    guint32 here = pxl_position_of (points + i);
    guint32 before = pxl_position_of (points + i - 1);

    flags[i] = here == before + 1 ? 0 : 255;
    own.backwards |= here < before ? ~0u : 0;
    own.value_bits |= (guint32) points[i].value;
  }
  *findings = own;
  return pack_flags (flags) |
      (guint64) pack_flags (flags + PXL_WORD_PIXELS) << 32;
}

/* Ends a run before each of the @n points of @block that starts one, and starts
 * that one. They go in front of @later, and the first of them is returned: it
 * has an end, and no start yet. */
PXL_INLINE PxlPointRun *
cut_block (
    const PxlPoint *block, guint n, PxlPointRun *later, Findings *findings)
{
  guint64 starts = find_starts (block, n, findings);
  PxlPointRun *earliest = later - __builtin_popcountll (starts);

  for (PxlPointRun *run = earliest; starts; starts &= starts - 1) {
    const PxlPoint *first = block + __builtin_ctzll (starts);

    run->end = pxl_position_of (first - 1) + 1;
    (++run)->start = pxl_position_of (first);
  }
  return earliest;
}

/* @left points lie before the end of @block. */
PXL_INLINE void
prefetch_before (const PxlPoint *block, gsize left)
{
  for (gsize i = 0; left > (gsize) 2 * PXL_PREFETCH_POINTS && i < BLOCK_POINTS;
       i += 8)
    __builtin_prefetch (block - PXL_PREFETCH_POINTS + i);
}

#ifdef __AVX512VBMI2__
/* As cut_block(), for sixteen points at @positions. Their runs' ends and starts
 * are packed apart, and then interleaved. It overwrites up to sixteen runs in
 * front of the one that it returns. */
PXL_INLINE PxlPointRun *
cut_sixteen (
    Lanes positions, Lanes earlier, PxlPointRun *later, __mmask16 *in_order)
{
  __m512i before =
      _mm512_alignr_epi32 ((__m512i) positions, (__m512i) earlier, N_LANES - 1);
  Lanes ends = (Lanes) before + 1;
  __mmask16 cuts =
      _mm512_cmpneq_epi32_mask ((__m512i) positions, (__m512i) ends);
  guint n_cuts = (guint) __builtin_popcount (cuts);
  const Lanes kept[2] = { (Lanes) _mm512_mask_compress_epi32 (
                              (__m512i) ends, cuts, (__m512i) ends),
    (Lanes) _mm512_mask_compress_epi32 (
        (__m512i) positions, cuts, (__m512i) positions) };
  /* This puts the last cut into the last two lanes. */
  Lanes pairs =
      LANE_NUMBERS / 2 + LANE_NUMBERS % 2 * N_LANES + (n_cuts - N_LANES / 2);

  store_lanes (&later[-8].end, look_up (kept, pairs));
  if (n_cuts > N_LANES / 2)
    store_lanes (&later[-16].end, look_up (kept, pairs - N_LANES / 2));
  *in_order =
      _mm512_mask_cmple_epu32_mask (*in_order, before, (__m512i) positions);
  return later - n_cuts;
}

/* Takes the whole blocks at the end of the list that have at least sixteen
 * points before them. Returns how many points are left. */
PXL_INLINE guint
cut_whole_blocks (
    const PxlLabelledRuns *list, PxlPointRun **earliest, Findings *findings)
{
  const PxlPoint *points = list->points;
  PxlPointRun *later = *earliest;
  gsize left = list->n_points;
  __mmask16 in_order = G_MAXUINT16;
  Lanes bits = { 0 };
  Lanes positions =
      left >= N_LANES ? load_field (points + left - N_LANES, 0) : bits;

  for (; left >= BLOCK_POINTS + N_LANES && in_order == G_MAXUINT16;
       left -= BLOCK_POINTS) {
    const PxlPoint *block = points + left - BLOCK_POINTS;

    prefetch_before (block, left);
#pragma GCC unroll 4
    for (gsize i = BLOCK_POINTS; i > 0; i -= N_LANES) {
      Lanes earlier = load_field (block + i - 2 * (gsize) N_LANES, 0);

      later = cut_sixteen (positions, earlier, later, &in_order);
      positions = earlier;
      bits |= load_lanes (block + i - N_LANES) |
          load_lanes (block + i - N_LANES / 2);
    }
  }
  *earliest = later;
  findings->backwards |= in_order != G_MAXUINT16;
  findings->value_bits |=
      (guint32) (_mm512_reduce_or_epi64 ((__m512i) bits) >> 32);
  return (guint) left;
}
#else
#define cut_whole_blocks(list, earliest, findings) ((list)->n_points)
#endif

/* This goes through the list from its end, which was written last and is still
 * in the cache. That leaves the list's start there for measure_runs(). */
static gboolean
find_runs (PxlLabelledRuns *list)
{
  const PxlPoint *points = list->points;
  Findings findings = { 0, (guint32) points->value };
  PxlPointRun *last = list->runs + list->n_points - 1, *earliest = last;
  guint left;

  last->end = pxl_position_of (points + list->n_points - 1) + 1;
  left = cut_whole_blocks (list, &earliest, &findings);
  for (; left > BLOCK_POINTS && !findings.backwards; left -= BLOCK_POINTS) {
    prefetch_before (points + left - BLOCK_POINTS, left);
    earliest = cut_block (
        points + left - BLOCK_POINTS, BLOCK_POINTS, earliest, &findings);
  }
  if (!findings.backwards)
    earliest = cut_block (points + 1, left - 1, earliest, &findings);
  earliest->start = pxl_position_of (points);
  if (findings.backwards)
    return FALSE;
  list->runs = earliest;
  list->n_runs = (guint) (last - earliest) + 1;
  list->has_negative_values = findings.value_bits >> 31;
  return TRUE;
}
