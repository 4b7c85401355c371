/* A crest is a point that is stronger than its neighbours in its run. Only a
 * crest can be a peak, so only crests are compared with the rows above and
 * below. Of two points that are equally strong, the earlier counts as
 * stronger. */
#include "summits.h"

typedef struct
{
  const PxlLabelledRuns *list;
  PxlMeasure strength;
  gint64 reach;
  /* The first point of each run. */
  guint *firsts;
  /* Each crest's point and run. */
  guint *crests, *crest_runs;
} Search;

/* This has no branches, since they would be as good as random. */
static guint
find_crests (Search search)
{
  const PxlPoint *points = search.list->points;
  guint n = search.list->n_points, n_crests = 0, run = 0, first = 0, rises = 1;
  guint32 here = pxl_measure (search.strength, points[0].value);

  for (guint i = 0; i < n; i++) {
    const PxlPoint *next = &points[MIN (i + 1, n - 1)];
    guint32 there = pxl_measure (search.strength, next->value);
    guint ends = pxl_position_of (next) != pxl_position_of (&points[i]) + 1;

    search.firsts[run] = first;
    search.crests[n_crests] = i;
    search.crest_runs[n_crests] = run;
    n_crests += rises & (ends | (there <= here));
    rises = ends | (there > here);
    first = ends ? i + 1 : first;
    run += ends;
    here = there;
  }
  return n_crests;
}

/* Whether a point within reach of @position has at least the strength @least.
 * It looks only at the first run that can have one, and moves *@run on to
 * that. */
PXL_INLINE gboolean
has_stronger (const Search *search, guint *run, gint64 position, gint64 least)
{
  const PxlLabelledRuns *list = search->list;
  const PxlPointRun *runs = list->runs;
  gint64 low = position - search->reach, high = position + search->reach;
  const PxlPoint *points;
  gboolean found = FALSE;

  while (runs[*run].end <= low)
    ++*run;
  if (*run == list->n_runs || runs[*run].start > high)
    return FALSE;
  points = list->points + search->firsts[*run];
  low = MAX (low, runs[*run].start);
  high = MIN (high, runs[*run].end - 1);
  for (gint64 i = 0; i < 3; i++)
    found |= pxl_measure (search->strength,
                 points[MIN (low + i, high) - runs[*run].start].value) >= least;
  return found;
}

void
pxl_count_summits (const PxlLabelledRuns *list, const PxlBlobRules *rules,
    PxlMeasure strength, const guint *places, guint *spare, guint *counts)
{
  const Search search = { list, strength, rules->diagonal, spare,
    spare + list->n_points, spare + 2 * (gsize) list->n_points };
  guint n_crests = find_crests (search), above = 0, below = 0;

  for (guint i = 0; i < n_crests; i++) {
    const PxlPoint *crest = &list->points[search.crests[i]];
    gint64 position = pxl_position_of (crest),
           own = pxl_measure (strength, crest->value);
    gboolean climbs =
        has_stronger (&search, &above, position - PXL_ONE_ROW, own);

    climbs |= has_stronger (&search, &below, position + PXL_ONE_ROW, own + 1);
    counts[places[list->labels[search.crest_runs[i]]]] += !climbs;
  }
}
