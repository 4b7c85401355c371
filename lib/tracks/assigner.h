/* Pairs tracks and blobs so that the squared steps add up to the least, which
 * makes the likeliest links for a random walk (Crocker and Grier). A track
 * without a blob counts as a step of the full reach. */
#pragma once

#include "matcher.h"

/* A track displaces others along a chain of at most this many blobs, looked at
 * cheapest first. That keeps the cost linear in a dense clump. */
#define PXL_MAX_SEARCHED_BLOBS 32

/* Replaces the answers of @claims, which are their nearest blobs, and sets the
 * matcher's owners, which are all unclaimed. FALSE if there is no memory. */
gboolean pxl_assign_least_squares (
    PxlMatcher *matcher, PxlClaim *claims, guint n_claims, gdouble reach);
