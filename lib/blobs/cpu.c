/* The points are sorted into rows and cut into runs, and runs that touch are
 * given the same blob. With split=true the cutter then cuts the runs of those
 * blobs that may have several peaks. Then each blob's runs are added up. */
#include "cpu.h"

#include "blob-filter.h"
#include "core/error.h"
#include "cutter.h"

/* With more blobs than this, as in a noisy frame, it pays to rank them by their
 * sums first and to measure only those that may be stored. */
#define MAX_BLOBS_MEASURED_BLINDLY 16384

struct PxlCpuLabeller
{
  const PxlRunLoops *loops;
  PxlScratch sorted, sorted_noise, order, runs, labels, parents, firsts, areas,
      ranks, sums;
  PxlCutter cutter;
};

/* One list on its way. */
typedef struct
{
  const PxlBlobRules *rules;
  PxlMeasures measures;
  PxlLabelledRuns list;
  /* For each label. First its parent, which is never a later label; then its
   * blob's index in @firsts, or PXL_NOT_MEASURED. */
  guint *places, n_labels;
  /* The first pixel of each label; then of each blob that is to be measured. */
  guint32 *firsts;
  PxlBlobSums *sums;
  guint n_blobs;
  /* The blobs that pass the filters, and that the cap leaves unmeasured. */
  guint n_only_counted;
} Work;

PxlCpuLabeller *
pxl_cpu_labeller_new (const PxlInstructionSet *set)
{
  PxlCpuLabeller *self = g_new0 (PxlCpuLabeller, 1);

  self->loops = set ? set->runs : pxl_instruction_set_fastest ().runs;
  return self;
}

void
pxl_cpu_labeller_free (PxlCpuLabeller *self)
{
  PxlScratch *all[] = { &self->sorted, &self->sorted_noise, &self->runs,
    &self->order, &self->labels, &self->parents, &self->firsts, &self->areas,
    &self->ranks, &self->sums };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    pxl_scratch_clear (all[i]);
  pxl_cutter_clear (&self->cutter);
  g_free (self);
}

/* This and the other steps fail only for lack of memory. */
static gboolean
sort_list (PxlCpuLabeller *self, PxlLabelledRuns *list)
{
  guint n = list->n_points;
  PxlRank *ranks = PXL_RESERVE (&self->order, PxlRank, 2 * (guint64) n);
  PxlPoint *points = PXL_RESERVE (&self->sorted, PxlPoint, n);
  guint32 *noise =
      list->noise ? PXL_RESERVE (&self->sorted_noise, guint32, n) : NULL;

  if (!ranks || !points || (list->noise && !noise))
    return FALSE;
  for (guint i = 0; i < n; i++)
    ranks[i] = (PxlRank){ 0, pxl_position_of (&list->points[i]), i };
  ranks = pxl_ranks_sort_by_first (ranks, n);
  for (guint i = 0; i < n; i++) {
    points[i] = list->points[ranks[i].index];
    if (noise)
      noise[i] = list->noise[ranks[i].index];
  }
  list->points = points;
  list->noise = noise;
  return TRUE;
}

static gboolean
cut_into_runs (PxlCpuLabeller *self, Work *work)
{
  PxlLabelledRuns *list = &work->list;
  guint64 n = (guint64) list->n_points + PXL_SPARE_ENTRIES;

  if (!(list->runs = PXL_RESERVE (&self->runs, PxlPointRun, n)))
    return FALSE;
  if (!self->loops->find (list)) {
    if (!sort_list (self, list))
      return FALSE;
    self->loops->find (list);
  }
  for (guint i = 0; i < PXL_SPARE_ENTRIES; i++)
    list->runs[list->n_runs + i] = (PxlPointRun){ G_MAXUINT32, G_MAXUINT32 };
  return TRUE;
}

/* Numbers the blobs by their first pixels. */
static gboolean
find_blobs (PxlCpuLabeller *self, Work *work)
{
  guint64 n = (guint64) work->list.n_runs + PXL_SPARE_ENTRIES;
  PxlLabelForest forest = { PXL_RESERVE (&self->parents, guint, n),
    PXL_RESERVE (&self->firsts, guint32, n), 0 };
  guint *places = work->places = forest.parents, n_blobs = 0;

  if (!(work->list.labels = PXL_RESERVE (&self->labels, guint, n)) || !places ||
      !(work->firsts = forest.firsts))
    return FALSE;
  self->loops->label (&work->list, work->rules->diagonal, &forest);
  work->n_labels = forest.n_labels;
  for (guint label = 0; label < forest.n_labels; label++) {
    guint parent = places[label];

    forest.firsts[n_blobs] = forest.firsts[label];
    places[label] = n_blobs;
    places[label] = places[parent];
    n_blobs += parent == label;
  }
  work->n_blobs = n_blobs;
  return TRUE;
}

/* Numbers the blobs again, when each has only one label. */
static gboolean
renumber_blobs (PxlCpuLabeller *self, Work *work, guint n_labels)
{
  const PxlLabelledRuns *list = &work->list;

  if (!(work->places = PXL_RESERVE (&self->parents, guint, n_labels)) ||
      !(work->firsts = PXL_RESERVE (&self->firsts, guint32, n_labels)))
    return FALSE;
  work->n_labels = n_labels;
  work->n_blobs = 0;
  for (guint label = 0; label < n_labels; label++)
    work->places[label] = PXL_NOT_MEASURED;
  for (guint i = 0; i < list->n_runs; i++) {
    if (work->places[list->labels[i]] == PXL_NOT_MEASURED) {
      work->firsts[work->n_blobs] = list->runs[i].start;
      work->places[list->labels[i]] = work->n_blobs++;
    }
  }
  return TRUE;
}

static gboolean
split_blobs (PxlCpuLabeller *self, Work *work)
{
  PxlCut cut = { &work->list, work->rules, &work->measures, work->places,
    work->n_blobs, self->runs.data };
  guint n_labels;

  return pxl_cutter_run (&self->cutter, &cut, &n_labels) &&
      (n_labels == 0 || renumber_blobs (self, work, n_labels));
}

static void
add_up_areas_and_sums (const Work *work, guint *areas, PxlRank *ranks)
{
  const PxlLabelledRuns *list = &work->list;
  const PxlPoint *point = list->points;

  for (guint blob = 0; blob < work->n_blobs; blob++) {
    areas[blob] = 0;
    ranks[blob] = (PxlRank){ 0, work->firsts[blob], blob };
  }
  for (guint i = 0; i < list->n_runs; i++) {
    guint blob = work->places[list->labels[i]];
    guint length = list->runs[i].end - list->runs[i].start;

    areas[blob] += length;
    for (; length > 0; length--, point++)
      ranks[blob].sum += pxl_measure (work->measures.strength, point->value);
  }
}

/* Leaves out the blobs that their area or their sum rules out. With a filter on
 * the shape, the sum rules out none. */
static gboolean
narrow_down (PxlCpuLabeller *self, Work *work)
{
  guint n_all = work->n_blobs, n_wanted = 0, *new_places;
  guint *areas = PXL_RESERVE (&self->areas, guint, n_all);
  PxlRank *ranks = PXL_RESERVE (&self->ranks, PxlRank, 2 * (guint64) n_all);

  if (!areas || !ranks)
    return FALSE;
  add_up_areas_and_sums (work, areas, ranks);
  new_places = areas;
  for (guint blob = 0; blob < n_all; blob++) {
    ranks[n_wanted] = ranks[blob];
    n_wanted += pxl_area_is_wanted (work->rules, areas[blob]);
    new_places[blob] = PXL_NOT_MEASURED;
  }
  work->n_blobs = pxl_filters_shape (work->rules)
      ? n_wanted
      : MIN (n_wanted, MIN (work->rules->cap, PXL_MAX_BLOBS));
  work->n_only_counted = n_wanted - work->n_blobs;
  if (work->n_only_counted > 0)
    ranks = pxl_ranks_sort (ranks, n_wanted);
  for (guint i = 0; i < work->n_blobs; i++) {
    new_places[ranks[i].index] = i;
    work->firsts[i] = ranks[i].first;
  }
  for (guint label = 0; label < work->n_labels; label++)
    if (work->places[label] != PXL_NOT_MEASURED)
      work->places[label] = new_places[work->places[label]];
  return TRUE;
}

static void
add_weightless_runs (const Work *work, PxlBlobSums *sums)
{
  for (guint i = 0; i < work->list.n_runs; i++) {
    guint place = work->places[work->list.labels[i]];
    PxlPointRun run = work->list.runs[i];

    if (place == PXL_NOT_MEASURED || sums[place].weight > 0)
      continue;
    for (; run.start < run.end; run.start++)
      pxl_blob_add_moments (&sums[place], &(PxlRunSums){ .w = 1 }, run.start);
  }
}

/* A peak's strength tells neither its noise nor, among negative values, its
 * sign. The points are gone through backwards, so that the earliest one
 * stays. */
static void
find_peak_values (const Work *work, PxlBlobSums *sums)
{
  const PxlLabelledRuns *list = &work->list;
  const PxlPoint *point = list->points + list->n_points;
  PxlMeasure strength = work->measures.strength;

  for (guint i = list->n_runs; i-- > 0;) {
    guint place = work->places[list->labels[i]];

    for (guint32 at = list->runs[i].start; at < list->runs[i].end; at++) {
      point--;
      if (place != PXL_NOT_MEASURED &&
          pxl_measure (strength, point->value) == sums[place].peak_strength) {
        sums[place].peak = point->value;
        sums[place].peak_noise =
            list->noise ? list->noise[point - list->points] : 0;
      }
    }
  }
}

static void
drop_unwanted_blobs (Work *work)
{
  PxlBlobSums *sums = work->sums;
  guint n_wanted = 0;

  for (guint i = 0; i < work->n_blobs; i++)
    if (pxl_area_is_wanted (work->rules, sums[i].area) &&
        pxl_shape_is_wanted (work->rules, &sums[i]) && n_wanted++ < i)
      sums[n_wanted - 1] = sums[i];
  work->n_blobs = n_wanted;
}

/* They start at a cache line, since vectors of that size are added to them. */
static PxlBlobSums *
reserve_sums (PxlCpuLabeller *self, guint n)
{
  guint8 *room =
      pxl_scratch_reserve (&self->sums, (guint64) n + 1, sizeof (PxlBlobSums));

  return room ? (PxlBlobSums *) (room + -(guintptr) room % PXL_LINE_BYTES)
              : NULL;
}

/* Leaves those blobs in @work->sums that pass the filters. */
static gboolean
measure_blobs (PxlCpuLabeller *self, Work *work)
{
  PxlBlobSums *sums = work->sums = reserve_sums (self, work->n_blobs);
  const PxlLabelledRuns *list = &work->list;
  guint32 dark_threshold = (guint32) work->measures.strength.low;
  gboolean any_weightless = FALSE, any_in_gap = FALSE,
           any_unwanted = pxl_filters_shape (work->rules);

  if (!sums)
    return FALSE;
  self->loops->measure (list, work->measures,
      &(PxlTally){ work->places, work->firsts, work->n_blobs, sums });
  for (guint i = 0; i < work->n_blobs; i++) {
    guint32 strength = sums[i].peak_strength;

    /* Only a dark list measures strength down from a threshold. */
    sums[i].peak =
        (gint32) (dark_threshold > 0 ? dark_threshold - strength : strength);
    any_in_gap |= dark_threshold > 0 && strength == 0;
    any_weightless |= sums[i].weight == 0;
    any_unwanted |= !pxl_area_is_wanted (work->rules, sums[i].area);
  }
  if (list->has_negative_values || list->noise || any_in_gap)
    find_peak_values (work, sums);
  if (any_weightless)
    add_weightless_runs (work, sums);
  if (any_unwanted)
    drop_unwanted_blobs (work);
  return TRUE;
}

static gboolean
fail_for_memory (const Work *work, GError **error)
{
  return PXL_FAIL (error, PXL_ERROR_MEMORY,
      "Out of memory for the blobs of %u points. Lower max-points.",
      work->list.n_points);
}

static Work
start_work (const PxlHeader *list, const PxlPoint *points, const guint32 *noise,
    const PxlBlobRules *rules)
{
  return (Work){ .rules = rules,
    .measures = pxl_measures_for (rules, list->threshold),
    .list = { .points = points,
        .noise = noise,
        .n_points = list->stored,
        .is_q8 = (gboolean) rules->is_q8 } };
}

static gboolean
tell_blobs_apart (PxlCpuLabeller *self, Work *work)
{
  return cut_into_runs (self, work) && find_blobs (self, work) &&
      (!work->rules->split || split_blobs (self, work));
}

gboolean
pxl_cpu_labeller_label (PxlCpuLabeller *self, const PxlHeader *list,
    const PxlPoint *points, const guint32 *noise, const PxlBlobRules *rules,
    PxlLabelledRuns *labelled, guint *n_blobs, GError **error)
{
  Work work = start_work (list, points, noise, rules);

  if (!tell_blobs_apart (self, &work))
    return fail_for_memory (&work, error);
  for (guint i = 0; i < work.list.n_runs; i++)
    work.list.labels[i] = work.places[work.list.labels[i]];
  *labelled = work.list;
  *n_blobs = work.n_blobs;
  return TRUE;
}

gboolean
pxl_cpu_labeller_run (PxlCpuLabeller *self, const PxlHeader *list,
    const PxlPoint *points, const guint32 *noise, const PxlBlobRules *rules,
    PxlHeader *counts, PxlBlob **blobs, GError **error)
{
  Work work = start_work (list, points, noise, rules);
  guint total;

  if (list->stored > 0 &&
      !(tell_blobs_apart (self, &work) &&
          (work.n_blobs <= MAX_BLOBS_MEASURED_BLINDLY ||
              narrow_down (self, &work)) &&
          measure_blobs (self, &work)))
    return fail_for_memory (&work, error);
  total = work.n_blobs + work.n_only_counted;
  if (!pxl_blobs_count (total, rules, counts, error))
    return FALSE;
  counts->threshold = list->threshold;
  return pxl_blobs_from_sums (self->loops, work.sums, work.n_blobs, rules,
      list->total > list->stored, blobs, error);
}
