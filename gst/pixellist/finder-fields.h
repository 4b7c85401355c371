/* From the fields of a finder's structure to the library's options. Not
 * installed. */
#pragma once

#include "core/options.h"
#include "pictures/picture.h"

/* @pictures starts as NULLs, and gets the picture of each role that has one. */
PxlOptions *pxl_finder_read_fields (
    const GstStructure *fields, PxlPicture **pictures, GError **error);
