/* Adds one track to an assignment, so that it stays the cheapest. */
#pragma once

#include "matcher.h"

/* A track displaces others along a chain of at most this many spots, looked at
 * cheapest first. That keeps the cost linear in a dense clump. */
#define PXL_MAX_SEARCHED_SPOTS 32

/* Some rows of the grid. A search keeps to their spots and to the owners of those,
 * so threads can search in different strips at once. */
typedef struct
{
  guint first_row, end_row;
  /* One of the matcher's grid. */
  PxlSpotGrid view;
} PxlStrip;

/* The @claim has its choices, and no spot. If its answer depends on a spot outside
 * the @strip, this changes no answer and returns FALSE. */
gboolean pxl_path_search_add (
    const PxlMatcher *matcher, PxlStrip *strip, guint32 claim);
