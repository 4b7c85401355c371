/* Blobs that a mask or the region has cut. */
#pragma once

#include "table.h"

/* Flags the blobs that have such a pixel within or beside their box. */
void pxl_flag_masked_blobs (PxlSpotTable *table);

/* Joins the flagged pieces of one spot, which a thin line of masked pixels has
 * parted. */
void pxl_join_masked_blobs (PxlSpotTable *table);
