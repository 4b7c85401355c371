/* Spots that overlap are fitted jointly, as a group. That settles in a few
 * steps, and gives errors that allow for the overlap. */
#pragma once

#include "field.h"

typedef struct
{
  guint n_members, members[PXL_MAX_FREE_SPOTS];
  /* The pixels that their fit needs. */
  PxlBox window;
} PxlGroup;

/* A new array of groups with at most @most_members each. Every spot that is not
 * dropped is in one. */
GArray *pxl_groups_make (
    const PxlField *field, PxlBoxGrid *grid, guint most_members);

/* How far from its centre a spot's window reaches. */
gdouble pxl_spot_window_radius (const PxlSpot *spot);
