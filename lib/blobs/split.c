/* Every point climbs to a peak, and the points of one peak are its basin. Where
 * two basins touch there is a saddle. The saddles are taken from the highest
 * down, and each that joins two groups of basins decides on the weaker group's
 * top peak: it is a blob of its own, or gives its basin to the one across the
 * saddle. */
#include "split.h"

#include "forest.h"

/* A cell is what a point shows to its neighbours: a number in the upper half,
 * and the complement of its index in the lower. So where the number is the
 * strength, the larger cell is stronger, or as strong and earlier. No point has
 * 0. */
#define CELL(number, index) ((guint64) (number) << 32 | ~(guint32) (index))
#define NUMBER_OF(cell) ((guint32) ((cell) >> 32))
#define INDEX_OF(cell) (~(guint32) (cell))

typedef struct
{
  const PxlLabelledRuns *list;
  const PxlBlobRules *rules;
  const PxlMeasures *measures;
  /* Each point's cell with its strength. */
  guint64 *cells;
  /* Three rows of cells, with one more at either end. They are 0 between
   * sweeps. */
  guint64 *rows;
  /* Each point's strongest neighbour, and then its basin's peak. */
  guint *basins;
  /* For each saddle: its weaker point's strength, that point, and the other. */
  PxlRank *saddles;
  gsize n_saddles;
} Split;

/* @around[0], [1] and [2] are the cells above, at and below a point. */
typedef void (*Visit) (Split *split, guint point, const guint64 *const *around);

static inline guint64 *
row_at (const Split *split, guint y)
{
  return split->rows + y % 3 * ((gsize) split->rules->frame_width + 2) + 1;
}

/* Calls @visit for each point, with the rows holding the cells about it. Their
 * numbers are the basins with @of_basins, and else the strengths. */
PXL_INLINE void
sweep (Split *split, gboolean of_basins, Visit visit)
{
  const PxlPoint *points = split->list->points;
  guint n = split->list->n_points, oldest = 0, next = 0;

  for (guint i = 0; i < n;) {
    guint y = points[i].y;
    const guint64 *above = row_at (split, y + 2), *here = row_at (split, y),
                  *below = row_at (split, y + 1);

    for (; points[oldest].y + 1u < y; oldest++)
      row_at (split, points[oldest].y)[points[oldest].x] = 0;
    for (; next < n && points[next].y <= y + 1; next++)
      row_at (split, points[next].y)[points[next].x] =
          of_basins ? CELL (split->basins[next], next) : split->cells[next];
    for (; i < n && points[i].y == y; i++)
      visit (split, i,
          (const guint64 *[]){
              above + points[i].x, here + points[i].x, below + points[i].x });
  }
  for (; oldest < n; oldest++)
    row_at (split, points[oldest].y)[points[oldest].x] = 0;
}

/* The neighbours are numbered 0 to 8, row by row, and 4 is the point itself. */
PXL_INLINE guint64
neighbour (const Split *split, const guint64 *const *around, gint number)
{
  guint64 cell = around[number / 3][number % 3 - 1];

  return number % 2 == 1 || number == 4 || split->rules->diagonal ? cell : 0;
}

PXL_INLINE void
climb (Split *split, guint point, const guint64 *const *around)
{
  guint64 best = 0;

#pragma GCC unroll 9
  for (gint number = 0; number < 9; number++)
    best = MAX (best, neighbour (split, around, number));
  split->basins[point] = INDEX_OF (best);
}

PXL_INLINE void
find_saddles (Split *split, guint point, const guint64 *const *around)
{
  guint basin = split->basins[point], last = basin, strangers = 0;

#pragma GCC unroll 9
  for (gint number = 0; number < 9; number++) {
    guint64 cell = neighbour (split, around, number);

    strangers |= (guint) ((cell != 0) & (NUMBER_OF (cell) != basin)) << number;
  }
  for (; strangers; strangers &= strangers - 1) {
    guint64 cell = neighbour (split, around, (gint) pxl_lowest_bit (strangers));

    if (NUMBER_OF (cell) != last &&
        split->cells[INDEX_OF (cell)] > split->cells[point]) {
      last = NUMBER_OF (cell);
      split->saddles[split->n_saddles++] =
          (PxlRank){ NUMBER_OF (split->cells[point]), point, INDEX_OF (cell) };
    }
  }
}

/* @tops and @owners are forests of peaks. */
static void
judge_peaks (const Split *split, guint *tops, guint *owners)
{
  const PxlLabelledRuns *list = split->list;
  const PxlRank *saddles =
      pxl_ranks_sort (split->saddles, (guint) split->n_saddles);

  for (gsize i = 0; i < split->n_saddles; i++) {
    guint lowest = saddles[i].first, near = split->basins[lowest],
          far = split->basins[saddles[i].index];
    guint near_top = pxl_find_root (tops, near),
          far_top = pxl_find_root (tops, far);
    gboolean near_wins = split->cells[near_top] > split->cells[far_top];
    guint weak = near_wins ? far_top : near_top;

    if (near_top == far_top)
      continue;
    tops[weak] = near_wins ? near_top : far_top;
    if (!pxl_peak_stands (split->rules, split->measures,
            list->points[weak].value, list->noise ? list->noise[weak] : 0,
            list->points[lowest].value))
      owners[weak] = near_wins ? near : far;
  }
}

const guint *
pxl_splitter_run (PxlSplitter *self, const PxlLabelledRuns *list,
    const PxlBlobRules *rules, const PxlMeasures *measures)
{
  guint n = list->n_points;
  gsize n_cells = 3 * ((gsize) rules->frame_width + 2);
  /* There is at most one saddle for each pair of neighbours, and sorting takes
   * as much room again. Pages that are not needed are never touched. */
  Split split = { list, rules, measures, PXL_RESERVE (&self->cells, guint64, n),
    PXL_RESERVE (&self->rows, guint64, n_cells),
    PXL_RESERVE (&self->basins, guint, n),
    PXL_RESERVE (&self->saddles, PxlRank, 8 * (guint64) n), 0 };
  guint *tops = PXL_RESERVE (&self->tops, guint, n),
        *owners = PXL_RESERVE (&self->owners, guint, n);

  if (!split.cells || !split.rows || !split.basins || !split.saddles || !tops ||
      !owners)
    return NULL;
  memset (split.rows, 0, n_cells * sizeof *split.rows);
  for (guint i = 0; i < n; i++) {
    split.cells[i] =
        CELL (pxl_measure (measures->strength, list->points[i].value), i);
    tops[i] = owners[i] = i;
  }
  sweep (&split, FALSE, climb);
  for (guint i = 0; i < n; i++)
    split.basins[i] = pxl_find_root (split.basins, i);
  sweep (&split, TRUE, find_saddles);
  judge_peaks (&split, tops, owners);
  for (guint i = 0; i < n; i++)
    split.basins[i] = pxl_find_root (owners, split.basins[i]);
  return split.basins;
}

void
pxl_splitter_clear (PxlSplitter *self)
{
  PxlScratch *all[] = { &self->cells, &self->rows, &self->basins, &self->tops,
    &self->owners, &self->saddles };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++)
    pxl_scratch_clear (all[i]);
}
