/* Adds all runs to their blobs' sums. Only runs.c includes this. */
#pragma once

#include "add-sixteen.h"

/* Adds the runs from @first_run on, whose points start at @next. */
static void
measure_one_by_one (const PxlLabelledRuns *list, gsize first_run,
    const GstPixelListPoint *next, PxlMeasures measures, const guint *places,
    PxlBlobSums *sums)
{
  const PxlLabelledRuns own = *list;
  const PxlMeasures in_registers = measures;
  const GstPixelListPoint *vector_end = find_vector_end (list, &in_registers);

  for (gsize i = first_run; i < own.n_runs; i++) {
    const GstPixelListPoint *point = next;
    PxlPointRun run = own.runs[i];
    guint place = places[own.labels[i]];

    __builtin_prefetch (point + PXL_PREFETCH_POINTS);
    next += run.end - run.start;
    if (place != PXL_NOT_MEASURED)
      add_any_run (
          &sums[place], &own, point, vector_end, run, in_registers, &measures);
  }
}

static void
measure_runs (
    const PxlLabelledRuns *list, PxlMeasures measures, const PxlTally *tally)
{
  Progress done = add_sixteens (list, &measures, tally);

  start_blobs (tally, done.n_blobs, G_MAXUINT32);
  measure_one_by_one (list, done.n_runs, list->points + done.n_points, measures,
      tally->places, tally->sums);
}
