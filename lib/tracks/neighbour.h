/* The search for the blobs nearest to a position, as the grid and the tree both
 * carry it out. */
#pragma once

#include <glib.h>

#define PXL_NO_BLOB G_MAXUINT32

/* A blob's centre and its index in the result. */
typedef struct
{
  gdouble x, y;
  guint32 blob;
  /* For the grid's sort. */
  guint32 cell;
} PxlCentre;

/* Neighbours are ordered by distance, ties by index. */
typedef struct
{
  gdouble squared_distance;
  guint32 blob;
} PxlNeighbour;

/* Looks for the @n_wanted nearest neighbours of (@x, @y). @best has them in
 * order, and starts as PXL_NO_BLOB at the largest distance allowed. */
typedef struct
{
  gdouble x, y;
  PxlNeighbour *best;
  guint n_wanted;
} PxlSearch;

/* No centre that is farther than this, squared, can be among the best. */
static inline gdouble
pxl_search_limit (const PxlSearch *search)
{
  return search->best[search->n_wanted - 1].squared_distance;
}

static inline gboolean
pxl_neighbour_is_before (PxlNeighbour a, PxlNeighbour b)
{
  return a.squared_distance < b.squared_distance ||
      (a.squared_distance == b.squared_distance && a.blob < b.blob);
}

static inline void
pxl_search_try (const PxlSearch *search, const PxlCentre *centres, guint n)
{
  for (guint i = 0; i < n; i++) {
    gdouble dx = centres[i].x - search->x, dy = centres[i].y - search->y;
    PxlNeighbour other = { dx * dx + dy * dy, centres[i].blob };
    guint at = search->n_wanted - 1;

    if (!pxl_neighbour_is_before (other, search->best[at]))
      continue;
    for (; at > 0 && pxl_neighbour_is_before (other, search->best[at - 1]);
         at--)
      search->best[at] = search->best[at - 1];
    search->best[at] = other;
  }
}

typedef struct
{
  gdouble left, top, right, bottom;
} PxlBounds;

/* @n is at least 1. */
static inline PxlBounds
pxl_bounds_of (const PxlCentre *centres, guint n)
{
  PxlBounds box = { centres->x, centres->y, centres->x, centres->y };

  for (guint i = 1; i < n; i++) {
    box.left = MIN (box.left, centres[i].x);
    box.top = MIN (box.top, centres[i].y);
    box.right = MAX (box.right, centres[i].x);
    box.bottom = MAX (box.bottom, centres[i].y);
  }
  return box;
}
