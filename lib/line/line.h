/* Finds where a line of light crosses each column or row of a list. */
#pragma once

#include "core/result.h"
#include "core/settings.h"

/* A new result that shares the points of @list, with a blob for each column or
 * row that has any. It brings the points to the host. NULL on failure. */
PxlResult *pxl_line_find (
    PxlResult *list, const PxlLineSettings *settings, GError **error);
