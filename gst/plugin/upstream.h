/* Looks at the elements before one of ours, for what no query would tell. */
#pragma once

#include <gst/gst.h>

/* The nick of the enumeration @property in the nearest element upstream of
 * @element that has it, or NULL. It is a static string. The search ends where
 * streams join. */
const gchar *pxl_upstream_get_choice (
    GstElement *element, const gchar *property);
