/* Finds where a line of light crosses each column or row of a list. */
#pragma once

#include <gst/pixellist/pixellist.h>

/* The values of these two are those of the properties, so they never change. */
typedef enum
{
  PXL_AXIS_COLUMNS,
  PXL_AXIS_ROWS,
} PxlLineAxis;

typedef enum
{
  PXL_SELECT_PEAK,
  PXL_SELECT_SUM,
  PXL_SELECT_FIRST,
  PXL_SELECT_LAST,
} PxlLineSelect;

typedef struct
{
  PxlLineAxis axis;
  PxlLineSelect select;
} PxlLineSettings;

/* A new result that shares the points of @list, with a blob for each column or
 * row that has any. It brings the points to the host. NULL on failure. */
GstPixelListResult *pxl_line_find (
    GstPixelListResult *list, const PxlLineSettings *settings, GError **error);
