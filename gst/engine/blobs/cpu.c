/* The points are sorted into rows and cut into runs of neighbours. Union-find
 * joins the runs that touch into components. Those are ranked by their sums,
 * and only the ones that may be stored get measured.
 *
 * Where a run ends and whether it touches another are as good as random, and a
 * mispredicted branch costs more than a run's arithmetic. So the two main loops
 * decide those without branching. */
#include "cpu.h"

#include "blob-filter.h"
#include "core/error.h"
#include "cpu/run.h"

#define NOT_MEASURED G_MAXUINT

/* Where a run lies: the positions from @start up to, and without, @end. */
typedef struct
{
  guint32 start, end;
} Span;

/* The sums over all points up to the end of a run, which wrap around. Less
 * those of the run before, they are the run's own. */
typedef struct
{
  guint64 sum;
  PxlRunSums weights;
  /* Of this run alone: what peak_key() gives for its strongest point. */
  guint64 peak;
} Totals;

typedef struct
{
  guint64 sum;
  guint32 first, area;
} Component;

struct PxlCpuLabeller
{
  PxlScratch sorted, spans, totals, labels, components, ranks, places, sums;
};

/* One list on its way. */
typedef struct
{
  const PxlBlobRules *rules;
  PxlMeasures measures;
  const GstPixelListPoint *points;
  guint n_points, n_runs, n_components;
  /* For each run. @spans has three more that lie beyond any frame, and @totals
   * has zeros at index -1. */
  Span *spans;
  Totals *totals;
  /* First each run's parent, which is never a later run; then its component. */
  guint *labels;
  Component *components;
} Work;

#define SPARE_SPANS 3

PxlCpuLabeller *
pxl_cpu_labeller_new (void)
{
  return g_new0 (PxlCpuLabeller, 1);
}

void
pxl_cpu_labeller_free (PxlCpuLabeller *self)
{
  PxlScratch *all[] = { &self->sorted, &self->spans, &self->totals,
    &self->labels, &self->components, &self->ranks, &self->places,
    &self->sums };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    pxl_scratch_clear (all[i]);
  g_free (self);
}

/* Room for @n elements of @size, or NULL. Memory that is about as large as that
 * is kept, since fresh pages cost more than the labelling. */
static gpointer
reserve (PxlScratch *scratch, guint64 n, gsize size)
{
  guint64 bytes = MAX (n * size, 4096);

  if (bytes > G_MAXSIZE / 2)
    return NULL;
  if (scratch->bytes < bytes || scratch->bytes / 8 > bytes)
    pxl_scratch_resize (scratch, (gsize) (bytes + bytes / 4), NULL);
  return scratch->data;
}

#define RESERVE(scratch, type, n) ((type *) reserve (scratch, n, sizeof (type)))

static inline guint32
position (GstPixelListPoint point)
{
  return point.y * PXL_ONE_ROW + point.x;
}

/* Frames are at most 65535 wide, so a run never wraps into the next row. */
static inline guint
starts_run (guint32 here, guint32 before)
{
  return (here != before + 1) | (here % PXL_MAX_RUN == 0);
}

/* Returns 0 if the points are not row by row. */
static guint
count_runs (const GstPixelListPoint *points, guint n)
{
  guint n_runs = 1, backwards = 0;

  for (gsize i = 1; i < n; i++) {
    n_runs += starts_run (position (points[i]), position (points[i - 1]));
    backwards |= position (points[i]) < position (points[i - 1]);
  }
  return backwards ? 0 : n_runs;
}

/* A radix sort by bytes. @room holds 2 * @n; the result is in its second
 * half. */
static const GstPixelListPoint *
sort_into_rows (const GstPixelListPoint *from, guint n, GstPixelListPoint *room)
{
  for (guint byte = 0; byte < 4; byte++) {
    GstPixelListPoint *to = room + (gsize) (byte % 2) * n;
    guint starts[257] = { 0 };

    for (guint i = 0; i < n; i++)
      starts[(position (from[i]) >> 8 * byte & 255) + 1]++;
    for (guint digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (guint i = 0; i < n; i++)
      to[starts[position (from[i]) >> 8 * byte & 255]++] = from[i];
    from = to;
  }
  return from;
}

/* Larger for a stronger point, and then for an earlier one. */
static inline guint64
peak_key (guint32 strength, guint32 index)
{
  return (guint64) strength << 32 | ~index;
}

/* Each point overwrites its run's entries, so that the last one's stay. */
static void
cut_into_runs (const Work *work)
{
  const GstPixelListPoint *points = work->points;
  const PxlMeasures measures = work->measures;
  const guint n_points = work->n_points;
  guint32 before = position (points[0]), start = before;
  Span *spans = work->spans;
  Totals *totals = work->totals, so_far = { 0 };
  gssize run = -1;

  totals[-1] = so_far;
  for (guint i = 0; i < n_points; i++) {
    guint32 here = position (points[i]);
    guint32 strength = pxl_measure (measures.strength, points[i].value);
    guint64 is_new = starts_run (here, before), kept = is_new - 1;

    run += (gssize) is_new;
    start = here ^ ((start ^ here) & (guint32) kept);
    so_far.sum += strength;
    so_far.peak = MAX (so_far.peak & kept, peak_key (strength, i));
    pxl_run_add_point (
        &so_far.weights, here, pxl_measure (measures.weight, points[i].value));
    spans[run] = (Span){ start, here + 1 };
    totals[run] = so_far;
    before = here;
  }
  for (guint i = 0; i < SPARE_SPANS; i++)
    spans[work->n_runs + i] = (Span){ G_MAXUINT32, G_MAXUINT32 };
}

static guint
find_root (guint *parents, guint run)
{
  while (parents[run] != run)
    run = parents[run] = parents[parents[run]];
  return run;
}

static void
join (guint *parents, guint one, guint other)
{
  guint a = find_root (parents, one), b = find_root (parents, other);

  parents[MAX (a, b)] = MIN (a, b);
}

static void
join_runs (const Work *work)
{
  const Span *spans = work->spans;
  const gint64 reach = work->rules->diagonal;
  const guint n_runs = work->n_runs;
  guint *parents = work->labels;

  for (guint run = 0, above = 0; run < n_runs; run++) {
    /* The positions in the row above that touch this run. */
    gint64 start = (gint64) spans[run].start - PXL_ONE_ROW - reach;
    gint64 end = (gint64) spans[run].end - PXL_ONE_ROW + reach;
    guint touches;

    /* Most often one run above is passed, and seldom more than three. */
    above += (guint) ((spans[above].end <= start) +
        (spans[above + 1].end <= start) + (spans[above + 2].end <= start));
    while (spans[above].end <= start)
      above++;
    touches = spans[above].start < end;
    parents[run] = run ^ ((run ^ above) & -touches);
    for (guint other = above + 1; spans[other].start < end; other++)
      join (parents, other, run);
    if (run > 0 && spans[run - 1].end == spans[run].start)
      join (parents, run - 1, run);
  }
}

/* Numbers the components by their first pixels, and adds up area and sum. */
static void
make_components (Work *work)
{
  const Totals *totals = work->totals;
  const guint n_runs = work->n_runs;
  guint *labels = work->labels, n = 0;

  for (guint run = 0; run < n_runs; run++) {
    Span span = work->spans[run];
    guint parent = labels[run];
    Component *component;

    /* As if each run began a component; the next one overwrites this if not. */
    work->components[n] = (Component){ 0, span.start, 0 };
    labels[run] = n;
    n += parent == run;
    component = &work->components[labels[run] = labels[parent]];
    component->sum += totals[run].sum - totals[(gssize) run - 1].sum;
    component->area += span.end - span.start;
  }
  work->n_components = n;
}

static inline void
add_moments (PxlBlobSums *blob, const PxlRunSums *run, guint32 start)
{
  PxlWide terms[PXL_N_MOMENTS];

  pxl_run_moments (run, start, blob->first, terms);
  for (guint m = 0; m < PXL_N_MOMENTS; m++) {
    blob->moments[m].low += terms[m].low;
    blob->moments[m].high += terms[m].high;
  }
}

/* While this runs, a blob's @peak holds the strength of its peak. */
static void
add_runs (const Work *work, const guint *places, PxlBlobSums *sums)
{
  for (guint run = 0; run < work->n_runs; run++) {
    const Totals *after = &work->totals[run], *before = after - 1;
    guint place = places[work->labels[run]];
    Span span = work->spans[run];
    PxlRunSums own = { after->weights.w - before->weights.w,
      after->weights.wi - before->weights.wi,
      after->weights.wii - before->weights.wii };
    PxlBlobSums *blob;
    guint64 peak;

    if (place == NOT_MEASURED)
      continue;
    blob = &sums[place];
    add_moments (blob, &own, span.start);
    blob->weight += own.w;
    blob->left = MIN (blob->left, PXL_X_OF (span.start));
    blob->right = MAX (blob->right, PXL_X_OF (span.end));
    blob->bottom = PXL_Y_OF (span.start) + 1;
    peak = MAX (peak_key ((guint32) blob->peak, blob->peak_index), after->peak);
    blob->peak = (gint32) (peak >> 32);
    blob->peak_index = ~(guint32) peak;
  }
}

static void
add_weightless_runs (const Work *work, const guint *places, PxlBlobSums *sums)
{
  for (guint run = 0; run < work->n_runs; run++) {
    guint place = places[work->labels[run]];
    Span span = work->spans[run];
    PxlRunSums own = { 0 };

    if (place == NOT_MEASURED || sums[place].weight > 0)
      continue;
    for (guint32 here = span.start; here < span.end; here++)
      pxl_run_add_point (&own, here, 1);
    add_moments (&sums[place], &own, span.start);
  }
}

/* Fills @sums for the first @n of @ranks. @places has room for each
 * component. */
static void
measure_components (const Work *work, const PxlBlobRank *ranks, guint n,
    guint *places, PxlBlobSums *sums)
{
  gboolean any_weightless = FALSE;

  for (guint i = 0; i < work->n_components; i++)
    places[i] = NOT_MEASURED;
  for (guint i = 0; i < n; i++) {
    places[ranks[i].index] = i;
    sums[i] = (PxlBlobSums){ .sum = ranks[i].sum,
      .first = ranks[i].first,
      .area = work->components[ranks[i].index].area,
      .left = PXL_X_OF (ranks[i].first),
      .peak_index = G_MAXUINT32 };
  }
  add_runs (work, places, sums);
  for (guint i = 0; i < n; i++) {
    sums[i].peak = work->points[sums[i].peak_index].value;
    any_weightless |= sums[i].weight == 0;
  }
  if (any_weightless)
    add_weightless_runs (work, places, sums);
}

/* This and the next function fail only for lack of memory. */
static gboolean
find_components (PxlCpuLabeller *self, Work *work)
{
  guint n = work->n_points;

  if (!(work->n_runs = count_runs (work->points, n))) {
    if (!RESERVE (&self->sorted, GstPixelListPoint, 2 * (guint64) n))
      return FALSE;
    work->points = sort_into_rows (work->points, n, self->sorted.data);
    work->n_runs = count_runs (work->points, n);
  }
  n = work->n_runs;
  if (!(work->spans = RESERVE (&self->spans, Span, n + SPARE_SPANS)) ||
      !(work->totals = RESERVE (&self->totals, Totals, n + 1)) ||
      !(work->labels = RESERVE (&self->labels, guint, n)) ||
      !(work->components = RESERVE (&self->components, Component, n)))
    return FALSE;
  work->totals++;
  cut_into_runs (work);
  join_runs (work);
  make_components (work);
  return TRUE;
}

/* Leaves the best blobs in @self->sums, and counts all that are wanted. */
static gboolean
pick_blobs (PxlCpuLabeller *self, const Work *work, guint *total)
{
  const PxlBlobRules *rules = work->rules;
  guint n = work->n_components, n_measured;
  PxlBlobRank *ranks = RESERVE (&self->ranks, PxlBlobRank, 2 * (guint64) n);
  guint *places = RESERVE (&self->places, guint, n);
  PxlBlobSums *sums;

  if (!ranks || !places)
    return FALSE;
  for (guint i = 0; i < n; i++) {
    const Component *component = &work->components[i];

    ranks[*total] = (PxlBlobRank){ component->sum, component->first, i };
    *total += pxl_area_is_wanted (rules, component->area);
  }
  n_measured = pxl_filters_shape (rules)
      ? *total
      : MIN (*total, MIN (rules->cap, PXL_MAX_BLOBS));
  if (n_measured == 0)
    return TRUE;
  if (!(sums = RESERVE (&self->sums, PxlBlobSums, n_measured)))
    return FALSE;
  measure_components (
      work, pxl_blob_ranks_sort (ranks, *total), n_measured, places, sums);
  if (pxl_filters_shape (rules)) {
    *total = 0;
    for (guint i = 0; i < n_measured; i++)
      if (pxl_shape_is_wanted (rules, &sums[i]))
        sums[(*total)++] = sums[i];
  }
  return TRUE;
}

gboolean
pxl_cpu_labeller_run (PxlCpuLabeller *self, const PxlHeader *list,
    const GstPixelListPoint *points, const PxlBlobRules *rules,
    PxlHeader *counts, const PxlBlobSums **sums, GError **error)
{
  Work work = { .rules = rules,
    .measures = pxl_measures_for (rules, list->threshold),
    .points = points,
    .n_points = list->stored };
  guint total = 0;

  if (work.n_points > 0 &&
      !(find_components (self, &work) && pick_blobs (self, &work, &total)))
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for the blobs of %u points. Lower max-points.",
        work.n_points);
  if (MIN (total, rules->cap) > PXL_MAX_BLOBS)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The frame has %u blobs, and max-blobs=-1 stores at most %d. "
        "Set a cap, or raise min-area.",
        total, PXL_MAX_BLOBS);
  *counts = (PxlHeader){ total, MIN (total, rules->cap), list->threshold };
  *sums = self->sums.data;
  return TRUE;
}
