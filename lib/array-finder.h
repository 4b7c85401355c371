/* A finder for arrays of any sample type, whose mask and reference are arrays
 * too. Only one thread at a time may use it. */
#pragma once

#include "core/option-values.h"
#include "finder.h"
#include "real/array.h"

typedef struct PxlArrayFinder PxlArrayFinder;

/* Errors spell the names of options with underscores. */
PxlArrayFinder *pxl_array_finder_new (
    const PxlGiven *given, guint n_given, GError **error);
void pxl_array_finder_free (PxlArrayFinder *finder);

/* One with the options and pictures of @leader, but with no tracks and no
 * background in its results. NULL on failure. */
PxlArrayFinder *pxl_array_finder_new_follower (
    const PxlArrayFinder *leader, guint n_threads);

/* It is borrowed, for its warnings and figures. */
PxlFinder *pxl_array_finder_get_finder (PxlArrayFinder *finder);

/* Call this before the first image. It copies the picture, and errors call it
 * @name. A mask has only its size and its masked pixels. */
gboolean pxl_array_finder_set_picture (PxlArrayFinder *finder, gboolean is_mask,
    const PxlArray *picture, const gchar *name, GError **error);

/* The result holds a local background. Nothing reads @image after the call.
 * After a failure, or a new size or type, a new sequence starts. */
PxlResult *pxl_array_finder_find (
    PxlArrayFinder *finder, const PxlArray *image, GError **error);

/* The same, but it takes over a follower's @draft of the result, or NULL, and
 * returns that if it is right. */
PxlResult *pxl_array_finder_find_or_accept (PxlArrayFinder *finder,
    const PxlArray *image, PxlResult *draft, GError **error);

/* As pxl_finder_read_background(), in the last image's units. */
gboolean pxl_array_finder_read_background (
    PxlArrayFinder *finder, PxlBackgroundMap **map, GError **error);

void pxl_array_finder_reset (PxlArrayFinder *finder);
