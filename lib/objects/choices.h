/* What detect=objects chooses for the options that the user has not set. */
#pragma once

#include "core/options.h"

/* Makes all choices for @settings that do not depend on the frame. */
void pxl_choose_for_objects (PxlSettings *settings, const PxlOptions *options);

/* Makes the others, from the size of the frames. */
void pxl_choose_object_sizes (PxlSettings *settings, const PxlShape *shape);

void pxl_choose_object_blobs (
    PxlBlobSettings *settings, const PxlOptions *options, gdouble object_size);

void pxl_choose_object_links (
    PxlLinkSettings *settings, const PxlOptions *options);
