/* The settings that each step works with: the user's options, and for the rest
 * what detect chooses. */
#pragma once

#include "core/options.h"
#include "core/result.h"

/* With all choices that do not depend on the frames. */
PxlSettings pxl_choose_settings (const PxlOptions *options);

/* These two are for the blobs and tracks of @list. */
PxlBlobSettings pxl_choose_blob_settings (
    const PxlOptions *options, const PxlResult *list);
PxlLinkSettings pxl_choose_link_settings (
    const PxlOptions *options, const PxlResult *list);
