/* The quick way to a place's nearest spot. A track is usually expected very near
 * to its spot, so a glance at the four cells about that place is enough. It takes
 * a fixed number of spots from each of their two rows, whichever cells those are
 * in, because a loop whose length cannot be foreseen costs the processor more than
 * the spots do.
 *
 * Each of its three steps waits for the one before. So for many places, take each
 * step for a few dozen of them in turn, and the processor overlaps their waits. */
#pragma once

#include <float.h>

#include "spot-grid.h"

typedef struct
{
  /* In cells. */
  PxlVector place;
  /* The sorted spot that each row starts with, and then the one that seems
   * nearest. */
  guint32 firsts[2], nearest;
  /* The squared distance in cells within which there is no other. */
  gfloat second;
  /* The rows hold all spots of the four cells. */
  gboolean sees_all;
} PxlGlance;

typedef guint32 PxlVectorBits __attribute__ ((vector_size (16)));

/* The squared distances from @place to the sorted spots from @first on, in cells.
 * The last three bits of each say which spot it is, and in which @row. */
static inline PxlVector
pxl_glance_along_row (
    const PxlSpotGrid *grid, PxlVector place, guint first, guint row)
{
  const gfloat *xs = grid->rough.at + first,
               *ys = xs + grid->n_spots + PXL_N_FAR_SPOTS,
               *zs = ys + grid->n_spots + PXL_N_FAR_SPOTS;
  PxlVector dx = *(const PxlVector *) xs - place[0],
            dy = *(const PxlVector *) ys - place[1],
            dz = *(const PxlVector *) zs - place[2];

  return (PxlVector) (((PxlVectorBits) (dx * dx + dy * dy + dz * dz) & ~7u) |
      ((PxlVectorBits){ 0, 1, 2, 3 } + row * PXL_GLANCED_SPOTS));
}

/* Puts the lesser of each pair into *@low, and the greater into *@high. */
static inline void
pxl_sort_pairs (PxlVector a, PxlVector b, PxlVector *low, PxlVector *high)
{
#ifdef __SSE__
  *low = __builtin_ia32_minps (a, b);
  *high = __builtin_ia32_maxps (a, b);
#else
  for (guint i = 0; i < 4; i++) {
    (*low)[i] = MIN (a[i], b[i]);
    (*high)[i] = MAX (a[i], b[i]);
  }
#endif
}

/* Leaves the least of eight numbers in the first lane of *@least, and the next in
 * that of *@second. */
static inline void
pxl_find_two_least (
    PxlVector a, PxlVector b, PxlVector *least, PxlVector *second)
{
  PxlVector loser, unused;

  pxl_sort_pairs (a, b, least, second);
  pxl_sort_pairs (*least,
      (PxlVector){ (*least)[2], (*least)[3], (*least)[0], (*least)[1] }, least,
      &loser);
  pxl_sort_pairs (*second,
      (PxlVector){ (*second)[2], (*second)[3], (*second)[0], (*second)[1] },
      second, &unused);
  pxl_sort_pairs (*second, loser, second, &unused);
  pxl_sort_pairs (*least,
      (PxlVector){ (*least)[1], (*least)[0], (*least)[3], (*least)[2] }, least,
      &loser);
  pxl_sort_pairs (*second,
      (PxlVector){ (*second)[1], (*second)[0], (*second)[3], (*second)[2] },
      second, &unused);
  pxl_sort_pairs (*second, loser, second, &unused);
}

/* The grid has at least one spot. */
static inline void
pxl_glance_aim (
    PxlGlance *glance, const PxlSpotGrid *grid, const PxlPlace *place)
{
  guint left = pxl_grid_column_of (grid, place->x - grid->cell_side / 2),
        top = pxl_grid_row_of (grid, place->y - grid->cell_side / 2);
  guint end = MIN (left + 2, grid->n_columns);
  const guint32 *upper = grid->starts.at + (gsize) top * grid->n_columns;
  const guint32 *lower = upper + (top + 1 < grid->n_rows ? grid->n_columns : 0);
  /* No spot is taken twice. */
  guint32 above = upper[left],
          below = MAX (lower[left], above + PXL_GLANCED_SPOTS);

  glance->sees_all = upper[end] <= above + PXL_GLANCED_SPOTS &&
      lower[end] <= below + PXL_GLANCED_SPOTS;
  glance->firsts[0] = above;
  glance->firsts[1] = below;
  glance->place = pxl_grid_to_cells (grid, place);
}

static inline void
pxl_glance_look (PxlGlance *glance, const PxlSpotGrid *grid)
{
  PxlVector least, second;
  guint which;

  pxl_find_two_least (
      pxl_glance_along_row (grid, glance->place, glance->firsts[0], 0),
      pxl_glance_along_row (grid, glance->place, glance->firsts[1], 1), &least,
      &second);
  which = ((PxlVectorBits) least)[0] & 7;
  glance->nearest =
      glance->firsts[which / PXL_GLANCED_SPOTS] + which % PXL_GLANCED_SPOTS;
  glance->second = second[0] > FLT_MIN ? second[0] : 0;
}

/* The spot that is nearest to @place, or PXL_NO_SPOT if none is within @reach. No
 * other spot is nearer than the square root of *@clearance. */
static inline PxlNeighbour
pxl_glance_conclude (const PxlGlance *glance, PxlSpotGrid *grid,
    const PxlPlace *place, gdouble reach, gdouble *clearance)
{
  const PxlCentre *spot = &grid->sorted.at[glance->nearest];
  PxlNeighbour nearest = { pxl_squared_distance (&spot->place, place),
    spot->index };
  gdouble radius = grid->cell_side / 2 - PXL_GRID_MARGIN,
          seen = glance->sees_all ? radius * radius : -1;
  gdouble second =
      (glance->second * (1 - PXL_ROUGH_SHARE) - grid->rough_error) *
      grid->cell_side * grid->cell_side;

  grid->work += 2;
  *clearance = MIN (second, seen);
  if (G_LIKELY (nearest.squared_distance <= *clearance &&
          nearest.squared_distance <= reach * reach))
    return nearest;
  nearest = reach * reach > *clearance
      ? pxl_spot_grid_search_nearest (grid, place, reach,
            seen < 0 || nearest.squared_distance <= seen ? 0.5 : 1.5)
      : (PxlNeighbour){ reach * reach, PXL_NO_SPOT };
  *clearance = nearest.squared_distance;
  return nearest;
}

/* All three steps for one place. @clearance may be NULL. */
static inline PxlNeighbour
pxl_spot_grid_find_nearest (
    PxlSpotGrid *grid, const PxlPlace *place, gdouble reach, gdouble *clearance)
{
  PxlGlance glance;
  gdouble unused;

  clearance = clearance ? clearance : &unused;
  if (grid->n_spots == 0)
    return (PxlNeighbour){ *clearance = reach * reach, PXL_NO_SPOT };
  pxl_glance_aim (&glance, grid, place);
  pxl_glance_look (&glance, grid);
  return pxl_glance_conclude (&glance, grid, place, reach, clearance);
}
