/* The search for the spots nearest to a place, as the grid and the tree both
 * carry it out. */
#pragma once

#include "centre.h"

/* Neighbours are ordered by distance, ties by index. */
typedef struct
{
  gdouble squared_distance;
  guint32 spot;
} PxlNeighbour;

/* Looks for the @n_wanted nearest neighbours of @place. @best has them in order,
 * and starts as PXL_NO_SPOT at the largest distance allowed. */
typedef struct
{
  PxlPlace place;
  PxlNeighbour *best;
  guint n_wanted;
} PxlSearch;

/* No spot that is farther than this, squared, can be among the best. */
static inline gdouble
pxl_search_limit (const PxlSearch *search)
{
  return search->best[search->n_wanted - 1].squared_distance;
}

static inline gboolean
pxl_neighbour_is_before (PxlNeighbour a, PxlNeighbour b)
{
  return a.squared_distance < b.squared_distance ||
      (a.squared_distance == b.squared_distance && a.spot < b.spot);
}

static inline void
pxl_search_try (const PxlSearch *search, const PxlCentre *spots, guint n)
{
  for (guint i = 0; i < n; i++) {
    PxlNeighbour other = {
      pxl_squared_distance (&spots[i].place, &search->place), spots[i].index
    };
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
  PxlPlace least, most;
} PxlBounds;

/* @n is at least 1. */
static inline PxlBounds
pxl_bounds_of (const PxlCentre *spots, guint n)
{
  PxlPlace least = spots->place, most = spots->place;

  for (guint i = 1; i < n; i++) {
    PxlPlace at = spots[i].place;

    least = (PxlPlace){ MIN (least.x, at.x), MIN (least.y, at.y),
      MIN (least.z, at.z) };
    most = (PxlPlace){ MAX (most.x, at.x), MAX (most.y, at.y),
      MAX (most.z, at.z) };
  }
  return (PxlBounds){ least, most };
}
