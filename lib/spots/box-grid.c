/* Each box is listed in the cell that has its top left corner, so a search also
 * looks as far up and to the left as a box is large. To keep that short, the few
 * large boxes are cut into tiles, which are listed like boxes. */
#include "box-grid.h"

#include <math.h>

/* A tile's side, over the root mean square of the boxes' longer sides. */
#define TILE_SIDES 1.5
/* In an entry's index: its box has several tiles. */
#define IS_CUT 0x80000000u

/* Left, top, minus right and minus bottom, so that one comparison tests them all.
 * Floats are exact to 1/256 pixel. */
typedef gfloat Edges __attribute__ ((vector_size (16), aligned (4)));
typedef gint64 Halves __attribute__ ((vector_size (16)));

typedef struct
{
  Edges edges;
  guint32 index;
} Entry;

typedef struct
{
  gfloat cells_per_pixel, last_cell;
} Axis;

struct PxlBoxGrid
{
  gdouble tile_side;
  Axis across, down;
  gsize n_columns;
  /* The entries of cell i are those from @starts[i] to before @starts[i + 1]. */
  guint32 *starts;
  Entry *entries;
  guint *found;
  /* For each box. All are FALSE between searches. */
  guint8 *is_found;
};

static inline gsize
to_cell (Axis axis, gfloat place)
{
  gfloat cell = place * axis.cells_per_pixel;

  cell = cell > 0 ? cell : 0;
  return (gsize) (gint) (cell < axis.last_cell ? cell : axis.last_cell);
}

static inline Entry
make_entry (PxlBox box, guint32 index)
{
  return (Entry){ { (gfloat) box.left, (gfloat) box.top, (gfloat) -box.right,
                      (gfloat) -box.bottom },
    index };
}

static void
add_tiles (GArray *entries, PxlBox box, guint32 index, gdouble side)
{
  for (guint row = 0; box.top + row * side <= box.bottom; row++) {
    for (guint column = 0; box.left + column * side <= box.right; column++) {
      Entry tile =
          make_entry ((PxlBox){ box.left + column * side, box.top + row * side,
                          MIN (box.left + (column + 1) * side, box.right),
                          MIN (box.top + (row + 1) * side, box.bottom) },
              index | IS_CUT);

      g_array_append_val (entries, tile);
    }
  }
}

static inline gdouble
longer_side (PxlBox box)
{
  return MAX (box.right - box.left, box.bottom - box.top);
}

/* The whole boxes come first. */
static GArray *
make_entries (const PxlBox *boxes, guint n, gdouble tile_side)
{
  GArray *entries = g_array_sized_new (FALSE, FALSE, sizeof (Entry), 2 * n);
  guint n_whole = 0;

  g_array_set_size (entries, n);
  for (guint i = 0; i < n; i++)
    if (longer_side (boxes[i]) <= tile_side)
      g_array_index (entries, Entry, n_whole++) = make_entry (boxes[i], i);
    else
      add_tiles (entries, boxes[i], i, tile_side);
  return n_whole < n ? g_array_remove_range (entries, n_whole, n - n_whole)
                     : entries;
}

/* A search reads its part of a row in one go. So cells are narrow, and so high
 * that it meets only one or two rows. There is about one for each box. */
static void
choose_cells (
    PxlBoxGrid *self, const PxlBox *boxes, guint n, guint width, guint height)
{
  gdouble squares = 0, row_height;
  guint n_rows;

  for (guint i = 0; i < n; i++)
    squares += longer_side (boxes[i]) * longer_side (boxes[i]);
  self->tile_side = MAX (TILE_SIDES * sqrt (squares / MAX (n, 1)), 1);
  row_height =
      MAX (2 * self->tile_side, sqrt ((gdouble) width * height / MAX (n, 1)));
  n_rows = (guint) (height / row_height) + 1;
  self->n_columns = MIN (n / n_rows, width) + 1;
  self->down = (Axis){ (gfloat) (1 / row_height), (gfloat) (n_rows - 1) };
  self->across = (Axis){ (gfloat) self->n_columns / (gfloat) MAX (width, 1),
    (gfloat) (self->n_columns - 1) };
}

/* A counting sort that fills each cell from its end. */
static void
sort_into_cells (PxlBoxGrid *self, const Entry *entries, guint n)
{
  gsize n_cells = self->n_columns * ((gsize) self->down.last_cell + 1);
  g_autofree guint32 *cells = g_new (guint32, n);
  guint32 *starts = self->starts = g_new0 (guint32, n_cells + 1);

  for (guint i = 0; i < n; i++)
    cells[i] =
        (guint32) (to_cell (self->down, entries[i].edges[1]) * self->n_columns +
            to_cell (self->across, entries[i].edges[0]));
  for (guint i = 0; i < n; i++)
    starts[cells[i]]++;
  for (gsize cell = 0, sum = 0; cell <= n_cells; cell++)
    starts[cell] = (guint32) (sum += starts[cell]);
  self->entries = g_new (Entry, n);
  for (guint i = n; i-- > 0;)
    self->entries[--starts[cells[i]]] = entries[i];
}

PxlBoxGrid *
pxl_box_grid_new (PxlBox *boxes, guint n, guint width, guint height)
{
  PxlBoxGrid *self = g_new0 (PxlBoxGrid, 1);
  g_autoptr (GArray) entries = NULL;

  choose_cells (self, boxes, n, width, height);
  entries = make_entries (boxes, n, self->tile_side);
  sort_into_cells (self, (const Entry *) entries->data, entries->len);
  self->found = g_new (guint, entries->len + 1);
  self->is_found = g_new0 (guint8, n);
  g_free (boxes);
  return self;
}

void
pxl_box_grid_free (PxlBoxGrid *self)
{
  g_free (self->starts);
  g_free (self->entries);
  g_free (self->found);
  g_free (self->is_found);
  g_free (self);
}

/* Of the @n entries that were found. Returns how many boxes those are. */
static guint
keep_one_tile_of_each (PxlBoxGrid *self, guint n)
{
  guint n_kept = 0;

  for (guint i = 0; i < n; i++) {
    guint index = self->found[i] & ~IS_CUT;

    self->found[n_kept] = index;
    n_kept += !self->is_found[index];
    self->is_found[index] = TRUE;
  }
  for (guint i = 0; i < n_kept; i++)
    self->is_found[self->found[i]] = FALSE;
  return n_kept;
}

/* Whether an entry overlaps is as good as random, so that takes no branch. */
const guint *
pxl_box_grid_find (PxlBoxGrid *self, PxlBox box, guint *n_found)
{
  const Edges limits = { (gfloat) box.right, (gfloat) box.bottom,
    (gfloat) -box.left, (gfloat) -box.top };
  /* The half pixel is for the floats' rounding. */
  gfloat back = (gfloat) self->tile_side + 0.5f;
  gsize left = to_cell (self->across, -limits[2] - back),
        right = to_cell (self->across, limits[0]),
        bottom = to_cell (self->down, limits[1]);
  const Entry *entries = self->entries;
  guint *found = self->found, n = 0, flags = 0;

  for (gsize row = to_cell (self->down, -limits[3] - back); row <= bottom;
       row++) {
    const guint32 *starts = &self->starts[row * self->n_columns];

    for (gsize i = starts[left], end = starts[right + 1]; i < end; i++) {
      Halves is_within = (Halves) (entries[i].edges <= limits);
      guint overlaps = (is_within[0] & is_within[1]) == -1;

      found[n] = entries[i].index;
      n += overlaps;
      flags |= entries[i].index & -overlaps;
    }
  }
  *n_found = flags & IS_CUT ? keep_one_tile_of_each (self, n) : n;
  return found;
}
