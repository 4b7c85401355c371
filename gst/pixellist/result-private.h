/* A GstPixelListResult is the library's PxlResult under its public name, and the
 * public structs are views of its records. Not installed. */
#pragma once

#include <gst/pixellist/pixellist-result.h>

#include "core/result.h"

static inline PxlResult *
pxl_unwrap (GstPixelListResult *result)
{
  return (PxlResult *) result;
}

static inline GstPixelListResult *
pxl_wrap (PxlResult *result)
{
  return (GstPixelListResult *) result;
}
