/* Checks the values of a finder's properties. GObject would only log a bad
 * value and go on with the old one. Not installed. */
#pragma once

#include <gst/gst.h>

/* Sets @converted, which is all zeros, to @given in the type of @spec. Unset it
 * also after a failure. */
gboolean pxl_finder_convert_value (
    GParamSpec *spec, const GValue *given, GValue *converted, GError **error);

/* The string in @words, which is not empty, that @word was most likely meant to
 * be. */
const gchar *pxl_finder_nearest_word (
    const gchar *word, const GPtrArray *words);
