/* Picks a device or an instruction set by the device property. */
#pragma once

#include <glib.h>

/* @wanted is an index into the NULL-terminated @names, or part of a name in any
 * case. Returns the index, or -1 with an error that lists the names. */
gint pxl_match_device (
    const gchar *const *names, const gchar *wanted, GError **error);
