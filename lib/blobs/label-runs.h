/* Labels the runs. A run takes the label of one that it touches in the row
 * above, or else a new one, and union-find joins the labels that meet. Only
 * runs.c includes this. */
#pragma once

#include "forest.h"
#include "run-lanes.h"

static void
join (guint *parents, guint one, guint other)
{
  guint a = pxl_find_root (parents, one), b = pxl_find_root (parents, other);

  parents[MAX (a, b)] = MIN (a, b);
}

/* Moves @above on to the first run that ends beyond where the row above starts
 * to touch @run. Most often one run is passed, and seldom more than three. */
static inline gsize
skip_to_above (const PxlPointRun *runs, gsize above, gsize run, gint64 reach)
{
  gint64 start = (gint64) runs[run].start - PXL_ONE_ROW - reach;

  above += (gsize) (runs[above].end <= start) + (runs[above + 1].end <= start) +
      (runs[above + 2].end <= start);
  while (runs[above].end <= start)
    above++;
  return above;
}

/* Joins the label of @run to those of the runs after @above that it touches. */
PXL_INLINE void
join_further (const PxlLabelledRuns *list, gsize run, gsize above, guint reach,
    guint *parents)
{
  gint64 end = (gint64) list->runs[run].end - PXL_ONE_ROW + reach;

  for (gsize other = above + 1; list->runs[other].start < end; other++)
    join (parents, list->labels[other], list->labels[run]);
}

/* Whether a run touches another is as good as random, so that is decided
 * without a branch: each run prepares a new label, which the next one
 * overwrites if it was not taken. @above is as skip_to_above() leaves it. */
PXL_INLINE void
label_run (const PxlLabelledRuns *list, gsize run, gsize above, guint reach,
    PxlLabelForest *forest)
{
  const PxlPointRun *runs = list->runs;
  gsize touches =
      runs[above].start < (gint64) runs[run].end - PXL_ONE_ROW + reach;
  guint *labels = list->labels, fresh = forest->n_labels;

  forest->firsts[fresh] = runs[run].start;
  labels[run] = forest->parents[fresh] = fresh;
  labels[run] = labels[run ^ ((run ^ above) & -touches)];
  forest->n_labels = fresh + (guint) (1 - touches);
  join_further (list, run, above, reach, forest->parents);
}

#ifdef __AVX512VBMI2__
/* @a - @b, or 0 if that would lie before the first row. */
PXL_INLINE Lanes
subtract_to_zero (Lanes a, guint32 b)
{
  return ON_LANES (max_epu32, a, in_all_lanes (b)) - b;
}

/* Labels the sixteen runs from @run on, if all that they touch first lies in
 * the window of 32 runs from *@above on. It then moves that on for the next
 * sixteen. */
PXL_INLINE gboolean
label_sixteen (const PxlLabelledRuns *list, gsize run, gsize *above,
    guint reach, PxlLabelForest *forest)
{
  const gsize first = *above;
  const PxlPointRun *window = list->runs + first;
  const Lanes starts[2] = { load_starts (window),
    load_starts (window + N_LANES) };
  const Lanes ends[2] = { load_ends (window), load_ends (window + N_LANES) };
  const Lanes earlier[2] = { load_lanes (list->labels + first),
    load_lanes (list->labels + first + N_LANES) };
  Lanes own_starts = load_starts (list->runs + run);
  /* The positions in the row above that each run touches. */
  Lanes from = subtract_to_zero (own_starts, PXL_ONE_ROW + reach);
  Lanes to =
      subtract_to_zero (load_ends (list->runs + run) + reach, PXL_ONE_ROW);
  Lanes last_from =
      ON_LANES (permutexvar_epi32, in_all_lanes (N_LANES - 1), from);
  guint n_passed = 2 * N_LANES -
      (guint) __builtin_popcount (lanes_below (last_from, ends[0]) |
          (guint) lanes_below (last_from, ends[1]) << N_LANES);
  Lanes found = { 0 }, fresh, labels, leaders;
  __mmask16 touches, follows;
  guint further;

  if (n_passed > 2 * N_LANES - 2)
    return FALSE;
  *above = first + n_passed;
#pragma GCC unroll 5
  for (guint step = N_LANES; step > 0; step /= 2)
    found = choose_lanes (lanes_below (from, look_up (ends, found + step - 1)),
        found, found + step);
  touches = lanes_below (look_up (starts, found), to);
  further = lanes_below (look_up (starts, found + 1), to);

  fresh = LANE_NUMBERS + forest->n_labels;
  store_lanes (forest->parents + forest->n_labels, fresh);
  store_lanes (forest->firsts + forest->n_labels,
      (Lanes) _mm512_mask_compress_epi32 (
          (__m512i) own_starts, (__mmask16) ~touches, (__m512i) own_starts));
  forest->n_labels += N_LANES - (guint) __builtin_popcount (touches);
  labels = (Lanes) _mm512_mask_expand_epi32 ((__m512i) look_up (earlier, found),
      (__mmask16) ~touches, (__m512i) fresh);

  /* A run may touch another of these sixteen, whose label is not stored yet.
   * Each step halves the way to the first run of such a chain. */
  leaders = found - (guint32) (run - first);
  follows = touches & lanes_below (leaders, in_all_lanes (N_LANES));
  leaders = choose_lanes (follows, leaders, LANE_NUMBERS);
#pragma GCC unroll 4
  for (guint way = N_LANES; way > 1; way /= 2)
    leaders = ON_LANES (permutexvar_epi32, leaders, leaders);
  store_lanes (
      list->labels + run, ON_LANES (permutexvar_epi32, leaders, labels));

  for (; further; further &= further - 1) {
    gsize lane = (gsize) __builtin_ctz (further);

    join_further (
        list, run + lane, first + found[lane], reach, forest->parents);
  }
  return TRUE;
}

static void
label_runs (const PxlLabelledRuns *list, guint reach, PxlLabelForest *forest)
{
  const PxlLabelledRuns own = *list;
  PxlLabelForest growing = *forest;
  gsize above = 0;

  for (gsize run = 0; run < own.n_runs; run += N_LANES) {
    gsize end = MIN (run + N_LANES, own.n_runs);

    if (end - run == N_LANES &&
        label_sixteen (&own, run, &above, reach, &growing))
      continue;
    for (gsize i = run; i < end; i++) {
      above = skip_to_above (own.runs, above, i, reach);
      label_run (&own, i, above, reach, &growing);
    }
  }
  *forest = growing;
}
#else
/* Writes the result of skip_to_above() for each run. One step waits for the
 * last, so the list's two halves are gone through side by side. */
static void
find_runs_above (
    const PxlPointRun *runs, gsize n_runs, gint64 reach, guint *found)
{
  gsize half = n_runs / 2, in_first = 0, in_second = half;

  while (in_second > 0 &&
      PXL_Y_OF (runs[in_second].start) + 1 >= PXL_Y_OF (runs[half].start))
    in_second--;
  for (gsize i = 0; i < n_runs - half; i++) {
    found[i] = (guint) (in_first = skip_to_above (runs, in_first, i, reach));
    found[half + i] =
        (guint) (in_second = skip_to_above (runs, in_second, half + i, reach));
  }
}

static void
label_runs (const PxlLabelledRuns *list, guint reach, PxlLabelForest *forest)
{
  const PxlLabelledRuns own = *list;
  PxlLabelForest growing = *forest;

  find_runs_above (own.runs, own.n_runs, reach, own.labels);
  for (gsize run = 0; run < own.n_runs; run++)
    label_run (&own, run, own.labels[run], reach, &growing);
  *forest = growing;
}
#endif
