/* Which range of values a frame really uses. */
#pragma once

#include <gst/pixellist/pixellist.h>

#include "core/frame.h"

/* All in the frame's code values. */
typedef struct
{
  /* A few hot or dead pixels lie outside this range. The typical spot, whether
   * bright or dark, lies inside. */
  gdouble low, median, high;
  /* A wider range, in which all but the strongest spots stand out. */
  gdouble black, white;
  /* What is to be taken off each component before it is compared with those. */
  gint cast[3];
} PxlExposure;

/* @lists are the frame's GstPixelListMetas, which say where its spots are. */
PxlExposure pxl_exposure_measure (
    const PxlFrame *frame, const GPtrArray *lists);
