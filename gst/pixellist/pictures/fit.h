/* Makes the settings for frames of one stream, with their mask and reference. */
#pragma once

#include "picture.h"

/* In each of these, @pictures has one or NULL for each role. */

/* Reads them afresh, as each start does. */
gboolean pxl_pictures_load (PxlPicture *const *pictures, GError **error);

/* All that can be checked of them before there is a frame. */
gboolean pxl_pictures_check (
    PxlPicture *const *pictures, const PxlSettings *settings, GError **error);

/* Checks @settings against @stream, and gives them their pictures. Clear them
 * also after a failure. */
gboolean pxl_pictures_fit (PxlPicture *const *pictures, const PxlStream *stream,
    PxlSettings *settings, GError **error);
