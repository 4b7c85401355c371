/* From a finder's properties to its elements. Not installed. */
#pragma once

#include <gst/gst.h>

/* The elements that @properties ask for, in the order that a frame passes them,
 * with those properties set. They are neither linked nor started. */
GPtrArray *pxl_finder_elements_new (
    const GstStructure *properties, GError **error);
