/* Adds all runs to their blobs' sums. Only runs.c includes this. */
#pragma once

#include "add-sixteen.h"

/* Where lanes have failed, as in a large blob, they are tried again after so
 * many runs. */
#define RUNS_BETWEEN_TRIES 2048u

/* Goes on up to run @end. */
static Progress
add_one_by_one (const PxlLabelledRuns *list, PxlMeasures measures,
    const PxlTally *tally, Progress done, gsize end)
{
  const PxlLabelledRuns own = *list;
  const PxlMeasures in_registers = measures;
  const PxlPoint *vector_end = find_vector_end (list, &in_registers);
  const PxlPoint *next = own.points + done.n_points;
  const guint *places = tally->places;
  PxlBlobSums *sums = tally->sums;

  done.n_blobs = start_blobs (tally, done.n_blobs,
      end < own.n_runs ? own.runs[end].start : G_MAXUINT32);
  for (gsize i = done.n_runs; i < end; i++) {
    const PxlPoint *point = next;
    PxlPointRun run = own.runs[i];
    guint place = places[own.labels[i]];

    __builtin_prefetch (point + PXL_PREFETCH_POINTS);
    next += run.end - run.start;
    if (place != PXL_NOT_MEASURED)
      add_any_run (
          &sums[place], &own, point, vector_end, run, in_registers, &measures);
  }
  return (Progress){ end, (gsize) (next - own.points), done.n_blobs };
}

static void
measure_runs (
    const PxlLabelledRuns *list, PxlMeasures measures, const PxlTally *tally)
{
  Progress done = { 0 };

  while (done.n_runs < list->n_runs) {
    gsize end = list->n_runs;

    if (list->weights) {
      done = add_sixteens (list, &measures, tally, done);
      end = MIN (end, done.n_runs + RUNS_BETWEEN_TRIES);
    }
    done = add_one_by_one (list, measures, tally, done, end);
  }
}
