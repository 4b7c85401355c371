/* Where part of an object is like the ground, a scrap of it comes loose: a wing
 * mirror, a bonnet beyond its windscreen, a tail. This joins such scraps to their
 * objects again. */
#pragma once

#include "spots/table.h"

void pxl_join_scraps (PxlSpotTable *table);
