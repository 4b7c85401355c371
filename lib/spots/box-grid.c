/* Each box is listed in all cells that it touches. */
#include "box-grid.h"

#include <math.h>

/* Floats keep a frame's entries in the cache, and are exact to 1/256 pixel. */
typedef struct
{
  gfloat left, top, right, bottom;
  guint index : 30;
  /* The cell is in the first column and row of those that the box touches. */
  guint is_leftmost : 1, is_topmost : 1;
} Entry;

struct PxlBoxGrid
{
  gdouble cells_per_pixel;
  gint n_columns, n_rows;
  /* The boxes of cell i are in @entries, from @starts[i] to before @starts[i +
   * 1]. */
  gsize *starts;
  Entry *entries;
  guint *found;
};

/* Columns and rows of cells, with the last ones included. */
typedef struct
{
  gint left, top, right, bottom;
} Cells;

static gint
to_cell (const PxlBoxGrid *self, gdouble place, gint n_cells)
{
  return (gint) CLAMP (place * self->cells_per_pixel, 0, n_cells - 1);
}

static Cells
cells_under (const PxlBoxGrid *self, PxlBox box)
{
  return (Cells){ to_cell (self, box.left, self->n_columns),
    to_cell (self, box.top, self->n_rows),
    to_cell (self, box.right, self->n_columns),
    to_cell (self, box.bottom, self->n_rows) };
}

#define FOR_EACH_CELL(x, y, cells)                     \
  for (gint y = (cells).top; y <= (cells).bottom; y++) \
    for (gint x = (cells).left; x <= (cells).right; x++)

/* Cells that are three times as wide as the mean box keep the entries to a few for
 * each box. There are also no more cells than boxes. */
PxlBoxGrid *
pxl_box_grid_new (PxlBox *boxes, guint n, guint width, guint height)
{
  PxlBoxGrid *self = g_new0 (PxlBoxGrid, 1);
  gdouble area = (gdouble) width * height, areas = 0;
  g_autofree Cells *covered = g_new (Cells, n);
  gsize n_cells;

  for (guint i = 0; i < n; i++)
    areas +=
        (boxes[i].right - boxes[i].left) * (boxes[i].bottom - boxes[i].top);
  self->cells_per_pixel = sqrt (MAX (n, 1) / MAX (9 * areas, area));
  self->n_columns = (gint) (width * self->cells_per_pixel) + 1;
  self->n_rows = (gint) (height * self->cells_per_pixel) + 1;
  n_cells = (gsize) self->n_columns * (gsize) self->n_rows;
  self->starts = g_new0 (gsize, n_cells + 1);
  for (guint i = 0; i < n; i++) {
    Cells cells = covered[i] = cells_under (self, boxes[i]);

    FOR_EACH_CELL (x, y, cells)
    self->starts[y * self->n_columns + x]++;
  }
  for (gsize cell = 0; cell < n_cells; cell++)
    self->starts[cell + 1] += self->starts[cell];
  self->entries = g_new (Entry, self->starts[n_cells]);
  self->found = g_new (guint, n + 1);
  for (guint i = n; i-- > 0;) {
    Cells cells = covered[i];
    Entry entry = { (gfloat) boxes[i].left, (gfloat) boxes[i].top,
      (gfloat) boxes[i].right, (gfloat) boxes[i].bottom, i, FALSE, FALSE };

    FOR_EACH_CELL (x, y, cells)
    {
      entry.is_leftmost = x == cells.left;
      entry.is_topmost = y == cells.top;
      self->entries[--self->starts[y * self->n_columns + x]] = entry;
    }
  }
  g_free (boxes);
  return self;
}

void
pxl_box_grid_free (PxlBoxGrid *self)
{
  g_free (self->starts);
  g_free (self->entries);
  g_free (self->found);
  g_free (self);
}

/* A box counts only in the cell that has the top left corner of the overlap.
 * Whether it overlaps is as good as random, so that takes no branch. */
const guint *
pxl_box_grid_find (PxlBoxGrid *self, PxlBox box, guint *n_found)
{
  Cells cells = cells_under (self, box);
  gfloat left = (gfloat) box.left, top = (gfloat) box.top,
         right = (gfloat) box.right, bottom = (gfloat) box.bottom;
  guint *found = self->found, n = 0;

  for (gint y = cells.top; y <= cells.bottom; y++) {
    const gsize *starts = &self->starts[(gsize) y * self->n_columns];
    gsize second_cell = starts[cells.left + 1], end = starts[cells.right + 1];

    for (gsize i = starts[cells.left]; i < end; i++) {
      const Entry *entry = &self->entries[i];

      found[n] = entry->index;
      n += (entry->is_leftmost | (i < second_cell)) &
          (entry->is_topmost | (y == cells.top)) & (entry->left <= right) &
          (left <= entry->right) & (entry->top <= bottom) &
          (top <= entry->bottom);
    }
  }
  *n_found = n;
  return found;
}
