/* This must follow the rule in peak.h: a neighbour wins if it is stronger, or as
 * strong and earlier. */
#include "cpu-list.h"

typedef struct
{
  /* In the order of the rows. */
  const PxlPoint *points;
  gsize n_points;
  const guint32 *bitmap;
  PxlRegion region;
  PxlRule rule;
  PxlCompare compare;
  guint radius;
} Search;

/* The columns within the radius of a point, and where they lie in a row of the
 * bitmap. */
typedef struct
{
  guint left, right, first_word, last_word;
  guint32 first_bits, last_bits;
} Columns;

PXL_INLINE guint
strength_of (const Search *search, gsize i)
{
  return pxl_strength (&search->rule, search->compare, search->points[i].value);
}

/* The index of the first point at or after (x, y). The list is not empty. */
static gsize
find_point (const Search *search, guint x, guint y)
{
  const PxlPoint *at = search->points;
  guint32 place = y << 16 | x;

#define IS_BEFORE(point) (((guint32) (point).y << 16 | (point).x) < place)
  for (gsize n = search->n_points; n > 1; n -= n / 2)
    at += IS_BEFORE (at[n / 2]) ? n / 2 : 0;
  return (gsize) (at - search->points) + IS_BEFORE (*at);
#undef IS_BEFORE
}

PXL_INLINE Columns
columns_around (const Search *search, guint x)
{
  const PxlRegion *region = &search->region;
  guint left = x - MIN (search->radius, x - region->left);
  guint right = MIN (x + search->radius, region->right - 1);
  Columns columns = { left, right, left / PXL_WORD_PIXELS - region->first_word,
    right / PXL_WORD_PIXELS - region->first_word, ~0u << left % PXL_WORD_PIXELS,
    ~0u >> (PXL_WORD_PIXELS - 1 - right % PXL_WORD_PIXELS) };

  if (columns.first_word == columns.last_word)
    columns.first_bits = columns.last_bits &= columns.first_bits;
  return columns;
}

/* Whether row @y has a point of at least @strength in @columns. Mostly it has
 * none at all, which the bitmap tells without a search. */
PXL_INLINE gboolean
row_reaches (const Search *search, Columns columns, guint y, guint strength)
{
  const guint32 *row = search->bitmap +
      (gsize) (y - search->region.top) * search->region.row_words;
  guint32 any = (row[columns.first_word] & columns.first_bits) |
      (row[columns.last_word] & columns.last_bits);

  for (guint word = columns.first_word + 1; !any && word < columns.last_word;
       word++)
    any = row[word];
  if (!any)
    return FALSE;
  for (gsize i = find_point (search, columns.left, y); i < search->n_points &&
       search->points[i].y == y && search->points[i].x <= columns.right;
       i++)
    if (strength_of (search, i) >= strength)
      return TRUE;
  return FALSE;
}

/* Whether there is a point @i, and it lies in @columns of row @y. */
PXL_INLINE gboolean
lies_in (const Search *search, gsize i, Columns columns, guint y)
{
  /* One branch on all three is easier to predict than one on each. */
  return i < search->n_points &&
      ((search->points[i].y == y) & (search->points[i].x >= columns.left) &
          (search->points[i].x <= columns.right));
}

/* The search goes outwards, first in the point's row and then row by row. Few
 * points last long, so a large radius costs little more than a small one. */
PXL_INLINE gboolean
is_peak (const Search *search, gsize i)
{
  guint y = search->points[i].y, own = strength_of (search, i);
  Columns columns = columns_around (search, search->points[i].x);

  for (gsize step = 1;; step++) {
    gboolean has_left = lies_in (search, i - step, columns, y);
    gboolean has_right = lies_in (search, i + step, columns, y);

    if (!has_left && !has_right)
      break;
    if ((has_left && strength_of (search, i - step) >= own) ||
        (has_right && strength_of (search, i + step) > own))
      return FALSE;
  }
  for (guint step = 1; step <= search->radius; step++)
    if ((y >= search->region.top + step &&
            row_reaches (search, columns, y - step, own)) ||
        (y + step < search->region.bottom &&
            row_reaches (search, columns, y + step, own + 1)))
      return FALSE;
  return TRUE;
}

void
pxl_list_peaks_of_band (
    const PxlCpuTask *task, gpointer selected, guint band, PxlPointList *peaks)
{
  const PxlPlan *plan = task->parent.plan;
  const PxlPointList *list = selected;
  const Search search = { list->data, list->stored, task->bitmap, plan->region,
    plan->rule, plan->compare, plan->peak_radius };
  gsize end;

  if (search.n_points == 0)
    return;
  end = find_point (&search, 0, pxl_cpu_task_band_top (task, band + 1));
  for (gsize i = find_point (&search, 0, pxl_cpu_task_band_top (task, band));
       i < end; i++) {
    PxlPoint *to =
        is_peak (&search, i) ? pxl_point_list_claim (peaks, 1) : NULL;

    if (to)
      *to = search.points[i];
  }
}
