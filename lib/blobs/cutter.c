#include "cutter.h"

#include "summits.h"

/* Copies the points of the blobs that have more than one of @summits. */
static gboolean
pick_crowded (PxlCutter *self, const PxlCut *cut, const guint *summits,
    PxlLabelledRuns *crowded)
{
  const PxlLabelledRuns *list = cut->list;
  PxlPoint *points = PXL_RESERVE (&self->points, PxlPoint, list->n_points);
  guint32 *noise =
      list->noise ? PXL_RESERVE (&self->noise, guint32, list->n_points) : NULL;
  guint n = 0;

  if (!points || (list->noise && !noise))
    return FALSE;
  for (guint run = 0, i = 0; run < list->n_runs; run++) {
    guint end = i + list->runs[run].end - list->runs[run].start;

    if (summits[cut->places[list->labels[run]]] > 1) {
      for (; i < end; i++, n++) {
        points[n] = list->points[i];
        if (noise)
          noise[n] = list->noise[i];
      }
    }
    i = end;
  }
  *crowded =
      (PxlLabelledRuns){ .points = points, .noise = noise, .n_points = n };
  return TRUE;
}

/* Writes the runs anew, cut wherever @peaks changes. A run's label becomes its
 * blob, or else n_blobs + its peak. The old runs lie at the end of the room, so
 * each is read before it is overwritten. */
static void
cut_runs (
    const PxlCut *cut, const guint *summits, const guint *peaks, guint *labels)
{
  PxlLabelledRuns *list = cut->list;
  PxlPointRun *to = cut->room;
  guint n = 0;

  for (guint i = 0; i < list->n_runs; i++) {
    PxlPointRun run = list->runs[i];
    guint blob = cut->places[list->labels[i]];

    if (summits[blob] == 1) {
      to[n] = run;
      labels[n++] = blob;
      continue;
    }
    for (guint32 at = run.start; at < run.end; at++, peaks++) {
      if (at == run.start || peaks[0] != peaks[-1]) {
        to[n].start = at;
        labels[n++] = cut->n_blobs + *peaks;
      }
      to[n - 1].end = at + 1;
    }
  }
  list->runs = to;
  list->labels = labels;
  list->n_runs = n;
}

gboolean
pxl_cutter_run (PxlCutter *self, const PxlCut *cut, guint *n_labels)
{
  guint n = cut->list->n_points;
  guint *summits = PXL_RESERVE (&self->summits, guint, cut->n_blobs);
  guint *spare = PXL_RESERVE (&self->crests, guint, 3 * (guint64) n);
  guint *labels = PXL_RESERVE (&self->labels, guint, n);
  PxlLabelledRuns crowded;
  const guint *peaks;

  *n_labels = 0;
  if (!summits || !spare || !labels)
    return FALSE;
  memset (summits, 0, cut->n_blobs * sizeof *summits);
  pxl_count_summits (cut->list, cut->rules, cut->measures->strength,
      cut->places, spare, summits);
  if (!pick_crowded (self, cut, summits, &crowded))
    return FALSE;
  if (crowded.n_points == 0)
    return TRUE;
  if (!(peaks = pxl_splitter_run (
            &self->splitter, &crowded, cut->rules, cut->measures)))
    return FALSE;
  cut_runs (cut, summits, peaks, labels);
  *n_labels = cut->n_blobs + crowded.n_points;
  return TRUE;
}

void
pxl_cutter_clear (PxlCutter *self)
{
  pxl_splitter_clear (&self->splitter);
  pxl_scratch_clear (&self->summits);
  pxl_scratch_clear (&self->crests);
  pxl_scratch_clear (&self->points);
  pxl_scratch_clear (&self->noise);
  pxl_scratch_clear (&self->labels);
}
