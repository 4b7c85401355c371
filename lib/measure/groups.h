/* Spots that overlap are fitted jointly, as a group. That settles in a few
 * steps, and gives errors that allow for the overlap. */
#pragma once

#include "field.h"

typedef struct
{
  guint n_members, members[PXL_MAX_FREE_SPOTS];
  /* It has one of the spots whose groups were asked for. */
  gboolean is_wanted;
  /* The pixels that their fit needs. */
  PxlBox window;
} PxlGroup;

/* A new array of the groups, with at most @most_members each, that the @wanted
 * spots are in. Those are indices of spots that are not dropped. */
GArray *pxl_groups_make (const PxlField *field, PxlBoxGrid *grid,
    const GArray *wanted, guint most_members);

/* How far from its centre a spot's window reaches. */
gdouble pxl_spot_window_radius (const PxlSpot *spot);
