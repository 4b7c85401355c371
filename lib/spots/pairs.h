/* Makes two spots of a blob whose shape shows that it is a close pair.
 *
 * Two spots have no dip between them until they are more than their width
 * apart, so split cannot part them. But small round spots all have the shape
 * that the optics give a point. A blob that is as wide as the others and
 * clearly longer is then two. */
#pragma once

#include "table.h"

void pxl_divide_pairs (PxlSpotTable *table);
