/* A row of a table of options as a GObject property. */
#pragma once

#include <gst/gst.h>

#include "core/options.h"

/* A choice registers an enum type, whose name is @type_prefix and then the
 * option's. So call this only once for each. */
GParamSpec *pxl_property_for (
    const PxlOption *option, const gchar *type_prefix);
